// Defines what text.hpp declares.

#include <bit>

namespace pagewalk::detail {

void piece::append_to(std::string& out) const {
    out.append(text_);
    if (is_number_) {
        std::array<char, 20> digits{};
        const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), magnitude_).ptr;
        out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
    }
}

std::string cat(std::initializer_list<piece> pieces) {
    std::string out;
    for (const piece& each : pieces)
        each.append_to(out);
    return out;
}

std::string lowered(std::string_view text) {
    std::string out(text);
    for (char& c : out)
        c = to_lower(c);
    return out;
}

std::string to_hex(std::uint64_t value) {
    std::string out(16, '0');
    for (std::size_t i = out.size(); i-- > 0; value >>= 4U)
        out[i] = "0123456789abcdef"[value & 15U];
    return out;
}

std::string percent_encoded(std::string_view text, std::string_view keep) {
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

std::string percent_decoded(std::string_view text) {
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

std::string excerpt(std::string_view text, std::size_t most) {
    const std::size_t length = whole_characters(text, most).size();
    std::string out(text.substr(0, length));
    for (char& c : out)
        c = is_space(c) ? ' ' : c;
    return escape_controls(out) + (length < text.size() ? "..." : "");
}

/// The length of the character that `text` begins with, or 0 if it is none that may be shown.
inline std::size_t printable_length(std::string_view text) {
    const auto first = static_cast<unsigned char>(text.front());
    if (first < 0x80U)
        return first >= 0x20U && first != 0x7FU ? 1 : 0;
    const auto length = static_cast<std::size_t>(std::countl_one(first));
    if (length < 2 || length > 4 || length > text.size())
        return 0;
    std::uint32_t code = first & (0x7FU >> length);
    for (const char c : text.substr(1, length - 1)) {
        if ((static_cast<unsigned char>(c) & 0xC0U) != 0x80U)
            return 0;
        code = (code << 6U) | (static_cast<unsigned char>(c) & 0x3FU);
    }
    constexpr std::array<std::uint32_t, 3> least{0xA0, 0x800, 0x10000}; // Below 0xA0 are more controls.
    const bool moves_text = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    const bool is_character =
        code >= least[length - 2] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
    return is_character && !moves_text ? length : 0;
}

std::string escape_controls(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const std::size_t length = printable_length(text);
        if (length > 0)
            out += text.substr(0, length);
        else
            out.append("\\x").append(to_hex(static_cast<unsigned char>(text.front())), 14);
        text.remove_prefix(length > 0 ? length : 1);
    }
    return out;
}

} // namespace pagewalk::detail
