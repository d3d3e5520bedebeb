#pragma once

#include <pagewalk/http/quota_window.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// A server's side of a quota.
class simulated_gate {
public:
    simulated_gate(std::vector<quota_window> windows, bool sliding)
        : windows_(std::move(windows)), sliding_(sliding) {}

    /// Counts a request and returns zero, or returns how long it must wait. Adds the windows' headers.
    duration admit(instant now, headers& lines) {
        duration wait{};
        for (const quota_window& each : windows_) {
            const auto first = first_in(each, now);
            if (std::cmp_greater_equal(served_.cend() - first, each.requests))
                wait = std::max(wait, (sliding_ ? *first : start_of(each, now)) + each.per - now);
        }
        if (wait == duration::zero() && !windows_.empty())
            served_.push_back(now);
        for (const quota_window& each : windows_) {
            if (!each.remaining_header.empty())
                lines.add(
                    each.remaining_header,
                    cat({each.requests - static_cast<std::uint64_t>(served_.cend() - first_in(each, now))}));
        }
        return wait;
    }

private:
    [[nodiscard]] instant start_of(const quota_window& window, instant now) const {
        return now - (sliding_ ? window.per - duration(1) : (now - instant()) % window.per);
    }

    [[nodiscard]] std::vector<instant>::const_iterator first_in(const quota_window& window,
                                                                instant now) const {
        return std::lower_bound(served_.begin(), served_.end(), start_of(window, now));
    }

    std::vector<quota_window> windows_;
    bool sliding_;
    std::vector<instant> served_;
};

} // namespace pagewalk::detail
