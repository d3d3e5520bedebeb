#pragma once

#include <pagewalk/core/row_traits.hpp>
#include <pagewalk/source/any_source.hpp>
#include <pagewalk/store/store.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace pagewalk::detail {

/// `later`, with the counts of what went before it.
inline report on_top_of(const report& earlier, report later) {
    later.requests += earlier.requests;
    later.retries += earlier.retries;
    later.rows += earlier.rows;
    later.duplicates += earlier.duplicates;
    later.set_aside += earlier.set_aside;
    later.written += earlier.written;
    later.removed += earlier.removed;
    later.waited += earlier.waited;
    return later;
}

/// Holds the stream, if the store can, for as long as the result lives.
template <class Store>
auto take_lease(Store& target, const stream_id& stream, const options& settings) {
    require_name(stream);
    if constexpr (leasing_store<Store>) {
        constexpr duration pause = std::chrono::milliseconds(20);
        for (duration waited{};; waited += pause) {
            if (auto held = target.try_lease(stream))
                return held;
            if (waited >= settings.lease_wait) {
                throw error({.kind = error_kind::conflict,
                             .cause = cat({"someone else holds the stream \"", stream.to_string(),
                                           "\" (`options::lease_wait`)"}),
                             .transient = true});
            }
            sleep(settings, pause);
        }
    } else {
        return true;
    }
}

/// What `sync`, `reconcile` and `refresh` share: walks and commits on one stream, under one report.
/// The caller holds the lease.
template <class Row, class Store>
class mirror_run {
public:
    /// `settings` must outlive it.
    mirror_run(Store& target, stream_id stream, const options& settings)
        : store_(&target), stream_(std::move(stream)), settings_(&settings), stored_(target.load(stream_)) {}

    [[nodiscard]] Store& target() const { return *store_; }
    [[nodiscard]] const stream_id& stream() const { return stream_; }
    [[nodiscard]] const std::optional<checkpoint>& stored() const { return stored_; }
    [[nodiscard]] report counts() const { return on_top_of(done_, walking_); }

    /// Runs `work`, and gives any error from it this run's report.
    template <class Work>
    auto reporting(Work work) {
        try {
            return work();
        } catch (const error& caught) {
            rethrow_amended(caught, [this](error_details& details) { details.report = counts(); });
        }
    }

    /// Begins a step that keeps a report of its own. It tells the observer the counts of the whole run.
    options next_step() {
        done_ = counts();
        walking_ = {};
        options made = *settings_;
        made.observer = [this](const event& what) {
            walking_ = what.report;
            if (settings_->observer)
                settings_->observer({what.kind, counts(), what.text, what.json, what.delay});
        };
        return made;
    }

    /// Walks `source` to its end, and returns that walk's own report.
    template <class Take>
    report walk(const source_parts<Row>& source, const std::optional<checkpoint>& saved, Take take) {
        const auto pages =
            source.open(source.plan, {.options = next_step(), .as_batches = true, .saved = saved});
        batch<Row> changes;
        do {
            try {
                pages->next(changes);
            } catch (const error& caught) {
                walking_ = caught.details().report.requests > 0 ? caught.details().report : walking_;
                throw;
            }
            walking_ = access::state(changes).report;
            take(changes);
        } while (!access::state(changes).last);
        return walking_;
    }

    /// Walks from the stored checkpoint. Returns false if that has expired, and the user wants a restart.
    template <class Take>
    bool walk_on(const source_parts<Row>& feed, Take take) {
        const bool may_restart = settings_->restart_when_expired && stored_ && feed.plan->policy;
        try {
            walk(feed, stored_, take);
            return true;
        } catch (const error& problem) {
            if (problem.kind() != error_kind::expired || !may_restart)
                throw;
            return false;
        }
    }

    void commit(batch<Row>& changes) {
        if (changes.empty())
            return;
        access::state(changes).stream = stream_;
        applied done;
        if constexpr (std::is_void_v<decltype(store_->commit(std::as_const(changes), stored_))>) {
            store_->commit(std::as_const(changes), stored_);
            for (std::size_t i = 0; i < all_rows(changes).size(); ++i)
                done.written.push_back(i);
            for (std::size_t i = 0; i < changes.removals().size(); ++i)
                done.removed.push_back(i);
        } else {
            done = store_->commit(std::as_const(changes), stored_);
        }
        done_.written += done.written.size();
        done_.removed += done.removed.size();
        if (changes.checkpoint())
            stored_ = changes.checkpoint();
        if (settings_->observer)
            announce(changes, done);
    }

private:
    void announce(const batch<Row>& changes, const applied& done) const {
        const report now = counts();
        for (const std::size_t i : done.removed)
            settings_->observer({.kind = event_kind::removed, .report = now, .text = changes.removals()[i]});
        for (const std::size_t i : done.written) {
            const Row& each = all_rows(changes)[i];
            if constexpr (std::same_as<Row, row>)
                settings_->observer(
                    {.kind = event_kind::written, .report = now, .text = each.key(), .json = each.json()});
            else if constexpr (keyed_row<Row>)
                settings_->observer({.kind = event_kind::written, .report = now, .text = key_of(each)});
        }
        if (const auto& saved = changes.checkpoint())
            settings_->observer({.kind = event_kind::checkpoint, .report = now, .text = saved->mark()});
    }

    Store* store_;
    stream_id stream_;
    const options* settings_;
    std::optional<checkpoint> stored_;
    report done_;    // Earlier steps, and all commits.
    report walking_; // The step in hand.
};

} // namespace pagewalk::detail
