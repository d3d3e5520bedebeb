#pragma once

// Versions that are dates, or whole hours or minutes, give a later change an earlier time than the clock's.

#include <pagewalk/core/version.hpp>

#include <chrono>
#include <cstdint>

namespace pagewalk::detail {

/// The coarsest clock that could have given all the versions seen. Its days may begin in any zone.
class version_ticks {
public:
    void note(const version& of_row) {
        if (tick_ == 1 || of_row.kind() != version_kind::time)
            return;
        const std::int64_t seconds = seconds_of(of_row);
        if (tick_ == 0) {
            first_ = seconds;
            tick_ = seconds % 900 == 0 ? 86'400 : 60;
        }
        if (seconds % 60 != 0 || of_row.time().attoseconds() != 0)
            tick_ = 1;
        // Where the clocks change, midnight moves by an hour.
        const std::int64_t apart = (((seconds - first_) % 86'400) + 86'400) % 86'400;
        if (tick_ > 3600 && apart != 0 && apart != 3600 && apart != 86'400 - 3600)
            tick_ = 3600;
        if (tick_ == 3600 && apart % 3600 != 0)
            tick_ = 60;
    }

    /// The least version that a change at `time` or later can have.
    [[nodiscard]] version floor(const version& time) const {
        if (tick_ <= 1)
            return time;
        const std::int64_t shift = tick_ > 3600 ? 3600 : 0;
        const std::int64_t past = (((seconds_of(time) - shift - first_) % tick_) + tick_) % tick_;
        return earlier(time.time().whole_seconds(), std::chrono::seconds(past + (2 * shift)), 0);
    }

private:
    static std::int64_t seconds_of(const version& time) {
        return time.time().whole_seconds().time_since_epoch().count();
    }

    std::int64_t first_ = 0;
    std::int64_t tick_ = 0; // In seconds; 0 before the first version.
};

} // namespace pagewalk::detail
