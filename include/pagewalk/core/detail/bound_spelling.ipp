// Defines what bound_spelling.hpp declares.

namespace pagewalk::detail {

std::optional<std::string> spell_like(std::string_view sample, instant time,
                                      std::optional<std::chrono::minutes> zone, bool up) {
    constexpr std::size_t whole = 19; // Up to the seconds.
    if (instant unused; read_rfc3339(sample, zone, unused) != time_fault::none)
        return std::nullopt;
    const bool has_point = sample.size() > whole && (sample[whole] == '.' || sample[whole] == ',');
    const std::size_t zone_at =
        has_point ? std::min(sample.find_first_not_of("0123456789", whole + 1), sample.size()) : whole;
    int east = 0;
    read_zone(sample.substr(zone_at), zone, east);
    time = time + std::chrono::minutes(east) + std::chrono::seconds(up && time.attoseconds() > 0 ? 1 : 0);

    std::string text = std::clamp(time, instant::min(), instant::max()).to_string();
    text.pop_back();
    text.resize(zone_at, '0');
    text[10] = sample[10];
    if (has_point)
        text[whole] = sample[whole];
    return cat({text, sample.substr(zone_at)});
}

} // namespace pagewalk::detail
