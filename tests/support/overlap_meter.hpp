#pragma once

#include <pagewalk/http/request.hpp>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

namespace check {

/// Counts how many calls of a transport overlap. Until two have, each lingers, so that they do if they can.
class overlap_meter {
public:
    explicit overlap_meter(std::function<pagewalk::response(const pagewalk::request&)> server)
        : server_(std::move(server)) {}

    pagewalk::response operator()(const pagewalk::request& question) {
        std::unique_lock lock(mutex_);
        threads_.insert(std::this_thread::get_id());
        widest_ = std::max(widest_, ++inside_);
        changed_.notify_all();
        changed_.wait_for(lock, std::chrono::milliseconds(30), [this] { return widest_ > 1; });
        lock.unlock();
        pagewalk::response answer = server_(question);
        lock.lock();
        --inside_;
        return answer;
    }

    [[nodiscard]] std::size_t widest() const {
        const std::scoped_lock lock(mutex_);
        return widest_;
    }
    [[nodiscard]] std::set<std::thread::id> threads() const {
        const std::scoped_lock lock(mutex_);
        return threads_;
    }

private:
    std::function<pagewalk::response(const pagewalk::request&)> server_;
    mutable std::mutex mutex_;
    std::condition_variable changed_;
    std::set<std::thread::id> threads_;
    std::size_t inside_ = 0;
    std::size_t widest_ = 0;
};

} // namespace check
