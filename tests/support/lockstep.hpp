#pragma once

#include <pagewalk/testing/virtual_clock.hpp>

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

namespace check {

/// Virtual time for several threads: it moves only while all of them sleep, so that their waits overlap.
class lockstep {
public:
    explicit lockstep(pagewalk::testing::virtual_clock clock) : clock_(std::move(clock)) {}

    /// Calls `work(index)` on that many threads, and waits for them.
    template <class Work>
    void run(std::size_t count, Work work) {
        running_ = count;
        std::vector<std::jthread> threads;
        threads.reserve(count);
        for (std::size_t i = 0; i < count; ++i) {
            threads.emplace_back([this, &work, i] {
                work(i);
                const std::scoped_lock lock(mutex_);
                --running_;
                move_on();
            });
        }
    }

    void sleep(pagewalk::duration time) {
        std::unique_lock lock(mutex_);
        const pagewalk::instant until = *alarms_.insert(clock_.now() + time);
        move_on();
        moved_.wait(lock, [&] { return clock_.now() >= until; });
    }

    [[nodiscard]] pagewalk::options options() {
        pagewalk::options made{.runtime = clock_.runtime()};
        made.runtime.sleep = [this](pagewalk::duration time, const pagewalk::cancellation&) { sleep(time); };
        return made;
    }

private:
    void move_on() {
        if (alarms_.empty() || alarms_.size() < running_)
            return;
        clock_.advance(*alarms_.begin() - clock_.now());
        alarms_.erase(clock_.now());
        moved_.notify_all();
    }

    pagewalk::testing::virtual_clock clock_;
    std::mutex mutex_;
    std::condition_variable moved_;
    std::multiset<pagewalk::instant> alarms_;
    std::size_t running_ = 0;
};

} // namespace check
