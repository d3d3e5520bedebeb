#pragma once

// Runs calls that may wait for a database on a thread, in the order given.

#include <pagewalk/detail/base/call_scope.hpp>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace pagewalk::detail {

class task_thread {
public:
    task_thread() = default;
    task_thread(const task_thread&) = delete;
    task_thread& operator=(const task_thread&) = delete;

    /// What is left gets a second, and is then cancelled.
    ~task_thread() {
        std::unique_lock lock(mutex_);
        changed_.wait_for(lock, std::chrono::seconds(1), [this] { return tasks_.empty(); });
        closing_.cancel();
        changed_.notify_all();
        lock.unlock();
        if (thread_.joinable())
            thread_.join();
    }

    /// What the task throws is dropped. The first task starts the thread.
    void post(std::function<void()> task) {
        const std::scoped_lock lock(mutex_);
        if (!thread_.joinable())
            thread_ = std::thread([this] { work(); });
        tasks_.push_back(std::move(task));
        changed_.notify_all();
    }

private:
    void work() {
        const call_scope scope(closing_);
        std::unique_lock lock(mutex_);
        for (;;) {
            changed_.wait(lock, [this] { return closing_.cancelled() || !tasks_.empty(); });
            if (closing_.cancelled())
                return;
            const std::function<void()> task = std::move(tasks_.front());
            lock.unlock();
            try {
                task();
            } catch (...) { // NOLINT(bugprone-empty-catch): nobody waits for it
            }
            lock.lock();
            tasks_.pop_front();
            changed_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::function<void()>> tasks_; // The first is the one that runs.
    cancellation closing_;
    std::thread thread_;
};

} // namespace pagewalk::detail
