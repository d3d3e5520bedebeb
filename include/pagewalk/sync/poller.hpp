#pragma once

#include <pagewalk/sync/refresh.hpp>
#include <pagewalk/sync/sync.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk {

struct schedule {
    duration every = std::chrono::minutes(5);
    double jitter = 0.1; ///< Each interval is drawn from within this fraction either side.
    /// Zero is never. The first falls at a random point of the interval, so restarts do not put it off for
    /// ever.
    duration reconcile_every{};
};

enum class poll_kind : std::uint8_t { sync, reconcile, refresh };

/// What one turn of one stream came to.
struct poll_result {
    stream_id stream{};
    poll_kind kind = poll_kind::sync;
    pagewalk::report report{};
    std::optional<reconcile_report> reconciled{};
    std::optional<error> failure{};
    bool stopped = false; ///< Only a person can mend the failure. The stream rests until `wake` is called.
};

/// A store that workers share, which lets one of them poll a stream in each interval. `claim_turn(stream,
/// gap)` is true for one caller once `gap` has passed since it was last true.
template <class T>
concept turn_taking_store = requires(T& held, const stream_id& stream, duration gap) {
    { held.claim_turn(stream, gap) } -> std::convertible_to<bool>;
};

/// Keeps streams in sync, each on its own schedule. Every member may be called from any thread.
class poller {
public:
    /// `settings.cancel` shuts it down, during a walk or a wait too.
    explicit poller(options settings = {})
        : settings_(std::move(settings)), alarm_(settings_.cancel.child()) {
        settings_.lease_wait = {}; // A stream that someone else holds is being synced.
    }

    /// The first sync is due at once. The store must outlive the poller.
    template <page_source Source, store<detail::row_of<Source>> Store>
    void add(Source&& source, Store& target, const schedule& when = {}) {
        if (when.every <= duration::zero() || when.jitter < 0 || when.jitter >= 1)
            detail::fail(error_kind::bad_setting,
                         {"a schedule needs `every` above zero, and `jitter` from 0 to below 1"});
        entry made{.when = when};
        if constexpr (std::convertible_to<const Source&, http_source>) {
            made.refresh = [list = http_source(source), &target](const auto& ids, const options& settings) {
                return pagewalk::refresh(list, ids, target, settings);
            };
        }
        const auto feed = detail::erased(std::forward<Source>(source));
        made.stream = feed.stream();
        made.sync = [feed, &target](const options& settings) {
            return pagewalk::sync(feed, target, settings);
        };
        if constexpr (auditable_store<Store, detail::row_of<Source>>)
            made.reconcile = [feed, &target](const options& settings) {
                return pagewalk::reconcile(feed, target, {}, settings);
            };
        else if (when.reconcile_every > duration::zero())
            detail::fail(error_kind::bad_setting, {"`reconcile_every` needs an auditable_store"});
        if constexpr (turn_taking_store<Store>)
            made.claim = [stream = made.stream, &target](duration gap) {
                return target.claim_turn(stream, gap);
            };

        const std::lock_guard lock(mutex_);
        made.due = settings_.runtime.now();
        made.reconcile_due = made.due + scaled(when.reconcile_every, settings_.runtime.random());
        streams_.push_back(std::move(made));
        ring();
    }

    /// Makes the stream's next sync due now, even if it was stopped.
    void wake(const stream_id& stream) {
        const std::lock_guard lock(mutex_);
        entry& found = find(stream);
        found.ask(settings_.runtime.now());
        found.woken = true;
        found.stopped = false;
        found.not_before = {};
        ring();
    }

    /// Has the row with this id fetched into the store soon, as for a webhook. It returns at once.
    void refresh(const stream_id& stream, std::string id) {
        const std::lock_guard lock(mutex_);
        entry& found = find(stream);
        if (!found.refresh || id.empty())
            detail::fail(error_kind::bad_setting,
                         {"refresh needs an id, and a stream that was added as an http_source"});
        found.ask(settings_.runtime.now());
        // A flood of ids is answered by one sync.
        constexpr std::size_t most_ids = 10'000;
        if (found.ids.size() >= most_ids)
            found.woken = true;
        else if (std::find(found.ids.begin(), found.ids.end(), id) == found.ids.end())
            found.ids.push_back(std::move(id));
        ring();
    }

    /// Polls, one stream at a time, until it is cancelled or every stream has stopped. Call it on several
    /// threads to poll several at once. A failure goes to `on_result`, and is tried again after a pause.
    void run(const std::function<void(const poll_result&)>& on_result = {}) {
        while (auto turn = next_turn()) {
            poll_result result{.stream = turn->stream->stream, .kind = turn->kind};
            bool took_place = true;
            try {
                took_place = perform(*turn, result);
            } catch (const error& problem) {
                result.failure = problem;
                result.report = problem.details().report;
            } catch (...) {
                result.failure = error(error_kind::cancelled, "interrupted");
                finish(*turn, result);
                throw;
            }
            finish(*turn, result);
            const bool quiet =
                result.failure && (result.failure->kind() == error_kind::cancelled || is_busy(result));
            if (on_result && took_place && !quiet)
                on_result(result);
        }
    }

private:
    struct entry {
        schedule when;
        stream_id stream{};
        std::function<report(const options&)> sync{};
        std::function<reconcile_report(const options&)> reconcile{};
        std::function<report(const std::vector<std::string>&, const options&)> refresh{};
        std::function<bool(duration)> claim{};
        std::vector<std::string> ids{};
        instant due{};
        instant reconcile_due{};
        instant not_before{}; // After a failure.
        instant asked{};      // Since when a wake or an id has waited, so that others keep their turn.
        unsigned failures = 0;
        bool woken = false;
        bool running = false;
        bool stopped = false;

        [[nodiscard]] bool wanted() const { return woken || !ids.empty(); }
        void ask(instant now) { asked = wanted() ? asked : now; }

        [[nodiscard]] instant ready_at() const {
            return std::max(wanted() ? std::min(asked, due) : due, not_before);
        }
    };

    struct work {
        entry* stream;
        poll_kind kind;
        bool scheduled;
        std::vector<std::string> ids;
    };

    static duration scaled(duration time, double factor) {
        return duration(static_cast<std::int64_t>(static_cast<double>(time.count()) * factor));
    }

    static bool is_busy(const poll_result& result) {
        return result.failure && result.failure->kind() == error_kind::conflict &&
               result.report.requests == 0;
    }

    entry& find(const stream_id& stream) {
        for (entry& each : streams_) {
            if (each.stream == stream)
                return each;
        }
        detail::fail(error_kind::bad_setting, {"the poller has no stream \"", stream.to_string(), "\""});
    }

    /// Wakes every thread that sleeps in `run`.
    void ring() { std::exchange(alarm_, settings_.cancel.child()).cancel(); }

    std::optional<work> next_turn() {
        while (!settings_.cancel.cancelled()) {
            std::unique_lock lock(mutex_);
            if (std::all_of(streams_.begin(), streams_.end(), [](const entry& each) { return each.stopped; }))
                break;
            entry* first = nullptr;
            for (entry& each : streams_) {
                if (!each.stopped && !each.running &&
                    (first == nullptr || each.ready_at() < first->ready_at()))
                    first = &each;
            }
            const instant now = settings_.runtime.now();
            if (first != nullptr && first->ready_at() <= now)
                return begin(*first, now);
            const cancellation alarm = alarm_;
            const duration pause =
                first != nullptr ? first->ready_at() - now + duration(1) : std::chrono::hours(1);
            lock.unlock();
            settings_.runtime.sleep(pause, alarm);
        }
        return std::nullopt;
    }

    static work begin(entry& stream, instant now) {
        stream.running = true;
        const bool woken = std::exchange(stream.woken, false);
        if (!woken && stream.due > now)
            return {&stream, poll_kind::refresh, false, std::exchange(stream.ids, {})};
        const bool reconcile = stream.when.reconcile_every > duration::zero() && stream.reconcile_due <= now;
        return {
            &stream, reconcile ? poll_kind::reconcile : poll_kind::sync, !woken && stream.failures == 0, {}};
    }

    /// Returns false if another worker has had this interval's turn.
    bool perform(const work& turn, poll_result& result) const {
        const entry& stream = *turn.stream;
        if (turn.kind == poll_kind::refresh) {
            result.report = stream.refresh(turn.ids, settings_);
        } else if (turn.kind == poll_kind::reconcile) {
            result.report = result.reconciled.emplace(stream.reconcile(settings_)).walk;
        } else {
            if (turn.scheduled && stream.claim &&
                !stream.claim(scaled(stream.when.every, 1 - stream.when.jitter)))
                return false;
            result.report = stream.sync(settings_);
        }
        return true;
    }

    void finish(work& turn, poll_result& result) {
        const std::lock_guard lock(mutex_);
        entry& stream = *turn.stream;
        const instant now = settings_.runtime.now();
        const double spread = 1 + (stream.when.jitter * ((2 * settings_.runtime.random()) - 1));
        stream.running = false;
        ring();
        const error_details* fault = result.failure ? &result.failure->details() : nullptr;
        // One id may be forbidden or malformed on a stream that is sound, so only a walk can stop it.
        if (fault != nullptr && turn.kind != poll_kind::refresh) {
            stream.stopped = result.stopped =
                fault->kind == error_kind::denied || fault->kind == error_kind::expired ||
                fault->kind == error_kind::bad_setting || fault->kind == error_kind::bad_checkpoint;
        }
        // A scheduled turn that found the stream held has nothing to make up for.
        const bool again = fault != nullptr && (fault->passing || fault->kind == error_kind::cancelled) &&
                           !(turn.scheduled && is_busy(result));
        if (again) {
            const duration pause =
                std::min(duration(std::chrono::seconds(1)) * (1L << std::min(stream.failures++, 20U)),
                         stream.when.every);
            stream.not_before =
                now + std::max(scaled(pause, spread), fault->retry_after.value_or(duration::zero()));
            stream.woken = stream.woken || (turn.kind != poll_kind::refresh && !turn.scheduled);
            // An id that keeps failing must not hold back the others for ever.
            constexpr unsigned most_refreshes = 3;
            if (stream.failures < most_refreshes || is_busy(result))
                stream.ids.insert(stream.ids.end(), turn.ids.begin(), turn.ids.end());
            else if (turn.kind == poll_kind::refresh)
                stream.woken = true;
            return;
        }
        stream.failures = 0;
        if (turn.kind != poll_kind::refresh)
            stream.due = now + scaled(stream.when.every, spread);
        else if (fault != nullptr)
            stream.woken = true; // A sync brings the rows that the failed refresh did not get to.
        if (turn.kind == poll_kind::reconcile && !is_busy(result))
            stream.reconcile_due = now + scaled(stream.when.reconcile_every, spread);
    }

    options settings_;
    std::mutex mutex_;
    cancellation alarm_;
    std::list<entry> streams_;
};

} // namespace pagewalk
