// Defines what edit.hpp declares.

namespace pagewalk::detail {

std::string json_string(std::string_view text) {
    std::string out;
    append_json_string(out, text);
    return out;
}

void append_json_string(std::string& out, std::string_view text) {
    out += '"';
    for (const char c : text) {
        if (static_cast<unsigned char>(c) < 0x20U)
            out += cat({"\\u", std::string_view(to_hex(static_cast<std::uint64_t>(c))).substr(12)});
        else if (c == '"' || c == '\\')
            out.append({'\\', c});
        else
            out += c;
    }
    out += '"';
}

std::string spliced(std::string_view whole, std::string_view part, std::string_view replacement) {
    const auto begin = static_cast<std::size_t>(part.data() - whole.data());
    return cat({whole.substr(0, begin), replacement, whole.substr(begin + part.size())});
}

std::string with_member(std::string_view object, std::string_view quoted_name, std::string_view value) {
    return cat({object.substr(0, object.size() - 1), json_children(object).next() ? "," : "", quoted_name,
                ":", value, "}"});
}

std::string with_value(std::string_view document, std::string_view pointer, std::string_view value) {
    if (pointer.empty())
        return std::string(value);
    document = trimmed(document);
    if (document.empty() || document == "null")
        document = "{}";
    const std::string name = take_pointer_name(pointer);
    const std::string_view child = find_child(document, name);
    if (!child.empty())
        return spliced(document, child, with_value(child, pointer, value));
    if (!document.starts_with('{'))
        fail(error_kind::bad_setting,
             {"the request's body has ", type_name(document), " where \"", name, "\" must go"});
    return with_member(document, json_string(name), with_value({}, pointer, value));
}

std::string merged(std::string_view stored, std::string_view patch) {
    if (!stored.starts_with('{') || !patch.starts_with('{'))
        return std::string(patch);
    std::string out(stored);
    for (json_children changed(patch); changed.next();) {
        const std::string_view old = find_child(out, decoded_name(changed.name));
        out = old.empty() ? with_member(out, changed.name, changed.value)
                          : spliced(out, old, merged(old, changed.value));
    }
    return out;
}

} // namespace pagewalk::detail
