// Defines what compare.hpp declares.

namespace pagewalk::detail {

/// Whether two JSON strings, with their quotes, hold the same text.
inline bool same_string(std::string_view a, std::string_view b) {
    if (a == b)
        return true;
    std::string room_a(a);
    std::string room_b(b);
    const auto text = unescape(inside_quotes(a), room_a.data());
    return text && text == unescape(inside_quotes(b), room_b.data());
}

bool same_json(std::string_view a, std::string_view b) {
    for (;;) {
        a = trimmed(a);
        b = trimmed(b);
        if (a.empty() || b.empty() || a.front() != b.front())
            return a.empty() && b.empty();
        const bool is_string = a.front() == '"';
        const std::string_view head_a = a.substr(0, is_string ? string_length(a) : 1);
        const std::string_view head_b = b.substr(0, is_string ? string_length(b) : 1);
        if (!same_string(head_a, head_b))
            return false;
        a.remove_prefix(head_a.size());
        b.remove_prefix(head_b.size());
    }
}

} // namespace pagewalk::detail
