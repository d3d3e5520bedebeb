#pragma once

#include <pagewalk/core/detail/rfc3339.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace pagewalk::detail {

/// The quick way to read what most servers send: `Z` or `+00:00`, and at most eight fraction digits.
/// The calendar is worked out once for each month that it meets.
class utc_reader {
public:
    /// Reads up to 28 bytes whatever the text's length. Returns false for all else, which `read_rfc3339`
    /// then judges.
    PAGEWALK_ALWAYS_INLINE bool read(std::string_view text, instant& out) {
        std::size_t length = text.size() - 1;
        if (!text.ends_with('Z')) [[unlikely]]
            length = text.ends_with("+00:00") ? text.size() - 6 : 0;
        const std::size_t digits = length == 19 ? 0 : length - 20;
        if (digits > 8 || (length > 19 && (digits == 0 || text[19] != '.'))) [[unlikely]]
            return false;

        const std::uint64_t year_and_month = load_word(text.data());
        month& known = months_[place_of(year_and_month)];
        if (known.spelling != year_and_month) [[unlikely]]
            known = look_up(text);

        const unsigned ones = static_cast<unsigned char>(text[9]) - unsigned{'0'};
        const unsigned days = ((static_cast<unsigned char>(text[8]) - unsigned{'0'}) * 10) + ones - 1;
        const digit_word time(load_word(text.data() + 11), "00:00:00");
        const digit_word fraction(((load_word(text.data() + 20) ^ zeros) & first_bytes[digits]) ^ zeros,
                                  "00000000");
        // Sets a byte's top bit if the hour is past 23, or the minute or second past 59.
        const std::uint64_t clock = time.pairs & 0x00FF0000FF0000FF;
        const std::uint64_t too_late = (clock + 0x0044000044000068) & 0x0080000080000080;
        const bool is_separator = (text[10] == 'T') != (text[10] == ' ');
        if (ones > 9 || days >= known.days || !is_separator || !time.valid || !fraction.valid ||
            too_late != 0) [[unlikely]]
            return false;

        const std::uint64_t minute = ((clock * ((60U << 24U) + 1)) >> 24U) & 0xFFFFU;
        const auto second =
            static_cast<std::int64_t>((std::uint64_t{days} * 86'400) + (minute * 60) + (clock >> 48U));
        const std::uint64_t fours =
            (((fraction.pairs & 0x00FF00FF00FF00FF) * ((100U << 16U) + 1)) >> 16U) & 0x0000FFFF0000FFFF;
        const std::uint64_t eight = (fours * ((std::uint64_t{10'000} << 32U) + 1)) >> 32U;
        out = {
            std::chrono::sys_seconds(std::chrono::seconds((std::int64_t{known.first_day} * 86'400) + second)),
            eight * 10'000'000'000};
        return true;
    }

private:
    struct month {
        std::uint64_t spelling = 0; // Such as `2026-04-`.
        std::int32_t first_day = 0; // Counted from 1970.
        unsigned days = 0;          // 0 if there is no such month.
    };

    static constexpr std::uint64_t zeros = 0x3030303030303030;
    static constexpr std::array<std::uint64_t, 9> first_bytes{
        0, 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF, UINT64_MAX};

    /// One product gathers the month and the year's last two digits, so any 20 years have places of their
    /// own.
    static std::size_t place_of(std::uint64_t spelling) {
        constexpr std::uint64_t weights =
            (std::uint64_t{120} << 40U) + (std::uint64_t{12} << 32U) + (10U << 16U) + (1U << 8U);
        return ((spelling & 0x000F01000F010000) * weights) >> 56U;
    }

    PAGEWALK_NOINLINE static month look_up(std::string_view text) {
        const digit_word date(load_word(text.data()), "0000-00-");
        const std::chrono::year_month which(
            std::chrono::year(static_cast<int>((date.pair(0) * 100) + date.pair(2))),
            std::chrono::month(date.pair(5)));
        if (!date.valid || !which.ok() || which.year() == std::chrono::year(0))
            return {};
        return {load_word(text.data()),
                static_cast<std::int32_t>(std::chrono::sys_days(which / 1).time_since_epoch().count()),
                static_cast<unsigned>((which / std::chrono::last).day())};
    }

    std::array<month, 256> months_{};
};

} // namespace pagewalk::detail
