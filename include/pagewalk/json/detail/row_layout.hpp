#pragma once

#include <pagewalk/json/decoder.hpp>
#include <pagewalk/json/field.hpp>
#include <pagewalk/json/version_field.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

/// Where the rows stand in a body, and what identifies each. `endpoint` documents the members.
struct row_layout {
    std::string rows{};
    std::string each{};
    key_fields key = "/id";
    version_layout version{};
    marker removed{};
    bool partial = false;
    bool json_lines = false;
    bool single = false; ///< The value at `rows` is one row, not an array of them.
    std::size_t max_depth = 0;
    std::size_t max_key = 0;
    body_decoder decoder{};
    std::vector<std::string> more_rows{};
    std::string removed_rows{};
    bool rows_optional = false;
};

inline bool has_wildcard(std::string_view pointer) {
    return pointer.ends_with("/*") || pointer.find("/*/") != std::string_view::npos;
}

/// Whether the rows stand in groups, each with an array.
inline bool is_grouped(const row_layout& layout) {
    return has_wildcard(layout.rows) ||
           std::any_of(layout.more_rows.begin(), layout.more_rows.end(), has_wildcard);
}

/// Whether the rows may stand in several arrays.
inline bool is_scattered(const row_layout& layout) {
    return !layout.single &&
           (has_wildcard(layout.rows) || !layout.more_rows.empty() || !layout.removed_rows.empty());
}

/// Whether a body is records with nothing round them, so that a cut one looks whole.
inline bool is_open_ended(const row_layout& layout) {
    return layout.json_lines || layout.decoder.format().open_ended;
}

/// What a checked body holds. The views point into its page.
struct parsed_body {
    std::string_view document;  ///< Empty for JSON Lines.
    std::string_view rows;      ///< The value at the layout's `rows`; empty if there is none.
    std::string_view last_item; ///< The last element of the rows, before `each` is applied.
    std::string_view lacking{}; ///< Of scattered rows, the layout's pointer at which an array is not.
};

} // namespace pagewalk::detail
