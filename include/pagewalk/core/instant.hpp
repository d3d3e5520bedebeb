#pragma once

#include <pagewalk/core/report.hpp>

#include <algorithm>
#include <chrono>
#include <compare>
#include <concepts>
#include <cstdint>
#include <string>

namespace pagewalk {

namespace detail {

/// A `std::chrono::duration` counted in integers.
template <class T>
concept whole_duration = std::integral<typename T::rep> &&
                         std::same_as<T, std::chrono::duration<typename T::rep, typename T::period>>;

} // namespace detail

/// A moment in UTC, from the year 1 to 9999, exact to 18 fraction digits.
class instant {
public:
    static constexpr std::uint64_t attoseconds_per_second = 1'000'000'000'000'000'000;

    constexpr instant() = default;

    /// A leap second is second 59 with a fraction of one or more, which orders it rightly.
    constexpr instant(std::chrono::sys_seconds whole, std::uint64_t attoseconds)
        : seconds_(whole.time_since_epoch().count()), attoseconds_(attoseconds) {}

    template <detail::whole_duration Duration>
    constexpr instant(std::chrono::sys_time<Duration> time) {
        const auto whole = std::chrono::floor<std::chrono::seconds>(time);
        seconds_ = whole.time_since_epoch().count();
        attoseconds_ = static_cast<std::uint64_t>(
            std::chrono::duration_cast<std::chrono::duration<std::int64_t, std::atto>>(time - whole).count());
    }

    static constexpr instant min() { return std::chrono::sys_seconds(std::chrono::seconds(-62'135'596'800)); }
    static constexpr instant max() {
        return {std::chrono::sys_seconds(std::chrono::seconds(253'402'300'799)), attoseconds_per_second - 1};
    }

    [[nodiscard]] constexpr std::chrono::sys_seconds whole_seconds() const {
        return std::chrono::sys_seconds(std::chrono::seconds(seconds_));
    }
    [[nodiscard]] constexpr std::uint64_t attoseconds() const { return attoseconds_; }

    /// Rounded down to microseconds, the finest unit that holds every year in 64 bits.
    [[nodiscard]] constexpr std::chrono::sys_time<duration> to_sys_time() const {
        const std::uint64_t micros = attoseconds_ / attoseconds_per_tick;
        return whole_seconds() + duration(micros < 1'000'000 ? static_cast<std::int64_t>(micros) : 999'999);
    }

    /// RFC 3339 in UTC, with as many fraction digits as it takes.
    [[nodiscard]] PAGEWALK_DECL std::string to_string() const;

    friend constexpr auto operator<=>(const instant&, const instant&) = default;

    friend constexpr instant operator+(instant time, duration by) {
        const instant rest = std::chrono::sys_time<duration>(by);
        // A leap second counts as the end of the second before, so that stepping back never moves on.
        const std::uint64_t fraction =
            std::min(time.attoseconds_, attoseconds_per_second - 1) + rest.attoseconds_;
        time.seconds_ += rest.seconds_ + static_cast<std::int64_t>(fraction / attoseconds_per_second);
        time.attoseconds_ = fraction % attoseconds_per_second;
        return time;
    }
    friend constexpr instant operator-(instant time, duration by) { return time + -by; }
    friend constexpr duration operator-(instant later, instant earlier) {
        return later.to_sys_time() - earlier.to_sys_time();
    }

private:
    static constexpr std::uint64_t attoseconds_per_tick = 1'000'000'000'000;

    std::int64_t seconds_ = 0;
    std::uint64_t attoseconds_ = 0;
};

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/instant.ipp>
#endif
