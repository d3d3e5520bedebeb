#pragma once

// When a walk began, by the clock that stamps the rows. A `Date` header tells. Without one the client's
// clock may be ahead, so it can only lower what the rows show: the server's clock had reached each of them.
// A reply from a cache shows the list as it was, so it moves the start back by its age.

#include <pagewalk/core/detail/rules.hpp>
#include <pagewalk/core/options.hpp>
#include <pagewalk/core/version.hpp>

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

namespace pagewalk::detail {

class walk_clock {
public:
    /// `clock` must outlive it.
    explicit walk_clock(const runtime& clock)
        : clock_(&clock), local_(clock.now()), steady_(steady_now(clock)) {}

    void note_reply(const std::optional<instant>& date, duration age) {
        began_cached_ = began_cached_ || (!replied_ && age > duration::zero() && applies(rule::heed_age));
        const duration passed =
            std::exchange(replied_, true) && (age > duration::zero() || (date && !server_)) ? elapsed()
                                                                                            : duration();
        if (date && !server_)
            server_ = *date - passed;
        if (applies(rule::heed_age))
            stale_by_ = std::max(stale_by_, age - passed);
    }

    void note_newest(const version& newest) {
        if (!server_ && newest.kind() == version_kind::time)
            shown_ = std::max(shown_, std::min(local_, newest.time() - elapsed()));
    }

    [[nodiscard]] const std::optional<instant>& date() const { return server_; }
    /// Whether a cache has given a reply from before the walk. A later one's age and time are both rounded.
    [[nodiscard]] bool is_stale() const { return began_cached_ || stale_by_ > std::chrono::seconds(2); }
    [[nodiscard]] instant local() const { return local_; }
    /// The best guess, for choices that cannot lose a row.
    [[nodiscard]] instant about() const { return server_.value_or(local_); }
    /// For telling which rows are surely old. The client's clock is believed to within a day.
    [[nodiscard]] instant surely() const {
        return server_.value_or(std::max(local_, instant::min() + std::chrono::days(1)) -
                                std::chrono::days(1));
    }
    /// No later than the truth, for watermarks.
    [[nodiscard]] instant at_least() const {
        return std::max(server_.value_or(applies(rule::server_clock) ? shown_ : local_) - stale_by_,
                        instant::min());
    }

private:
    /// In whole seconds, which margins dwarf, so that a quick walk's mark does not vary.
    [[nodiscard]] duration elapsed() const {
        return std::chrono::floor<std::chrono::seconds>(steady_now(*clock_) - steady_);
    }

    const runtime* clock_;
    instant local_;
    instant steady_;
    std::optional<instant> server_;
    instant shown_ = instant::min();
    duration stale_by_{};
    bool replied_ = false;
    bool began_cached_ = false;
};

} // namespace pagewalk::detail
