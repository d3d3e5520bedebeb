// Defines what http/quota.hpp declares.

namespace pagewalk {

quota::quota(const std::vector<quota_window>& windows) : state_(std::make_shared<state>()) {
    detail::require_windows(windows);
    for (const quota_window& each : windows)
        state_->windows.push_back({each});
}

permit quota::acquire(instant at, duration timeout) const {
    const std::scoped_lock lock(state_->mutex);
    const moment now = state_->advance(at);
    moment ready = state_->paused_until;
    for (const tracked& each : state_->windows)
        ready = std::max(ready, state_->room_at(each, now));
    if (ready > now)
        return {.wait = ready - now};
    for (tracked& each : state_->windows)
        each.left -= each.left > 0 ? 1 : 0;
    state_->in_flight.push_back({++state_->tickets, now + timeout});
    return {.ticket = state_->tickets};
}

void quota::release(std::uint64_t ticket, instant at, const headers& lines) const {
    const std::scoped_lock lock(state_->mutex);
    const moment now = state_->advance(at);
    std::erase_if(state_->in_flight, [ticket](const flight& each) { return each.ticket == ticket; });
    state_->landed.push_back(now);
    for (tracked& each : state_->windows) {
        if (const auto stated =
                detail::read_allowance(each.window, lines, state_->used(each.window, now), at)) {
            each.left = stated->left - std::min<std::uint64_t>(stated->left, state_->in_flight.size());
            each.left_until = now + stated->lasts;
        }
    }
}

} // namespace pagewalk
