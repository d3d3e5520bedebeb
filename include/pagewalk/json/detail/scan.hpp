#pragma once

#include <pagewalk/core/error.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Finds values in JSON that the page parser has checked. It needs no parser, padding or buffer, so a row
// can be read on any thread and long after its page. On unchecked text it is safe, but may be wrong.
namespace pagewalk::detail {

/// The length of the string that `text` begins with, quotes included.
PAGEWALK_DECL std::size_t string_length(std::string_view text);

/// The length of the value that `text` begins with. `known` is one value whose length need not be found.
PAGEWALK_DECL std::size_t value_length(std::string_view text, std::string_view known = {});

PAGEWALK_DECL char* append_utf8(char* out, unsigned code);

/// Decodes the inside of a JSON string to `out`, which has room for as many bytes.
/// Gives nothing for half a surrogate pair, which is valid JSON but no text.
PAGEWALK_DECL std::optional<std::string_view> unescape(std::string_view rest, char* out);

inline std::string_view inside_quotes(std::string_view string) {
    return string.size() < 2 ? std::string_view() : std::string_view(string.data() + 1, string.size() - 2);
}

/// A member's name, decoded where it can be.
PAGEWALK_DECL std::string decoded_name(std::string_view quoted);

/// Whether one JSON Pointer leads into the value at another.
inline bool is_beneath(std::string_view inner, std::string_view outer) {
    return inner.starts_with(outer) && inner.substr(outer.size()).starts_with('/');
}

PAGEWALK_DECL bool has_name(std::string_view quoted, std::string_view name);

/// Steps through the members of an object or the elements of an array.
class json_children {
public:
    explicit json_children(std::string_view container, std::string_view known = {})
        : rest_(container), known_(known), is_object_(container.starts_with('{')) {
        if (!is_object_ && !container.starts_with('['))
            rest_ = {};
    }

    PAGEWALK_DECL bool next();

    std::string_view name; ///< With its quotes and escapes.
    std::string_view value;

private:
    PAGEWALK_DECL bool step_over_separator();
    std::string_view take(std::size_t length) {
        const std::string_view head = rest_.substr(0, length);
        rest_.remove_prefix(head.size());
        return head;
    }

    std::string_view rest_;
    std::string_view known_;
    bool is_object_;
};

PAGEWALK_DECL void require_pointer(std::string_view pointer);

/// Takes the first name off a JSON Pointer that is not empty.
PAGEWALK_DECL std::string take_pointer_name(std::string_view& pointer);

/// The member or element of `container` that `name` names, or nothing. Of two with one name, the first.
PAGEWALK_DECL std::string_view find_child(std::string_view container, std::string_view name,
                                          std::string_view known = {});

/// The text of the value at `pointer`, or nothing.
PAGEWALK_DECL std::string_view find_value(std::string_view text, std::string_view pointer,
                                          std::string_view known = {});

/// Whether `value` is `{}` or `[]`.
inline bool is_empty_container(std::string_view value) {
    return (value.starts_with('{') || value.starts_with('[')) && trimmed(value.substr(1)).size() == 1;
}

inline bool is_number(std::string_view value) {
    return !value.empty() && (value.front() == '-' || is_digit(value.front()));
}

/// For messages.
PAGEWALK_DECL const char* type_name(std::string_view value);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/json/detail/scan.ipp>
#endif
