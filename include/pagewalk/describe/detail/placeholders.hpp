#pragma once

#include <pagewalk/http/detail/literals.hpp>
#include <pagewalk/json/detail/edit.hpp>
#include <pagewalk/source/endpoint.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

// Fills `{$variable}`, `{/pointer}` and `{list:/pointer}`. Only the template is searched for them, never a
// value, and each value is escaped for its place.
namespace pagewalk::detail::describing {

struct placeholder {
    std::string_view variable{}; ///< If it is empty, the value is an ancestor's.
    std::string_view list{};     ///< Empty for the parent.
    std::string_view pointer{};
};

/// Gives a placeholder's value, or nothing if it is to stay as it is written.
using filler = std::function<std::optional<std::string>(const placeholder&)>;

inline bool is_plain_name(std::string_view name) {
    return !name.empty() && percent_encoded(name) == name;
}

/// `inside` is what stands between two braces.
inline std::optional<placeholder> read_placeholder(std::string_view inside) {
    if (inside.starts_with('/'))
        return placeholder{.pointer = inside};
    if (inside.starts_with('$') && is_plain_name(inside.substr(1)))
        return placeholder{.variable = inside.substr(1)};
    const std::size_t colon = inside.find(":/");
    if (colon == std::string_view::npos || colon == 0 ||
        inside.substr(0, colon).find_first_of("{\"") != std::string_view::npos)
        return std::nullopt;
    return placeholder{.list = inside.substr(0, colon), .pointer = inside.substr(colon + 1)};
}

inline std::string as_it_is(std::string_view text) {
    return std::string(text);
}

/// If `text` is `a_query`, a value is first escaped for any quotes that it stands between.
inline std::string filled_in(std::string_view text, const filler& value,
                             std::string (*escape)(std::string_view), bool a_query = true) {
    std::string out;
    literal_context context;
    std::size_t done = 0;
    for (std::size_t close = 0; (close = text.find('}', close)) != std::string_view::npos; ++close) {
        const std::string_view rest = text.substr(done, close - done);
        const std::size_t open = rest.rfind('{');
        const auto found =
            open == std::string_view::npos ? std::nullopt : read_placeholder(rest.substr(open + 1));
        const auto given = found ? value(*found) : std::nullopt;
        const std::string_view literal = given ? rest.substr(0, open) : text.substr(done, close + 1 - done);
        context.pass(a_query ? literal : "");
        out += cat({literal, given ? escape(context.escaped(*given, text.substr(close))) : ""});
        done = close + 1;
    }
    return cat({out, text.substr(done)});
}

/// The same in each string of `json`.
inline std::string strings_filled_in(std::string_view json, const filler& value) {
    const auto escape = [](std::string_view text) { return std::string(inside_quotes(json_string(text))); };
    std::string out;
    for (std::size_t open = 0; (open = json.find('"')) < json.size();) {
        const std::string_view rest = json.substr(open + 1, string_length(json.substr(open)) - 1);
        out += cat({json.substr(0, open + 1), filled_in(rest, value, escape)});
        json.remove_prefix(open + 1 + rest.size());
    }
    return cat({out, json});
}

inline std::string header_text(std::string_view text) {
    if (text.find_first_of(std::string_view("\r\n\0", 3)) != std::string_view::npos)
        fail(error_kind::bad_row, {"a value for a header holds a line break or NUL"});
    return std::string(text);
}

inline headers filled_in(const headers& lines, const filler& value) {
    headers made;
    for (const name_value& line : lines)
        made.add(line.name, filled_in(line.value, value, header_text));
    return made;
}

inline endpoint filled_in(endpoint where, const filler& value) {
    where.path = filled_in(where.path, value, path_segment);
    for (auto* query : {&where.query, &where.item.query}) {
        for (name_value& each : *query)
            each.value = filled_in(each.value, value, as_it_is);
    }
    where.headers = filled_in(where.headers, value);
    if (where.filter)
        where.filter = filled_in(*where.filter, value, as_it_is, false);
    where.body = strings_filled_in(where.body, value);
    return where;
}

} // namespace pagewalk::detail::describing
