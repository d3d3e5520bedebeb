// Defines `oauth2`.

#include <pagewalk/core/detail/base64.hpp>
#include <pagewalk/http/detail/form.hpp>
#include <pagewalk/http/detail/refresh_file.hpp>
#include <pagewalk/http/detail/token_call.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

namespace pagewalk {
namespace detail {

/// Its credential calls it on one thread at a time.
class oauth2_client {
public:
    oauth2_client(any_transport http, oauth2_settings settings)
        : http_(std::move(http)), settings_(std::move(settings)) {
        require_sign_in_url(settings_.token_url, "`token_url`");
        if (settings_.client_id.text().empty())
            fail(error_kind::bad_setting, {"OAuth2 needs a `client_id`"});
        const auto& stored = access::state(settings_.refresh_token);
        if (stored && settings_.refresh_token.text().empty())
            fail(error_kind::bad_setting, {"the refresh token's file ", stored->path, " is empty"});
        if (stored && !settings_.reusable)
            file_.emplace(stored->path);
        else if (!settings_.refresh_token.text().empty() && !settings_.reusable)
            fail(error_kind::bad_setting,
                 {"a refresh token may work only once, and then its successor would have nowhere to go: give "
                  "it as a `file`, or set `reusable` if this server lets it be used again"});
    }

    pass fetch(const request& needing) {
        lease held;
        const std::string given = file_ ? file_->take(needing, held) : settings_.refresh_token.text();
        const std::string refresh = given == replaced_ && !successor_.empty() ? successor_ : given;
        pass made{.sources = {refresh, settings_.client_secret.text()}};
        std::optional<token_call> call;
        call.emplace(http_, question(needing, refresh, made, settings_.secret_in_form), made.sources);
        // A client that is refused has spent nothing.
        if (const int status = call->answer().status; !settings_.secret_in_form && !made.sources[1].empty() &&
                                                      (status == 400 || status == 401 || status == 403) &&
                                                      call->text("/error") != "invalid_grant") {
            const error first = call->refusal("/access_token");
            call.emplace(http_, question(needing, refresh, made, true), made.sources);
            if (call->answer().status == 401)
                throw error(first);
            settings_.secret_in_form = call->answer().status / 100 == 2;
        }
        if (call->answer().status / 100 != 2)
            throw call->refusal("/access_token");

        if (std::string next = call->text("/refresh_token");
            !refresh.empty() && !next.empty() && next != refresh) {
            made.sources.push_back(next);
            if (file_) {
                file_->replace(std::move(next));
            } else {
                replaced_ = given;
                successor_ = std::move(next);
            }
        }
        made.text = call->text("/access_token");
        if (made.text.empty())
            throw call->refusal("/access_token");
        if (const auto seconds = to_integer<std::uint32_t>(call->text("/expires_in")); seconds > 0U)
            made.lifetime = std::chrono::seconds(*seconds);
        if (refresh.empty())
            made.account = cat({settings_.client_id.text(), " ", settings_.scope});
        return made;
    }

private:
    request question(const request& needing, const std::string& refresh, pass& made,
                     bool secret_in_form) const {
        request asked = token_call::post(settings_.token_url, needing);
        asked.headers.add("Content-Type", form_type);
        if (file_) { // A reply that is not waited for may hold the only token that still works.
            asked.replayable = false;
            asked.cancel = {};
        }
        if (std::none_of(settings_.form.begin(), settings_.form.end(),
                         [](const name_value& each) { return each.name == "grant_type"; }))
            add_to_form(asked.body, "grant_type", refresh.empty() ? "client_credentials" : "refresh_token");
        if (!refresh.empty())
            add_to_form(asked.body, "refresh_token", refresh);
        if (!settings_.scope.empty())
            add_to_form(asked.body, "scope", settings_.scope);
        for (const name_value& each : settings_.form) {
            add_to_form(asked.body, each.name, each.value);
            if (each.name != "grant_type")
                made.sources.push_back(each.value);
        }

        const std::string id = settings_.client_id.text();
        const std::string word = made.sources[1];
        if (word.empty() || secret_in_form) {
            add_to_form(asked.body, "client_id", id);
            if (!word.empty())
                add_to_form(asked.body, "client_secret", word);
        } else {
            made.sources.push_back(base64(cat({percent_encoded(id), ":", percent_encoded(word)})));
            asked.headers.add("Authorization", "Basic " + made.sources.back());
        }
        return asked;
    }

    any_transport http_;
    oauth2_settings settings_;
    std::optional<refresh_file> file_;
    std::string replaced_;  // A reusable token, for which the server has given...
    std::string successor_; // ...this newer one.
};

} // namespace detail

auth oauth2(any_transport http, oauth2_settings settings) {
    const param where = settings.where;
    const auto client = std::make_shared<detail::oauth2_client>(std::move(http), std::move(settings));
    return detail::renewed_by(where, [client](const request& needing) { return client->fetch(needing); });
}

} // namespace pagewalk
