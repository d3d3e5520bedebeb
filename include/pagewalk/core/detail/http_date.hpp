#pragma once

#include <pagewalk/core/timestamp.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk::detail {

/// Reads the three forms of RFC 9110, whatever the locale. `now` places a two-digit year.
///     Sun, 06 Nov 1994 08:49:37 GMT    Sunday, 06-Nov-94 08:49:37 GMT    Sun Nov  6 08:49:37 1994
PAGEWALK_DECL std::optional<instant> read_http_date(std::string_view text, instant now);

/// A count of seconds that may have a fraction, rounded up. One too large to hold becomes very large.
PAGEWALK_DECL std::optional<duration> read_seconds(std::string_view text);

/// `Retry-After`: seconds, or a date, which is measured from `sent`, the server's own time.
PAGEWALK_DECL std::optional<duration> read_retry_after(std::string_view text, instant sent);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/http_date.ipp>
#endif
