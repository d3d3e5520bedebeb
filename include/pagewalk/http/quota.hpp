#pragma once

#include <pagewalk/core/detail/forward_time.hpp>
#include <pagewalk/http/budget.hpp>
#include <pagewalk/http/quota_window.hpp>

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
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

    PAGEWALK_DECL void pause(instant at, duration time) const;

private:
    using moment = std::chrono::sys_time<duration>;

    struct tracked {
        quota_window window;
        std::uint64_t left = 0; // What the server says remains...
        moment left_until{};    // ...until then.
    };

    struct flight {
        std::uint64_t ticket;
        moment granted;
        moment deadline;
    };

    struct state;

    std::shared_ptr<state> state_;
};

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/http/detail/quota.ipp>
#endif
