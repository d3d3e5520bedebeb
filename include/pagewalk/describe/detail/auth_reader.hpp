#pragma once

#include <pagewalk/describe/detail/sources.hpp>
#include <pagewalk/describe/detail/values.hpp>
#include <pagewalk/describe/settings.hpp>
#include <pagewalk/http/sign_in.hpp>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// Reads a description's secrets and its `auth`. A credential comes from the environment or a file, never from
// the text.
namespace pagewalk::detail::describing {

inline std::optional<std::string> process_variable(const std::string& name) {
    const char* value = std::getenv(name.c_str()); // NOLINT(concurrency-mt-unsafe): pagewalk sets none
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

/// `{"env": NAME}` or `{"file": PATH}`.
inline secret read_secret(const node& from, const description_settings& given) {
    if (!from.is_object())
        from.refuse(R"(a secret is given as {"env": NAME} or {"file": PATH})");
    const node place = chosen(from, {"env", "file"});
    if (place.name() == "file")
        return place.placed(
            [&] { return secret::file((std::filesystem::path(given.folder) / place.text()).string()); });
    const auto value = given.environment ? given.environment(place.text()) : process_variable(place.text());
    if (!value)
        place.refuse(cat({"the environment variable ", excerpt(place.text()), " is not set"}));
    return *value;
}

/// A string, or a secret's place. Empty if it is absent.
inline secret read_text_or_secret(const node& from, const description_settings& given) {
    if (!from)
        return {};
    return from.is_object() ? read_secret(from, given) : from.text();
}

/// A URL's template. A value is one label of the host or one segment of the path, unless it is the whole URL.
inline std::string url_filled_in(const std::string& text, const filler& value) {
    const bool is_whole = text.starts_with("{$");
    const std::size_t end = is_whole ? text.find('}') + 1 : 0;
    return filled_in(text.substr(0, end), value, as_it_is) + filled_in(text.substr(end), value, path_segment);
}

class auth_reader {
public:
    /// All must outlive it. `api` has its base URL and headers.
    auth_reader(const any_transport& http, const api_settings& api, const description_settings& given,
                const filler& variables)
        : http_(&http), api_(&api), given_(&given), variables_(&variables) {}

    bool signs_in = false;

    /// One kind, or an array of those that are all sent.
    auth read(const node& from) {
        auth all;
        for (const node& each : from.elements()) {
            const node kind = chosen(each, {"bearer", "basic", "api_key", "oauth2", "login"});
            all = all.with(kind.placed([&] { return read_kind(kind); }));
        }
        return all;
    }

private:
    auth read_kind(const node& kind) {
        if (kind.name() == "bearer")
            return bearer(read_secret(kind, *given_));
        if (kind.name() == "oauth2" || kind.name() == "login") {
            signs_in = true;
            return kind.name() == "login" ? read_login(kind) : read_oauth2(kind);
        }
        node hidden;
        if (kind.name() == "basic") {
            node user;
            read_object(kind, {{"user", user}, {"password", hidden}});
            return basic(text_or_secret(user), hidden ? read_secret(hidden, *given_) : "");
        }
        param where;
        read_object(kind, {{"where", where}, {"key", hidden}});
        if (!where || !hidden)
            kind.refuse("an API key needs both `where` and `key`");
        return api_key(std::move(where), read_secret(hidden, *given_));
    }

    [[nodiscard]] secret text_or_secret(const node& from) const {
        if (!from.is_text())
            return read_text_or_secret(from, *given_);
        return from.placed([&] { return filled_in(from.text(), *variables_, as_it_is, false); });
    }

    /// A whole URL, or a path below the base URL.
    [[nodiscard]] std::string url(const node& from) const {
        const std::string text = from.is_text()
                                     ? from.placed([&] { return url_filled_in(from.text(), *variables_); })
                                     : read_text_or_secret(from, *given_).text();
        return url_parts(text).scheme.empty() ? join_url(api_->base_url, text) : text;
    }

    [[nodiscard]] auth read_oauth2(const node& from) const {
        oauth2_settings made;
        node token_url;
        node id;
        node word;
        node refresh;
        node scope;
        node form;
        read_object(from, {{"token_url", token_url},
                           {"client_id", id},
                           {"client_secret", word},
                           {"refresh_token", refresh},
                           {"reusable", made.reusable},
                           {"scope", scope},
                           {"secret_in_form", made.secret_in_form},
                           {"form", form},
                           {"where", made.where}});
        if (!token_url || !id)
            from.refuse("OAuth2 needs a `token_url` and a `client_id`");
        made.token_url = url(token_url);
        made.client_id = text_or_secret(id);
        made.scope = text_or_secret(scope).text();
        if (word)
            made.client_secret = read_secret(word, *given_);
        if (refresh)
            made.refresh_token = read_secret(refresh, *given_);
        if (refresh && made.refresh_token.text().empty())
            refresh.refuse("the refresh token is empty");
        for (const node& each : form ? form.members() : std::vector<node>())
            made.form.push_back({each.name(), text_or_secret(each).text()});
        return oauth2(*http_, std::move(made));
    }

    [[nodiscard]] auth read_login(const node& from) const {
        login_settings made;
        node path;
        node lines;
        node body;
        read_object(from, {{"path", path},
                           {"headers", lines},
                           {"body", body},
                           {"form", made.form},
                           {"token", made.token},
                           {"where", made.where}});
        if (!path)
            from.refuse("a login needs a `path`");
        made.url = url(path);
        if (origin_of(made.url) == origin_of(api_->base_url))
            made.headers = api_->headers;
        for (const node& each : lines ? lines.members() : std::vector<node>()) {
            if (each.is_object())
                made.secrets.push_back({param::header(each.name()), read_secret(each, *given_)});
            else
                made.headers.set(each.name(), text_or_secret(each).text());
        }
        if (body) {
            if (!body.is_object())
                body.expected("an object");
            made.body = body.placed([&] { return strings_filled_in(minified(body.json()), *variables_); });
            find_secrets(body, "", made.secrets);
        }
        return login(*http_, std::move(made));
    }

    /// In a login's body, a secret's place stands for its text.
    void find_secrets(const node& value, const std::string& pointer, std::vector<placed_secret>& into) const {
        if (!value.is_object() && !value.is_array())
            return;
        const std::vector<node> inner = value.is_object() ? value.members() : value.elements();
        if (!pointer.empty() && inner.size() == 1 &&
            (inner[0].name() == "env" || inner[0].name() == "file")) {
            into.push_back({param::body(pointer), read_secret(value, *given_)});
            return;
        }
        for (const node& each : inner) {
            std::string place = pointer + '/';
            append_pointer_name(place, each.name());
            if (lowered(each.name()) == "password" && !each.is_object())
                read_secret(each, *given_);
            find_secrets(each, place, into);
        }
    }

    const any_transport* http_;
    const api_settings* api_;
    const description_settings* given_;
    const filler* variables_;
};

} // namespace pagewalk::detail::describing
