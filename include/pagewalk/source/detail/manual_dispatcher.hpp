#pragma once

// Hands requests to the user's own event loop, each under a ticket, and takes the answers back.

#include <pagewalk/http/request.hpp>
#include <pagewalk/source/detail/dispatcher.hpp>
#include <pagewalk/source/need.hpp>

#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <utility>

namespace pagewalk::detail {

class manual_dispatcher final : public dispatcher {
public:
    manual_dispatcher(const options& settings, bool offloads) : dispatcher(settings), offloads_(offloads) {}

    [[nodiscard]] bool never_blocks() const override { return offloads_; }

    /// Call it before the job is polled: the user has let the last wait pass.
    void resume() {
        pass(std::exchange(promised_, duration::zero()));
        take_alarm();
    }

    /// Whether there is a request that the user has not been given. It becomes the current one.
    bool offer() {
        const auto found = open_.upper_bound(current_);
        current_ = found != open_.end() ? found->first : current_;
        return found != open_.end();
    }

    /// What to tell the user when the job can do nothing more now.
    need idle() {
        if (offer())
            return need::request;
        const auto alarm = take_alarm();
        delay_ = alarm.value_or(std::chrono::hours(1));
        if (in_flight() > 0) // One at a time, a request is offered until it is answered.
            return most() == 1 ? need::request : need::reply;
        promised_ = delay_;
        return need::wait;
    }

    [[nodiscard]] std::uint64_t ticket() const { return current_; }
    [[nodiscard]] duration delay() const { return delay_; }
    [[nodiscard]] const request& outgoing() const {
        const auto found = open_.find(current_);
        return found != open_.end() ? found->second.question : last_;
    }

    void answer(std::uint64_t ticket, response* given, std::exception_ptr failure) {
        const auto found = open_.find(ticket);
        if (found == open_.end() || ticket > current_)
            fail(error_kind::bad_setting, {"the walk has no request in flight under this ticket"});
        promised_ = {}; // A late answer may have cut a wait short.
        if (call* const waiting = found->second.waiting) {
            if (given != nullptr) {
                waiting->answer->status = given->status;
                waiting->answer->headers = given->headers;
                waiting->answer->body.swap(given->body);
            }
            waiting->failure = std::move(failure);
            waiting->done = true;
        }
        last_ = std::move(found->second.question);
        open_.erase(found);
    }

private:
    struct open_request {
        request question; // A copy, which outlasts a walk that no longer wants it.
        call* waiting;
    };

    void send(call& made) override { open_.emplace(++tickets_, open_request{*made.question, &made}); }

    void cancel(call& unfinished) noexcept override {
        std::erase_if(open_, [&](const auto& each) {
            return each.second.waiting == &unfinished && each.first > current_;
        });
        for (auto& each : open_)
            each.second.waiting = each.second.waiting == &unfinished ? nullptr : each.second.waiting;
    }

    bool offloads_;
    std::map<std::uint64_t, open_request> open_;
    request last_;
    std::uint64_t tickets_ = 0;
    std::uint64_t current_ = 0;
    duration delay_{};
    duration promised_{};
};

} // namespace pagewalk::detail
