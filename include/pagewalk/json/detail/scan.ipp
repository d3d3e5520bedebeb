// Defines what scan.hpp declares.

namespace pagewalk::detail {

std::size_t string_length(std::string_view text) {
    for (std::size_t at = text.find('"', 1); at != std::string_view::npos; at = text.find('"', at + 1)) {
        std::size_t backslashes = 0;
        while (backslashes < at && text[at - backslashes - 1] == '\\')
            ++backslashes;
        if (backslashes % 2 == 0)
            return at + 1;
    }
    return text.size();
}

std::size_t value_length(std::string_view text, std::string_view known) {
    std::size_t depth = 0;
    std::size_t at = 0;
    while (at < text.size()) {
        const char c = text[at];
        if (c == '"') {
            at += string_length(text.substr(at));
        } else if (text.data() + at == known.data()) {
            at += known.size();
        } else if (c == '{' || c == '[') {
            ++depth;
            ++at;
        } else if (depth == 0) {
            return std::min(text.find_first_of(",]} \t\r\n"), text.size());
        } else {
            depth -= c == '}' || c == ']' ? 1 : 0;
            ++at;
        }
        if (depth == 0)
            break;
    }
    return at;
}

char* append_utf8(char* out, unsigned code) {
    if (code < 0x80) {
        *out++ = static_cast<char>(code);
        return out;
    }
    const unsigned more = 1U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
    *out++ = static_cast<char>((0xFF80U >> more) | (code >> (6 * more)));
    for (unsigned i = more; i-- > 0;)
        *out++ = static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3FU));
    return out;
}

/// Takes the four digits of a `\u` escape off `rest`, and a second escape too if they make a pair.
inline std::optional<unsigned> take_code_point(std::string_view& rest) {
    const auto unit = [&rest](std::size_t at) {
        return rest.size() < at + 4 ? std::nullopt : to_integer<unsigned>(rest.substr(at, 4), 16);
    };
    const auto high = unit(0);
    if (!high || (*high >= 0xDC00 && *high < 0xE000))
        return std::nullopt;
    rest.remove_prefix(4);
    if (*high < 0xD800 || *high >= 0xE000)
        return high;
    const auto low = rest.starts_with("\\u") ? unit(2) : std::nullopt;
    if (!low || *low < 0xDC00 || *low >= 0xE000)
        return std::nullopt;
    rest.remove_prefix(6);
    return 0x10000 + ((*high - 0xD800) << 10U) + (*low - 0xDC00);
}

std::optional<std::string_view> unescape(std::string_view rest, char* const out) {
    char* end = out;
    while (!rest.empty()) {
        const std::string_view plain = take_until(rest, '\\');
        end += plain.copy(end, plain.size());
        if (rest.empty())
            break;
        const char escape = rest.front();
        rest.remove_prefix(1);
        switch (escape) {
        case 'b': *end++ = '\b'; break;
        case 'f': *end++ = '\f'; break;
        case 'n': *end++ = '\n'; break;
        case 'r': *end++ = '\r'; break;
        case 't': *end++ = '\t'; break;
        case 'u':
            if (const auto code = take_code_point(rest)) {
                end = append_utf8(end, *code);
                break;
            }
            return std::nullopt;
        default: *end++ = escape;
        }
    }
    return std::string_view(out, static_cast<std::size_t>(end - out));
}

std::string decoded_name(std::string_view quoted) {
    std::string name(inside_quotes(quoted));
    const auto text = unescape(inside_quotes(quoted), name.data());
    if (!text)
        return std::string(inside_quotes(quoted));
    name.resize(text->size());
    return name;
}

bool has_name(std::string_view quoted, std::string_view name) {
    return quoted.find('\\') == std::string_view::npos ? inside_quotes(quoted) == name
                                                       : decoded_name(quoted) == name;
}

bool json_children::next() {
    if (!step_over_separator() || rest_.front() == '}' || rest_.front() == ']')
        return false;
    if (is_object_) {
        name = take(string_length(rest_));
        if (!step_over_separator())
            return false;
    }
    value = take(value_length(rest_, known_));
    return true;
}

bool json_children::step_over_separator() {
    rest_ = trimmed(rest_);
    rest_ = trimmed(rest_.substr(rest_.empty() ? 0 : 1));
    return !rest_.empty();
}

void require_pointer(std::string_view pointer) {
    if (!pointer.empty() && pointer.front() != '/')
        fail(error_kind::bad_setting, {"\"", pointer, "\" is not a JSON Pointer; write \"/", pointer, "\""});
}

std::string take_pointer_name(std::string_view& pointer) {
    const std::string_view raw = pointer.substr(1, pointer.find('/', 1) - 1);
    pointer.remove_prefix(raw.size() + 1);
    if (raw.find('~') == std::string_view::npos)
        return std::string(raw);
    std::string name;
    for (std::size_t i = 0; i < raw.size(); ++i) {
        const bool escaped = raw[i] == '~' && i + 1 < raw.size() && (raw[i + 1] == '0' || raw[i + 1] == '1');
        name += escaped ? "~/"[raw[++i] - '0'] : raw[i];
    }
    return name;
}

std::string_view find_child(std::string_view container, std::string_view name, std::string_view known) {
    const bool is_object = container.starts_with('{');
    std::size_t index = is_object ? 0 : to_integer<std::size_t>(name).value_or(SIZE_MAX);
    for (json_children child(container, known); index != SIZE_MAX && child.next();) {
        if (is_object ? has_name(child.name, name) : index-- == 0)
            return child.value;
    }
    return {};
}

std::string_view find_value(std::string_view text, std::string_view pointer, std::string_view known) {
    require_pointer(pointer);
    while (!pointer.empty() && !text.empty())
        text = find_child(text, take_pointer_name(pointer), known);
    return text;
}

const char* type_name(std::string_view value) {
    switch (value.empty() ? '\0' : value.front()) {
    case '\0': return "nothing";
    case '{': return "an object";
    case '[': return "an array";
    case '"': return "a string";
    case 'n': return "null";
    case 't':
    case 'f': return "a boolean";
    default: return "a number";
    }
}

} // namespace pagewalk::detail
