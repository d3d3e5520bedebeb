// Defines what core/instant.hpp declares.

#include <array>
#include <cstdio>

namespace pagewalk {

std::string instant::to_string() const {
    const auto day = std::chrono::floor<std::chrono::days>(whole_seconds());
    const std::chrono::year_month_day date(day);
    const auto second = static_cast<unsigned>((whole_seconds() - day).count());
    std::array<char, 80> text{};
    auto length = static_cast<std::size_t>(std::snprintf(
        text.data(), text.size(), "%04d-%02u-%02uT%02u:%02u:%02u.%018llu", static_cast<int>(date.year()),
        static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), second / 3600,
        second / 60 % 60, (second % 60) + static_cast<unsigned>(attoseconds_ / attoseconds_per_second),
        static_cast<unsigned long long>(attoseconds_ % attoseconds_per_second)));
    while (text[length - 1] == '0')
        --length;
    length -= text[length - 1] == '.' ? 1U : 0U;
    text[length] = 'Z';
    return {text.data(), length + 1};
}

} // namespace pagewalk
