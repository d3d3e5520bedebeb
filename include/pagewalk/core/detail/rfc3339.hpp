#pragma once

#include <pagewalk/core/detail/hash.hpp>
#include <pagewalk/core/detail/text.hpp>
#include <pagewalk/core/instant.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pagewalk::detail {

enum class time_fault : std::uint8_t { none, malformed, impossible, no_zone };

/// Eight bytes of a fixed layout, checked at once. Each byte of `pairs` holds the two digits that start
/// there.
struct digit_word {
    /// `layout` has '0' at each digit, the separators as they stand, and '?' at a byte that is not checked.
    PAGEWALK_ALWAYS_INLINE constexpr digit_word(std::uint64_t word, std::string_view layout) {
        std::uint64_t expected = 0;
        std::uint64_t checked = 0;
        std::uint64_t headroom = 0;
        PAGEWALK_UNROLL
        for (unsigned i = 0; i < 8; ++i) {
            expected |= std::uint64_t{static_cast<unsigned char>(layout[i])} << (8 * i);
            checked |= std::uint64_t{layout[i] == '?' ? 0x00U : 0xFFU} << (8 * i);
            headroom |= std::uint64_t{layout[i] == '0' ? 0x76U : 0x7FU} << (8 * i);
        }
        const std::uint64_t digits = (word ^ expected) & checked;
        valid = ((digits | (digits + headroom)) & 0x8080808080808080) == 0;
        pairs = (digits * 10) + (digits >> 8U);
    }
    [[nodiscard]] constexpr unsigned pair(unsigned at) const { return (pairs >> (8 * at)) & 0xFFU; }

    bool valid = false;
    std::uint64_t pairs = 0;
};

/// Reads digits as a fraction of a second. Those past the 18th are dropped.
PAGEWALK_DECL std::uint64_t read_fraction(const char*& at, const char* end);

/// Reads `Z`, `UTC`, `+02`, `+0200` or `+02:00`, after an optional space, as minutes east of UTC.
PAGEWALK_DECL time_fault read_zone(std::string_view text, std::optional<std::chrono::minutes> fallback,
                                   int& east);

/// The first 19 bytes of a timestamp: `2026-04-30T12:00:00`.
class civil_time {
public:
    PAGEWALK_ALWAYS_INLINE explicit civil_time(const char* text)
        : date_(load_word(text), "0000-00-"),
          day_(load_word(text + 8), "00?00:00"),
          time_(load_word(text + 11), "00:00:00"),
          well_formed_(date_.valid && day_.valid && time_.valid &&
                       (text[10] == 'T' || text[10] == ' ' || text[10] == 't')) {}

    [[nodiscard]] bool well_formed() const { return well_formed_; }
    [[nodiscard]] unsigned year() const { return (date_.pair(0) * 100) + date_.pair(2); }
    [[nodiscard]] unsigned minute_of_day() const { return (time_.pair(0) * 60) + time_.pair(3); }
    [[nodiscard]] unsigned second() const { return time_.pair(6); }

    /// Whether there is such a day and minute.
    [[nodiscard]] PAGEWALK_ALWAYS_INLINE bool possible() const {
        if (month() - 1 > 11 || time_.pair(0) > 23 || time_.pair(3) > 59)
            return false;
        return day() - 1 < months[month() - 1].days ||
               (day() == 29 && std::chrono::year(static_cast<int>(year())).is_leap());
    }

    /// The start of its minute, were it in UTC. The year is taken to begin in March, so that a leap day is
    /// its last.
    [[nodiscard]] PAGEWALK_ALWAYS_INLINE std::chrono::sys_seconds minute() const {
        constexpr std::int64_t epoch_day =
            865'566; // Counted from the year -400, which keeps the divisions unsigned.
        const unsigned years = year() + 400 - (month() <= 2 ? 1 : 0);
        const unsigned days = (years * 365) + (years / 4) - (years / 100) + (years / 400) +
                              months[month() - 1].since_march + day();
        return std::chrono::sys_seconds(std::chrono::minutes(((days - epoch_day) * 1440) + minute_of_day()));
    }

private:
    struct month_facts {
        unsigned days;
        unsigned since_march;
    };
    static constexpr std::array<month_facts, 12> months{{{31, 306},
                                                         {28, 337},
                                                         {31, 0},
                                                         {30, 31},
                                                         {31, 61},
                                                         {30, 92},
                                                         {31, 122},
                                                         {31, 153},
                                                         {30, 184},
                                                         {31, 214},
                                                         {30, 245},
                                                         {31, 275}}};

    [[nodiscard]] unsigned month() const { return date_.pair(5); }
    [[nodiscard]] unsigned day() const { return day_.pair(0); }

    digit_word date_;
    digit_word day_;
    digit_word time_;
    bool well_formed_;
};

PAGEWALK_DECL time_fault read_rfc3339(std::string_view text, std::optional<std::chrono::minutes> zone,
                                      instant& out);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/rfc3339.ipp>
#endif
