#pragma once

#include <pagewalk/sync/agenda.hpp>
#include <pagewalk/sync/refresh.hpp>
#include <pagewalk/sync/sync.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk {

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
        jobs made;
        if constexpr (std::convertible_to<const Source&, http_source>) {
            made.refresh = [list = http_source(source), &target](const auto& ids, const options& settings) {
                return pagewalk::refresh(list, ids, target, settings);
            };
        }
        const auto feed = detail::erased(std::forward<Source>(source));
        made.stream = feed.stream();
        detail::require_name(made.stream);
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

        const std::scoped_lock lock(mutex_);
        streams_.push_back({std::move(made), {when, settings_.runtime.now(), settings_.runtime.random()}});
        ring();
    }

    /// Makes the stream's next sync due now, even if it was stopped.
    void wake(const stream_id& stream) {
        const std::scoped_lock lock(mutex_);
        find(stream).plan.wake(settings_.runtime.now());
        ring();
    }

    /// Has the row with this id fetched into the store soon, as for a webhook. It returns at once.
    void refresh(const stream_id& stream, std::string id) {
        const std::scoped_lock lock(mutex_);
        entry& found = find(stream);
        if (!found.does.refresh || id.empty())
            detail::fail(error_kind::bad_setting,
                         {"refresh needs an id, and a stream that was added as an http_source"});
        found.plan.queue(std::move(id), settings_.runtime.now());
        ring();
    }

    /// Polls, one stream at a time, until it is cancelled or every stream has stopped. Call it on several
    /// threads to poll several at once. A failure goes to `on_result`, and is tried again after a pause.
    void run(const std::function<void(const poll_result&)>& on_result = {}) {
        while (auto turn = next_turn()) {
            poll_result result{.stream = turn->stream->does.stream, .kind = turn->kind};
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
            const bool quiet = result.failure && (result.failure->kind() == error_kind::cancelled ||
                                                  detail::found_busy(&result.failure->details()));
            if (on_result && took_place && !quiet)
                on_result(result);
        }
    }

private:
    /// What can be done for one stream, with the types of its source and store erased.
    struct jobs {
        stream_id stream;
        std::function<report(const options&)> sync;
        std::function<reconcile_report(const options&)> reconcile;
        std::function<report(const std::vector<std::string>&, const options&)> refresh;
        std::function<bool(duration)> claim;
    };

    struct entry {
        jobs does;
        detail::agenda plan;
    };

    struct work : detail::agenda::turn {
        entry* stream;
    };

    entry& find(const stream_id& stream) {
        for (entry& each : streams_) {
            if (each.does.stream == stream)
                return each;
        }
        detail::fail(error_kind::bad_setting, {"the poller has no stream \"", stream.to_string(), "\""});
    }

    /// Wakes every thread that sleeps in `run`.
    void ring() { std::exchange(alarm_, settings_.cancel.child()).cancel(); }

    std::optional<work> next_turn() {
        while (!settings_.cancel.cancelled()) {
            std::unique_lock lock(mutex_);
            if (std::all_of(streams_.begin(), streams_.end(),
                            [](const entry& each) { return each.plan.stopped(); }))
                break;
            entry* first = nullptr;
            for (entry& each : streams_) {
                if (each.plan.idle() && (first == nullptr || each.plan.ready_at() < first->plan.ready_at()))
                    first = &each;
            }
            const instant now = settings_.runtime.now();
            if (first != nullptr && first->plan.ready_at() <= now)
                return work{first->plan.begin(now), first};
            const cancellation alarm = alarm_;
            const duration pause =
                first != nullptr ? first->plan.ready_at() - now + duration(1) : std::chrono::hours(1);
            lock.unlock();
            settings_.runtime.sleep(pause, alarm);
        }
        return std::nullopt;
    }

    /// Returns false if another worker has had this interval's turn.
    bool perform(const work& turn, poll_result& result) const {
        const jobs& stream = turn.stream->does;
        if (turn.kind == poll_kind::refresh) {
            result.report = stream.refresh(turn.ids, settings_);
        } else if (turn.kind == poll_kind::reconcile) {
            result.report = result.reconciled.emplace(stream.reconcile(settings_)).walk;
        } else {
            if (turn.scheduled && stream.claim && !stream.claim(turn.stream->plan.shortest_interval()))
                return false;
            result.report = stream.sync(settings_);
        }
        return true;
    }

    void finish(const work& turn, poll_result& result) {
        const std::scoped_lock lock(mutex_);
        turn.stream->plan.finish(turn, result.failure ? &result.failure->details() : nullptr,
                                 settings_.runtime.now(), settings_.runtime.random());
        result.stopped = turn.stream->plan.stopped();
        ring();
    }

    options settings_;
    std::mutex mutex_;
    cancellation alarm_;
    std::list<entry> streams_;
};

} // namespace pagewalk
