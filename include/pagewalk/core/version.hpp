#pragma once

#include <pagewalk/core/timestamp.hpp>

#include <compare>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk {

/// What a source's rows are versioned by.
enum class version_kind : std::uint8_t { none, time, integer };

/// When a row last changed: an instant, an integer, or nothing. Nothing is less than any value.
class version {
public:
    constexpr version() = default;
    constexpr version(instant time)
        : whole_(time.whole_seconds().time_since_epoch().count()), rest_(time.attoseconds() + first_time) {}
    template <detail::whole_duration Duration>
    constexpr version(std::chrono::sys_time<Duration> time) : version(instant(time)) {}
    template <std::integral Integer>
    constexpr version(Integer number) : whole_(static_cast<std::int64_t>(number)), rest_(integer_tag) {
        if (!std::in_range<std::int64_t>(number))
            detail::fail(error_kind::bad_row, {"the version ", number, " does not fit 63 bits"});
    }

    constexpr explicit operator bool() const { return rest_ != 0; }

    [[nodiscard]] constexpr version_kind kind() const {
        if (rest_ >= first_time)
            return version_kind::time;
        return rest_ == integer_tag ? version_kind::integer : version_kind::none;
    }

    /// Throws `error_kind::bad_row` unless the version is an instant.
    [[nodiscard]] constexpr instant time() const {
        if (kind() != version_kind::time)
            detail::fail(error_kind::bad_row, {"this version is not an instant"});
        return {std::chrono::sys_seconds(std::chrono::seconds(whole_)), rest_ - first_time};
    }

    /// Throws `error_kind::bad_row` unless the version is an integer.
    [[nodiscard]] constexpr std::int64_t number() const {
        if (kind() != version_kind::integer)
            detail::fail(error_kind::bad_row, {"this version is not an integer"});
        return whole_;
    }

    /// RFC 3339 in UTC, a decimal integer, or nothing.
    [[nodiscard]] PAGEWALK_DECL std::string to_string() const;

    PAGEWALK_ALWAYS_INLINE friend constexpr auto operator<=>(const version&, const version&) = default;

private:
    static constexpr std::uint64_t integer_tag = 1;
    static constexpr std::uint64_t first_time = 2;

    std::int64_t whole_ = INT64_MIN;
    std::uint64_t rest_ = 0; // The kind, and an instant's fraction: two words keep rows small.
};

namespace detail {

/// The inverse of `version::to_string`; nothing for any other text.
PAGEWALK_DECL version read_version(std::string_view text);

/// `from`, moved back by the amount that fits its kind, and no further than that kind reaches.
PAGEWALK_DECL version earlier(const version& from, duration time, std::int64_t count);

} // namespace detail
} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/version.ipp>
#endif
