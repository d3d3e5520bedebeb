#pragma once

#include <pagewalk/http/settings.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

/// Takes credentials out of text that is shown or stored. Servers echo them in messages and links.
class secrets {
public:
    /// A very short value is no secret, and masking it would garble messages.
    [[gnu::noinline]] void add(std::string_view secret, std::size_t shortest = 4) {
        if (secret.size() < shortest)
            return;
        for (const std::string& known : values_) {
            if (known == secret)
                return;
        }
        values_.emplace_back(secret);
    }

    [[nodiscard, gnu::noinline]] std::string hide(std::string_view text) const {
        std::string out;
        while (!text.empty()) {
            std::size_t longest = 0;
            for (const std::string& secret : values_)
                longest = std::max(longest, spelled_length(text, secret));
            out += longest > 0 ? "***" : text.substr(0, 1);
            text.remove_prefix(std::max<std::size_t>(longest, 1));
        }
        return out;
    }

    /// Also masks a user name and password, and parameters that are named like credentials.
    [[nodiscard, gnu::noinline]] std::string hide_in_url(std::string_view url) const {
        // A password may hold any character, so the URL's parts cannot be trusted to end it.
        if (const std::size_t at = url.rfind('@'); at != std::string_view::npos && origin_of(url).empty()) {
            const std::size_t slashes = url.substr(0, at).find("://");
            return hide_in_url(cat(
                {url.substr(0, slashes == std::string_view::npos ? 0 : slashes + 3), url.substr(at + 1)}));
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

private:
    /// The length of `secret` at the start of `text`, where any byte may be escaped as in a URL or in JSON.
    static std::size_t spelled_length(std::string_view text, std::string_view secret) {
        if (text.starts_with(secret))
            return secret.size();
        std::string_view rest = text;
        for (const char c : secret) {
            const auto is_code = [c, rest](std::string_view lead) {
                return rest.starts_with(lead) && rest.size() >= lead.size() + 2 &&
                       to_integer<unsigned char>(rest.substr(lead.size(), 2), 16) ==
                           static_cast<unsigned char>(c);
            };
            if (is_code("%"))
                rest.remove_prefix(3);
            else if (is_code("\\u00"))
                rest.remove_prefix(6);
            else if (rest.starts_with('\\') && rest.substr(1).starts_with(c))
                rest.remove_prefix(2);
            else if (rest.starts_with(c) || (c == ' ' && rest.starts_with('+')))
                rest.remove_prefix(1);
            else
                return 0;
        }
        return text.size() - rest.size();
    }

    static bool sounds_secret(std::string_view name) {
        const std::string lower = lowered(name);
        for (std::string_view endings = "key token secret password sig signature auth credential";
             !endings.empty();) {
            if (lower.ends_with(take_until(endings, ' ')))
                return true;
        }
        return false;
    }

    std::vector<std::string> values_;
};

} // namespace pagewalk::detail
