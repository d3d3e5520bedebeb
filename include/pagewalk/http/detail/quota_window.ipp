// Defines what http/quota_window.hpp declares.

namespace pagewalk::detail {

void require_windows(const std::vector<quota_window>& windows) {
    for (const quota_window& each : windows) {
        if (each.requests == 0 || each.per <= duration::zero())
            fail(error_kind::bad_setting, {"a quota's window needs `requests` and `per` above zero"});
    }
}

std::optional<allowance> read_allowance(const quota_window& window, const headers& lines, std::uint64_t used,
                                        instant now) {
    const auto left = to_integer<std::uint64_t>(lines.find(window.remaining_header).value_or(""));
    if (!left)
        return std::nullopt;
    auto reset = read_seconds(lines.find(window.reset_header).value_or(""));
    if (!reset)
        return allowance{*left, *left + used < window.requests ? window.per : duration::zero()};
    if (*reset > std::chrono::years(1))
        reset = (instant() + *reset) - read_http_date(lines.find("Date").value_or(""), now).value_or(now);
    return allowance{*left, std::clamp(*reset, duration::zero(), window.per)};
}

} // namespace pagewalk::detail
