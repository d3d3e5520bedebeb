// Defines what http/url.hpp declares.

namespace pagewalk::detail {

url_parts::url_parts(std::string_view text) {
    text = text.substr(0, text.find('#'));
    if (const std::size_t mark = text.find('?'); mark != std::string_view::npos) {
        query = text.substr(mark + 1);
        text = text.substr(0, mark);
    }
    if (const std::size_t colon = text.find(':'); colon != 0 && colon < text.find('/'))
        scheme = take_until(text, ':');
    if (text.starts_with("//")) {
        authority = text.substr(2, text.find('/', 2) - 2);
        text.remove_prefix(2 + authority->size());
    }
    path = text;
}

std::string without_dot_segments(std::string_view path) {
    if (!path.starts_with('/'))
        return std::string(path);
    std::string out;
    while (!path.empty()) {
        const std::string_view segment = path.substr(0, path.find('/', 1));
        path.remove_prefix(segment.size());
        if (segment == "/..")
            out.resize(out.empty() ? 0 : out.rfind('/'));
        if (segment != "/." && segment != "/..")
            out += segment;
        else if (path.empty())
            out += '/';
    }
    return out;
}

std::string resolve_url(std::string_view base, std::string_view reference) {
    const std::string legal = legal_url(trimmed(reference.substr(0, reference.find('#'))));
    const url_parts from(base);
    url_parts to(legal);
    std::string path(to.path);
    if (to.scheme.empty()) {
        to.scheme = from.scheme;
        if (!to.authority) {
            to.authority = from.authority;
            if (path.empty()) {
                path = from.path;
                to.query = to.query ? to.query : from.query;
            } else if (path.front() != '/') {
                path = cat({from.path.empty() ? "/" : from.path.substr(0, from.path.rfind('/') + 1), path});
            }
        }
    }
    path = without_dot_segments(path);
    to.path = path;
    return to.to_string();
}

std::string origin_of(std::string_view url) {
    const url_parts parts(url);
    const std::string scheme = lowered(parts.scheme);
    std::string_view host = parts.authority.value_or("");
    std::optional<std::uint16_t> port = scheme == "https" ? 443 : 80;
    if (const std::size_t colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
        if (colon + 1 < host.size())
            port = to_integer<std::uint16_t>(host.substr(colon + 1));
        host = host.substr(0, colon);
    }
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if ((scheme != "http" && scheme != "https") || host.empty() || !port ||
        percent_encoded(host, bracketed ? "[]:" : "") != host)
        return {};
    return cat({scheme, "://", lowered(host), ":", *port});
}

std::string without_params(std::string_view url, std::string_view name, std::string_view value) {
    url_parts parts(url);
    std::string query;
    bool changed = false;
    for (std::string_view rest = parts.query.value_or(""); !rest.empty();) {
        const std::string_view pair = take_until(rest, '&');
        std::string_view its_value = pair;
        const std::string its_name = percent_decoded(take_until(its_value, '='));
        if ((!name.empty() && its_name == name) || (!value.empty() && percent_decoded(its_value) == value))
            changed = true;
        else
            query += cat({query.empty() ? "" : "&", pair});
    }
    if (changed)
        parts.query = query.empty() ? std::nullopt : std::optional<std::string_view>(query);
    return parts.to_string();
}

std::optional<std::string> query_value(std::string_view url, std::string_view name) {
    for (std::string_view rest = url_parts(url).query.value_or(""); !rest.empty();) {
        std::string_view pair = take_until(rest, '&');
        if (percent_decoded(take_until(pair, '=')) != name)
            continue;
        std::string value(pair);
        std::replace(value.begin(), value.end(), '+', ' ');
        return percent_decoded(value);
    }
    return std::nullopt;
}

std::string with_query(std::string_view url, std::string_view name, std::optional<std::string_view> value) {
    std::string out = without_params(url, name);
    if (!value)
        return out;
    if (out.find('?') == std::string::npos)
        out += '?';
    else if (!url_parts(out).query->empty() && !out.ends_with('&'))
        out += '&';
    return cat({out, percent_encoded(name, "$"), "=", percent_encoded(*value)});
}

std::string join_url(std::string_view base, std::string_view path) {
    url_parts parts(base);
    std::string_view query = path;
    path = take_until(query, '?');
    path.remove_prefix(path.starts_with('/') ? 1 : 0);
    const std::string joined = cat({parts.path, path.empty() || parts.path.ends_with('/') ? "" : "/", path});
    const std::string both = cat({parts.query.value_or(""), parts.query && !query.empty() ? "&" : "", query});
    parts.path = joined;
    parts.query = both.empty() ? std::nullopt : std::optional<std::string_view>(both);
    return legal_url(parts.to_string());
}

std::string path_segment(std::string_view text) {
    if (text.empty())
        fail(error_kind::bad_setting, {"a path segment is empty"});
    if (text == "." || text == "..")
        return text == "." ? "%2E" : "%2E%2E";
    return percent_encoded(text);
}

} // namespace pagewalk::detail
