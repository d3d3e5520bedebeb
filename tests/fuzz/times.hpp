#pragma once

#include "require.hpp"

#include <pagewalk/core/detail/http_date.hpp>
#include <pagewalk/core/detail/utc_reader.hpp>
#include <pagewalk/core/version.hpp>

#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <string>
#include <string_view>

namespace fuzz {

/// The date and time of day, against the C library's reading.
inline void compare_with_libc(std::string_view input, pagewalk::instant time) {
    const std::string text = pagewalk::detail::cat({input.substr(0, 10), " ", input.substr(11, 8)});
    std::tm parts{};
    require(::strptime(text.c_str(), "%Y-%m-%d %H:%M:%S", &parts) != nullptr, "strptime reads it too");
    parts.tm_sec -= parts.tm_sec == 60 ? 1 : 0;
    const auto apart = ::timegm(&parts) - time.whole_seconds().time_since_epoch().count();
    const bool has_offset = input.find_first_of("+-", 19) != std::string_view::npos;
    require(has_offset ? apart % 60 == 0 && std::abs(apart) < 86'400 : apart == 0, "timegm agrees");
}

inline void timestamp(std::string_view input) {
    using namespace pagewalk;
    const std::string padded = detail::cat({input, std::string(28, '7')});
    if (instant quick; detail::utc_reader().read(std::string_view(padded).substr(0, input.size()), quick))
        require(detail::try_instant(input) == quick, "the quick way agrees with the full one");
    if (const auto time = detail::try_instant(input, {.zone = std::chrono::minutes(0)})) {
        if (*time != instant::min() && *time != instant::max())
            compare_with_libc(input, *time);
        require(detail::try_instant(time->to_string()) == time, "an instant survives its own text");
        require(detail::read_version(version(*time).to_string()) == *time, "and so does a version");
    } else {
        require(refusal([&] { parse_instant(input); }) == error_kind::bad_row, "a refusal is a bad_row");
    }
    for (const time_unit unit : {time_unit::epoch_seconds, time_unit::epoch_millis, time_unit::epoch_nanos}) {
        const auto time = detail::try_instant(input, {unit});
        if (!time)
            continue;
        const long double theirs = std::strtold(std::string(input).c_str(), nullptr) /
                                   static_cast<long double>(detail::ticks_per_second(unit));
        const long double ours = static_cast<long double>(time->whole_seconds().time_since_epoch().count()) +
                                 (static_cast<long double>(time->attoseconds()) * 1e-18L);
        require(std::abs(theirs - ours) < 1e-6L, "strtold agrees");
        require(detail::try_instant(time->to_string()) == time, "an epoch number survives as RFC 3339");
        const auto back = detail::try_instant(detail::spell(*time, unit), {unit});
        require(back && *back <= *time && *time - *back <= std::chrono::seconds(1), "a bound rounds down");
    }
}

inline void retry_after(std::string_view input) {
    using namespace pagewalk;
    const instant sent = std::chrono::sys_days(std::chrono::year(2026) / 4 / 30);
    const auto wait = detail::read_retry_after(input, sent);
    require(!wait || *wait >= duration::zero(), "a wait is not negative");
    const std::string text(input);
    if (!text.empty() && text.find_first_not_of("0123456789") == std::string::npos)
        require(wait.has_value(), "any count of seconds is read");
    if (const auto seconds = detail::read_seconds(input)) {
        const long double asked = std::min(std::strtold(text.c_str(), nullptr), 1e11L);
        require(static_cast<long double>(seconds->count()) >= (asked * 1e6L) - 0.5L,
                "it is at least as long");
        require(wait >= seconds, "and is what Retry-After means");
    }
    if (const auto date = detail::read_http_date(input, sent)) {
        const std::time_t whole = date->whole_seconds().time_since_epoch().count();
        std::tm parts{};
        std::array<char, 64> usual{};
        require(std::strftime(usual.data(), usual.size(), "%a, %d %b %Y %T GMT", ::gmtime_r(&whole, &parts)) >
                    0,
                "strftime spells it");
        require(parts.tm_year < -900 ||
                    detail::read_http_date(usual.data(), sent) == instant(date->whole_seconds()),
                "a date survives the usual spelling");
    }
}

} // namespace fuzz
