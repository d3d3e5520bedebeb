#pragma once

#include <pagewalk/http/settings.hpp>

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
        values_.push_back(percent_encoded(secret));
    }

    [[nodiscard, gnu::noinline]] std::string hide(std::string text) const {
        for (const std::string& secret : values_) {
            for (std::size_t at = text.find(secret); at != std::string::npos; at = text.find(secret, at + 3))
                text.replace(at, secret.size(), "***");
        }
        return text;
    }

    /// Also masks a user name and password, and parameters that are named like credentials.
    [[nodiscard, gnu::noinline]] std::string hide_in_url(std::string_view url) const {
        url_parts parts(url);
        if (parts.authority)
            parts.authority = parts.authority->substr(parts.authority->rfind('@') + 1);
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
    static bool sounds_secret(std::string_view name) {
        const std::string lower = lowered(name);
        for (std::string_view endings = "key token secret password sig signature auth"; !endings.empty();) {
            if (lower.ends_with(take_until(endings, ' ')))
                return true;
        }
        return false;
    }

    std::vector<std::string> values_;
};

} // namespace pagewalk::detail
