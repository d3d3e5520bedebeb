#pragma once

#include <pagewalk/detail/base/call_scope.hpp>
#include <pagewalk/detail/store/store_checks.hpp>
#include <pagewalk/detail/sync/poll_schedule.hpp>
#include <pagewalk/detail/time/forward_time.hpp>
#include <pagewalk/sync/agenda.hpp>
#include <pagewalk/sync/refresh.hpp>
#include <pagewalk/sync/sync.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <exception>
#include <functional>
#include <map>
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
    std::exception_ptr exception{}; ///< `failure` as it was thrown, with its own class.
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
        detail::require_store<Store, detail::row_of<Source>>();
        static_assert(turn_taking_store<Store> || !detail::means_to_take_turns<Store>,
                      "pagewalk: `claim_turn` would never be called: it must be `bool claim_turn(const "
                      "stream_id&, duration)`");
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
        const detail::poll_schedule plan(when, turn_taking_store<Store>, now(), settings_.runtime.random());
        enqueue(streams_.emplace(feed.stream(), entry{std::move(made), plan, streams_.size()})->second);
    }

    /// Never compiles, and says why the store does not fit.
    template <page_source Source, class Store>
        requires(!store<Store, detail::row_of<Source>>)
    void add(Source&& /*source*/, Store& /*target*/, const schedule& /*when*/ = {}) {
        detail::require_store<Store, detail::row_of<Source>>();
    }

    /// Makes the stream's next sync due now, even if it was stopped.
    void wake(const stream_id& stream) {
        const std::scoped_lock lock(mutex_);
        change(stream, [this](entry& found) { found.plan.wake(now()); });
    }

    /// Has the row with this id fetched into the store soon, as for a webhook. It returns at once.
    void refresh(const stream_id& stream, const std::string& id) {
        const std::scoped_lock lock(mutex_);
        change(stream, [&](entry& found) {
            if (!found.does.refresh || id.empty())
                detail::fail(error_kind::bad_setting,
                             {"refresh needs an id, and a stream that was added as an http_source"});
            found.plan.queue(id, now());
        });
    }

    /// Polls, one stream at a time, until it is cancelled or no stream is left that has not stopped. Call it
    /// on several threads to poll several at once. A failure goes to `on_result`, and is tried again after a
    /// pause.
    void run(const std::function<void(const poll_result&)>& on_result = {}) {
        while (auto turn = next_turn(false))
            take(*turn, on_result);
    }

    /// As `run`, but with nothing to poll it waits for `add` or `wake`.
    void run_until_cancelled(const std::function<void(const poll_result&)>& on_result = {}) {
        while (auto turn = next_turn(true))
            take(*turn, on_result);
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
        detail::poll_schedule plan;
        std::size_t number; ///< Of two that are due at once, the one that was added first goes first.
        std::optional<instant> queued_for{};
    };

    struct work : detail::poll_schedule::turn {
        entry* stream;
    };

    // Up to `next_turn`, these need the lock.
    instant now() { return clock_.at(detail::steady_now(settings_.runtime)); }

    template <class Change>
    void change(const stream_id& stream, Change apply) {
        const auto [first, end] = streams_.equal_range(stream);
        if (first == end)
            detail::fail(error_kind::bad_setting, {"the poller has no stream \"", stream.to_string(), "\""});
        for (auto at = first; at != end; ++at) {
            apply(at->second);
            enqueue(at->second);
        }
    }

    /// Puts the stream where its schedule now has it, and wakes every thread that sleeps in `run`.
    void enqueue(entry& stream) {
        if (const auto old = std::exchange(stream.queued_for, std::nullopt))
            queue_.erase({*old, stream.number});
        if (stream.plan.idle())
            queue_.emplace(std::pair(stream.queued_for.emplace(stream.plan.ready_at()), stream.number),
                           &stream);
        std::exchange(alarm_, settings_.cancel.child()).cancel();
    }

    std::optional<work> next_turn(bool wait_for_streams) {
        while (!settings_.cancel.cancelled()) {
            std::unique_lock lock(mutex_);
            const cancellation alarm = alarm_;
            if (queue_.empty()) {
                if (running_ == 0 && !wait_for_streams)
                    break;
                lock.unlock();
                settings_.runtime.sleep(std::chrono::hours(1), alarm);
                continue;
            }
            const instant time = now();
            entry& first = *queue_.begin()->second;
            if (*first.queued_for <= time) {
                queue_.erase(queue_.begin());
                first.queued_for.reset();
                ++running_;
                return work{first.plan.begin(time), &first};
            }
            const duration pause = *first.queued_for - time + duration(1);
            lock.unlock();
            settings_.runtime.sleep(pause, alarm);
        }
        return std::nullopt;
    }

    void take(const work& turn, const std::function<void(const poll_result&)>& on_result) {
        poll_result result{.stream = turn.stream->does.stream, .kind = turn.kind};
        bool took_place = true;
        try {
            took_place = perform(turn, result);
        } catch (const error& problem) {
            result.failure = problem;
            result.exception = std::current_exception();
            result.report = problem.details().report;
        } catch (...) {
            result.failure = error(error_kind::cancelled, "interrupted");
            finish(turn, true, result);
            throw;
        }
        finish(turn, took_place, result);
        const bool quiet = result.failure && (result.failure->kind() == error_kind::cancelled ||
                                              detail::found_busy(&result.failure->details()));
        if (on_result && took_place && !quiet)
            on_result(result);
    }

    /// Returns false if another worker has had this interval's turn.
    bool perform(const work& turn, poll_result& result) const {
        const jobs& stream = turn.stream->does;
        if (const detail::call_scope scope(settings_.cancel);
            turn.claim_gap && !stream.claim(*turn.claim_gap))
            return false;
        if (turn.kind == poll_kind::refresh)
            result.report = stream.refresh(turn.ids, settings_);
        else if (turn.kind == poll_kind::reconcile)
            result.report = result.reconciled.emplace(stream.reconcile(settings_)).walk;
        else
            result.report = stream.sync(settings_);
        return true;
    }

    void finish(const work& turn, bool took_place, poll_result& result) {
        const std::scoped_lock lock(mutex_);
        detail::poll_schedule& plan = turn.stream->plan;
        if (took_place)
            plan.finish(turn, result.failure ? &result.failure->details() : nullptr, now(),
                        settings_.runtime.random());
        else
            plan.skip(now(), settings_.runtime.random());
        result.stopped = plan.stopped();
        --running_;
        enqueue(*turn.stream);
    }

    options settings_;
    std::mutex mutex_;
    cancellation alarm_;
    detail::forward_time clock_;
    std::multimap<stream_id, entry> streams_;                 // One stream may go to several stores.
    std::map<std::pair<instant, std::size_t>, entry*> queue_; // Those that are neither running nor stopped.
    std::size_t running_ = 0;
};

} // namespace pagewalk
