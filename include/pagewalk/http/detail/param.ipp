// Defines what http/param.hpp declares.

#include <pagewalk/http/detail/literals.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

// Writes a value into a request. Only the template is searched for placeholders, never the value.
namespace pagewalk {
namespace detail {

inline constexpr std::array<std::string_view, 5> placeholders{"{}", "{+1}", "{decoded}", "{size}", "{last}"};

/// The placeholder that `text` begins with, or nothing.
inline std::string_view leading_placeholder(std::string_view text) {
    for (const std::string_view each : placeholders) {
        if (text.starts_with(each))
            return each;
    }
    return {};
}

inline void require_placeholder(const spelling& how) {
    for (std::string_view rest = how.text; !rest.empty(); rest.remove_prefix(1)) {
        if (!leading_placeholder(rest).empty())
            return;
    }
    fail(error_kind::bad_setting,
         {"the spelling \"", excerpt(how.text), "\" has none of {}, {+1}, {decoded}, {size} and {last}"});
}

bool names_extent(const spelling& how) {
    return how.text.find("{size}") != std::string::npos || how.text.find("{last}") != std::string::npos;
}

inline std::string filled(std::string_view placeholder, std::string_view value, const page_extent& page) {
    if (placeholder == "{}" || placeholder == "{decoded}")
        return placeholder == "{}" ? std::string(value) : percent_decoded(value);
    if (placeholder == "{+1}") {
        const auto number = to_integer<std::int64_t>(value);
        if (!number || *number == INT64_MAX)
            fail(error_kind::bad_setting, {"{+1} needs an integer, and the value is none"});
        return cat({*number + 1});
    }
    if (page.size == 0)
        fail(error_kind::bad_setting,
             {placeholder, " can stand only in the `param` of by_offset or by_page"});
    return cat({placeholder == "{size}" ? page.size : page.offset + page.size - 1});
}

inline std::string rendered(std::string_view rest, std::string_view value, const page_extent& page) {
    std::string out;
    literal_context context;
    while (!rest.empty()) {
        if (const std::string_view placeholder = leading_placeholder(rest); !placeholder.empty()) {
            out += context.escaped(filled(placeholder, value, page), rest);
            rest.remove_prefix(placeholder.size());
            continue;
        }
        context.pass(rest.substr(0, 1));
        out += rest.front();
        rest.remove_prefix(1);
    }
    return out;
}

inline std::string joined(std::string_view held, std::string_view text, const spelling& how) {
    const std::size_t cut = how.before.empty() ? held.size() : held.rfind(how.before);
    if (cut == std::string_view::npos)
        fail(error_kind::bad_setting,
             {"the request's text has no \"", how.before, "\" to write in front of"});
    return cat({held.substr(0, cut), cut == 0 ? "" : how.joiner, text, held.substr(cut)});
}

/// A URL that has no such place, as a server's own link has not, stays as it is.
inline std::string with_path_part(std::string_view url, std::string_view name, std::string_view text) {
    const std::string_view path = url_parts(url).path;
    const std::size_t at = path.find(cat({"{", name, "}"}));
    if (at == std::string_view::npos)
        return std::string(url);
    // Tokens such as `123:abc` are not taken with their colon escaped.
    return spliced(url, path.substr(at, name.size() + 2),
                   text == "." || text == ".." ? path_segment(text) : percent_encoded(text, ":"));
}

std::string scalar_text(std::string_view json) {
    return json.starts_with('"') ? decoded_name(json) : std::string(json);
}

} // namespace detail

param param::body(std::string_view pointer) {
    detail::require_pointer(pointer);
    return {pointer, place::body};
}

param param::spelled(std::string text, std::string joiner, std::string before) const {
    param made = *this;
    made.spelling_ = {std::move(text), std::move(joiner), std::move(before)};
    detail::require_placeholder(made.spelling_);
    return made;
}

void param::write(request& into, std::string_view text) const {
    write_verbatim(into, in_body() ? detail::json_string(text) : text);
}

void param::write(request& into, std::uint64_t number) const {
    write_verbatim(into, detail::cat({number}));
}

void param::write_verbatim(request& into, std::string_view text) const {
    put(into, text, {});
}

std::string param::held_in(const request& made) const {
    if (in_body())
        return detail::scalar_text(detail::find_value(detail::trimmed(made.body), name_));
    return (in_query() ? detail::query_value(made.url, name_) : made.headers.find(name_)).value_or("");
}

void param::put(request& into, std::string_view text, const detail::page_extent& page) const {
    if (!*this)
        return;
    std::string spelt;
    if (!spelling_.text.empty()) {
        spelt = detail::rendered(spelling_.text, in_body() ? detail::scalar_text(text) : text, page);
        // In a body, a number that stands alone stays a number.
        const bool alone =
            spelling_.joiner.empty() && detail::leading_placeholder(spelling_.text) == spelling_.text;
        if (!spelling_.joiner.empty())
            spelt = detail::joined(held_in(into), spelt, spelling_);
        if (in_body() && !(alone && detail::is_number(text)))
            spelt = detail::json_string(spelt);
        text = spelt;
    }
    switch (place_) {
    case place::query: into.url = detail::with_query(into.url, name_, text); break;
    case place::header: into.headers.set(name_, text); break;
    case place::body: into.body = detail::with_value(into.body, name_, text); break;
    case place::path: into.url = detail::with_path_part(into.url, name_, text); break;
    case place::members:
        if (!text.starts_with('{'))
            detail::fail(error_kind::bad_reply, {"the token is no JSON object, as `param::members` needs"});
        for (detail::json_children each(text); each.next();) {
            if (each.value != "null")
                into.url = detail::with_query(into.url, detail::decoded_name(each.name),
                                              detail::scalar_text(each.value));
        }
    }
}

} // namespace pagewalk
