#pragma once

#include <pagewalk/core/error.hpp>
#include <pagewalk/core/instant.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk {

struct schedule {
    duration every = std::chrono::minutes(5);
    double jitter = 0.1; ///< Each interval is drawn from within this fraction either side.
    /// Zero is never. The first falls at a random point of the interval, so restarts do not put it off for
    /// ever.
    duration reconcile_every{};
};

enum class poll_kind : std::uint8_t { sync, reconcile, refresh };

namespace detail {

/// Whether a turn failed only because someone else holds the stream.
inline bool found_busy(const error_details* fault) {
    return fault != nullptr && fault->kind == error_kind::conflict && fault->report.requests == 0;
}

/// When one polled stream is next due, and for what. Each `random` is uniform in [0, 1).
class agenda {
public:
    struct turn {
        poll_kind kind;
        bool scheduled; ///< No wake or failure brought it forward.
        std::vector<std::string> ids;
    };

    agenda(const schedule& when, instant now, double random)
        : when_(when), due_(now), reconcile_due_(now + scaled(when.reconcile_every, random)) {}

    [[nodiscard]] bool stopped() const { return stopped_; }
    [[nodiscard]] bool idle() const { return !stopped_ && !running_; }
    [[nodiscard]] duration shortest_interval() const { return scaled(when_.every, 1 - when_.jitter); }

    [[nodiscard]] instant ready_at() const {
        return std::max(wanted() ? std::min(asked_, due_) : due_, not_before_);
    }

    void wake(instant now) {
        ask(now);
        woken_ = true;
        stopped_ = false;
        not_before_ = {};
    }

    void queue(std::string id, instant now) {
        ask(now);
        // A flood of ids is answered by one sync.
        constexpr std::size_t most_ids = 10'000;
        if (ids_.size() >= most_ids)
            woken_ = true;
        else if (std::find(ids_.begin(), ids_.end(), id) == ids_.end())
            ids_.push_back(std::move(id));
    }

    turn begin(instant now) {
        running_ = true;
        const bool woken = std::exchange(woken_, false);
        if (!woken && due_ > now)
            return {poll_kind::refresh, false, std::exchange(ids_, {})};
        const bool reconcile = when_.reconcile_every > duration::zero() && reconcile_due_ <= now;
        return {reconcile ? poll_kind::reconcile : poll_kind::sync, !woken && failures_ == 0, {}};
    }

    /// `fault` is null if the turn succeeded.
    void finish(const turn& done, const error_details* fault, instant now, double random) {
        const double spread = 1 + (when_.jitter * ((2 * random) - 1));
        running_ = false;
        // One id may be forbidden or malformed on a stream that is sound, so only a walk can stop it.
        if (fault != nullptr && done.kind != poll_kind::refresh) {
            stopped_ = fault->kind == error_kind::denied || fault->kind == error_kind::expired ||
                       fault->kind == error_kind::bad_setting || fault->kind == error_kind::bad_checkpoint;
        }
        // A scheduled turn that found the stream held has nothing to make up for.
        if (fault != nullptr && (fault->transient || fault->kind == error_kind::cancelled) &&
            !(done.scheduled && found_busy(fault))) {
            try_again(done, *fault, now, spread);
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
    void ask(instant now) { asked_ = wanted() ? asked_ : now; }

    void try_again(const turn& failed, const error_details& fault, instant now, double spread) {
        const duration pause =
            std::min(duration(std::chrono::seconds(1)) * (1L << std::min(failures_++, 20U)), when_.every);
        not_before_ = now + std::max(scaled(pause, spread), fault.retry_after.value_or(duration::zero()));
        woken_ = woken_ || (failed.kind != poll_kind::refresh && !failed.scheduled);
        // An id or a reconcile that keeps failing gives way to a sync.
        constexpr unsigned most_tries = 3;
        if (failures_ < most_tries || found_busy(&fault))
            ids_.insert(ids_.end(), failed.ids.begin(), failed.ids.end());
        else if (failed.kind == poll_kind::refresh)
            woken_ = true;
        else if (failed.kind == poll_kind::reconcile)
            reconcile_due_ = not_before_ + when_.every;
    }

    schedule when_;
    std::vector<std::string> ids_;
    instant due_;
    instant reconcile_due_;
    instant not_before_; // After a failure.
    instant asked_;      // Since when a wake or an id has waited, so that others keep their turn.
    unsigned failures_ = 0;
    bool woken_ = false;
    bool running_ = false;
    bool stopped_ = false;
};

} // namespace detail
} // namespace pagewalk
