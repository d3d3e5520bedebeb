#pragma once

#include <pagewalk/testing/virtual_clock.hpp>

#include <condition_variable>
#include <cstddef>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace check {

/// Virtual time for several threads, whose waits overlap. One runs at a time, in the order of their alarms,
/// so the system's scheduler decides nothing.
class lockstep {
public:
    explicit lockstep(pagewalk::testing::virtual_clock clock) : clock_(std::move(clock)) {}

    /// Calls `work(index)` on that many threads, and waits for them.
    template <class Work>
    void run(std::size_t count, Work work) {
        std::vector<std::jthread> threads;
        threads.reserve(count);
        const std::scoped_lock starting(mutex_);
        for (std::size_t i = 0; i < count; ++i) {
            threads.emplace_back([this, &work, i, turn = set_alarm({})] {
                std::unique_lock lock(mutex_);
                moved_.wait(lock, [&] { return turn_ == turn; });
                lock.unlock();
                work(i);
                lock.lock();
                move_on();
            });
        }
        move_on();
    }

    void sleep(pagewalk::duration time) {
        std::unique_lock lock(mutex_);
        const std::size_t turn = set_alarm(time);
        move_on();
        moved_.wait(lock, [&] { return turn_ == turn; });
    }

    [[nodiscard]] pagewalk::options options() {
        pagewalk::options made{.runtime = clock_.runtime()};
        made.runtime.sleep = [this](pagewalk::duration time, const pagewalk::cancellation&) { sleep(time); };
        return made;
    }

private:
    std::size_t set_alarm(pagewalk::duration after) {
        return alarms_.emplace(clock_.now() + after, ++turns_)->second;
    }

    void move_on() {
        if (alarms_.empty())
            return;
        const auto next = alarms_.extract(alarms_.begin());
        clock_.advance(next.key() - clock_.now());
        turn_ = next.mapped();
        moved_.notify_all();
    }

    pagewalk::testing::virtual_clock clock_;
    std::mutex mutex_;
    std::condition_variable moved_;
    std::multimap<pagewalk::instant, std::size_t> alarms_;
    std::size_t turns_ = 0;
    std::size_t turn_ = 0;
};

} // namespace check
