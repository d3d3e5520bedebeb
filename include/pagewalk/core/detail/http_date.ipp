// Defines what http_date.hpp declares.

namespace pagewalk::detail {

std::optional<instant> read_http_date(std::string_view text, instant now) {
    std::array<std::string_view, 6> words{};
    std::size_t count = 0;
    for (; count < words.size() && !text.empty(); count += words[count].empty() ? 0U : 1U) {
        words[count] = text.substr(0, text.find_first_of(" ,-"));
        text.remove_prefix(words[count].size() + (words[count].size() < text.size() ? 1 : 0));
    }
    const bool month_first = count == 5;
    const std::string_view month_name = words[month_first ? 1 : 2];
    const std::size_t month =
        std::string_view("jan feb mar apr may jun jul aug sep oct nov dec ").find(lowered(month_name) + ' ');
    const auto day = to_integer<unsigned>(words[month_first ? 2 : 1]);
    auto year = to_integer<unsigned>(words[month_first ? 4 : 3]);
    if (count < 5 || month_name.size() != 3 || month == std::string_view::npos || !day || !year)
        return std::nullopt;
    if (*year < 100) {
        const std::chrono::year_month_day today(std::chrono::floor<std::chrono::days>(now.whole_seconds()));
        const auto latest = static_cast<unsigned>(static_cast<int>(today.year()) + 50);
        *year = latest - ((latest - *year) % 100);
    }
    return try_instant(cat({*year, month / 4 < 9 ? "-0" : "-", (month / 4) + 1, *day < 10 ? "-0" : "-", *day,
                            "T", words[month_first ? 3 : 4], month_first ? "Z" : words[5]}));
}

std::optional<duration> read_seconds(std::string_view text) {
    instant after_epoch;
    const time_fault fault = read_epoch(text, time_unit::epoch_seconds, after_epoch);
    if (fault == time_fault::malformed || text.starts_with('-'))
        return std::nullopt;
    if (fault == time_fault::impossible)
        return instant::max() - instant();
    const duration whole = after_epoch - instant();
    return instant() + whole < after_epoch ? whole + duration(1) : whole;
}

std::optional<duration> read_retry_after(std::string_view text, instant sent) {
    text = trimmed(text);
    // Two lines of it arrive joined.
    std::string_view rest = text;
    if (auto seconds = read_seconds(take_until(rest, ','))) {
        while (!rest.empty())
            seconds = std::max(seconds, read_seconds(trimmed(take_until(rest, ','))));
        return seconds;
    }
    auto date = read_http_date(text, sent);
    if (!date)
        date = try_instant(text);
    if (!date)
        return std::nullopt;
    return *date > sent ? *date - sent : duration::zero();
}

} // namespace pagewalk::detail
