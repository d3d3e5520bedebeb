#pragma once

#include <pagewalk/detail/time/forward_time.hpp>
#include <pagewalk/http/budget.hpp>
#include <pagewalk/http/quota_window.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace pagewalk {

/// A request budget for one key, shared by every copy, stream and thread of this process:
/// `quota{{100, 1s}, {10'000, 1h}}`. With no window it still pauses them all after a 429.
///
/// A request counts from when it is granted until a window after its reply, since the server saw it at
/// some moment between. So the quota holds however the server aligns its windows.
class quota {
public:
    quota() : quota(std::vector<quota_window>()) {}
    quota(std::initializer_list<quota_window> windows) : quota(std::vector(windows)) {}
    PAGEWALK_DECL explicit quota(const std::vector<quota_window>& windows);

    [[nodiscard]] PAGEWALK_DECL permit acquire(instant at, duration timeout) const;

    PAGEWALK_DECL void release(std::uint64_t ticket, instant at, const headers& lines) const;

    void pause(instant at, duration time) const {
        const std::scoped_lock lock(state_->mutex);
        state_->paused_until = std::max(state_->paused_until, state_->advance(at) + time);
    }

private:
    using moment = std::chrono::sys_time<duration>;

    struct tracked {
        quota_window window;
        std::uint64_t left = 0; // What the server says remains...
        moment left_until{};    // ...until then.
    };

    struct flight {
        std::uint64_t ticket;
        moment deadline;
    };

    struct state {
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

        [[nodiscard]] std::uint64_t used(const quota_window& window, moment now) const {
            return in_flight.size() +
                   static_cast<std::uint64_t>(
                       landed.end() - std::lower_bound(landed.begin(), landed.end(), now - window.per));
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

    std::shared_ptr<state> state_;
};

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/detail/http/quota.ipp>
#endif
