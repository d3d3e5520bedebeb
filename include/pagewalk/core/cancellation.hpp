#pragma once

#include <pagewalk/core/error.hpp>

#include <chrono>
#include <concepts>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>
#include <version>

#ifdef __cpp_lib_jthread
#include <stop_token>
#endif

namespace pagewalk {

/// A switch that stops walks, waits and transfers. Copies share it, and any thread may use it,
/// though not a signal handler.
class cancellation {
public:
    PAGEWALK_DECL cancellation();
#ifdef __cpp_lib_jthread
    /// One that a stop request triggers too: `{.cancel = token}`. `cancel()` makes no stop request.
    template <std::same_as<std::stop_token> Token>
    cancellation(Token token) : cancellation() {
        auto stop = [target = std::weak_ptr<state>(state_)] {
            if (const auto alive = target.lock())
                trigger(*alive);
        };
        keep(std::make_shared<std::stop_callback<decltype(stop)>>(std::move(token), std::move(stop)));
    }
#endif
    // No move operations, so that no copy is ever empty.
    cancellation(const cancellation&) = default;
    cancellation& operator=(const cancellation&) = default;
    ~cancellation() = default;

    void cancel() const { trigger(*state_); }

    [[nodiscard]] PAGEWALK_DECL bool cancelled() const;

    /// Sleeps for `time`, or until cancelled. Returns whether it is cancelled.
    PAGEWALK_DECL bool wait_for(duration time) const;

    /// A new switch that this one triggers, but not the other way round.
    [[nodiscard]] PAGEWALK_DECL cancellation child() const;

private:
    struct state;

    PAGEWALK_DECL static void trigger(state& which);
    PAGEWALK_DECL void keep(std::shared_ptr<void> cause) const;

    std::shared_ptr<state> state_;
};

namespace detail {

inline void stop_if(const cancellation& cancel) {
    if (cancel.cancelled())
        fail(error_kind::cancelled, {"cancelled"});
}

} // namespace detail
} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/cancellation.ipp>
#endif
