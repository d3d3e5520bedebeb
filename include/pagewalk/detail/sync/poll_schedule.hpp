#pragma once

// When one polled stream is next due, and for what. It reads no clock: every instant is the poller's steady
// one.
//
// Where workers share a store, one whose turns keep failing must not keep the stream from a healthy one. It
// stands by: for a while it polls only when nobody else has for two intervals.

#include <pagewalk/core/error.hpp>
#include <pagewalk/core/instant.hpp>
#include <pagewalk/sync/agenda.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// Whether a turn failed only because someone else holds the stream.
inline bool found_busy(const error_details* fault) {
    return fault != nullptr && fault->kind == error_kind::conflict && fault->report.requests == 0;
}

/// Each `random` is uniform in [0, 1).
class poll_schedule {
public:
    struct turn {
        poll_kind kind;
        bool scheduled; ///< No wake or failure brought it forward.
        std::vector<std::string> ids{};
        /// If set, the turn takes place only if no worker has claimed one for this long.
        std::optional<duration> claim_gap{};
        instant began{};
    };

    poll_schedule(const schedule& when, bool shared, instant now, double random)
        : when_(when),
          due_(now),
          reconcile_due_(now + scaled(when.reconcile_every, random)),
          shared_(shared) {}

    [[nodiscard]] bool stopped() const { return stopped_; }
    [[nodiscard]] bool idle() const { return !stopped_ && !running_; }

    [[nodiscard]] instant ready_at() const {
        return std::max(wanted() ? std::min(asked_, due_) : due_, not_before_);
    }

    void wake(instant now) {
        ask(now);
        woken_ = true;
        stopped_ = false;
        not_before_ = instant::min();
    }

    void queue(std::string id, instant now) {
        ask(now);
        // A flood of ids is answered by one sync.
        constexpr std::size_t most_ids = 10'000;
        if (ids_.size() >= most_ids)
            woken_ = true;
        else if (queued_.insert(id).second)
            ids_.push_back(std::move(id));
    }

    turn begin(instant now) {
        running_ = true;
        const bool woken = std::exchange(woken_, false);
        if (!woken && due_ > now)
            return {.kind = poll_kind::refresh, .scheduled = false, .ids = take_ids(), .began = now};
        if (!woken && now < standby_until_)
            return {.kind = poll_kind::sync, .scheduled = true, .claim_gap = when_.every * 2, .began = now};
        const bool reconcile = when_.reconcile_every > duration::zero() && reconcile_due_ <= now;
        turn next{.kind = reconcile ? poll_kind::reconcile : poll_kind::sync,
                  .scheduled = !woken && failures_ == 0,
                  .began = now};
        if (shared_ && next.scheduled && !reconcile)
            next.claim_gap = scaled(when_.every, 1 - when_.jitter);
        return next;
    }

    /// Ends a turn that another worker has had.
    void skip(instant now, double random) {
        running_ = false;
        failures_ = 0;
        due_ = now + scaled(when_.every, spread_of(random));
    }

    /// `fault` is null if the turn succeeded.
    void finish(const turn& done, const error_details* fault, instant now, double random) {
        const double spread = spread_of(random);
        running_ = false;
        // One id may be forbidden or malformed on a stream that is sound, so only a walk can stop it.
        if (fault != nullptr && done.kind != poll_kind::refresh) {
            stopped_ = fault->kind == error_kind::denied || fault->kind == error_kind::expired ||
                       fault->kind == error_kind::bad_setting || fault->kind == error_kind::bad_checkpoint;
        }
        const bool stands_by = weigh(done, fault, now);
        // A scheduled turn that found the stream held has nothing to make up for.
        if (fault != nullptr && (fault->transient || fault->kind == error_kind::cancelled) &&
            !(done.scheduled && found_busy(fault))) {
            const bool woken_meanwhile = woken_;
            try_again(done, *fault, now, spread);
            if (stands_by && !woken_meanwhile) { // What this turn was to fetch is left to the next sync.
                woken_ = false;
                take_ids();
                due_ = std::min(due_, now);
            }
            return;
        }
        failures_ = 0;
        if (done.kind != poll_kind::refresh)
            due_ = now + scaled(when_.every, spread);
        else if (fault != nullptr)
            woken_ = true; // A sync brings the rows that the failed refresh did not get to.
        if (done.kind == poll_kind::reconcile && !found_busy(fault))
            reconcile_due_ = now + scaled(when_.reconcile_every, spread);
    }

private:
    static duration scaled(duration time, double factor) {
        return duration(static_cast<std::int64_t>(static_cast<double>(time.count()) * factor));
    }

    [[nodiscard]] bool wanted() const { return woken_ || !ids_.empty(); }
    std::vector<std::string> take_ids() {
        queued_.clear();
        return std::exchange(ids_, {});
    }
    void ask(instant now) { asked_ = wanted() ? asked_ : now; }

    [[nodiscard]] double spread_of(double random) const { return 1 + (when_.jitter * ((2 * random) - 1)); }

    [[nodiscard]] duration next_pause() const {
        return std::min<duration>(std::chrono::seconds(std::int64_t{1} << std::min(failures_, 20U)),
                                  when_.every);
    }

    /// Returns whether this worker now stands by. A few short failures in a row do not come to that.
    bool weigh(const turn& done, const error_details* fault, instant now) {
        if (fault == nullptr) {
            wasted_ = {};
            standby_until_ = instant::min();
        }
        if (!shared_ || fault == nullptr || found_busy(fault) || fault->kind == error_kind::cancelled)
            return false;
        const duration took = now - done.began;
        wasted_ += took;
        const bool hopeless = done.kind != poll_kind::refresh && !fault->transient;
        if (!hopeless && wasted_ < when_.every / 4 && next_pause() < when_.every)
            return false;
        standby_until_ = now + (std::max(took, when_.every) * 10);
        return true;
    }

    void try_again(const turn& failed, const error_details& fault, instant now, double spread) {
        const duration pause = next_pause();
        ++failures_;
        // No quota has a window of more than a day, so a longer wait is taken for the server's mistake.
        const duration asked = fault.retry_after.value_or(duration::zero());
        not_before_ = now + std::max<duration>(scaled(pause, spread),
                                               asked <= std::chrono::days(1) ? asked : std::chrono::hours(1));
        woken_ = woken_ || (failed.kind != poll_kind::refresh && !failed.scheduled);
        // An id or a reconcile that keeps failing gives way to a sync.
        constexpr unsigned most_tries = 3;
        if (failures_ < most_tries || found_busy(&fault))
            std::for_each(failed.ids.begin(), failed.ids.end(),
                          [&](const std::string& id) { queue(id, now); });
        else if (failed.kind == poll_kind::refresh)
            woken_ = true;
        else if (failed.kind == poll_kind::reconcile)
            reconcile_due_ = not_before_ + when_.every;
    }

    schedule when_;
    std::vector<std::string> ids_;
    std::set<std::string> queued_; // The same ids.
    instant due_;
    instant reconcile_due_;
    instant not_before_ = instant::min(); // After a failure.
    instant standby_until_ = instant::min();
    instant asked_;     // Since when a wake or an id has waited, so that others keep their turn.
    duration wasted_{}; // In failed turns, since the last that succeeded.
    unsigned failures_ = 0;
    bool shared_;
    bool woken_ = false;
    bool running_ = false;
    bool stopped_ = false;
};

} // namespace pagewalk::detail
