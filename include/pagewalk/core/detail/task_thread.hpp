#pragma once

// Runs calls that may wait for a database on a thread, in the order given.

#include <pagewalk/core/detail/call_scope.hpp>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace pagewalk::detail {

class task_thread {
public:
    task_thread() = default;
    task_thread(const task_thread&) = delete;
    task_thread& operator=(const task_thread&) = delete;

    /// What is left gets a second, and is then cancelled.
    PAGEWALK_DECL ~task_thread();

    /// What the task throws is dropped. The first task starts the thread.
    PAGEWALK_DECL void post(std::function<void()> task);

private:
    PAGEWALK_DECL void work();

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::function<void()>> tasks_; // The first is the one that runs.
    cancellation closing_;
    std::thread thread_;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/task_thread.ipp>
#endif
