#pragma once

#include <pagewalk/core/detail/http_date.hpp>
#include <pagewalk/core/version.hpp>
#include <pagewalk/describe/detail/node.hpp>
#include <pagewalk/describe/detail/placeholders.hpp>
#include <pagewalk/http/param.hpp>
#include <pagewalk/json/field.hpp>

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// How a description spells the small values that settings are made of.
namespace pagewalk::detail::describing {

/// `"90s"`, `"5m"`, `"1.5h"`.
template <>
inline void read_setting(const node& from, duration& into) {
    constexpr std::array<std::pair<std::string_view, std::int64_t>, 6> millis_in{
        {{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"min", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}}};
    const std::string text = from.is_text() ? from.text() : "";
    const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const auto count = read_seconds(std::string_view(text).substr(0, digits));
    for (const auto& [unit, millis] : millis_in) {
        if (count && text.substr(digits) == unit &&
            *count / 1000 < duration(std::chrono::years(100)) / millis) {
            into = (*count / 1000) * millis;
            return;
        }
    }
    from.refuse(R"(expected a length of time such as "500ms", "30s", "5m", "1h" or "7d")");
}

/// A zone: `"+02:00"` or `"Z"`.
template <>
inline void read_setting(const node& from, std::chrono::minutes& into) {
    int east = 0;
    if (read_zone(from.text(), std::nullopt, east) != time_fault::none)
        from.refuse(R"(expected an offset from UTC such as "+02:00")");
    into = std::chrono::minutes(east);
}

template <>
inline void read_setting(const node& from, instant& into) {
    const auto time = try_instant(from.text());
    if (!time)
        from.refuse(R"(expected a time with its zone, such as "2031-02-28T00:00:00Z")");
    into = *time;
}

template <>
inline void read_setting(const node& from, version& into) {
    into = read_version(scalar_text(from.json()));
    if (!into)
        from.refuse("expected an integer, or a time with its zone");
}

template <>
inline void read_setting(const node& from, time_unit& into) {
    into = static_cast<time_unit>(
        from.one_of({"rfc3339", "epoch_seconds", "epoch_millis", "epoch_micros", "epoch_nanos"}));
}

template <>
inline void read_setting(const node& from, time_format& into) {
    read_object(from, {{"unit", into.unit}, {"zone", into.zone}, {"pattern", into.pattern}});
    require_format(into);
}

/// Stands in for a string setting that must be a JSON Pointer.
struct pointer_setting {
    std::string* text;
};

template <>
inline void read_setting(const node& from, pointer_setting& into) {
    *into.text = from.text();
    require_pointer(*into.text);
}

/// `"/a"`, `{"header": NAME}`, or an array of these, which are tried in turn.
template <>
inline void read_setting(const node& from, field& into) {
    into = {};
    for (const node& each : from.elements()) {
        if (!each.is_text() && !each.is_object())
            each.expected(R"(a JSON Pointer or {"header": NAME})");
        into = into.or_else(each.is_text() ? field(each.text())
                                           : field::header(chosen(each, {"header"}).text()));
    }
}

/// A field, or an array of the fields that make one key. A part may be `{"at": FIELD, "optional": true}`.
template <>
inline void read_setting(const node& from, key_fields& into) {
    std::vector<field> parts;
    std::vector<std::size_t> optional_parts;
    for (const node& each : from.elements()) {
        bool is_optional = false;
        if (each.is_object())
            read_object(each, {{"at", parts.emplace_back()}, {"optional", is_optional}});
        else
            read_setting(each, parts.emplace_back());
        if (is_optional)
            optional_parts.push_back(parts.size() - 1);
    }
    into = key_fields::of(std::move(parts));
    for (const std::size_t part : optional_parts)
        into = into.optional(part);
}

/// A pointer, or `{"at": FIELD, "equals": VALUE}`.
template <>
inline void read_setting(const node& from, marker& into) {
    into = {};
    if (!from.is_object()) {
        read_setting(from, into.at);
        return;
    }
    node equals;
    read_object(from, {{"at", into.at}, {"equals", equals}});
    into.equals = scalar_text(equals.json());
    if (equals && (!into.at || into.equals.empty()))
        equals.refuse("`equals` needs an `at`, and cannot be empty");
}

/// A query parameter's name, or an object with one place and perhaps a spelling.
template <>
inline void read_setting(const node& from, param& into) {
    if (from.is_text()) {
        into = from.text();
        return;
    }
    if (!from.is_object())
        from.expected(R"(a query parameter's name, {"header": NAME} or {"body": POINTER})");
    std::optional<std::string> query;
    std::optional<std::string> header;
    std::optional<std::string> body;
    std::optional<std::string> path;
    bool members = false;
    spelling how;
    read_object(from, {{"query", query},
                       {"header", header},
                       {"body", body},
                       {"path", path},
                       {"members", members},
                       {"spelled", how.text},
                       {"joiner", how.joiner},
                       {"before", how.before}});
    if ((query ? 1 : 0) + (header ? 1 : 0) + (body ? 1 : 0) + (path ? 1 : 0) + (members ? 1 : 0) != 1)
        from.refuse("expected exactly one of `query`, `header`, `body`, `path` and `members`");
    if (members)
        into = param::members();
    else if (path)
        into = param::path(*path);
    else if (body)
        into = param::body(*body);
    else
        into = header ? param::header(*header) : param(*query);
    if (!how.text.empty() || !how.joiner.empty() || !how.before.empty())
        into = into.spelled(how.text, how.joiner, how.before);
}

/// Checked JSON without the white space between its tokens.
inline std::string minified(std::string_view rest) {
    std::string out;
    while (!rest.empty()) {
        const std::size_t length = rest.front() == '"' ? string_length(rest) : 1;
        out += is_space(rest.front()) ? "" : rest.substr(0, length);
        rest.remove_prefix(length);
    }
    return out;
}

inline std::string read_scalar(const node& from) {
    if (from.is_object() || from.is_array() || from.json() == "null")
        from.expected("a string, a number or a boolean");
    return scalar_text(from.json());
}

inline void require_variable_name(const node& member) {
    if (!is_plain_name(member.name()))
        member.refuse("a variable's name is made of letters, digits, _ and -");
}

/// An object of names and their values. An array gives a name several times.
template <>
inline void read_setting(const node& from, std::vector<name_value>& into) {
    for (const node& member : from.members()) {
        for (const node& each : member.elements())
            into.push_back({member.name(), read_scalar(each)});
    }
}

template <>
inline void read_setting(const node& from, headers& into) {
    std::vector<name_value> lines;
    read_setting(from, lines);
    for (const name_value& line : lines)
        into.add(line.name, line.value);
}

} // namespace pagewalk::detail::describing
