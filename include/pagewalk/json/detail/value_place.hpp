#pragma once

#include <pagewalk/core/detail/text.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace pagewalk::detail {

/// Where a value stands in its row. It is spelled only for an error. `outer` must outlive it.
struct value_place {
    const value_place* outer = nullptr;
    std::string_view pointer{};   ///< From `outer`.
    std::size_t index = SIZE_MAX; ///< In an array, in place of the pointer.

    [[nodiscard]] value_place at(std::string_view below) const { return {this, below}; }
    [[nodiscard]] value_place at(std::size_t element) const { return {this, {}, element}; }

    [[nodiscard]] PAGEWALK_COLD std::string to_string() const {
        const std::string above = outer != nullptr ? outer->to_string() : "";
        return index == SIZE_MAX ? cat({above, pointer}) : cat({above, "/", index});
    }
};

inline std::string pointer_to(std::string_view name) {
    std::string pointer = "/";
    append_pointer_name(pointer, name);
    return pointer;
}

} // namespace pagewalk::detail
