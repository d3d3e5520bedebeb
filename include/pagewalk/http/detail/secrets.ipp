// Defines what secrets.hpp declares.

namespace pagewalk::detail {

void secrets::add_header(const name_value& line) {
    const bool is_credential = sounds_secret(line.name);
    add(line.value, telling_length, is_credential);
    add(std::string_view(line.value).substr(line.value.rfind(' ') + 1), telling_length, is_credential);
}

std::string secrets::strip(std::string_view url, std::string_view name) const {
    std::string stripped = without_params(url, name);
    for (const known& secret : values_) {
        if (secret.is_credential)
            stripped = without_params(stripped, {}, secret.value);
    }
    return stripped;
}

bool secrets::leak_into(std::string_view text, std::string_view innocent) const {
    for (const known& secret : values_) {
        if (!secret.is_credential || innocent.find(secret.value) != std::string_view::npos)
            continue;
        for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(1)) {
            if (spelled_length(rest, secret.value, false) > 0)
                return true;
        }
    }
    return false;
}

std::string secrets::hide(std::string_view text) const {
    std::string out;
    while (!text.empty()) {
        std::size_t longest = 0;
        for (const known& secret : values_)
            longest = std::max(longest, spelled_length(text, secret.value, true));
        out += longest > 0 ? "***" : text.substr(0, 1);
        text.remove_prefix(std::max<std::size_t>(longest, 1));
    }
    return out;
}

std::string secrets::hide_in_url(std::string_view url) const {
    // A password may hold any character, so the URL's parts cannot be trusted to end it.
    if (const std::size_t at = url.rfind('@'); at != std::string_view::npos && origin_of(url).empty()) {
        const std::size_t slashes = url.substr(0, at).find("://");
        return hide_in_url(
            cat({url.substr(0, slashes == std::string_view::npos ? 0 : slashes + 3), url.substr(at + 1)}));
    }
    url_parts parts(url);
    std::string query;
    for (std::string_view rest = parts.query.value_or(""); !rest.empty();) {
        const std::string_view pair = take_until(rest, '&');
        const std::string_view name = pair.substr(0, pair.find('='));
        query += cat({query.empty() ? "" : "&", sounds_secret(name) ? cat({name, "=***"}) : pair});
    }
    if (parts.query)
        parts.query = query;
    return hide(parts.to_string());
}

bool secrets::sounds_secret(std::string_view name) {
    const std::string lower = lowered(name);
    for (std::string_view endings =
             "key token secret password sig signature auth authorization credential cookie";
         !endings.empty();) {
        if (lower.ends_with(take_until(endings, ' ')))
            return true;
    }
    return false;
}

void secrets::add(std::string_view secret, std::size_t shortest, bool is_credential) {
    if (secret.size() < shortest)
        return;
    is_credential = is_credential && secret.size() >= telling_length;
    for (known& each : values_) {
        if (each.value == secret) {
            each.is_credential = each.is_credential || is_credential;
            return;
        }
    }
    values_.push_back({std::string(secret), is_credential});
}

std::size_t secrets::spelled_length(std::string_view text, std::string_view secret, bool or_start) {
    if (text.starts_with(secret))
        return secret.size();
    std::string_view rest = text;
    for (const char& c : secret) {
        if (or_start && &c - secret.data() >= 4 && rest.starts_with("..."))
            break;
        const auto is_code = [c, rest](std::string_view lead) {
            return rest.starts_with(lead) && rest.size() >= lead.size() + 2 &&
                   to_integer<unsigned char>(rest.substr(lead.size(), 2), 16) ==
                       static_cast<unsigned char>(c);
        };
        if (is_code("%"))
            rest.remove_prefix(3);
        else if (is_code("\\u00"))
            rest.remove_prefix(6);
        else if (const std::size_t end = rest.substr(0, 7).find(';');
                 rest.starts_with('&') && end != std::string_view::npos && end > 2 &&
                 std::string_view("&<>\"'/=").find(c) != std::string_view::npos)
            rest.remove_prefix(end + 1);
        else if (rest.starts_with('\\') && rest.substr(1).starts_with(c))
            rest.remove_prefix(2);
        else if (rest.starts_with(c) || (c == ' ' && rest.starts_with('+')))
            rest.remove_prefix(1);
        else
            return 0;
    }
    return text.size() - rest.size();
}

} // namespace pagewalk::detail
