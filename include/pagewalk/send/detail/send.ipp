// Defines what send/send.hpp declares. Its invariant: once an attempt may have taken effect, it ends in a
// receipt or in `outcome_unknown`, unless the server's own code says that the key was used with other
// content.

#include <pagewalk/core/detail/forward_time.hpp>
#include <pagewalk/source/detail/single_call.hpp>

#include <algorithm>
#include <chrono>
#include <exception>
#include <string>
#include <utility>

namespace pagewalk {
namespace detail {

class sender final : attempt_watcher {
public:
    sender(const connection& via, submission what, const options& settings)
        : via_(&via),
          settings_(&settings),
          what_(std::move(what)),
          layout_(layout_for(via.api)),
          key_was_given_(what_.key.has_value()) {
        layout_.key = what_.id;
        if (what_.key && (!what_.key_param || trimmed(what_.key->value).empty()))
            fail(error_kind::bad_setting,
                 {"an idempotency key needs a value, and a `key_param` to carry it"});
        if (what_.key_param && !what_.key)
            what_.key = idempotency_key::make(settings.runtime);
        if (what_.key)
            key_made_ =
                steady_.at(steady_now(settings.runtime)) - std::max(age_by_calendar(), duration::zero());
    }

    receipt post() {
        request question = request_for(via_->api, what_.path, settings_->cancel);
        question.method = "POST";
        question.headers = what_.headers;
        question.body = std::move(what_.body);
        question.replayable = what_.key.has_value();
        if (what_.prefer_wait > duration::zero())
            question.headers.set("Prefer", cat({"wait=", what_.prefer_wait.count()}));
        timeout_ = question.timeout += what_.prefer_wait;

        single_call call(*via_, layout_, *settings_, counts_);
        if (what_.key)
            call.carry_with_body(what_.key_param, what_.key->value);
        try {
            owned_row document = call.run(std::move(question), *this);
            return {.document = std::move(document),
                    .replayed = what_.key && call.status() == 200 && !see_other_,
                    .wait_applied =
                        call.answer().headers.find("Preference-Applied").value_or("").find("wait") !=
                        std::string::npos,
                    .key = what_.key,
                    .report = counts_};
        } catch (const error& problem) {
            if (reused_)
                throw key_reused(problem.details());
            if (in_doubt_ || problem.kind() == error_kind::outcome_unknown)
                fail_unknown(problem.details());
            if (call.status() == 413)
                throw too_large(problem.details());
            throw;
        } catch (const std::exception& problem) {
            if (in_doubt_)
                fail_unknown(call.masked(problem));
            throw;
        }
    }

    void poll(receipt& sent) {
        try {
            const std::string where = cat({what_.path, "/", path(sent.document.key())});
            const instant start = steady_now(settings_->runtime);
            const duration pause = std::max<duration>(what_.poll_every, std::chrono::milliseconds(1));
            for (duration slept{}; (sent.pending = what_.pending && what_.pending(sent.document)) &&
                                   std::max(slept, steady_now(settings_->runtime) - start) < what_.poll_for;
                 slept += pause) {
                detail::sleep(*settings_, pause);
                counts_.waited += pause;
                if (auto later = get_row(*via_, request_for(via_->api, where, settings_->cancel), layout_,
                                         *settings_, counts_)
                                     .row)
                    sent.document = std::move(*later);
            }
        } catch (const error& problem) {
            sent.poll_failure = problem;
            sent.poll_exception = std::current_exception();
        } catch (const std::exception&) {
            sent.poll_failure =
                error(error_kind::cancelled, "an exception ended the polling: `poll_exception`");
            sent.poll_exception = std::current_exception();
        }
        sent.report = counts_;
    }

private:
    void before(const std::string& method, duration wait) override {
        if (what_.key && (key_was_given_ || in_doubt_) && method != "GET" && !key_lasts(wait))
            fail(error_kind::outcome_unknown, {"the server may have forgotten the idempotency key, so a "
                                               "repeat could make a second document"});
    }

    void after(int status) override {
        // 408 and 499 may be a gateway's, which gave up on a server that went on.
        const bool refused = status / 100 == 4 && status != 408 && status != 499;
        in_doubt_ = in_doubt_ || (!refused && status != 307 && status != 308);
        see_other_ = see_other_ || status == 303;
    }

    void judge(error_details& fault) override {
        if (!what_.key || see_other_)
            return;
        if (!what_.key_reused_code.empty() && fault.code == what_.key_reused_code) {
            reused_ = true;
            fault.transient = false;
        } else if (fault.status == 409 && (in_doubt_ || key_was_given_)) {
            in_doubt_ = true; // An earlier attempt may still be in progress.
            fault.transient = true;
        }
    }

    [[nodiscard]] duration age_by_calendar() const { return settings_->runtime.now() - what_.key->created; }

    /// Whether an attempt that starts after `wait` is sure to arrive while the server knows the key. The
    /// calendar may be set back, and the steady clock may stand still while the machine sleeps.
    [[nodiscard]] bool key_lasts(duration wait) {
        if (!what_.key)
            return false;
        const duration age =
            std::max(age_by_calendar(), steady_.at(steady_now(settings_->runtime)) - key_made_);
        return age + wait + timeout_ < what_.key_lifetime;
    }

    [[noreturn]] void fail_unknown(error_details fault) {
        fault.transient = fault.kind != error_kind::outcome_unknown && key_lasts({});
        fault.kind = error_kind::outcome_unknown;
        fault.cause = cat({"the outcome is unknown: ", fault.cause});
        throw outcome_unknown(std::move(fault), what_.key);
    }

    const connection* via_;
    const options* settings_;
    submission what_;
    row_layout layout_;
    report counts_;
    duration timeout_{};
    forward_time steady_;
    instant key_made_;       // On the steady clock.
    bool key_was_given_;     // An earlier process may have sent it.
    bool in_doubt_ = false;  // An attempt may have taken effect.
    bool reused_ = false;    // The server has the key with other content.
    bool see_other_ = false; // The document comes from a GET, whose status says nothing of the POST.
};

} // namespace detail

receipt send(const api& to, submission what, const options& settings) {
    detail::sender sender(*detail::access::state(to), std::move(what), settings);
    receipt sent = sender.post();
    sender.poll(sent);
    return sent;
}

} // namespace pagewalk
