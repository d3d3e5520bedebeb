#pragma once

// Makes intervals out of a clock that may be set back, as an injected `runtime::now` may.

#include <pagewalk/core/instant.hpp>

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

namespace pagewalk::detail {

/// Turns readings into a time that never runs back, and that goes on at once after the clock has.
class forward_time {
public:
    instant at(instant reading) {
        // One early reading between two late ones came from a thread that was held up.
        if (const auto before = std::exchange(shift_before_step_, std::nullopt);
            before && reading + *before >= latest_)
            shift_ = *before;
        if (reading + shift_ + disorder < latest_)
            shift_before_step_ = std::exchange(shift_, latest_ - reading);
        return latest_ = std::max(latest_, reading + shift_);
    }

private:
    /// Threads hand their readings in out of order, by less than this as a rule.
    static constexpr duration disorder = std::chrono::seconds(1);

    instant latest_ = instant::min();
    duration shift_{};
    std::optional<duration> shift_before_step_;
};

} // namespace pagewalk::detail
