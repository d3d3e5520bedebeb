// Defines what request_reader.hpp declares.

#include <pagewalk/http/detail/form.hpp>

#include <algorithm>

namespace pagewalk::detail {

/// Takes the text up to the next placeholder off a spelling.
inline std::string_view take_literal(std::string_view& spelt) {
    std::size_t length = 0;
    while (length < spelt.size() && leading_placeholder(spelt.substr(length)).empty())
        ++length;
    const std::string_view literal = spelt.substr(0, length);
    spelt.remove_prefix(length);
    return literal;
}

/// The inverse of `rendered` and `joined`. It gives nothing if `held` has no such text.
inline sent_value unspelled(std::string_view held, const spelling& how) {
    if (!how.joiner.empty() && !how.before.empty())
        held = held.substr(0, held.rfind(how.before));
    std::string_view spelt = how.text;
    std::string_view opening = take_literal(spelt);
    if (opening.empty() && held.find(how.joiner) != std::string_view::npos)
        opening = how.joiner;
    const std::size_t start = how.joiner.empty() ? held.find(opening) : held.rfind(opening);
    if (start == std::string_view::npos)
        return {};
    held.remove_prefix(opening.empty() ? 0 : start + opening.size());

    sent_value found;
    while (!spelt.empty()) {
        const std::string_view placeholder = leading_placeholder(spelt);
        spelt.remove_prefix(placeholder.size());
        const std::string_view closing = take_literal(spelt);
        const std::string_view end = closing.empty() ? how.joiner : closing;
        const std::string_view value = held.substr(0, end.empty() ? held.size() : held.find(end));
        if (!held.substr(value.size()).starts_with(closing))
            return {};
        held.remove_prefix(value.size() + closing.size());
        const auto number = to_integer<std::uint64_t>(value);
        if (placeholder == "{size}" || placeholder == "{last}")
            (placeholder == "{size}" ? found.size : found.last) = number;
        else
            found.text = placeholder == "{+1}" && number ? cat({*number - 1}) : std::string(value);
    }
    return found;
}

sent_value request_reader::read(const param& where) const {
    const std::string text = where ? held(where) : "";
    if (text.empty() || text == "null")
        return {};
    const spelling& how = param_access::spelling_of(where);
    return how.text.empty() ? sent_value{text} : unspelled(text, how);
}

std::optional<std::string> request_reader::token(const param& where) const {
    request bare = style_->bare;
    if (style_->where.form)
        bare.body = form_of(bare.body);
    const auto text = read(where).text;
    return text == request_reader(*style_, bare).read(where).text ? std::nullopt : text;
}

std::optional<std::uint64_t> request_reader::number(const param& where) const {
    const auto text = read(where).text;
    const auto value = text ? to_integer<std::uint64_t>(*text) : std::nullopt;
    if (text && !value)
        refuse(where, *text);
    return value;
}

std::optional<version> request_reader::bound(const param& where) const {
    const auto text = read(where).text;
    if (!text)
        return std::nullopt;
    const bound_rules& rules = style_->where.bounds;
    const time_format& rows = style_->versions.format;
    if (style_->versions.kind == version_kind::integer) {
        if (const auto count = to_integer<std::int64_t>(*text))
            return *count;
        refuse(where, *text);
    }
    const time_format marks = style_->mark ? style_->mark->format : rows;
    for (const time_format& format :
         {time_format{.zone = rows.zone, .pattern = rules.pattern}, rows, marks,
          time_format{.zone = rows.zone.value_or(std::chrono::minutes(0))},
          time_format{time_unit::epoch_seconds}, time_format{time_unit::epoch_millis},
          time_format{time_unit::epoch_micros}, time_format{time_unit::epoch_nanos}}) {
        // The user's own spelling is known by writing it again.
        if (const auto time = try_instant(*text, format);
            time && (!rules.spell || rules.spell(*time) == *text))
            return *time;
    }
    refuse(where, *text);
}

std::optional<std::string> request_reader::item() const {
    std::string_view path = url_parts(question_->url).path;
    const auto depth = [](std::string_view text) { return std::count(text.begin(), text.end(), '/'); };
    if (depth(path) != depth(style_->path) + 1 || token(style_->position))
        return std::nullopt;
    path.remove_suffix(path.ends_with('/') ? 1 : 0);
    return percent_decoded(path.substr(path.rfind('/') + 1));
}

void request_reader::refuse(const param& where, std::string_view text) {
    fail(error_kind::bad_setting,
         {"the simulated server cannot read \"", excerpt(text), "\" in `", where.name(), "`"});
}

std::string request_reader::held(const param& where) const {
    if (param_access::is_members(where))
        return query_value(question_->url, token_member).value_or("");
    if (where.in_path())
        return path_part(where.name());
    if (where.in_body() && style_->where.form) {
        std::string_view pointer = where.name();
        return query_value(cat({"?", question_->body}), take_pointer_name(pointer)).value_or("");
    }
    if (where.in_body())
        return scalar_text(find_value(trimmed(question_->body), where.name()));
    return (where.in_query() ? query_value(question_->url, where.name())
                             : question_->headers.find(where.name()))
        .value_or("");
}

std::string request_reader::path_part(std::string_view name) const {
    const std::string place = cat({"{", name, "}"});
    std::string_view path = url_parts(question_->url).path;
    for (std::string_view pattern = style_->path; !pattern.empty();) {
        const std::string_view segment = take_until(pattern, '/');
        const std::string_view sent = take_until(path, '/');
        const std::size_t at = segment.find(place);
        if (at != std::string_view::npos && sent.size() + place.size() >= segment.size())
            return percent_decoded(sent.substr(at, sent.size() + place.size() - segment.size()));
    }
    return {};
}

} // namespace pagewalk::detail
