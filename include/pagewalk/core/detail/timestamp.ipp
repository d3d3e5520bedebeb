// Defines what core/timestamp.hpp declares.

#include <pagewalk/core/detail/pattern.hpp>

#include <algorithm>

namespace pagewalk::detail {

constexpr std::int64_t ticks_per_second(time_unit unit) {
    switch (unit) {
    case time_unit::epoch_millis: return 1'000;
    case time_unit::epoch_micros: return 1'000'000;
    case time_unit::epoch_nanos: return 1'000'000'000;
    default: return 1;
    }
}

time_fault read_epoch(std::string_view text, time_unit unit, instant& out) {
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
    constexpr std::int64_t too_late = 1'000'000'000'000;
    std::int64_t whole = 0;
    std::uint64_t attoseconds = 0;
    for (std::size_t i = 0; i < digits.size() || (place >= 0 && (whole != 0 || attoseconds != 0)); ++i) {
        if (i == point)
            continue;
        const int digit = i < digits.size() ? digits[i] - '0' : 0;
        if (place >= 18)
            whole = (whole * 10) + digit;
        else if (place >= 0)
            attoseconds = (attoseconds * 10) + static_cast<std::uint64_t>(digit);
        --place;
        if (whole > too_late)
            return time_fault::impossible;
    }
    if (negative && attoseconds != 0) {
        ++whole;
        attoseconds = instant::attoseconds_per_second - attoseconds;
    }
    out = {std::chrono::sys_seconds(std::chrono::seconds(negative ? -whole : whole)), attoseconds};
    return out < instant::min() || out > instant::max() ? time_fault::impossible : time_fault::none;
}

std::string spell_in(instant time, std::optional<std::chrono::minutes> zone) {
    const std::int64_t east = zone ? zone->count() : 0;
    const instant local = time + std::chrono::minutes(east);
    if (east == 0 || local < instant::min() || local > instant::max())
        return time.to_string();
    std::string text = local.to_string();
    text.back() = east < 0 ? '-' : '+';
    const std::int64_t span = east < 0 ? -east : east;
    return cat({text, span / 600, span / 60 % 10, ":", span % 60 / 10, span % 10});
}

std::string spell(instant time, time_unit unit) {
    if (unit == time_unit::rfc3339)
        return time.to_string();
    const std::int64_t ticks = ticks_per_second(unit);
    // Epoch numbers have no leap second.
    const std::uint64_t fraction = std::min(time.attoseconds(), instant::attoseconds_per_second - 1);
    auto part = static_cast<std::int64_t>(
        fraction / (instant::attoseconds_per_second / static_cast<std::uint64_t>(ticks)));
    std::int64_t whole = time.whole_seconds().time_since_epoch().count();
    // Seconds and their parts are spelled apart, as nanoseconds fit 64 bits only from 1678 to 2262.
    const char* sign = whole < 0 ? "-" : "";
    if (whole < 0) {
        whole = part == 0 ? -whole : -whole - 1;
        part = (ticks - part) % ticks;
    }
    return whole == 0 ? cat({sign, part}) : cat({sign, whole, cat({ticks + part}).substr(1)});
}

void require_format(const time_format& format) {
    if (format.pattern.empty())
        return;
    if (format.unit != time_unit::rfc3339)
        fail(error_kind::bad_setting, {"a time has a `pattern` or an epoch `unit`, not both"});
    require_pattern(format.pattern);
}

time_fault read_time(std::string_view text, const time_format& format, instant& out) {
    if (format.unit != time_unit::rfc3339)
        return read_epoch(text, format.unit, out);
    if (!format.pattern.empty())
        return read_pattern(text, format.pattern, format.zone, out);
    const time_fault fault = read_rfc3339(text, format.zone, out);
    return fault == time_fault::malformed ? read_other_spellings(text, out) : fault;
}

std::optional<instant> try_instant(std::string_view text, const time_format& format) {
    instant out;
    return read_time(text, format, out) == time_fault::none ? std::optional(out) : std::nullopt;
}

std::string describe_time(std::string_view text, const time_format& format) {
    instant unused;
    const time_fault fault = read_time(text, format, unused);
    const bool is_text = format.unit == time_unit::rfc3339;
    const char* problem =
        is_text ? " is not a possible time" : " is not a possible time; check the `unit` setting";
    if (fault == time_fault::no_zone)
        problem = " has no time zone; supply one with the `zone` setting";
    else if (fault == time_fault::malformed && !format.pattern.empty())
        problem = " does not match the `pattern` setting";
    else if (fault == time_fault::malformed)
        problem = is_text ? " is not an RFC 3339 time; for an epoch number, declare its `unit`, and for "
                            "another spelling its `pattern`"
                          : " is not a number, as the `unit` setting says it is";
    return cat({"\"", excerpt(text), "\"", problem});
}

} // namespace pagewalk::detail
