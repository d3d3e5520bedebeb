#pragma once

#include "loopback.hpp"

#include <pagewalk/testing/server.hpp>

#include <chrono>
#include <mutex>
#include <random>
#include <string>
#include <thread>

namespace support {

/// A stand-in on loopback that is a round trip away: `latency` ± 30% of real time, half of it each way. Its
/// clock keeps pace with the real one.
class distant {
public:
    /// `remote` must outlive it.
    // NOLINTNEXTLINE(bugprone-random-generator-seed): every run is to be the same
    distant(pagewalk::testing::server& remote, std::chrono::microseconds latency)
        : remote_(&remote),
          one_way_(latency.count() * 35 / 100, latency.count() * 65 / 100),
          http_([this](const pagewalk::request& question) { return answer(question); }, {.threads = 32}) {}

    [[nodiscard]] const std::string& url() const { return http_.url(); }

private:
    using clock = std::chrono::steady_clock;

    pagewalk::response answer(const pagewalk::request& question) {
        const clock::time_point sent = clock::now();
        std::unique_lock lock(mutex_);
        const std::chrono::microseconds one_way(one_way_(random_));
        lock.unlock();
        std::this_thread::sleep_until(sent + one_way);
        lock.lock();
        const auto passed = std::chrono::floor<pagewalk::duration>(clock::now() - last_);
        last_ += passed;
        remote_->clock().advance(passed);
        pagewalk::response given = (*remote_)(question);
        lock.unlock();
        std::this_thread::sleep_until(sent + (2 * one_way));
        return given;
    }

    pagewalk::testing::server* remote_;
    std::mutex mutex_;
    std::minstd_rand random_;
    std::uniform_int_distribution<std::chrono::microseconds::rep> one_way_;
    clock::time_point last_ = clock::now();
    loopback http_; // Last, so that it stops first.
};

} // namespace support
