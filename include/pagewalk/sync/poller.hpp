#pragma once

#include <pagewalk/core/detail/call_scope.hpp>
#include <pagewalk/core/detail/forward_time.hpp>
#include <pagewalk/store/detail/store_checks.hpp>
#include <pagewalk/sync/agenda.hpp>
#include <pagewalk/sync/detail/poll_schedule.hpp>
#include <pagewalk/sync/refresh.hpp>
#include <pagewalk/sync/sync.hpp>
#include <pagewalk/sync/tree.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <exception>
#include <functional>
#include <map>
#include <memory>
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
    std::exception_ptr exception{};   ///< `failure` as it was thrown, with its own class.
    std::vector<list_report> lists{}; ///< Of a `tree`: the stream's own list, and then those below it.
};

template <>
struct detail::printer<poll_result> {
    PAGEWALK_DECL static std::string text(const poll_result& turn);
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
    PAGEWALK_DECL explicit poller(options settings = {});

    /// The first sync is due at once. The store must outlive the poller.
    template <page_source Source, store<detail::row_of<Source>> Store>
    void add(Source&& source, Store& target, const schedule& when = {}) {
        jobs made;
        if constexpr (std::convertible_to<const Source&, http_source>) {
            made.refresh = [list = http_source(source), &target](const auto& ids, const options& settings) {
                return pagewalk::refresh(list, ids, target, settings);
            };
        }
        const auto feed = detail::erased(std::forward<Source>(source));
        made.stream = feed.stream();
        made.keep = [feed, &target](const auto& wanted, const options& settings, poll_result& /*lists*/) {
            return detail::run_mirror_job(detail::parts_of(feed),
                                          detail::erase_store<detail::row_of<Source>>(target), wanted,
                                          settings);
        };
        enter<detail::row_of<Source>>(std::move(made), target, when);
    }

    /// Each stream at the top of the tree has its turns together with all below it. A failure below is in
    /// `poll_result::lists`, and is tried again at the next turn.
    template <std::movable Row, store<Row> Store>
    void add(const tree<Row>& lists, Store& target, const schedule& when = {}) {
        const auto plan = std::make_shared<const detail::tree_plan<Row>>(detail::access::state(lists));
        for (const std::pair<std::size_t, std::size_t>& root : plan->roots()) {
            jobs made;
            made.stream = plan->lists[root.first].branches[root.second].source.plan->stream;
            made.keep = [plan, root, &target](const auto& wanted, const options& settings,
                                              poll_result& result) {
                tree_report done = detail::keep_tree(*plan, {&root, 1}, target, wanted, settings);
                result.lists = std::move(done.lists);
                if (!result.lists.front().failures.empty())
                    std::rethrow_exception(result.lists.front().failures.front().exception);
                return reconcile_report(done);
            };
            enter<Row>(std::move(made), target, when);
        }
    }

    /// Never compiles, and says why the store does not fit.
    template <page_source Source, class Store>
        requires(!store<Store, detail::row_of<Source>>)
    void add(Source&& /*source*/, Store& /*target*/, const schedule& /*when*/ = {}) {
        detail::require_store<Store, detail::row_of<Source>>();
    }

    /// Makes the stream's next sync due now, even if it was stopped.
    PAGEWALK_DECL void wake(const stream_id& stream);

    /// Has the row with this id fetched into the store soon, as for a webhook. It returns at once.
    PAGEWALK_DECL void refresh(const stream_id& stream, const std::string& id);

    /// Polls, one stream at a time, until it is cancelled or no stream is left that has not stopped. Call it
    /// on several threads to poll several at once. A failure goes to `on_result`, and is tried again after a
    /// pause.
    PAGEWALK_DECL void run(const std::function<void(const poll_result&)>& on_result = {});

    /// As `run`, but with nothing to poll it waits for `add` or `wake`.
    PAGEWALK_DECL void run_until_cancelled(const std::function<void(const poll_result&)>& on_result = {});

private:
    /// What can be done for one stream, with the types of its source and store erased.
    struct jobs {
        stream_id stream;
        /// Without settings to reconcile by, it syncs.
        std::function<reconcile_report(const std::optional<reconcile_settings>&, const options&,
                                       poll_result&)>
            keep;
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

    template <class Row, class Store>
    void enter(jobs made, Store& target, const schedule& when) {
        detail::require_store<Store, Row>();
        static_assert(turn_taking_store<Store> || !detail::means_to_take_turns<Store>,
                      "pagewalk: `claim_turn` would never be called: it must be `bool claim_turn(const "
                      "stream_id&, duration)`");
        if (!auditable_store<Store, Row> && when.reconcile_every > duration::zero())
            detail::fail(error_kind::bad_setting, {"`reconcile_every` needs an auditable_store"});
        if constexpr (turn_taking_store<Store>)
            made.claim = [stream = made.stream, &target](duration gap) {
                return target.claim_turn(stream, gap);
            };
        enter(std::move(made), when);
    }

    PAGEWALK_DECL void enter(jobs made, const schedule& when);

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
    PAGEWALK_DECL void enqueue(entry& stream);

    PAGEWALK_DECL std::optional<work> next_turn(bool wait_for_streams);

    PAGEWALK_DECL void take(const work& turn, const std::function<void(const poll_result&)>& on_result);

    /// Returns false if another worker has had this interval's turn.
    PAGEWALK_DECL bool perform(const work& turn, poll_result& result) const;

    PAGEWALK_DECL void finish(const work& turn, bool took_place, poll_result& result);

    options settings_;
    std::mutex mutex_;
    cancellation alarm_;
    detail::forward_time clock_;
    std::multimap<stream_id, entry> streams_;                 // One stream may go to several stores.
    std::map<std::pair<instant, std::size_t>, entry*> queue_; // Those that are neither running nor stopped.
    std::size_t running_ = 0;
};

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/sync/detail/poller.ipp>
#endif
