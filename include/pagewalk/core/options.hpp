#pragma once

#include <pagewalk/core/cancellation.hpp>
#include <pagewalk/core/detail/hash.hpp>
#include <pagewalk/core/instant.hpp>
#include <pagewalk/core/position.hpp>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

namespace pagewalk {

namespace detail {

inline instant system_now() {
    return std::chrono::system_clock::now();
}

/// A function that gives the time, and knows whether it is still the system's.
struct clock_function : std::function<instant()> {
    clock_function() : std::function<instant()>(system_now), is_system(true) {}
    template <class Function>
        requires(!std::same_as<Function, clock_function> &&
                 std::convertible_to<Function, std::function<instant()>>)
    clock_function(Function given) : std::function<instant()>(std::move(given)) {}

    bool is_system = false;
};

/// The system's time at the first call, plus all that has passed since on its steady clock.
inline instant system_steady() {
    static const auto started = std::chrono::steady_clock::now();
    static const instant start = std::chrono::system_clock::now();
    return start + std::chrono::duration_cast<duration>(std::chrono::steady_clock::now() - started);
}

inline void system_sleep(duration time, const cancellation& cancel) {
    cancel.wait_for(time);
}

inline double system_random() {
    return static_cast<double>(unpredictable() >> 11U) * 0x1p-53;
}

} // namespace detail

/// The clock, sleep and randomness that a walk uses. Replace them to run on virtual time.
struct runtime {
    detail::clock_function now{}; ///< Any function that returns an `instant`.
    /// Should return early when cancelled.
    std::function<void(duration, const cancellation&)> sleep = detail::system_sleep;
    /// Uniform in [0, 1).
    std::function<double()> random = detail::system_random;
    /// Measures intervals, so it must never be set. Left empty, it is the system's steady clock, or `now` if
    /// you have replaced that.
    std::function<instant()> steady{};
};

enum class event_kind : std::uint8_t {
    request,    ///< About to be sent. `text` is its method and URL.
    retry,      ///< A request failed and will be repeated. `text` says why.
    wait,       ///< About to wait for `delay`.
    page,       ///< A page was read.
    set_aside,  ///< The row in `json` was left out. `text` says why.
    checkpoint, ///< A checkpoint was stored. `text` is its mark.
    written,    ///< The store took the row in `json`, which was new or differed. `text` is its key.
    removed,    ///< The store dropped the row whose key is `text`.
    trace,      ///< Under `options::trace`: a request or a reply, as lines of `text` with secrets masked.
};

/// What an observer hears. It is valid during the call only.
struct event {
    event_kind kind;
    const pagewalk::report& report;
    std::string_view text{};
    std::string_view json{};
    duration delay{};
};

/// What may differ from one walk of a source to the next.
struct options {
    /// Called on the thread that reads the walk. What it throws ends the walk.
    std::function<void(const event&)> observer{};
    cancellation cancel{};
    /// Where `rows` and `pages` resume: a `position()` of an earlier range over the same source.
    std::optional<position> from{};
    /// Leave out and count a row with no usable key or version, instead of failing. The checkpoint
    /// passes such a row, so it comes again only when it changes.
    bool set_aside_bad_rows = false;
    /// When the server has let the saved token expire, `sync` lists everything again instead of failing, and
    /// removes what is gone if the store can be reconciled.
    bool restart_when_expired = false;
    /// How long `sync`, `reconcile` and `refresh` wait for another holder of the stream before they fail.
    duration lease_wait = std::chrono::seconds(30);
    /// How many keys dedupe remembers, at least.
    std::size_t remember = 16'384;
    /// How many pages in a row may bring no new row before that is an error.
    std::uint64_t max_idle_pages = 10'000;
    pagewalk::runtime runtime{};
    /// The most requests in flight. Above 1, a blocking transport of your own is called from several threads.
    std::size_t concurrency = 1;
    /// Also tell the observer of each request and reply in full, as `event_kind::trace`.
    bool trace = false;
};

namespace detail {

/// The time to measure intervals with. It means nothing to a server or to another process.
inline instant steady_now(const runtime& clock) {
    if (clock.steady)
        return clock.steady();
    return clock.now.is_system ? system_steady() : clock.now();
}

inline void notify(const options& settings, const event& what) {
    if (settings.observer)
        settings.observer(what);
}

inline void sleep(const options& settings, duration time) {
    settings.runtime.sleep(time, settings.cancel);
    stop_if(settings.cancel);
}

} // namespace detail
} // namespace pagewalk
