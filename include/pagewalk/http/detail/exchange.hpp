#pragma once

#include <pagewalk/core/detail/call_scope.hpp>
#include <pagewalk/core/detail/http_date.hpp>
#include <pagewalk/core/options.hpp>
#include <pagewalk/http/detail/budget_client.hpp>
#include <pagewalk/http/detail/credential.hpp>
#include <pagewalk/http/detail/form.hpp>
#include <pagewalk/http/detail/secrets.hpp>
#include <pagewalk/http/detail/trace.hpp>
#include <pagewalk/http/settings.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// Sees one request through redirects, a token refresh, the budget and retries. It does no I/O.
class exchange {
public:
    /// All three must outlive it.
    exchange(const api_settings& api, const options& settings, report& counts)
        : api_(&api),
          options_(&settings),
          report_(&counts),
          origin_(origin_of(api.base_url)),
          credentials_(&access::state(api.auth)),
          budget_(api.traffic.budget),
          attempts_(api.traffic.retry, settings, counts) {
        for (const name_value& line : api.headers)
            secrets_.add_header(line);
    }

    /// Starts on a request that holds no credentials yet. `as_form`: its JSON body is sent as a form.
    PAGEWALK_NOINLINE void begin(request plain, bool as_form = false) {
        as_form_ = as_form;
        plain_ = std::move(plain);
        tries_ = {};
        attempts_.restart();
        budget_.abandon();
        go_to(plain_.url);
    }

    /// Has `value` go wherever the body goes, across redirects and origins, as an idempotency key must.
    void carry_with_body(param where, std::string value) {
        carried_ = std::move(where);
        carried_value_ = std::move(value);
    }

    /// How long to wait before asking again. Zero means that `wire` is to be sent now. With `offload`, a
    /// token or a permit that takes time is fetched on another thread meanwhile.
    PAGEWALK_NOINLINE duration prepare(bool offload = false) {
        constexpr duration look_again = std::chrono::milliseconds(2);
        stop_if(options_->cancel);
        for (const auto& each : *credentials_) {
            if (offload && at_home_ && !attempts_.held() &&
                each->fetching(plain_, steady_now(options_->runtime)))
                return look_again;
        }
        while (!attempts_.held() && !try_sign()) {
        }
        if (!attempts_.held()) {
            const call_scope scope(options_->cancel);
            tries_.sent = steady_now(options_->runtime);
            const std::optional<duration> wait = budget_.acquire(tries_.sent, wire_.timeout, offload);
            if (!wait)
                return look_again;
            attempts_.hold(*wait);
        }
        if (const duration delay = take_delay(); delay > duration::zero())
            return delay;
        ++report_->requests;
        if (options_->observer)
            options_->observer({.kind = event_kind::request, .report = *report_, .text = describe()});
        if (options_->trace)
            trace(tracer_.show(wire_, secrets_));
        return duration::zero();
    }

    duration take_delay() { return attempts_.take_delay(); }

    [[nodiscard]] const request& wire() const { return wire_; }
    [[nodiscard]] const std::string& method() const { return plain_.method; }
    [[nodiscard]] const std::string& url() const { return plain_.url; }
    [[nodiscard]] const secrets& hidden() const { return secrets_; }

    [[nodiscard]] std::string_view secret_param() const {
        for (const auto& each : *credentials_) {
            if (each->where().in_query())
                return each->where().name();
        }
        return {};
    }

    /// Differs, but for one in 16 million, when the API's headers or the credential last sent do. It has too
    /// few bits to tell a secret by, and takes in no password that a person may have chosen.
    [[nodiscard]] std::uint32_t access_print() const {
        std::uint64_t hash = passes_.empty() ? hash_bytes("") : 0;
        for (const pass& each : passes_)
            hash += hash_bytes(each.account.empty() ? each.text : each.account);
        for (const name_value& line : api_->headers)
            hash += hash_bytes(cat({lowered(line.name), ":", line.value}));
        return static_cast<std::uint32_t>(combine(hash, hash_bytes(api_->name)) >> 40U);
    }

    /// Says that the request is no longer in flight.
    void landed(const headers& lines) {
        const call_scope scope(options_->cancel);
        tries_.wait_stated = lines.find("Retry-After").has_value();
        budget_.release(steady_now(options_->runtime), lines);
    }

    /// Takes up a redirect, or a 401 that a new token may cure. Returns whether it has.
    PAGEWALK_NOINLINE bool redirect_or_refresh(const response& answer) {
        const int status = answer.status;
        if (options_->trace)
            trace(tracer_.show(answer, steady_now(options_->runtime) - tries_.sent, secrets_));
        if (status == 401)
            return renew();
        if (!plain_.replayable)
            return false;
        const bool keeps_method = status == 307 || status == 308 || plain_.method == "GET";
        const bool moved = status == 301 || status == 302 || status == 307 || status == 308;
        if (status != 303 && !(moved && keeps_method))
            return false;
        const auto location = answer.headers.find("Location");
        if (!location)
            return false;
        if (++tries_.redirects > api_->traffic.limits.redirects)
            fail(error_kind::limit, {"more redirects than `limits.redirects`"});
        if (!keeps_method) {
            plain_.method = "GET";
            plain_.body.clear();
        }
        go_to(secrets_.strip(resolve_url(plain_.url, *location), secret_param()));
        return true;
    }

    /// Schedules another attempt, or throws if there is to be none.
    PAGEWALK_COLD void retry(error_details fault) {
        if (fault.kind == error_kind::token_expired) {
            if (fault.status != 401 && renew())
                return;
            fault.kind = error_kind::denied;
        }
        if (!schedule_retry(fault, true))
            throw finish(std::move(fault));
    }

    /// As `retry`, inside the handler that caught `problem`, whose class is kept.
    PAGEWALK_COLD void retry_or_rethrow(error& problem, bool was_sent = true) {
        if (error_details fault = problem.details(); !schedule_retry(fault, was_sent)) {
            amend(problem, finish(std::move(fault)).details());
            throw;
        }
    }

    /// The error as the user gets it: with the request and the report, and without secrets.
    [[nodiscard]] PAGEWALK_COLD error finish(error_details fault) const {
        if (fault.request.empty() && !plain_.url.empty())
            fault.request = describe();
        fault.request = secrets_.hide(fault.request);
        fault.cause = secrets_.hide(fault.cause);
        fault.code = excerpt(secrets_.hide(std::string_view(fault.code).substr(0, 65'536)));
        fault.vendor_message =
            excerpt(secrets_.hide(std::string_view(fault.vendor_message).substr(0, 65'536)), 500);
        fault.path = secrets_.hide(fault.path);
        fault.report = *report_;
        return error(std::move(fault));
    }

private:
    void trace(std::string_view text) const {
        notify(*options_, {.kind = event_kind::trace, .report = *report_, .text = text});
    }

    /// Returns whether the request is to be sent again with a new token.
    bool renew() {
        bool helps = false;
        for (std::size_t i = 0; at_home_ && i < passes_.size(); ++i)
            helps = (*credentials_)[i]->expire(passes_[i].text, tries_.renewals > 0) || helps;
        return helps && plain_.replayable && tries_.renewals++ < std::max(api_->traffic.retry.attempts, 1U);
    }

    /// Returns false if there is to be no other attempt, and then `fault` says why.
    PAGEWALK_COLD bool schedule_retry(error_details& fault, bool was_sent) {
        const duration delay = attempts_.note_failure(fault, tries_.wait_stated);
        if (was_sent && fault.status == 0 && options_->trace)
            trace(cat({"< no reply: ", secrets_.hide(fault.cause)}));
        if (was_sent && fault.kind == error_kind::throttled) {
            const call_scope scope(options_->cancel);
            budget_.pause(steady_now(options_->runtime),
                          std::min(delay, api_->traffic.retry.max_retry_after));
        }
        if ((was_sent && !plain_.replayable) || !attempts_.schedule(fault, delay))
            return false;
        notify(*options_, {.kind = event_kind::retry, .report = *report_, .text = finish(fault).what()});
        return true;
    }

    /// Returns false if the token could not be fetched, and a retry is scheduled.
    bool try_sign() {
        try {
            sign();
            return true;
        } catch (error& problem) {
            retry_or_rethrow(problem, false);
            return false;
        }
    }

    [[nodiscard]] std::string describe() const {
        return cat({plain_.method, " ", excerpt(secrets_.hide_in_url(plain_.url), 2000)});
    }

    PAGEWALK_NOINLINE void go_to(std::string url) {
        plain_.url = std::move(url);
        const std::string origin = origin_of(plain_.url);
        at_home_ = origin == origin_;
        if (at_home_)
            return;
        const origin_rules& rules = api_->traffic.origins;
        for (const std::string& allowed : rules.allowed) {
            if (!origin.empty() && origin == origin_of(allowed))
                return;
        }
        if (!rules.rebase || origin.empty()) {
            fail(error_kind::foreign_origin,
                 {"the server's link leaves ", origin_,
                  "; name its origin in `origins.allowed`, or set `origins.rebase`"});
        }
        const url_parts home(api_->base_url);
        url_parts moved(plain_.url);
        moved.scheme = home.scheme;
        moved.authority = home.authority;
        plain_.url = moved.to_string();
        at_home_ = true;
    }

    /// Makes the request that goes on the wire.
    PAGEWALK_NOINLINE void sign() {
        wire_ = plain_;
        wire_.headers.clear();
        wire_.headers.add("Accept", "application/json");
        wire_.headers.add("User-Agent", "pagewalk");
        wire_.headers.add("Cache-Control", "no-cache");
        if (!plain_.body.empty())
            wire_.headers.add("Content-Type",
                              plain_.headers.find("Content-Type").value_or("application/json"));
        if (at_home_) {
            for (const name_value& line : api_->headers)
                wire_.headers.set(line.name, line.value);
            for (const name_value& line : plain_.headers)
                wire_.headers.set(line.name, line.value);
            passes_.clear();
            for (const auto& each : *credentials_) {
                const pass& shown = passes_.emplace_back(each->apply(wire_, steady_now(options_->runtime)));
                secrets_.add_credential(shown.text);
                for (const std::string& source : shown.sources)
                    secrets_.add_credential(source);
            }
            if (wire_.method == "GET" && plain_.body.empty() && !wire_.body.empty())
                fail(error_kind::bad_setting, {"the API key goes in the body, but this request is a GET"});
        }
        if (carried_ && wire_.method != "GET")
            carried_.write(wire_, carried_value_);
        if (as_form_ && !wire_.body.empty()) {
            wire_.body = form_of(wire_.body);
            wire_.headers.set("Content-Type", plain_.headers.find("Content-Type").value_or(form_type));
        }
        require_sendable(wire_.headers);
    }

    struct course {
        unsigned redirects = 0;
        unsigned renewals = 0;
        bool wait_stated = false; // The last reply had a `Retry-After`.
        instant sent{};           // On the steady clock.
    };

    const api_settings* api_;
    const options* options_;
    report* report_;
    std::string origin_;
    const std::vector<std::shared_ptr<credential>>* credentials_;
    budget_client budget_;
    attempts attempts_;
    secrets secrets_;
    std::vector<pass> passes_; // Those last sent.
    tracer tracer_;
    param carried_;
    std::string carried_value_;
    request plain_;
    request wire_;
    course tries_;
    bool at_home_ = true;
    bool as_form_ = false;
};

} // namespace pagewalk::detail
