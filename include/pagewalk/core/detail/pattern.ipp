// Defines what detail/time/pattern.hpp declares.

#include <pagewalk/core/error.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// A text is read by sorting its digits into RFC 3339, so that one reader judges every date.
namespace pagewalk::detail {

inline constexpr std::string_view month_names = "JanFebMarAprMayJunJulAugSepOctNovDec";
inline constexpr std::string_view day_names = "SunMonTueWedThuFriSat";

/// One directive of a pattern, or one character that stands for itself.
struct pattern_step {
    char letter = 0;
    bool is_directive = false;
};

inline pattern_step take_pattern_step(std::string_view& rest) {
    const bool escaped = rest.starts_with('%');
    const std::size_t length = escaped && rest.size() > 1 ? 2 : 1;
    const pattern_step step{rest[length - 1], escaped && !rest.starts_with("%%")};
    rest.remove_prefix(length);
    return step;
}

inline bool has_directive(std::string_view pattern, std::string_view letters) {
    while (!pattern.empty()) {
        const pattern_step step = take_pattern_step(pattern);
        if (step.is_directive && letters.find(step.letter) != std::string_view::npos)
            return true;
    }
    return false;
}

void require_pattern(std::string_view pattern) {
    for (std::string_view rest = pattern; !rest.empty();) {
        const pattern_step step = take_pattern_step(rest);
        if (step.is_directive && std::string_view("YmdHMSfzbaQs").find(step.letter) == std::string_view::npos)
            fail(error_kind::bad_setting,
                 {"the time pattern \"", excerpt(pattern),
                  "\" has a directive other than %Y %m %d %H %M %S %f %z %b %a %s %Q %%"});
    }
    if (!has_directive(pattern, "Qs") &&
        !(has_directive(pattern, "Y") && has_directive(pattern, "mb") && has_directive(pattern, "d")))
        fail(error_kind::bad_setting,
             {"the time pattern \"", excerpt(pattern), "\" needs a year, a month and a day, or %s or %Q"});
}

/// Where a directive's digits stand in `0000-00-00T00:00:00`.
struct digit_place {
    std::size_t at = 0;
    std::size_t width = 0;
};

inline digit_place place_of_directive(char letter) {
    const std::size_t index = std::string_view("YmdHMS").find(letter);
    if (index == std::string_view::npos)
        return {};
    return index == 0 ? digit_place{0, 4} : digit_place{2 + (3 * index), 2};
}

/// Takes one text apart along a pattern.
class pattern_reader {
public:
    explicit pattern_reader(std::string_view text) : rest_(text) {}

    time_fault read(std::string_view pattern, std::optional<std::chrono::minutes> zone, instant& out) {
        while (!pattern.empty()) {
            const pattern_step step = take_pattern_step(pattern);
            if (!(step.is_directive ? take_directive(step.letter) : take_literal(step.letter)))
                return time_fault::malformed;
        }
        if (!rest_.empty())
            return time_fault::malformed;
        if (!millis_)
            return read_rfc3339(cat({civil_, fraction_.empty() ? "" : ".", fraction_, zone_}), zone, out);
        if (*millis_ < (instant::min() - instant()).count() / 1000 ||
            *millis_ > (instant::max() - instant()).count() / 1000)
            return time_fault::impossible;
        out = instant() + std::chrono::milliseconds(*millis_) +
              duration(to_integer<std::int64_t>(cat({fraction_, "000000"}).substr(0, 6)).value_or(0));
        return time_fault::none;
    }

private:
    std::string_view take(std::size_t length) {
        const std::string_view head = rest_.substr(0, length);
        rest_.remove_prefix(head.size());
        return head;
    }
    std::string_view take_among(std::string_view characters, std::size_t most = std::string_view::npos) {
        return take(std::min(rest_.find_first_not_of(characters), most));
    }
    bool take_literal(char c) { return take(1) == std::string_view(&c, 1); }

    /// The index of the three letters that come next.
    std::optional<std::size_t> take_name(std::string_view names) {
        const std::string_view name = take(3);
        for (std::size_t i = 0; i < names.size(); i += 3) {
            if (equal_ignoring_case(names.substr(i, 3), name))
                return i / 3;
        }
        return std::nullopt;
    }

    bool put(digit_place place, std::string_view digits) {
        civil_.replace(place.at + place.width - digits.size(), digits.size(), digits);
        return place.width == 4 ? digits.size() == 4 : !digits.empty();
    }

    bool take_directive(char letter) {
        constexpr std::string_view digits = "0123456789";
        switch (letter) {
        case 'a': return take_name(day_names).has_value();
        case 'b': {
            const auto month = take_name(month_names);
            return month && put(place_of_directive('m'), cat({*month + 1}));
        }
        case 'f': return !(fraction_ = take_among(digits)).empty();
        case 'z': {
            int unused = 0;
            zone_ = take_among("+-:0123456789ZUTCGM", 6);
            return read_zone(zone_, std::nullopt, unused) == time_fault::none;
        }
        case 'Q':
            millis_ = to_integer<std::int64_t>(take(rest_.find_first_not_of(digits, 1)));
            return millis_.has_value();
        case 's': {
            const auto seconds = to_integer<std::int64_t>(take(rest_.find_first_not_of(digits, 1)));
            millis_ = std::clamp(seconds.value_or(0), INT64_MIN / 1000, INT64_MAX / 1000) * 1000;
            return seconds.has_value();
        }
        default:
            const digit_place place = place_of_directive(letter);
            return put(place, take_among(digits, place.width));
        }
    }

    std::string_view rest_;
    std::string civil_ = "0000-00-00T00:00:00";
    std::string_view fraction_;
    std::string_view zone_;
    std::optional<std::int64_t> millis_;
};

time_fault read_pattern(std::string_view text, std::string_view pattern,
                        std::optional<std::chrono::minutes> zone, instant& out) {
    return pattern_reader(text).read(pattern, zone, out);
}

time_fault read_other_spellings(std::string_view text, instant& out) {
    if (text.ends_with(']'))
        return read_rfc3339(text.substr(0, text.find('[')), std::nullopt, out);
    // In `/Date(…)/` the number is in UTC, and the zone only says where it was taken.
    for (const char* pattern : {"/Date(%Q)/", "/Date(%Q%z)/", "%a, %d %b %Y %H:%M:%S %z",
                                "%d %b %Y %H:%M:%S %z", "%a, %d %b %Y %H:%M %z", "%d %b %Y %H:%M %z"}) {
        if (const time_fault fault = read_pattern(text, pattern, std::nullopt, out);
            fault != time_fault::malformed)
            return fault;
    }
    return time_fault::malformed;
}

std::string spell_pattern(instant time, std::string_view pattern, std::optional<std::chrono::minutes> zone) {
    const std::chrono::minutes east = zone.value_or(std::chrono::minutes(0));
    const instant local = std::clamp(time + east, instant::min(), instant::max());
    const std::string civil = local.to_string();
    const auto day = std::chrono::floor<std::chrono::days>(local.whole_seconds());
    const auto padded = [](std::uint64_t one_and_digits) { return cat({one_and_digits}).substr(1); };
    const auto span = static_cast<std::uint64_t>(std::chrono::abs(east).count());
    std::string out;
    while (!pattern.empty()) {
        const pattern_step step = take_pattern_step(pattern);
        if (!step.is_directive) {
            out += step.letter;
            continue;
        }
        switch (step.letter) {
        case 'a': out += day_names.substr(std::size_t{3} * std::chrono::weekday(day).c_encoding(), 3); break;
        case 'b':
            out += month_names.substr(
                std::size_t{3} * (static_cast<unsigned>(std::chrono::year_month_day(day).month()) - 1), 3);
            break;
        case 'f': out += padded(1000 + (local.attoseconds() / 1'000'000'000'000'000)); break;
        case 'z':
            out += cat({east.count() < 0 ? "-" : "+", padded(10'000 + (span / 60 * 100) + (span % 60))});
            break;
        case 's': out += cat({std::chrono::floor<std::chrono::seconds>(time - instant()).count()}); break;
        case 'Q':
            out += cat({std::chrono::floor<std::chrono::milliseconds>(time - instant()).count()});
            break;
        default:
            const digit_place place = place_of_directive(step.letter);
            out += civil.substr(place.at, place.width);
        }
    }
    return out;
}

duration pattern_resolution(std::string_view pattern) {
    if (has_directive(pattern, "fQ"))
        return std::chrono::milliseconds(1);
    if (has_directive(pattern, "Ss"))
        return std::chrono::seconds(1);
    if (has_directive(pattern, "M"))
        return std::chrono::minutes(1);
    return std::chrono::hours(has_directive(pattern, "H") ? 1 : 24);
}

} // namespace pagewalk::detail
