#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk::detail {

inline constexpr std::string_view base64_alphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

inline std::string base64(std::string_view bytes) {
    std::string out;
    for (std::size_t i = 0; i < bytes.size(); i += 3) {
        unsigned group = 0;
        for (std::size_t j = i; j < i + 3; ++j)
            group = (group << 8U) | (j < bytes.size() ? static_cast<unsigned char>(bytes[j]) : 0U);
        for (std::size_t j = 0; j < 4; ++j)
            out += i + j <= bytes.size() ? base64_alphabet[(group >> (18 - (6 * j))) & 63U] : '=';
    }
    return out;
}

/// Takes either alphabet, with or without padding.
inline std::optional<std::string> from_base64(std::string_view text) {
    std::string out;
    unsigned bits = 0;
    unsigned count = 0;
    for (const char c : text.substr(0, text.find_last_not_of('=') + 1)) {
        const std::size_t for_urls = std::string_view("-_").find(c);
        const std::size_t value = for_urls < 2 ? 62 + for_urls : base64_alphabet.find(c);
        if (value == std::string_view::npos)
            return std::nullopt;
        bits = (bits << 6U) | static_cast<unsigned>(value);
        count += 6;
        if (count >= 8)
            out += static_cast<char>((bits >> (count -= 8)) & 255U);
    }
    return out;
}

} // namespace pagewalk::detail
