#pragma once

// What the walks of one job share: a bound on requests in flight, a pause after a 429, and the next moment
// at which one of them has something to do. A derived class sends the requests.

#include <pagewalk/core/detail/call.hpp>
#include <pagewalk/core/options.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace pagewalk::detail {

class dispatcher {
public:
    explicit dispatcher(const options& settings)
        : runtime_(settings.runtime), most_(std::max<std::size_t>(settings.concurrency, 1)), width_(most_) {}
    dispatcher(const dispatcher&) = delete;
    dispatcher& operator=(const dispatcher&) = delete;
    virtual ~dispatcher() = default;

    /// Whether a hook that may block, such as a token refresh, must run on another thread.
    [[nodiscard]] virtual bool never_blocks() const { return false; }
    /// Whether a page's buffer may take the next reply while the reader still holds the page.
    [[nodiscard]] virtual bool lends_buffers() const { return false; }

    /// Reads the steady clock. Alarms are measured from the last reading.
    instant tick() { return now_ = std::max(steady_now(runtime_), now_); }

    /// Whether another request may be sent now.
    bool has_room() {
        if (paused_until_ > now_)
            wake_at(paused_until_);
        return paused_until_ <= now_ && in_flight_ < width_;
    }

    /// Returns the number that `note_overload` takes.
    std::uint64_t start(call& made) {
        made.failure = nullptr;
        made.done = false;
        send(made);
        ++in_flight_;
        return ++started_;
    }

    /// The caller has seen that a call is done. Each good reply in a row, up to the width, widens it by one.
    void finish(bool good) {
        --in_flight_;
        if (good && width_ < most_ && ++good_replies_ >= width_) {
            good_replies_ = 0;
            ++width_;
        }
    }

    void withdraw(call& unfinished) noexcept {
        cancel(unfinished);
        --in_flight_;
    }

    /// A 429 or 503 halves the width, once for all requests that were in flight together.
    void note_overload(std::uint64_t number) {
        if (number > narrowed_at_) {
            narrowed_at_ = started_;
            width_ = std::max<std::size_t>(width_ / 2, 1);
            good_replies_ = 0;
        }
    }

    void pause_until(instant time) { paused_until_ = std::max(paused_until_, time); }
    void wake_at(instant time) { alarm_ = std::min(time, alarm_.value_or(time)); }

    [[nodiscard]] std::size_t in_flight() const { return in_flight_; }
    [[nodiscard]] std::size_t most() const { return most_; }

    /// Whether the requests in flight may be all that a budget allows. They should then land before the
    /// reader's own code runs, which could otherwise wait for the same budget until they time out.
    bool exhausts_budget() { return in_flight_ > 0 && paused_until_ > tick(); }

    /// How long until the earliest `wake_at` since the last call.
    std::optional<duration> take_alarm() {
        const auto alarm = std::exchange(alarm_, std::nullopt);
        return alarm ? std::optional(std::max(*alarm - now_, duration::zero())) : std::nullopt;
    }

    /// Takes it that this much time has passed since the last `tick`, whatever the clock says.
    void pass(duration time) { now_ = now_ + time; }

private:
    virtual void send(call& made) = 0;
    /// Once it returns, the call is no longer touched.
    virtual void cancel(call& unfinished) noexcept = 0;

    runtime runtime_;
    std::size_t most_;
    std::size_t width_;
    std::size_t in_flight_ = 0;
    std::size_t good_replies_ = 0;
    std::uint64_t started_ = 0;
    std::uint64_t narrowed_at_ = 0;
    instant now_ = instant::min();
    instant paused_until_ = instant::min();
    std::optional<instant> alarm_;
};

} // namespace pagewalk::detail
