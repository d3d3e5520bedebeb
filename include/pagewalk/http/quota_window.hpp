#pragma once

#include <pagewalk/detail/time/http_date.hpp>
#include <pagewalk/http/headers.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pagewalk {

/// At most `requests` in any stretch of `per`.
struct quota_window {
    std::uint64_t requests = 0;
    duration per{};
    std::string remaining_header{}; ///< States how many requests the server has left in this window.
    std::string reset_header{};     ///< States when it starts anew: in seconds from now, or since 1970.
};

namespace detail {

inline void require_windows(const std::vector<quota_window>& windows) {
    for (const quota_window& each : windows) {
        if (each.requests == 0 || each.per <= duration::zero())
            fail(error_kind::bad_setting, {"a quota's window needs `requests` and `per` above zero"});
    }
}

/// What a server says is left of a window.
struct allowance {
    std::uint64_t left = 0;
    duration lasts{};
};

/// The allowance that a reply's headers state, where it adds to what our own count of `used` says.
/// With no reset header, the requests of the key's other users may count for a whole window.
inline std::optional<allowance> read_allowance(const quota_window& window, const headers& lines,
                                               std::uint64_t used, instant now) {
    const auto left = to_integer<std::uint64_t>(lines.find(window.remaining_header).value_or(""));
    if (!left)
        return std::nullopt;
    auto reset = read_seconds(lines.find(window.reset_header).value_or(""));
    if (!reset)
        return allowance{*left, *left + used < window.requests ? window.per : duration::zero()};
    if (*reset > std::chrono::years(1))
        reset = (instant() + *reset) - read_http_date(lines.find("Date").value_or(""), now).value_or(now);
    return allowance{*left, std::clamp(*reset, duration::zero(), window.per)};
}

} // namespace detail
} // namespace pagewalk
