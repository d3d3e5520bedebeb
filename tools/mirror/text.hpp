#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace mirror {

inline std::string json_string(std::string_view text) {
    std::string out = "\"";
    for (const char c : text) {
        if (const auto byte = static_cast<unsigned char>(c); byte < 0x20U)
            out.append("\\u00").append({"01"[byte >> 4U], "0123456789abcdef"[byte & 15U]});
        else if (c == '"' || c == '\\')
            out.append({'\\', c});
        else
            out += c;
    }
    return out + '"';
}

inline std::string json_member(std::string_view name, std::string_view text) {
    return json_string(name) + ':' + json_string(text);
}

/// A server's text made short, and cut between characters.
inline std::string excerpt(std::string_view text) {
    std::size_t length = std::min<std::size_t>(text.size(), 80);
    while (length > 0 && length < text.size() && (static_cast<unsigned char>(text[length]) & 0xC0U) == 0x80U)
        --length;
    return std::string(text.substr(0, length)) + (length < text.size() ? "..." : "");
}

} // namespace mirror
