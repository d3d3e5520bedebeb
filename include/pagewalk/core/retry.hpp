#pragma once

#include <pagewalk/core/options.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>

namespace pagewalk {

/// How often, and how long after, a request that met a transient fault is repeated.
struct retry_settings {
    unsigned attempts = 6; ///< The first included. A 2xx reply with a bad body gets at most three.
    /// Doubles with each attempt. The wait is drawn from its upper half.
    duration first_delay = std::chrono::milliseconds(500);
    duration max_delay = std::chrono::seconds(30);
    duration max_retry_after = std::chrono::minutes(5); ///< A server that asks for more gives an error.
    duration max_total = std::chrono::minutes(15);      ///< For one request, from its first fault.
};

namespace detail {

/// The attempts at one request, of any source: whether there is to be another, and when.
class attempts {
public:
    /// All three must outlive it.
    attempts(const retry_settings& rules, const options& settings, report& counts)
        : rules_(&rules), options_(&settings), report_(&counts) {}

    void restart() { *this = {*rules_, *options_, *report_}; }

    /// Makes the next attempt wait, as a budget asks.
    void hold(duration time) { delay_ = time; }
    [[nodiscard]] bool held() const { return delay_ > duration::zero(); }

    /// The wait before the next attempt, which is then taken to be under way.
    duration take_delay() {
        const duration delay = std::exchange(delay_, duration::zero());
        if (delay > duration::zero()) {
            report_->waited += delay;
            notify(*options_, {.kind = event_kind::wait, .report = *report_, .delay = delay});
        }
        return delay;
    }

    /// Counts a failure, and returns how long to wait after it. `wait_stated`: by the server, and not
    /// guessed.
    PAGEWALK_COLD duration note_failure(const error_details& fault, bool wait_stated) {
        failed_at_ = steady_now(options_->runtime);
        if (++failed_ == 1)
            first_fault_ = failed_at_;
        duration delay = grown(rules_->first_delay, failed_, rules_->max_delay);
        const double jitter = options_->runtime.random();
        delay -= duration(static_cast<std::int64_t>(static_cast<double>(delay.count()) * jitter / 2));
        const duration asked = fault.retry_after.value_or(duration::zero());
        // A guess that was too short doubles.
        if (fault.kind == error_kind::throttled && !wait_stated)
            delay = std::max(delay, grown(asked, ++guessed_waits_, rules_->max_retry_after));
        return std::max(delay, asked);
    }

    /// Schedules another attempt after `delay`. Returns false if there is to be none, and then `fault` says
    /// why.
    PAGEWALK_COLD bool schedule(error_details& fault, duration delay) {
        const auto seconds = [](duration time) {
            return std::chrono::ceil<std::chrono::seconds>(time).count();
        };
        if (!fault.transient)
            return false;
        if (fault.retry_after > rules_->max_retry_after) {
            fault.kind = error_kind::throttled;
            fault.cause +=
                cat({", and asks for a wait of ", seconds(delay), " s where `retry.max_retry_after` allows ",
                     seconds(rules_->max_retry_after), " s"});
            return false;
        }
        bad_bodies_ +=
            fault.status / 100 == 2 && fault.status != 202 && fault.kind != error_kind::throttled ? 1U : 0U;
        const bool too_long = delay > rules_->max_total - std::max(failed_at_ - first_fault_, waited_);
        if (failed_ >= rules_->attempts || bad_bodies_ >= 3 || too_long) {
            if (failed_ > 1 || too_long)
                fault.cause =
                    cat({"gave up after ", failed_,
                         too_long ? " attempts (`retry.max_total`): " : " attempts: ", fault.cause});
            return false;
        }
        waited_ += delay_ = delay;
        ++report_->retries;
        return true;
    }

private:
    /// `first`, doubled for each time after the first, up to `most`.
    static duration grown(duration first, unsigned times, duration most) {
        for (unsigned i = 1; i < times && first < most; ++i)
            first += std::min(first, most - first);
        return std::min(first, most);
    }

    const retry_settings* rules_;
    const options* options_;
    report* report_;
    unsigned failed_ = 0;
    unsigned bad_bodies_ = 0;
    unsigned guessed_waits_ = 0;
    instant first_fault_{}; // On the steady clock, like the next.
    instant failed_at_{};
    duration waited_{};
    duration delay_{};
};

} // namespace detail
} // namespace pagewalk
