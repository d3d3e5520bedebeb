#pragma once

#include <pagewalk/json/detail/row_layout.hpp>

#include <optional>
#include <string>
#include <string_view>

// Looks for the rows in a body that has none where the endpoint says, to tell a mistyped `rows` from an empty
// list.
namespace pagewalk::detail {

/// Whether `element` is an object with the layout's key, if it has one.
inline bool looks_like_row(std::string_view element, const row_layout& layout) {
    const std::string_view row = find_value(element, layout.each);
    if (layout.key.parts().empty())
        return row.starts_with('{');
    for (const std::string& place : layout.key.parts().front().places()) { // NOLINT(*-use-anyofallof)
        if (row.starts_with('{') && !find_value(row, place).empty())
            return true;
    }
    return false;
}

/// The JSON Pointer of the first array of rows in `value`, at most `levels` below it.
PAGEWALK_COLD inline std::optional<std::string> find_rows(std::string_view value, const row_layout& layout,
                                                          unsigned levels = 8) {
    const bool is_array = value.starts_with('[');
    std::size_t index = 0;
    for (json_children child(value); child.next(); ++index) {
        if (is_array && looks_like_row(child.value, layout))
            return "";
        if (const auto rest = levels > 0 ? find_rows(child.value, layout, levels - 1) : std::nullopt) {
            std::string pointer = "/";
            append_pointer_name(pointer, is_array ? cat({index}) : decoded_name(child.name));
            return pointer + *rest;
        }
    }
    return std::nullopt;
}

} // namespace pagewalk::detail
