#pragma once

#include <pagewalk/detail/walk/single_call.hpp>
#include <pagewalk/send/errors.hpp>
#include <pagewalk/source/api.hpp>

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace pagewalk {

/// A POST that creates one document, and whose reply is that document as JSON.
struct submission {
    std::string path{};
    std::string body{};
    pagewalk::headers headers{}; ///< `Content-Type` is JSON unless it is given here.
    field id = "/id";            ///< Where the reply names the document.

    /// Carries the idempotency key. Without one the request is not replayable, and is sent once.
    param key_param{};
    duration key_lifetime = std::chrono::hours(1); ///< How long the server remembers a key.
    std::optional<idempotency_key> key{};          ///< A new one by default.

    std::chrono::seconds prefer_wait{}; ///< Sends `Prefer: wait`, and lengthens the time-out by as much.
    /// While this holds for the document, it is fetched again from `{path}/{id}`...
    std::function<bool(const row&)> pending{};
    duration poll_every = std::chrono::seconds(2);
    duration poll_for = std::chrono::minutes(2); ///< ...for this long at most.
};

struct receipt {
    owned_row document;
    bool replayed = false;               ///< An earlier attempt had created it (200, not 201).
    bool wait_applied = false;           ///< The server confirmed `Prefer: wait`.
    bool pending = false;                ///< It was still pending when polling ended.
    std::optional<error> poll_failure{}; ///< What ended the polling. The document exists all the same.
    std::optional<idempotency_key> key{};
    pagewalk::report report{};
};

namespace detail {

class sender {
public:
    sender(const connection& via, submission what, const options& settings)
        : via_(&via),
          settings_(&settings),
          what_(std::move(what)),
          layout_(layout_for(via.api)),
          in_doubt_(what_.key.has_value()) {
        layout_.key = what_.id;
        if (what_.key && (!what_.key_param || what_.key->value.empty()))
            fail(error_kind::bad_setting,
                 {"an idempotency key needs a value, and a `key_param` to carry it"});
        if (what_.key_param && !what_.key)
            what_.key = idempotency_key::make(settings.runtime);
    }

    receipt post() {
        request question = request_for(via_->api, what_.path, settings_->cancel);
        question.method = "POST";
        question.headers = what_.headers;
        question.body = std::move(what_.body);
        question.replayable = what_.key.has_value();
        if (what_.key)
            what_.key_param.write(question, what_.key->value);
        if (what_.prefer_wait > duration::zero())
            question.headers.set("Prefer", cat({"wait=", what_.prefer_wait.count()}));
        timeout_ = question.timeout += what_.prefer_wait;

        single_call call(*via_, layout_, *settings_, counts_);
        try {
            owned_row document = call.run(
                std::move(question), [this](duration wait) { require_fresh_key(wait); },
                [this](int status) { note(status); });
            return {.document = std::move(document),
                    .replayed = what_.key && call.answer().status == 200 && !see_other_,
                    .wait_applied =
                        call.answer().headers.find("Preference-Applied").value_or("").find("wait") !=
                        std::string::npos,
                    .key = what_.key,
                    .report = counts_};
        } catch (const error& problem) {
            raise(problem.details());
        }
    }

    void poll(receipt& sent) {
        const std::string where = cat({what_.path, "/", path(sent.document.key())});
        try {
            duration waited{};
            while ((sent.pending = what_.pending && what_.pending(sent.document)) &&
                   waited < what_.poll_for) {
                const duration pause = std::max<duration>(what_.poll_every, std::chrono::milliseconds(1));
                sleep(*settings_, pause);
                waited += pause;
                counts_.waited += pause;
                if (auto later = get_row(*via_, request_for(via_->api, where, settings_->cancel), layout_,
                                         *settings_, counts_)
                                     .row)
                    sent.document = std::move(*later);
            }
        } catch (const error& problem) {
            sent.poll_failure = problem;
        }
        sent.report = counts_;
    }

private:
    void note(int status) {
        attempted_ = attempted_ || (status / 100 != 4 && status != 307 && status != 308);
        see_other_ = see_other_ || status == 303;
    }

    /// Whether an attempt that starts after `wait` is sure to arrive while the server knows the key.
    [[nodiscard]] bool key_lasts(duration wait) const {
        return what_.key &&
               settings_->runtime.now() + wait + timeout_ < what_.key->created + what_.key_lifetime;
    }

    void require_fresh_key(duration wait) const {
        if (what_.key && (in_doubt_ || attempted_) && !key_lasts(wait))
            fail(error_kind::outcome_unknown, {"the server may have forgotten the idempotency key, so a "
                                               "repeat could make a second document"});
    }

    [[noreturn]] void raise(error_details fault) const {
        if (fault.status == 409 && what_.key)
            throw key_reused(std::move(fault));
        if (fault.status == 413)
            throw too_large(std::move(fault));
        if (!attempted_ && fault.kind != error_kind::outcome_unknown)
            throw error(std::move(fault));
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
    bool in_doubt_;          // The caller's key may have been sent by an earlier process.
    bool attempted_ = false; // One of our own attempts may have taken effect.
    bool see_other_ = false; // The document came from a GET, whose status says nothing of the POST.
};

} // namespace detail

/// Creates a document exactly once: every retry carries the same key, and none is made that could arrive
/// after the server has forgotten it. Throws `key_reused`, `too_large`, `outcome_unknown`, or a plain
/// `error` if this call certainly created nothing.
inline receipt send(const api& to, submission what, const options& settings = {}) {
    detail::sender sender(*detail::access::state(to), std::move(what), settings);
    receipt sent = sender.post();
    sender.poll(sent);
    return sent;
}

} // namespace pagewalk
