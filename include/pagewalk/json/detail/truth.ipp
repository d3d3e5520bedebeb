// Defines what truth.hpp declares.

#include <pagewalk/core/timestamp.hpp>

#include <chrono>
#include <string>

namespace pagewalk::detail {

/// The text of an XML element that has attributes, or else the value itself.
inline std::string_view without_attributes(std::string_view value) {
    const std::string_view text = value.starts_with('{') ? find_child(value, "#text") : std::string_view();
    return text.empty() ? value : text;
}

inline std::string bare_word(std::string_view value) {
    return value.starts_with('"') ? std::string(trimmed(decoded_name(value))) : std::string(value);
}

/// Whether a number with no exponent is other than 0.
inline std::optional<bool> is_nonzero(std::string_view word) {
    word.remove_prefix(word.starts_with('-') ? 1 : 0);
    if (word.empty() || !is_digit(word.front()) ||
        word.find_first_not_of("0123456789.") != std::string_view::npos || word.find('.') != word.rfind('.'))
        return std::nullopt;
    return word.find_first_not_of("0.") != std::string_view::npos;
}

/// Servers write the years 1, 1900, 1970 and 9999 for "never".
inline bool is_time_of_event(std::string_view word) {
    using namespace std::chrono;
    const time_format in_utc{.zone = minutes(0)};
    const auto time = try_instant(word.size() == 10 ? cat({word, "T00:00:00"}) : std::string(word), in_utc);
    return time && time->whole_seconds() >= sys_days(year(1971) / 1 / 1) &&
           time->whole_seconds() < sys_days(year(2999) / 1 / 1);
}

inline bool has_only_attributes(std::string_view object) {
    for (json_children member(object); member.next();) {
        if (!member.name.starts_with("\"@") || member.name.starts_with("\"@odata."))
            return false;
    }
    return !is_empty_container(object);
}

std::optional<bool> read_flag(std::string_view value) {
    const std::string word = lowered(bare_word(without_attributes(value)));
    if (word == "true" || word == "1")
        return true;
    return word == "false" || word == "0" ? std::optional(false) : std::nullopt;
}

std::optional<bool> read_marker(const marker& test, std::string_view value) {
    value = without_attributes(value);
    if (test.equals == "true" || test.equals == "false")
        return read_flag(value) == (test.equals == "true");
    if (!test.equals.empty())
        return value.starts_with('"') ? has_name(value, test.equals) : value == test.equals;
    if (value.starts_with('['))
        return !is_empty_container(value);
    // Such an element may say in an attribute that it is null, in a way of its vendor's own.
    if (value.starts_with('{'))
        return has_only_attributes(value) ? std::nullopt : std::optional(true);
    const std::string word = bare_word(value);
    if (word.empty() || value == "null")
        return false;
    if (const auto flag = read_flag(value))
        return flag;
    return is_time_of_event(word) ? true : is_nonzero(word);
}

} // namespace pagewalk::detail
