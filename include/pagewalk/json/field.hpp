#pragma once

#include <pagewalk/core/place.hpp>
#include <pagewalk/json/detail/scan.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk {

/// The field that identifies a row, or several: `{"/region", "/number"}` gives keys such as `eu/17`,
/// each part escaped as a name in a JSON Pointer is. The pointer `""` makes the whole row its key.
class key_fields {
public:
    PAGEWALK_DECL key_fields(const char* pointer);
    key_fields(const std::string& pointer) : key_fields(field(pointer)) {}
    key_fields(const field& only) : parts_(1, only) {}
    key_fields(std::initializer_list<field> parts) : parts_(parts) {}

    /// For parts that are known only at run time.
    PAGEWALK_DECL static key_fields of(std::vector<field> parts);

    /// The same, where the part at this place may be null, missing or empty. One part must remain that may
    /// not.
    [[nodiscard]] PAGEWALK_DECL key_fields optional(std::size_t part) const;

    [[nodiscard]] const std::vector<field>& parts() const { return parts_; }
    [[nodiscard]] bool is_optional(std::size_t part) const {
        return part < optional_.size() && optional_[part];
    }

private:
    std::vector<field> parts_;
    std::vector<bool> optional_{};
};

/// A test of one field: that it equals the given text or, if none is given, that it is set. True, a number
/// other than 0, a time, an object and an array that is not empty are set; false, 0, null and `""` are not.
/// Quotes change nothing, and any other text is an error.
struct marker {
    field at{};
    std::string equals{}; ///< A string's text, or any other value's JSON.
};

namespace detail {

inline bool is_header(std::string_view place) {
    return !place.empty() && place.front() != '/';
}

} // namespace detail
} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/json/detail/field.ipp>
#endif
