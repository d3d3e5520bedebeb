#pragma once

// Lets threads take turns on one database connection, in the order in which they came, so that none starves.

#include <pagewalk/core/detail/call_scope.hpp>

#include <chrono>
#include <condition_variable>
#include <list>
#include <mutex>

namespace pagewalk::detail {

/// A cancelled call still waits this long for a database that is at work, so that what was read is committed.
inline constexpr std::chrono::milliseconds cancellation_grace(400);
inline constexpr std::chrono::milliseconds cancellation_check(20);

/// Tells when a wait is to end for a cancellation: that of the `call_scope`, or `cancel`.
class cancellable_wait {
public:
    explicit cancellable_wait(const cancellation& cancel) : cancel_(cancel) {}

    /// Ask every `cancellation_check`.
    [[nodiscard]] bool is_over() {
        const auto now = std::chrono::steady_clock::now();
        if (!call_scope::cancelled(cancel_))
            last_uncancelled_ = now;
        return now - last_uncancelled_ >= cancellation_grace;
    }

private:
    cancellation cancel_;
    std::chrono::steady_clock::time_point last_uncancelled_ = std::chrono::steady_clock::now();
};

/// A mutex whose `lock` throws `error_kind::cancelled` if it is cancelled while it waits.
class connection_mutex {
public:
    explicit connection_mutex(const cancellation& cancel) : cancel_(cancel) {}

    void lock() {
        if (!lock_unless_cancelled())
            fail(error_kind::cancelled, {"cancelled"});
    }

    [[nodiscard]] bool lock_unless_cancelled() {
        std::unique_lock guard(mutex_);
        const auto place = queue_.emplace(queue_.end());
        for (cancellable_wait wait(cancel_); place != queue_.begin();) {
            if (wait.is_over()) {
                queue_.erase(place);
                return false;
            }
            place->wait_for(guard, cancellation_check);
        }
        return true;
    }

    void unlock() {
        const std::scoped_lock guard(mutex_);
        queue_.pop_front();
        if (!queue_.empty())
            queue_.front().notify_one();
    }

private:
    cancellation cancel_;
    std::mutex mutex_;
    std::list<std::condition_variable> queue_; // The holder, and then those who wait.
};

} // namespace pagewalk::detail
