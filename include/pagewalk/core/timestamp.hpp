#pragma once

#include <pagewalk/core/detail/rfc3339.hpp>
#include <pagewalk/core/error.hpp>
#include <pagewalk/core/instant.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk {

/// How an API spells instants.
enum class time_unit : std::uint8_t { rfc3339, epoch_seconds, epoch_millis, epoch_micros, epoch_nanos };

struct time_format {
    time_unit unit = time_unit::rfc3339;
    std::optional<std::chrono::minutes> zone{}; ///< East of UTC, for texts that name no zone.
    /// Another spelling, such as `%d-%m-%Y`. It takes `%Y %m %d %H %M %S`, `%f` for a fraction's digits, `%z`
    /// for a zone, `%b` and `%a` for a month and a weekday in three English letters, `%s` for seconds and
    /// `%Q` for milliseconds since 1970, and `%%`.
    std::string pattern{};
};

namespace detail {

/// Reads a decimal number of `unit` since 1970, exactly. It may have a fraction and an exponent.
PAGEWALK_DECL time_fault read_epoch(std::string_view text, time_unit unit, instant& out);

/// RFC 3339 in a server's own zone, which is right too if the server ignores the offset.
PAGEWALK_DECL std::string spell_in(instant time, std::optional<std::chrono::minutes> zone);

/// Spells `time` in `unit`. An epoch number is rounded down.
PAGEWALK_DECL std::string spell(instant time, time_unit unit);

/// Throws `error_kind::bad_setting` if no text can be read in `format`.
PAGEWALK_DECL void require_format(const time_format& format);

PAGEWALK_DECL time_fault read_time(std::string_view text, const time_format& format, instant& out);

/// For paths off the hot one: the instant, if `text` is one.
PAGEWALK_DECL std::optional<instant> try_instant(std::string_view text, const time_format& format = {});

/// Says why `text` is no instant.
PAGEWALK_DECL std::string describe_time(std::string_view text, const time_format& format);

} // namespace detail

/// Reads RFC 3339 and its common variants, RFC 2822, `/Date(…)/`, or what `format` says. Throws
/// `error_kind::bad_row`.
inline instant parse_instant(std::string_view text, const time_format& format = {}) {
    detail::require_format(format);
    const auto time = detail::try_instant(text, format);
    if (!time)
        detail::fail(error_kind::bad_row, {detail::describe_time(text, format)});
    return *time;
}

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/timestamp.ipp>
#endif
