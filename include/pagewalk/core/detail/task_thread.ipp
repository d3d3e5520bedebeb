// Defines what task_thread.hpp declares.

#include <chrono>
#include <utility>

namespace pagewalk::detail {

task_thread::~task_thread() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::seconds(1), [this] { return tasks_.empty(); });
    closing_.cancel();
    changed_.notify_all();
    lock.unlock();
    if (thread_.joinable())
        thread_.join();
}

void task_thread::post(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    if (!thread_.joinable())
        thread_ = std::thread([this] { work(); });
    tasks_.push_back(std::move(task));
    changed_.notify_all();
}

void task_thread::work() {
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

} // namespace pagewalk::detail
