#pragma once

#include <pagewalk/core/detail/macros.hpp>

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk::detail {

/// One argument of `cat`: text or an integer.
class piece {
public:
    piece(const char* text) : text_(text) {}
    piece(std::string_view text) : text_(text) {}
    piece(const std::string& text) : text_(text) {}
    template <std::integral Integer>
    piece(Integer number) : magnitude_(static_cast<std::uint64_t>(number)), is_number_(true) {
        if constexpr (std::signed_integral<Integer>) {
            if (number < 0) {
                text_ = "-";
                magnitude_ = 0 - magnitude_;
            }
        }
    }

    PAGEWALK_DECL void append_to(std::string& out) const;

private:
    std::string_view text_;
    std::uint64_t magnitude_ = 0;
    bool is_number_ = false;
};

/// Joins the pieces. It compiles much faster than a chain of `operator+`.
PAGEWALK_DECL std::string cat(std::initializer_list<piece> pieces);

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

constexpr char to_lower(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

constexpr bool is_alphanumeric(char c) {
    return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z');
}

constexpr bool is_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/// The value of a hexadecimal digit, or -1.
constexpr int hex_value(char c) {
    if (is_digit(c))
        return c - '0';
    return to_lower(c) >= 'a' && to_lower(c) <= 'f' ? to_lower(c) - 'a' + 10 : -1;
}

PAGEWALK_DECL std::string lowered(std::string_view text);

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
    if (a.size() != b.size())
        return false;
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (to_lower(a[i]) != to_lower(b[i]))
            return false;
    }
    return true;
}

constexpr std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_space(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && is_space(text.back()))
        text.remove_suffix(1);
    return text;
}

/// Removes the text up to the first `separator` from `rest`, with the separator, and returns it.
constexpr std::string_view take_until(std::string_view& rest, char separator) {
    const std::size_t at = rest.find(separator);
    const std::string_view head = rest.substr(0, at);
    rest.remove_prefix(at == std::string_view::npos ? rest.size() : at + 1);
    return head;
}

/// The integer that is all of `text`.
template <std::integral Integer>
std::optional<Integer> to_integer(std::string_view text, int base = 10) {
    Integer value{};
    const char* last = text.data() + text.size();
    const auto [end, problem] = std::from_chars(text.data(), last, value, base);
    return problem == std::errc{} && end == last ? std::optional(value) : std::nullopt;
}

PAGEWALK_DECL std::string to_hex(std::uint64_t value);

/// Escapes every byte but RFC 3986's unreserved ones and those in `keep`.
PAGEWALK_DECL std::string percent_encoded(std::string_view text, std::string_view keep = {});

PAGEWALK_DECL std::string percent_decoded(std::string_view text);

/// Appends one step of a JSON pointer, which is also how a key joins its parts.
inline void append_pointer_name(std::string& out, std::string_view name) {
    for (const char c : name) {
        if (c == '~' || c == '/')
            out += c == '~' ? "~0" : "~1";
        else
            out += c;
    }
}

/// The start of UTF-8 `text`, cut between characters.
constexpr std::string_view whole_characters(std::string_view text, std::size_t most_bytes) {
    std::size_t length = text.size() > most_bytes ? most_bytes : text.size();
    while (length > 0 && length < text.size() && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80U)
        --length;
    return text.substr(0, length);
}

/// As `pagewalk::printable`.
PAGEWALK_DECL std::string escape_controls(std::string_view text);

/// Outside text made fit for a message: one `printable` line, cut between characters.
PAGEWALK_DECL std::string excerpt(std::string_view text, std::size_t most = 80);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/text.ipp>
#endif
