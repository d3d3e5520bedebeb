// Defines what core/version.hpp declares.

namespace pagewalk {

std::string version::to_string() const {
    if (kind() == version_kind::time)
        return time().to_string();
    return *this ? detail::cat({whole_}) : std::string();
}

} // namespace pagewalk

namespace pagewalk::detail {

version read_version(std::string_view text) {
    if (const auto number = to_integer<std::int64_t>(text))
        return *number;
    const auto time = try_instant(text);
    return time ? version(*time) : version();
}

version earlier(const version& from, duration time, std::int64_t count) {
    if (from.kind() == version_kind::time)
        return from.time() - time < instant::min() ? instant::min() : from.time() - time;
    if (!from)
        return from;
    return from.number() < INT64_MIN + count ? INT64_MIN : from.number() - count;
}

} // namespace pagewalk::detail
