#pragma once

// One request's dealings with its budget. For a caller that must not wait, a budget that `blocks` is called
// on the budget's own thread. There a failure to report is dropped, and shows when a permit is next asked
// for.

#include <pagewalk/core/detail/task_thread.hpp>
#include <pagewalk/http/budget.hpp>

#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <utility>

namespace pagewalk::detail {

class budget_client {
public:
    /// `budget` must outlive it.
    explicit budget_client(const any_budget& budget) : budget_(&budget) {}
    budget_client(budget_client&&) = default;
    budget_client& operator=(budget_client&&) = delete;
    ~budget_client() { abandon(); }

    /// How long to wait, or zero for a grant. With `offload`, nothing until the budget has answered.
    std::optional<duration> acquire(instant now, duration timeout, bool offload) {
        offloaded_ = offload && budget_->thread_;
        if (offloaded_ && !asked_.valid()) {
            const auto ask = std::make_shared<std::packaged_task<permit()>>(
                [state = budget_->state_, now, timeout] { return state->acquire(now, timeout); });
            asked_ = ask->get_future();
            asked_at_ = now;
            budget_->thread_->post([ask] { (*ask)(); });
        }
        if (offloaded_ && asked_.wait_for(duration::zero()) != std::future_status::ready)
            return std::nullopt;
        const permit given = offloaded_ ? std::exchange(asked_, {}).get() : budget_->acquire(now, timeout);
        ticket_ = given.ticket;
        return given.wait;
    }

    void release(instant now, const headers& lines) const {
        if (!offloaded_) {
            budget_->release(ticket_, now, lines);
            return;
        }
        budget_->thread_->post(
            [state = budget_->state_, ticket = ticket_, now, lines] { state->release(ticket, now, lines); });
    }

    void pause(instant now, duration time) const {
        if (!offloaded_) {
            budget_->pause(now, time);
            return;
        }
        budget_->thread_->post([state = budget_->state_, now, time] { state->pause(now, time); });
    }

    /// Gives back a permit that was asked for and not taken up.
    void abandon() noexcept {
        if (!asked_.valid())
            return;
        try {
            budget_->thread_->post([state = budget_->state_, asked = std::move(asked_), now = asked_at_] {
                if (asked.get().wait == duration::zero())
                    state->release(asked.get().ticket, now, {});
            });
        } catch (...) { // NOLINT(bugprone-empty-catch): the budget counts it until its time-out
        }
    }

private:
    const any_budget* budget_;
    std::shared_future<permit> asked_;
    instant asked_at_{};
    std::uint64_t ticket_ = 0;
    bool offloaded_ = false;
};

} // namespace pagewalk::detail
