#pragma once

// Gives a blocking transport or function the shape of a multiplexer, with a thread for each call in flight.

#include <pagewalk/core/detail/call.hpp>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace pagewalk::detail {

class call_threads final : public multiplexer {
public:
    call_threads() = default;
    call_threads(const call_threads&) = delete;
    call_threads& operator=(const call_threads&) = delete;
    ~call_threads() override {
        {
            const std::scoped_lock lock(mutex_);
            closing_ = true;
        }
        has_work_.notify_all();
        for (std::thread& each : threads_)
            each.join();
    }

    void add(call& started) override {
        const std::scoped_lock lock(mutex_);
        if (waiting_.size() + running_.size() >= threads_.size())
            threads_.emplace_back([this] { work(); });
        waiting_.push_back(&started);
        has_work_.notify_one();
    }

    /// Waits for a transport that is under way, so cancel its request first.
    void remove(call& unfinished) noexcept override {
        std::unique_lock lock(mutex_);
        std::erase(waiting_, &unfinished);
        has_result_.wait(lock,
                         [&] { return std::count(running_.begin(), running_.end(), &unfinished) == 0; });
        std::erase(finished_, &unfinished);
    }

    bool run(duration most) override {
        std::unique_lock lock(mutex_);
        if (most > duration::zero())
            has_result_.wait_for(lock, most, [this] { return !finished_.empty(); });
        for (call* each : finished_)
            each->done = true; // Here, since the caller reads it without the lock.
        return !std::exchange(finished_, {}).empty();
    }

private:
    void work() {
        std::unique_lock lock(mutex_);
        for (;;) {
            has_work_.wait(lock, [this] { return closing_ || !waiting_.empty(); });
            if (closing_)
                return;
            call* const next = running_.emplace_back(waiting_.front());
            waiting_.pop_front();
            lock.unlock();
            next->perform();
            lock.lock();
            std::erase(running_, next);
            finished_.push_back(next);
            has_result_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable has_work_;
    std::condition_variable has_result_;
    std::deque<call*> waiting_;
    std::vector<call*> running_;
    std::vector<call*> finished_;
    std::vector<std::thread> threads_;
    bool closing_ = false;
};

} // namespace pagewalk::detail
