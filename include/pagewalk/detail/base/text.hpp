#pragma once

#include <pagewalk/detail/base/macros.hpp>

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

    void append_to(std::string& out) const {
        out.append(text_);
        if (is_number_) {
            std::array<char, 20> digits{};
            const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), magnitude_).ptr;
            out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
        }
    }

private:
    std::string_view text_;
    std::uint64_t magnitude_ = 0;
    bool is_number_ = false;
};

/// Joins the pieces. Out of line, because chains of `operator+` dominate a user's compile time.
PAGEWALK_NOINLINE inline std::string cat(std::initializer_list<piece> pieces) {
    std::string out;
    for (const piece& each : pieces)
        each.append_to(out);
    return out;
}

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

inline std::string lowered(std::string_view text) {
    std::string out(text);
    for (char& c : out)
        c = to_lower(c);
    return out;
}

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

inline std::string to_hex(std::uint64_t value) {
    std::string out(16, '0');
    for (std::size_t i = out.size(); i-- > 0; value >>= 4U)
        out[i] = "0123456789abcdef"[value & 15U];
    return out;
}

/// Escapes every byte but RFC 3986's unreserved ones and those in `keep`.
PAGEWALK_NOINLINE inline std::string percent_encoded(std::string_view text, std::string_view keep = {}) {
    std::string out;
    for (const char c : text) {
        if (is_alphanumeric(c) || c == '-' || c == '.' || c == '_' || c == '~' ||
            keep.find(c) != std::string_view::npos) {
            out += c;
        } else {
            const auto byte = static_cast<unsigned char>(c);
            out.append({'%', "0123456789ABCDEF"[byte >> 4U], "0123456789ABCDEF"[byte & 15U]});
        }
    }
    return out;
}

PAGEWALK_NOINLINE inline std::string percent_decoded(std::string_view text) {
    std::string out;
    for (std::size_t i = 0; i < text.size(); ++i) {
        char c = text[i];
        if (c == '%' && i + 2 < text.size() && hex_value(text[i + 1]) >= 0 && hex_value(text[i + 2]) >= 0) {
            c = static_cast<char>((hex_value(text[i + 1]) * 16) + hex_value(text[i + 2]));
            i += 2;
        }
        out += c;
    }
    return out;
}

/// Outside text made fit for a message: one line, no control characters, cut between characters.
PAGEWALK_COLD inline std::string excerpt(std::string_view text, std::size_t most = 80) {
    std::size_t length = text.size() > most ? most : text.size();
    while (length > 0 && length < text.size() && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80U)
        --length;
    std::string out(text.substr(0, length));
    for (char& c : out) {
        if (static_cast<unsigned char>(c) < 0x20U || c == '\x7f')
            c = ' ';
    }
    if (length < text.size())
        out += "...";
    return out;
}

} // namespace pagewalk::detail
