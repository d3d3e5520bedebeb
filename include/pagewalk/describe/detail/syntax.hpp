#pragma once

#include <pagewalk/describe/settings.hpp>
#include <pagewalk/json/detail/page_parser.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Checks that a description is JSON, and says on which line it is not.
namespace pagewalk::detail::describing {

struct slip {
    std::size_t at;
    std::string what;
};

/// The first of the slips that people make in JSON, and that a parser has no words or no place for.
inline std::optional<slip> usual_slip(std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string_view rest = text.substr(at);
        if (rest.front() == '"') {
            const std::string_view string = rest.substr(0, string_length(rest));
            if (std::any_of(string.begin(), string.end(), [](unsigned char c) { return c < 0x20U; }))
                return slip{at, "a string is not closed, or holds a raw line break or tab"};
            at += string.size() - 1;
        } else if (rest.starts_with("//") || rest.starts_with("/*") || rest.front() == '#') {
            return slip{at, R"(JSON has no comments; use a member "$comment")"};
        } else if (rest.front() == ',') {
            const std::size_t next = rest.find_first_not_of(" \t\r\n", 1);
            if (next != std::string_view::npos && (rest[next] == '}' || rest[next] == ']'))
                return slip{at, "no comma may follow the last member or element"};
        }
    }
    return std::nullopt;
}

/// The text without its byte order mark. Throws unless it is one JSON document.
inline std::string_view checked_json(std::string_view text) {
    if (text.size() > longest_description)
        fail(error_kind::bad_setting, {"the description is longer than ", longest_description, " bytes"});
    if (text.substr(0, 4).find('\0') != std::string_view::npos)
        fail(error_kind::bad_setting,
             {"the description is not JSON in UTF-8: it may have been saved as UTF-16"});
    text.remove_prefix(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    constexpr std::size_t deepest = 64;
    const row_layout layout{.max_depth = deepest};
    page_bytes bytes;
    bytes.body = text;
    try {
        page_parser(layout, false).check(bytes);
    } catch (const error& problem) {
        if (problem.kind() == error_kind::limit)
            fail(error_kind::bad_setting, {"the description is nested more than ", deepest, " levels deep"});
        const std::string_view cause = problem.details().cause;
        std::string_view place = cause.substr(std::min(cause.rfind("byte "), cause.size()));
        take_until(place, ' ');
        const slip found = usual_slip(text).value_or(
            slip{to_integer<std::size_t>(take_until(place, ')')).value_or(text.size()), problem.what()});
        const std::string_view before = text.substr(0, found.at);
        fail(error_kind::bad_setting, {"line ", std::count(before.begin(), before.end(), '\n') + 1,
                                       " of the description is not JSON: ", found.what});
    }
    return text;
}

} // namespace pagewalk::detail::describing
