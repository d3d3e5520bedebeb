#pragma once

#include <pagewalk/core/error.hpp>
#include <pagewalk/core/instant.hpp>
#include <pagewalk/detail/time/rfc3339.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pagewalk {

/// How an API spells instants.
enum class time_unit : std::uint8_t { rfc3339, epoch_seconds, epoch_millis, epoch_micros, epoch_nanos };

namespace detail {

constexpr std::int64_t ticks_per_second(time_unit unit) {
    switch (unit) {
    case time_unit::epoch_millis: return 1'000;
    case time_unit::epoch_micros: return 1'000'000;
    case time_unit::epoch_nanos: return 1'000'000'000;
    default: return 1;
    }
}

/// Reads a decimal number of `unit` since 1970, exactly. It may have a fraction and an exponent.
PAGEWALK_NOINLINE inline time_fault read_epoch(std::string_view text, time_unit unit, instant& out) {
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative ? 1 : 0);
    std::string_view power = text;
    const std::string_view digits = take_until(power, text.find('E') == std::string_view::npos ? 'e' : 'E');
    power.remove_prefix(power.starts_with('+') && !power.starts_with("+-") ? 1 : 0);
    const auto exponent = digits.size() == text.size() ? std::optional<short>(0) : to_integer<short>(power);
    const std::size_t point = digits.find('.');
    const auto others = std::count_if(digits.begin(), digits.end(), [](char c) { return !is_digit(c); });
    if (digits.empty() || !exponent || point == 0 || point + 1 == digits.size() ||
        others != (point == std::string_view::npos ? 0 : 1))
        return time_fault::malformed;

    // `place` is the power of ten, in attoseconds, that the next digit stands for.
    auto place =
        static_cast<std::int64_t>(point == std::string_view::npos ? digits.size() : point) + 17 + *exponent;
    for (std::int64_t ticks = ticks_per_second(unit); ticks > 1; ticks /= 10)
        --place;
    constexpr __int128_t too_late = static_cast<__int128_t>(1) << 100U;
    __int128_t attoseconds = 0;
    for (std::size_t i = 0; i < digits.size() || (place >= 0 && attoseconds != 0); ++i) {
        const char digit = i < digits.size() ? digits[i] : '0';
        if (i == point)
            continue;
        if (place-- >= 0)
            attoseconds = (attoseconds * 10) + (digit - '0');
        if (attoseconds > too_late)
            return time_fault::impossible;
    }
    constexpr __int128_t second = instant::attoseconds_per_second;
    const __int128_t whole = negative ? -((attoseconds + second - 1) / second) : attoseconds / second;
    out = {std::chrono::sys_seconds(std::chrono::seconds(static_cast<std::int64_t>(whole))),
           static_cast<std::uint64_t>((negative ? -attoseconds : attoseconds) - (whole * second))};
    return out < instant::min() || out > instant::max() ? time_fault::impossible : time_fault::none;
}

/// RFC 3339 in a server's own zone, which is right too if the server ignores the offset.
PAGEWALK_NOINLINE inline std::string spell_in(instant time, std::optional<std::chrono::minutes> zone) {
    const std::int64_t east = zone ? zone->count() : 0;
    const instant local = time + std::chrono::minutes(east);
    if (east == 0 || local < instant::min() || local > instant::max())
        return time.to_string();
    std::string text = local.to_string();
    text.back() = east < 0 ? '-' : '+';
    const std::int64_t span = east < 0 ? -east : east;
    return cat({text, span / 600, span / 60 % 10, ":", span % 60 / 10, span % 10});
}

/// Spells `time` in `unit`. An epoch number is rounded down.
PAGEWALK_NOINLINE inline std::string spell(instant time, time_unit unit) {
    if (unit == time_unit::rfc3339)
        return time.to_string();
    const std::int64_t ticks = ticks_per_second(unit);
    // Epoch numbers have no leap second.
    const std::uint64_t fraction = std::min(time.attoseconds(), instant::attoseconds_per_second - 1);
    const __int128_t count =
        (__int128_t{time.whole_seconds().time_since_epoch().count()} * ticks) +
        (fraction / (instant::attoseconds_per_second / static_cast<std::uint64_t>(ticks)));
    if (count >= INT64_MIN && count <= INT64_MAX)
        return cat({static_cast<std::int64_t>(count)});
    // Nanoseconds outside the years 1678 to 2262.
    const auto tail = static_cast<int>(count % 10'000);
    return cat({static_cast<std::int64_t>(count / 10'000),
                std::string_view(cat({10'000 + (tail < 0 ? -tail : tail)})).substr(1)});
}

} // namespace detail

struct time_format {
    time_unit unit = time_unit::rfc3339;
    std::optional<std::chrono::minutes> zone{}; ///< East of UTC, for texts that name no zone.
};

namespace detail {

inline time_fault read_time(std::string_view text, const time_format& format, instant& out) {
    return format.unit == time_unit::rfc3339 ? read_rfc3339(text, format.zone, out)
                                             : read_epoch(text, format.unit, out);
}

/// For paths off the hot one: the instant, if `text` is one.
PAGEWALK_NOINLINE inline std::optional<instant> try_instant(std::string_view text,
                                                            const time_format& format = {}) {
    instant out;
    return read_time(text, format, out) == time_fault::none ? std::optional(out) : std::nullopt;
}

/// Says why `text` is no instant.
PAGEWALK_COLD inline std::string describe_time(std::string_view text, const time_format& format) {
    instant unused;
    const time_fault fault = read_time(text, format, unused);
    const bool is_text = format.unit == time_unit::rfc3339;
    const char* problem =
        is_text ? " is not a possible time" : " is not a possible time; check the `unit` setting";
    if (fault == time_fault::no_zone)
        problem = " has no time zone; supply one with the `zone` setting";
    else if (fault == time_fault::malformed)
        problem = is_text ? " is not an RFC 3339 time; for an epoch number, declare its `unit`"
                          : " is not a number, as the `unit` setting says it is";
    return cat({"\"", excerpt(text), "\"", problem});
}

} // namespace detail

/// Reads RFC 3339 and its common variants, or an epoch number. Throws `error_kind::bad_row`.
inline instant parse_instant(std::string_view text, const time_format& format = {}) {
    const auto time = detail::try_instant(text, format);
    if (!time)
        detail::fail(error_kind::bad_row, {detail::describe_time(text, format)});
    return *time;
}

} // namespace pagewalk
