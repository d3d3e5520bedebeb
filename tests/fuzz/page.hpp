#pragma once

#include "require.hpp"

#include <pagewalk/json/detail/edit.hpp>
#include <pagewalk/json/detail/page_parser.hpp>

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

// The page parser against nlohmann's.
namespace fuzz {

using nlohmann::json;

inline constexpr std::size_t depth_limit = 24;

struct second_opinion {
    bool valid = false;
    bool undecided = false; ///< It gave up at a number that is valid but too large for a double.
    bool exact = true;      ///< `value` is what the text says: no name twice, no lone surrogate.
    std::size_t depth = 0;
    json value;
};

inline second_opinion ask_nlohmann(std::string text) {
    second_opinion found;
    if (text.find('\0') != std::string::npos) // It would take that for the end.
        return found;
    // Half a surrogate pair is valid JSON, which it refuses. This edit leaves the grammar as it is.
    if (!json::accept(text)) {
        found.exact = false;
        for (std::size_t at = text.find("\\u"); at < text.size() - 2; at = text.find("\\u", at + 1))
            text[at + 2] = pagewalk::detail::to_lower(text[at + 2]) == 'd' ? '0' : text[at + 2];
    }
    std::vector<std::set<std::string>> names;
    const auto watch = [&](int depth, json::parse_event_t event, const json& parsed) {
        if (event == json::parse_event_t::object_start || event == json::parse_event_t::array_start)
            found.depth = std::max(found.depth, static_cast<std::size_t>(depth) + 1);
        if (event == json::parse_event_t::object_start)
            names.emplace_back();
        if (event == json::parse_event_t::object_end)
            names.pop_back();
        if (event == json::parse_event_t::key && !names.back().insert(parsed.get<std::string>()).second)
            found.exact = false;
        return true;
    };
    try {
        found.value = json::parse(text, watch);
        found.valid = true;
    } catch (const json::out_of_range&) {
        found.undecided = true;
    } catch (const json::parse_error&) {
        found.valid = false;
    }
    return found;
}

/// Every value inside `text` is found by its name, and reads as `expected`.
inline void compare_values(std::string_view text, const json& expected) {
    using namespace pagewalk::detail;
    if (expected.is_string()) {
        require(decoded_name(text) == expected.get<std::string>(), "a string decodes alike");
        require(json::parse(json_string(decoded_name(text))) == expected, "a string encodes back");
    } else if (!expected.is_structured()) {
        require(text == trimmed(text) && json::parse(text) == expected, "a scalar is found whole");
    } else {
        for (const auto& child : expected.items()) {
            std::string pointer = "/";
            append_pointer_name(pointer, child.key());
            compare_values(find_value(text, pointer), child.value());
        }
    }
}

inline void compare_rows(const pagewalk::detail::page_bytes& page, const json& rows) {
    require(page.ids.size() == rows.size(), "no row is lost or made up");
    for (std::size_t i = 0; i < rows.size(); ++i) {
        require(json::parse(page.texts[i]) == rows[i], "a row's text is the row");
        const json id = rows[i].is_object() ? rows[i].value("id", json()) : json();
        const bool usable = id.is_number() || (id.is_string() && !id.get<std::string>().empty());
        const json::json_pointer at("/meta/at");
        const json time = rows[i].is_object() && rows[i].contains(at) ? rows[i][at] : json();
        const auto read =
            time.is_string() ? pagewalk::detail::try_instant(time.get<std::string>()) : std::nullopt;
        require(page.ids[i].unusable != (usable && (read || time.is_null())), "just bad rows are set aside");
        if (page.ids[i].unusable)
            continue;
        require(id.is_string() ? page.ids[i].key == id.get<std::string>()
                               : json::parse(page.ids[i].key) == id,
                "the key is the id");
        require(page.ids[i].version == (read ? pagewalk::version(*read) : pagewalk::version()),
                "the version is the field's");
    }
}

inline pagewalk::detail::row_layout layout(bool json_lines) {
    return {.rows = json_lines ? "" : "/rows",
            .version = pagewalk::timestamp("/meta/at", {.keep_missing = true}).layout,
            .json_lines = json_lines,
            .max_depth = depth_limit,
            .max_key = SIZE_MAX};
}

inline void page_of_lines(std::string_view input) {
    static const auto lines = layout(true);
    static pagewalk::detail::page_parser parser(lines, true);
    pagewalk::detail::page_bytes page;
    page.body = input;
    const auto refused = refusal([&] { parser.parse(page); });
    json rows = json::array();
    for (std::string_view rest = input; !rest.empty();) {
        const std::string_view line = pagewalk::detail::take_until(rest, '\n');
        if (pagewalk::detail::trimmed(line).empty())
            continue;
        const second_opinion other = ask_nlohmann(std::string(line));
        if (!other.valid || !other.exact || other.depth > depth_limit || line.starts_with('\xEF'))
            return;
        rows.push_back(other.value);
    }
    require(!refused, "valid lines are accepted");
    compare_rows(page, rows);
}

inline void page(std::string_view input) {
    using pagewalk::error_kind;
    // Reused, as a walk reuses them.
    static const auto plain = layout(false);
    static pagewalk::detail::page_parser parser(plain, true);
    static pagewalk::detail::page_bytes page;
    page.clear_rows();
    page.body = input;
    pagewalk::detail::parsed_body body;
    const auto refused = refusal([&] { body = parser.parse(page); });
    require(!refused || refused == error_kind::bad_reply || refused == error_kind::limit, "the error's kind");
    if (input.find('\n') != std::string_view::npos)
        page_of_lines(input);

    const second_opinion other = ask_nlohmann(std::string(input));
    if (other.undecided)
        return;
    require(other.valid || refused, "what is not JSON is refused");
    if (!other.valid || !other.exact)
        return;
    if (other.depth > depth_limit) {
        require(refused == error_kind::limit, "the depth is bounded");
        return;
    }
    require(!refused, "JSON is accepted");
    compare_values(body.document, other.value);
    const json rows = other.value.is_object() ? other.value.value("rows", json()) : json();
    compare_rows(page, rows.is_array() ? rows : json::array());
}

} // namespace fuzz
