// Defines what link.hpp declares.

namespace pagewalk::detail {

std::string_view without_link(std::string_view text) {
    if (text.find('<') != std::string_view::npos)
        fail(error_kind::bad_reply, {"the Link header is broken: a link begins inside another"});
    return text;
}

std::string take_link_value(std::string_view& rest) {
    if (!rest.starts_with('"')) {
        const std::string_view bare = rest.substr(0, rest.find_first_of(";,"));
        rest.remove_prefix(bare.size());
        return std::string(without_link(trimmed(bare)));
    }
    std::string value;
    std::size_t i = 1;
    for (; i < rest.size() && rest[i] != '"'; ++i)
        value += rest[rest[i] == '\\' && i + 1 < rest.size() ? ++i : i];
    if (i == rest.size())
        fail(error_kind::bad_reply, {"the Link header ends inside a quoted string"});
    rest.remove_prefix(i + 1);
    return value;
}

std::optional<std::string> find_link(std::string_view rest, std::string_view relation, std::string_view url) {
    while (!(rest = trimmed(rest)).empty()) {
        if (rest.front() == ',' || rest.front() == ';') {
            rest.remove_prefix(1);
            continue;
        }
        if (rest.front() != '<' || rest.find('>') == std::string_view::npos)
            fail(error_kind::bad_reply, {"the Link header is broken: expected a target in <>"});
        const std::string_view target = without_link(take_until(rest, '>').substr(1));
        std::optional<std::string> relations;
        bool ours = true;
        while ((rest = trimmed(rest)).starts_with(';') && !trimmed(rest.substr(1)).starts_with('<')) {
            const std::string_view name = without_link(rest.substr(1, rest.find_first_of("=;,", 1) - 1));
            rest.remove_prefix(1 + name.size());
            if (!rest.starts_with('='))
                continue;
            std::string value = take_link_value(rest = trimmed(rest.substr(1)));
            if (equal_ignoring_case(trimmed(name), "anchor"))
                ours = ours && !anchored_elsewhere(value, url);
            else if (!relations && equal_ignoring_case(trimmed(name), "rel"))
                relations = std::move(value);
        }
        std::string words = ours ? relations.value_or("") : "";
        std::replace_if(
            words.begin(), words.end(), [](char c) { return c == '\t' || c == '\'' || c == ','; }, ' ');
        for (std::string_view left = words; !left.empty();) {
            if (equal_ignoring_case(take_until(left, ' '), relation))
                return std::string(target);
        }
    }
    return std::nullopt;
}

} // namespace pagewalk::detail
