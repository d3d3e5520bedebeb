// Defines what rfc3339.hpp declares.

namespace pagewalk::detail {

std::uint64_t read_fraction(const char*& at, const char* end) {
    static constexpr auto scale = [] {
        std::array<std::uint64_t, 19> powers{};
        std::uint64_t power = instant::attoseconds_per_second;
        for (std::uint64_t& each : powers) {
            each = power;
            power /= 10;
        }
        return powers;
    }();
    std::uint64_t value = 0;
    std::size_t digits = 0;
    for (; at != end && is_digit(*at); ++at) {
        if (digits < 18) {
            value = (value * 10) + static_cast<std::uint64_t>(*at - '0');
            ++digits;
        }
    }
    return value * scale[digits];
}

time_fault read_zone(std::string_view text, std::optional<std::chrono::minutes> fallback, int& east) {
    if (text.empty()) {
        east = static_cast<int>(fallback.value_or(std::chrono::minutes(0)).count());
        return fallback ? time_fault::none : time_fault::no_zone;
    }
    text.remove_prefix(text.front() == ' ' ? 1 : 0);
    if (text == "Z" || text == "z" || text == "UTC" || text == "GMT")
        return time_fault::none;
    const bool colon = text.size() == 6 && text[3] == ':';
    if ((text.size() != 3 && text.size() != 5 && !colon) || (text[0] != '+' && text[0] != '-'))
        return time_fault::malformed;
    const auto two = [text](std::size_t at) {
        return is_digit(text[at]) && is_digit(text[at + 1]) ? ((text[at] - '0') * 10) + text[at + 1] - '0'
                                                            : -1;
    };
    const int hours = two(1);
    const int minutes = text.size() == 3 ? 0 : two(text.size() - 2);
    if (hours < 0 || minutes < 0)
        return time_fault::malformed;
    east = (text[0] == '-' ? -1 : 1) * ((hours * 60) + minutes);
    return hours > 23 || minutes > 59 ? time_fault::impossible : time_fault::none;
}

time_fault read_rfc3339(std::string_view text, std::optional<std::chrono::minutes> zone, instant& out) {
    if (text.size() < 19)
        return time_fault::malformed;
    const civil_time civil(text.data());
    if (!civil.well_formed())
        return time_fault::malformed;

    const char* at = text.data() + 19;
    const char* const end = text.data() + text.size();
    std::uint64_t fraction = 0;
    if (end - at >= 2 && (*at == '.' || *at == ',') && is_digit(at[1]))
        fraction = read_fraction(++at, end);
    int east = 0;
    if (const time_fault fault = read_zone({at, end}, zone, east); fault != time_fault::none)
        return fault;

    unsigned second = civil.second();
    // A leap second is the last of a day in UTC.
    if (second == 60 && (static_cast<int>(civil.minute_of_day()) - east + 1440) % 1440 == 1439) {
        second = 59;
        fraction += instant::attoseconds_per_second;
    }
    if (!civil.possible() || second > 59)
        return time_fault::impossible;
    out = {civil.minute() - std::chrono::minutes(east) + std::chrono::seconds(second), fraction};
    // An offset can carry the first or last day past the years that four digits spell. Some servers write
    // "never" so, and it must still sort first or last.
    if (out.whole_seconds() <= instant::min().whole_seconds() ||
        out.whole_seconds() >= instant::max().whole_seconds()) [[unlikely]]
        out = std::clamp(out, instant::min(), instant::max());
    return time_fault::none;
}

} // namespace pagewalk::detail
