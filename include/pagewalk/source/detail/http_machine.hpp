#pragma once

// A walk over HTTP that never waits. It gives the requests that the engine wants to a dispatcher, sees each
// through redirects and retries, and feeds the replies to the engine in the order that it takes them.

#include <pagewalk/http/detail/blocking_dispatcher.hpp>
#include <pagewalk/http/detail/reply_reader.hpp>
#include <pagewalk/json/row.hpp>
#include <pagewalk/source/any_source.hpp>
#include <pagewalk/source/detail/item_request.hpp>
#include <pagewalk/source/detail/walk_engine.hpp>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <list>
#include <memory>
#include <optional>
#include <utility>

namespace pagewalk::detail {

/// It points into itself, so it stays where it is made.
class http_machine final : public walker<row> {
public:
    PAGEWALK_NOINLINE http_machine(std::shared_ptr<const http_list> list,
                                   std::shared_ptr<const walk_plan> plan, walk_request&& wanted)
        : list_(std::move(list)),
          plan_(std::move(plan)),
          wanted_(std::move(wanted)),
          width_(wanted_.options.concurrency),
          stop_(width_ > 1 ? wanted_.options.cancel.child() : wanted_.options.cancel),
          item_layout_(wanted_.item ? std::optional(item_layout(*list_)) : std::nullopt),
          engine_(*plan_, wanted_, width_),
          reader_(list_->via().api, item_layout_ ? *item_layout_ : list_->layout(),
                  wanted_.options.set_aside_bad_rows) {
        if (wanted_.declared)
            reader_.rows().declare(wanted_.declared);
    }
    http_machine(const http_machine&) = delete;
    http_machine& operator=(const http_machine&) = delete;
    PAGEWALK_NOINLINE ~http_machine() override { withdraw_all(); }

    void next(batch<row>& into) override {
        if (!own_)
            own_.emplace(wanted_.options);
        while (!poll(into, *own_))
            own_->wait();
        own_->nudge();
        while (own_->exhausts_budget() && !stop_.cancelled()) {
            own_->wait();
            receive(into);
        }
    }

    /// Every call must be given the same dispatcher, which must outlive the walk.
    PAGEWALK_NOINLINE bool poll(batch<row>& into, dispatcher& via) override {
        return guarded([&] {
            via_ = &via;
            for (bool handed = false;;) {
                collect();
                // One at a time, nothing is asked until the reader wants another page.
                if (width_ > 1)
                    send_requests(into);
                if (!take_reply(into, handed))
                    break;
                if (handed)
                    return true;
            }
            if (width_ == 1)
                send_requests(into);
            return false;
        });
    }

    /// Takes up the calls that are done, and sends nothing. One at a time, it also reads the page.
    bool receive(batch<row>& into) {
        return guarded([&] {
            bool handed = false;
            collect();
            if (width_ == 1)
                take_reply(into, handed);
            return handed;
        });
    }

    [[nodiscard]] bool finished() const { return engine_.finished(); }
    [[nodiscard]] const report& counts() const { return engine_.counts(); }

private:
    enum class stage : std::uint8_t { unsent, in_flight, arrived, failed };

    /// One page on its way.
    struct fetch {
        exchange attempts;
        std::uint64_t ticket = 0;
        stage now = stage::unsent;
        call wire{};
        response answer{};
        instant not_before{};
        std::uint64_t number = 0; // The dispatcher's.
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
            const exchange none(list_->via().api, wanted_.options, engine_.counts());
            amend(caught,
                  (current_ != nullptr ? current_->attempts : none).finish(caught.details()).details());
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
            via_->withdraw(each.wire);
            try {
                each.attempts.landed({});
            } catch (...) { // NOLINT(bugprone-empty-catch): the budget counts it until its time-out.
            }
        }
    }

    fetch* find(std::uint64_t ticket) {
        const auto found = std::find_if(fetches_.begin(), fetches_.end(),
                                        [ticket](const fetch& each) { return each.ticket == ticket; });
        return found != fetches_.end() ? &*found : nullptr;
    }

    void send_requests(batch<row>& into) {
        if (engine_.finished())
            return;
        stop_if(wanted_.options.cancel);
        const instant now = via_->tick();
        for (const page_call& wanted : engine_.calls()) {
            current_ = find(wanted.ticket);
            if (current_ != nullptr && current_->now != stage::unsent)
                continue;
            if (current_ != nullptr && current_->not_before > now)
                via_->wake_at(current_->not_before);
            else if (via_->has_room())
                send(current_ != nullptr ? *current_ : open(wanted), now, access::state(into));
        }
        current_ = nullptr;
    }

    fetch& open(const page_call& wanted) {
        if (spare_.empty())
            spare_.push_back({exchange(list_->via().api, wanted_.options, engine_.counts())});
        fetches_.splice(fetches_.end(), spare_, spare_.begin());
        fetch& made = *(current_ = &fetches_.back());
        made.ticket = wanted.ticket;
        made.now = stage::unsent;
        made.not_before = instant::min();
        request question =
            wanted_.item ? item_request(*list_, *wanted_.item, stop_) : list_->ask(*wanted.at, stop_);
        engine_.write(wanted, question);
        if (question.method == "GET" && !question.body.empty())
            question.method = "POST";
        made.attempts.begin(std::move(question));
        return made;
    }

    void send(fetch& which, instant now, batch_state& page) {
        if (const duration delay = which.attempts.prepare(via_->never_blocks()); delay > duration::zero()) {
            // Only a retry waits alone. What the budget or a token holds back, it holds back for all.
            via_->pause_until(now + delay);
            via_->wake_at(which.not_before = now + delay);
            return;
        }
        // The last page's buffer takes the next body, so that one page is in memory, and in cache.
        if (via_->lends_buffers() && page.bytes && page.bytes->body.capacity() > which.answer.body.capacity())
            which.answer.body.swap(page.bytes->body);
        which.wire = {&list_->via().send, &which.attempts.wire(), &which.answer};
        which.when.sent = ++moments_;
        which.number = via_->start(which.wire);
        which.now = stage::in_flight;
    }

    /// A fault that may pass is retried at once, though its page is not due yet.
    void collect() {
        for (fetch& each : fetches_) {
            if (each.now != stage::in_flight || !each.wire.done)
                continue;
            current_ = &each;
            each.now = stage::arrived;
            each.when.arrived = ++moments_;
            const int status = each.wire.failure ? 0 : each.answer.status;
            via_->finish(status / 100 == 2);
            if (status == 429 || status == 503)
                via_->note_overload(each.number);
            try {
                look_at(each);
            } catch (const error&) {
                if (width_ == 1)
                    throw;
                each.now = stage::failed; // It counts only if the walk gets to this page.
                each.wire.failure = std::current_exception();
            }
        }
        current_ = nullptr;
    }

    void look_at(fetch& which) {
        which.attempts.landed(which.wire.failure ? headers() : which.answer.headers);
        if (which.wire.failure) {
            try {
                std::rethrow_exception(which.wire.failure);
            } catch (error& problem) {
                which.attempts.retry_or_rethrow(problem);
            }
            wait_to_retry(which, false);
        } else if (which.attempts.redirect_or_refresh(which.answer)) {
            which.now = stage::unsent;
        } else if (width_ > 1 && which.answer.status / 100 > 3) {
            try {
                response copy = which.answer;
                page_bytes scratch;
                reader_.read(copy, scratch, which.attempts, wanted_.options.runtime.now());
            } catch (const error& problem) {
                if (problem.details().transient)
                    retry(which, as_fault(problem.details(), which.answer.status));
            }
        }
    }

    void retry(fetch& which, error_details fault) {
        const bool holds_all = fault.kind == error_kind::throttled || fault.retry_after;
        which.attempts.retry(std::move(fault));
        wait_to_retry(which, holds_all);
    }

    void wait_to_retry(fetch& which, bool holds_all) {
        which.now = stage::unsent;
        if (via_->most() == 1)
            return; // The wait begins when the reader next asks.
        which.not_before = via_->tick() + which.attempts.take_delay();
        if (holds_all)
            via_->pause_until(which.not_before);
    }

    /// Gives the engine one reply that is due. Returns false if there is none.
    bool take_reply(batch<row>& into, bool& handed) {
        if (engine_.finished())
            return false;
        const std::vector<page_call>& wanted = engine_.calls();
        fetch* ready = nullptr;
        for (auto each = fetches_.begin(); each != fetches_.end();) {
            const auto place = std::find_if(wanted.begin(), wanted.end(), [&each](const page_call& one) {
                return one.ticket == each->ticket;
            });
            if (place == wanted.end() && each->now != stage::in_flight) {
                spare_.splice(spare_.begin(), fetches_, each++);
                continue;
            }
            if (ready == nullptr && each->now >= stage::arrived && place->due)
                ready = &*each;
            ++each;
        }
        if (ready == nullptr)
            return false;
        current_ = ready;
        if (ready->now == stage::failed)
            std::rethrow_exception(ready->wire.failure);
        ready->when.oldest_open = UINT64_MAX;
        for (const fetch& each : fetches_) {
            if (&each != ready && each.now != stage::unsent)
                ready->when.oldest_open = std::min(ready->when.oldest_open, each.when.sent);
        }

        batch_state& state = access::state(into);
        access::rows(into).clear();
        handed = read(*ready, state);
        for (std::size_t i = 0; handed && i < state.kept.size(); ++i)
            access::rows(into).push_back(access::make<row>(row_place{state.bytes.get(), state.kept[i]}));
        if (engine_.finished())
            withdraw_all();
        current_ = nullptr;
        return true;
    }

    /// A page is checked whole before the cursor sees it, so a bad one can be asked for again.
    bool read(fetch& which, batch_state& state) {
        // The cursor may want a page that was read ahead again, once it has filled the gap before it.
        response& answer = width_ > 1 && plan_->reads_ahead ? replay_ = which.answer : which.answer;
        try {
            const reply_state checked =
                reader_.read(answer, state.reuse(), which.attempts, wanted_.options.runtime.now());
            reader_.require_rows(checked, list_->where().rows_optional && !wanted_.item);
            const auto seen = access::make<reply>(checked);
            state.facts = {.time = reader_.server_time()};
            if (!wanted_.item)
                list_->read(seen, engine_.at_top(), state.facts);
            engine_.read(which.ticket, seen, state.facts);
        } catch (const error& problem) {
            error_details fault = as_fault(problem.details(), answer.status);
            if (const auto handed = engine_.recover(which.ticket, state, fault))
                return *handed;
            retry(which, std::move(fault));
            return false;
        }
        const std::size_t most = list_->via().api.traffic.limits.token_bytes;
        if ((state.facts.next && state.facts.next->size() > most) ||
            (state.facts.mark && state.facts.mark->size() > most))
            fail(error_kind::limit,
                 {"the server's token is longer than ", most, " bytes (`limits.token_bytes`)"});
        const bool handed = engine_.take(which.ticket, state, which.when);
        if (handed && state.checkpoint &&
            which.attempts.hidden().leak_into(state.checkpoint->mark(), list_->via().api.base_url))
            fail(error_kind::bad_reply, {"the server's token holds a credential, so it cannot be saved"});
        return handed;
    }

    std::shared_ptr<const http_list> list_;
    std::shared_ptr<const walk_plan> plan_;
    walk_request wanted_;
    std::size_t width_;
    cancellation stop_; // Of the requests.
    std::optional<row_layout> item_layout_;
    walk_engine engine_;
    reply_reader reader_;
    std::optional<blocking_dispatcher> own_; // For `next`.
    dispatcher* via_ = nullptr;
    std::list<fetch> fetches_;
    std::list<fetch> spare_;
    fetch* current_ = nullptr; // The one that an error is about.
    response replay_;
    std::uint64_t moments_ = 0;
    std::exception_ptr failure_;
};

} // namespace pagewalk::detail
