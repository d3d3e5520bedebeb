#pragma once

// Sees a walk's requests through, and never waits. It gives those that the walk wants to a dispatcher,
// repeats those that fail, and feeds the replies to the walk in the order that it takes them.
//
// A wire knows one kind of source: `http_wire`, or `own_wire` for a function or class of the user's. It holds
// the walk, and a `fetch` for each page on its way.

#include <pagewalk/source/any_source.hpp>
#include <pagewalk/source/detail/blocking_dispatcher.hpp>
#include <pagewalk/source/detail/walk.hpp>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <list>
#include <memory>
#include <optional>
#include <utility>

namespace pagewalk::detail {

/// What a wire makes of a call that is done, or of its page.
enum class landing : std::uint8_t {
    arrived,  ///< The page is there, or the walk has taken it.
    handed,   ///< The walk has taken it, and it is for the reader.
    again,    ///< The request is to be sent again at once.
    retry,    ///< It is to be sent again after a wait...
    hold_all, ///< ...in which no other is to be sent either.
};

// NOLINTBEGIN(portability-template-virtual-member-function): they compile for every `Wire`
/// It points into itself, so it stays where it is made.
template <class Wire>
class driver final : public walker<typename Wire::row_type> {
public:
    using row_type = typename Wire::row_type;

    template <class... Parts>
    PAGEWALK_COLD driver(std::shared_ptr<const walk_plan> plan, walk_request&& wanted, Parts&&... parts)
        : plan_(std::move(plan)),
          wanted_(std::move(wanted)),
          width_(Wire::concurrent ? wanted_.options.concurrency : 1),
          stop_(Wire::concurrent && width_ > 1 ? wanted_.options.cancel.child() : wanted_.options.cancel),
          wire_(*plan_, wanted_, width_, stop_, std::forward<Parts>(parts)...) {}
    driver(const driver&) = delete;
    driver& operator=(const driver&) = delete;
    PAGEWALK_COLD ~driver() override { withdraw_all(); }

    void next(batch<row_type>& into) override {
        if (!own_)
            own_.emplace(wanted_.options);
        while (!poll(into, *own_))
            own_->wait();
        if constexpr (Wire::concurrent) {
            own_->nudge();
            while (own_->exhausts_budget() && !stop_.cancelled()) {
                own_->wait();
                receive(into);
            }
        }
    }

    /// Every call must be given the same dispatcher, which must outlive the walk.
    PAGEWALK_NOINLINE bool poll(batch<row_type>& into, dispatcher& via) override {
        return guarded([&] {
            via_ = &via;
            if (const auto kind = wire_.walk.shown.failure(); kind && wire_.walk.shown.closed()) {
                current_ = nullptr;
                detail::fail(*kind, {wire_.walk.shown.reason()});
            }
            for (bool handed = false;;) {
                collect();
                // One at a time, nothing is asked until the reader wants another page.
                if (width_ > 1)
                    send_requests(into);
                if (take_reply(into, handed)) {
                    if (handed)
                        return true;
                } else if (width_ > 1 || !send_requests(into)) {
                    return false;
                }
            }
        });
    }

    /// Takes up the calls that are done, and sends nothing. One at a time, it also reads the page.
    bool receive(batch<row_type>& into) {
        return guarded([&] {
            bool handed = false;
            collect();
            if (width_ == 1)
                take_reply(into, handed);
            return handed;
        });
    }

    [[nodiscard]] bool finished() const { return wire_.walk.shown.closed(); }
    [[nodiscard]] const report& counts() const { return wire_.walk.counts; }

private:
    enum class stage : std::uint8_t { unsent, in_flight, arrived, failed };

    struct fetch : Wire::fetch {
        explicit fetch(Wire& wire) : Wire::fetch(wire) {}

        std::uint64_t ticket = 0;
        stage now = stage::unsent;
        instant not_before{};
        std::uint64_t number = 0; // The dispatcher's; 0 if the call was made on the spot.
        read_span when{};
    };

    /// Every error leaves with its request and the report, and the walk stays failed.
    template <class Work>
    bool guarded(Work work) {
        if (failure_)
            std::rethrow_exception(failure_);
        try {
            return work();
        } catch (...) {
            rethrow_failure();
        }
    }

    [[noreturn]] PAGEWALK_COLD void rethrow_failure() {
        try {
            throw;
        } catch (error& caught) {
            wire_.explain(caught, current_);
            failure_ = std::current_exception();
        } catch (...) {
            failure_ = std::current_exception();
        }
        withdraw_all();
        std::rethrow_exception(failure_);
    }

    void withdraw_all() noexcept {
        if (width_ > 1)
            stop_.cancel();
        for (fetch& each : fetches_) {
            if (std::exchange(each.now, stage::failed) != stage::in_flight)
                continue;
            if (each.number != 0)
                via_->withdraw(each);
            try {
                wire_.abandon(each);
            } catch (...) { // NOLINT(bugprone-empty-catch): the budget counts it until its time-out.
            }
        }
    }

    /// Returns whether a call was made on the spot.
    bool send_requests(batch<row_type>& into) {
        if (finished())
            return false;
        stop_if(wanted_.options.cancel);
        const instant now = via_->tick();
        for (fetch& each : fetches_) {
            if (each.now != stage::unsent || !wire_.walk.route.wants(each.ticket))
                continue;
            if (each.not_before > now)
                via_->wake_at(each.not_before);
            else if (has_room())
                send(each, now, into);
        }
        while ((width_ > 1 || fetches_.empty()) && has_room()) {
            const auto wanted = wire_.walk.route.ask();
            if (!wanted)
                break;
            send(open(*wanted), now, into);
        }
        current_ = nullptr;
        return !Wire::concurrent && !fetches_.empty() && fetches_.front().now == stage::in_flight;
    }

    bool has_room() { return !Wire::concurrent || via_->has_room(); }

    fetch& open(const page_call& wanted) {
        if (spare_.empty())
            spare_.emplace_back(wire_);
        fetches_.splice(fetches_.end(), spare_, spare_.begin());
        fetch& made = *(current_ = &fetches_.back());
        made.ticket = wanted.ticket;
        made.now = stage::unsent;
        made.not_before = instant::min();
        wire_.begin(made, wanted);
        return made;
    }

    void send(fetch& which, instant now, batch<row_type>& into) {
        current_ = &which;
        if (const duration delay = wire_.prepare(which, *via_, access::state(into));
            delay > duration::zero()) {
            // Only a retry waits alone. What the budget or a token holds back, it holds back for all.
            via_->pause_until(now + delay);
            via_->wake_at(which.not_before = now + delay);
            return;
        }
        which.when.sent = ++moments_;
        if constexpr (Wire::concurrent) {
            which.number = via_->start(which);
        } else {
            which.failure = nullptr;
            which.perform();
            which.done = true;
        }
        which.now = stage::in_flight;
    }

    /// A fault that may pass is retried at once, though its page is not due yet.
    void collect() {
        for (fetch& each : fetches_) {
            if (each.now != stage::in_flight || !each.done)
                continue;
            current_ = &each;
            each.now = stage::arrived;
            each.when.arrived = ++moments_;
            if constexpr (Wire::concurrent) {
                const int status = wire_.status(each);
                via_->finish(status / 100 == 2);
                if (status == 429 || status == 503)
                    via_->note_overload(each.number);
            }
            try {
                take_up(each, wire_.look_at(each));
            } catch (...) {
                if (width_ == 1)
                    throw;
                each.now = stage::failed; // It counts only if the walk gets to this page.
                each.failure = std::current_exception();
            }
        }
        current_ = nullptr;
    }

    void take_up(fetch& which, landing outcome) {
        if (outcome < landing::again)
            return;
        which.now = stage::unsent;
        if (outcome == landing::again || via_->most() == 1)
            return; // The wait begins when the reader next asks.
        which.not_before = via_->tick() + wire_.take_delay(which);
        if (outcome == landing::hold_all)
            via_->pause_until(which.not_before);
    }

    /// Gives the walk one reply that is due. Returns false if there is none.
    bool take_reply(batch<row_type>& into, bool& handed) {
        if (finished())
            return false;
        auto& route = wire_.walk.route;
        auto ready = fetches_.end();
        for (auto each = fetches_.begin(); each != fetches_.end();) {
            if (each->now != stage::in_flight && !route.wants(each->ticket)) {
                spare_.splice(spare_.begin(), fetches_, each++);
                continue;
            }
            if (ready == fetches_.end() && each->now >= stage::arrived && route.due(each->ticket) != nullptr)
                ready = each;
            ++each;
        }
        if (ready == fetches_.end())
            return false;
        current_ = &*ready;
        if (ready->now == stage::failed)
            std::rethrow_exception(ready->failure);
        ready->when.oldest_open = UINT64_MAX;
        for (const fetch& each : fetches_) {
            if (&each != current_ && each.now != stage::unsent)
                ready->when.oldest_open = std::min(ready->when.oldest_open, each.when.sent);
        }

        const landing outcome = wire_.read(*ready, *route.due(ready->ticket), ready->when, into);
        take_up(*ready, outcome);
        handed = outcome == landing::handed;
        if (outcome < landing::again)
            spare_.splice(spare_.begin(), fetches_, ready);
        if (finished())
            withdraw_all();
        current_ = nullptr;
        return true;
    }

    std::shared_ptr<const walk_plan> plan_;
    walk_request wanted_;
    std::size_t width_;
    cancellation stop_; // Of the requests.
    Wire wire_;
    std::optional<blocking_dispatcher> own_; // For `next`.
    dispatcher* via_ = nullptr;
    std::list<fetch> fetches_;
    std::list<fetch> spare_;
    fetch* current_ = nullptr; // The one that an error is about.
    std::uint64_t moments_ = 0;
    std::exception_ptr failure_;
};
// NOLINTEND(portability-template-virtual-member-function)

} // namespace pagewalk::detail
