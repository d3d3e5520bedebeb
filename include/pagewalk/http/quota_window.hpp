#pragma once

#include <pagewalk/core/detail/http_date.hpp>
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

PAGEWALK_DECL void require_windows(const std::vector<quota_window>& windows);

/// What a server says is left of a window.
struct allowance {
    std::uint64_t left = 0;
    duration lasts{};
};

/// The allowance that a reply's headers state, where it adds to what our own count of `used` says.
/// With no reset header, the requests of the key's other users may count for a whole window.
PAGEWALK_DECL std::optional<allowance> read_allowance(const quota_window& window, const headers& lines,
                                                      std::uint64_t used, instant now);

} // namespace detail
} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/http/detail/quota_window.ipp>
#endif
