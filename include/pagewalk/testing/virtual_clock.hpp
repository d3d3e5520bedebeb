#pragma once

#include <pagewalk/core/options.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>

namespace pagewalk::testing {

/// Time that passes only when told to, and seeded randomness. Copies share both; any thread may use them.
class virtual_clock {
public:
    static constexpr std::chrono::sys_days default_start{std::chrono::year(2026) / 4 / 30};

    explicit virtual_clock(std::uint64_t seed = 1, instant start = default_start)
        : state_(std::make_shared<state>()) {
        state_->micros = (start - instant()).count();
        state_->seed = seed;
    }

    [[nodiscard]] instant now() const { return instant() + duration(state_->micros.load()); }
    void advance(duration time) const { state_->micros += time.count(); }

    /// From 0 to below `count`, the same on every platform.
    [[nodiscard]] std::uint64_t below(std::uint64_t count) const {
        return detail::combine(state_->seed, detail::combine(++state_->draws, 0)) % count;
    }
    [[nodiscard]] double random() const {
        return static_cast<double>(below(std::uint64_t{1} << 53U)) * 0x1p-53;
    }

    /// For `options::runtime`: a sleep moves this clock, and returns at once.
    [[nodiscard]] pagewalk::runtime runtime() const {
        return {.now = [self = *this] { return self.now(); },
                .sleep =
                    [self = *this](duration time, const cancellation& cancel) {
                        self.advance(cancel.cancelled() ? duration() : time);
                    },
                .random = [self = *this] { return self.random(); }};
    }

private:
    struct state {
        std::atomic<std::int64_t> micros;
        std::atomic<std::uint64_t> draws;
        std::uint64_t seed = 0;
    };

    std::shared_ptr<state> state_;
};

} // namespace pagewalk::testing
