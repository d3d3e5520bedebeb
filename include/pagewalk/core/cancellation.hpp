#pragma once

#include <pagewalk/core/error.hpp>

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

namespace pagewalk {

/// A switch that stops walks, waits and transfers. Copies share it, and any thread may use it,
/// though not a signal handler.
class cancellation {
public:
    cancellation() : state_(std::make_shared<state>()) {}
    // No move operations, so that no copy is ever empty.
    cancellation(const cancellation&) = default;
    cancellation& operator=(const cancellation&) = default;
    ~cancellation() = default;

    void cancel() const { trigger(*state_); }

    [[nodiscard]] bool cancelled() const {
        const std::scoped_lock lock(state_->mutex);
        return state_->cancelled;
    }

    /// Sleeps for `time`, or until cancelled. Returns whether it is cancelled.
    bool wait_for(duration time) const {
        constexpr duration longest = std::chrono::years(100); // More would overflow, and return at once.
        std::unique_lock lock(state_->mutex);
        return state_->changed.wait_for(lock, time < longest ? time : longest,
                                        [this] { return state_->cancelled; });
    }

    /// A new switch that this one triggers, but not the other way round.
    [[nodiscard]] cancellation child() const {
        const cancellation made;
        const std::scoped_lock lock(state_->mutex);
        made.state_->cancelled = state_->cancelled;
        std::erase_if(state_->children, [](const std::weak_ptr<state>& each) { return each.expired(); });
        state_->children.push_back(made.state_);
        return made;
    }

private:
    struct state {
        std::mutex mutex;
        std::condition_variable changed;
        bool cancelled = false;
        std::vector<std::weak_ptr<state>> children;
    };

    static void trigger(state& which) {
        const std::scoped_lock lock(which.mutex);
        which.cancelled = true;
        which.changed.notify_all();
        for (const std::weak_ptr<state>& each : which.children) {
            if (const auto child = each.lock())
                trigger(*child);
        }
    }

    std::shared_ptr<state> state_;
};

namespace detail {

inline void stop_if(const cancellation& cancel) {
    if (cancel.cancelled())
        fail(error_kind::cancelled, {"cancelled"});
}

} // namespace detail
} // namespace pagewalk
