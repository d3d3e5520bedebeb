// Defines what http/quota.hpp declares.

#include <algorithm>
#include <cstddef>
#include <mutex>

namespace pagewalk {

struct quota::state {
    std::mutex mutex;
    std::vector<tracked> windows;
    std::vector<moment> landed; // In order.
    std::vector<flight> in_flight;
    detail::forward_time clock;
    moment paused_until{};
    std::uint64_t tickets = 0;

    /// Keeps time from running back, lands abandoned requests, and forgets old ones.
    moment advance(instant at) {
        const moment latest = clock.at(at).to_sys_time();
        const std::size_t overdue =
            std::erase_if(in_flight, [latest](const flight& each) { return each.deadline < latest; });
        landed.insert(landed.end(), overdue, latest);
        std::uint64_t most = 0;
        for (const tracked& each : windows)
            most = std::max(most, each.window.requests);
        if (landed.size() / 2 > most)
            landed.erase(landed.begin(), landed.end() - static_cast<std::ptrdiff_t>(most));
        return latest;
    }

    /// Our requests that the server may have counted in a window which ended at `since` or later.
    [[nodiscard]] std::uint64_t used(const quota_window& window, moment since) const {
        return in_flight.size() +
               static_cast<std::uint64_t>(landed.end() -
                                          std::lower_bound(landed.begin(), landed.end(), since - window.per));
    }

    [[nodiscard]] moment room_at(const tracked& each, moment now) const {
        const moment stated = each.left == 0 ? each.left_until : now;
        if (in_flight.size() >= each.window.requests)
            return std::max(stated, now + each.window.per);
        const std::uint64_t room = each.window.requests - in_flight.size();
        return landed.size() < room
                   ? stated
                   : std::max(stated, landed[landed.size() - room] + each.window.per + duration(1));
    }
};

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
    state_->in_flight.push_back({++state_->tickets, now, now + timeout});
    return {.ticket = state_->tickets};
}

void quota::release(std::uint64_t ticket, instant at, const headers& lines) const {
    const std::scoped_lock lock(state_->mutex);
    const moment now = state_->advance(at);
    moment granted = now;
    std::erase_if(state_->in_flight, [&](const flight& each) {
        granted = each.ticket == ticket ? each.granted : granted;
        return each.ticket == ticket;
    });
    state_->landed.push_back(now);
    for (tracked& each : state_->windows) {
        if (const auto stated =
                detail::read_allowance(each.window, lines, state_->used(each.window, granted), at)) {
            each.left = stated->left - std::min<std::uint64_t>(stated->left, state_->in_flight.size());
            each.left_until = now + stated->lasts;
        }
    }
}

void quota::pause(instant at, duration time) const {
    const std::scoped_lock lock(state_->mutex);
    state_->paused_until = std::max(state_->paused_until, state_->advance(at) + time);
}

} // namespace pagewalk
