// Defines what text.hpp declares.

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
    for (char& c : out) {
        if (static_cast<unsigned char>(c) < 0x20U || c == '\x7f')
            c = ' ';
    }
    if (length < text.size())
        out += "...";
    return out;
}

} // namespace pagewalk::detail
