#pragma once

// When one polled stream is next due, and for what. It reads no clock: every instant is the poller's steady
// one.
//
// Where workers share a store, one whose turns keep failing must not keep the stream from a healthy one. It
// stands by: for a while it polls only when nobody else has for two intervals.

#include <pagewalk/core/error.hpp>
#include <pagewalk/core/instant.hpp>
#include <pagewalk/sync/agenda.hpp>
#include <pagewalk/sync/detail/lease.hpp>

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

    [[nodiscard]] const schedule& when() const { return when_; }
    [[nodiscard]] bool stopped() const { return stopped_; }
    [[nodiscard]] bool idle() const { return !stopped_ && !running_; }

    [[nodiscard]] instant ready_at() const {
        return std::max(wanted() ? std::min(asked_, due_) : due_, not_before_);
    }

    PAGEWALK_DECL void wake(instant now);

    PAGEWALK_DECL void queue(std::string id, instant now);

    PAGEWALK_DECL turn begin(instant now);

    /// Ends a turn that another worker has had.
    PAGEWALK_DECL void skip(instant now, double random);

    /// `fault` is null if the turn succeeded.
    PAGEWALK_DECL void finish(const turn& done, const error_details* fault, instant now, double random);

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
    PAGEWALK_DECL bool weigh(const turn& done, const error_details* fault, instant now);

    PAGEWALK_DECL void try_again(const turn& failed, const error_details& fault, instant now, double spread);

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

#if PAGEWALK_DEFINITIONS
#include <pagewalk/sync/detail/poll_schedule.ipp>
#endif
