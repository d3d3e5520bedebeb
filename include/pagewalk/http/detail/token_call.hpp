#pragma once

#include <pagewalk/http/any_transport.hpp>
#include <pagewalk/http/detail/credential.hpp>
#include <pagewalk/http/detail/reply_errors.hpp>
#include <pagewalk/json/detail/page_parser.hpp>

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

inline void require_sign_in_url(std::string_view url, const char* setting) {
    if (origin_of(url).empty())
        fail(error_kind::bad_setting,
             {setting, " must be http:// or https:// and a host, with no user name or password"});
}

inline auth renewed_by(const param& where, std::function<pass(const request&)> fetch) {
    return access::make<auth>(std::make_shared<credential>(
        where ? where : bearer_header(), renewal{std::move(fetch), std::chrono::seconds(10)}));
}

/// One request for a token. It follows no redirect, and its errors hold none of its secrets.
class token_call {
public:
    /// A POST with the limits of the request that needs the token.
    static request post(std::string url, const request& needing) {
        return {.method = "POST",
                .url = std::move(url),
                .headers = {{"Accept", "application/json"}, {"User-Agent", "pagewalk"}},
                .timeout = needing.timeout,
                .max_body_bytes = std::size_t{1} << 20U,
                .cancel = needing.cancel};
    }

    token_call(const any_transport& http, const request& question, const std::vector<std::string>& sent) {
        for (const std::string& each : sent)
            hidden_.add_credential(each);
        request_ = cat({"POST ", hidden_.hide_in_url(question.url)});
        try {
            http(question, answer_);
        } catch (const error& problem) {
            throw masked(problem.details());
        }
        page_.body = answer_.body;
        try {
            const row_layout layout{.max_depth = 64};
            body_ = page_parser(layout, false).check(page_);
        } catch (const error&) { // NOLINT(bugprone-empty-catch): then it holds no token, or only in a header
        }
    }
    token_call(const token_call&) = delete;
    token_call& operator=(const token_call&) = delete;
    ~token_call() = default;

    [[nodiscard]] const response& answer() const { return answer_; }

    /// Empty if the reply has no text or number there.
    [[nodiscard]] std::string text(const field& where) const {
        return first_scalar(access::make<reply>(state()), where);
    }

    /// The error for a reply that gives no token. It has no `status`, which would pass for the list's own,
    /// and never quotes the body, which may hold a token in another place.
    [[nodiscard]] error refusal(const field& token) const {
        const error_rules rules{
            .message = any_of("/error_description /message /error/message /errors/0/message /detail")};
        error_details fault =
            classify(access::make<reply>(state()), rules, {}, std::chrono::system_clock::now());
        const bool is_success = answer_.status / 100 == 2;
        fault.transient =
            is_success ? body_.document.empty() && !is_header(token.places().front()) : fault.transient;
        if (fault.kind != error_kind::throttled)
            fault.kind = fault.transient ? error_kind::transport : error_kind::denied;
        fault.cause = cat({"cannot sign in: the server answered ", answer_.status,
                           is_success ? cat({" with no token at ", token.places().front()}) : ""});
        fault.status = 0;
        return masked(std::move(fault));
    }

private:
    [[nodiscard]] reply_state state() const {
        return {answer_.status, answer_.headers, {}, {}, hidden_, body_};
    }

    [[nodiscard]] error masked(error_details fault) const {
        for (std::string* text : {&fault.cause, &fault.code, &fault.vendor_message})
            *text = excerpt(hidden_.hide(std::string_view(*text).substr(0, 65'536)), 500);
        fault.request = request_;
        return error(std::move(fault));
    }

    secrets hidden_;
    std::string request_;
    response answer_;
    page_bytes page_;
    parsed_body body_;
};

} // namespace pagewalk::detail
