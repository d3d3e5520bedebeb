#pragma once

// Takes one stream's batches to its store, in order. A user's store gets each at once. For SQLite and
// PostgreSQL, batches that come faster than they could be committed one by one share a transaction. No batch
// waits for more than a fraction of a second: if the caller stays away, a thread commits for it.

#include <pagewalk/core/detail/call_scope.hpp>
#include <pagewalk/core/options.hpp>
#include <pagewalk/store/detail/group_access.hpp>
#include <pagewalk/store/detail/store_checks.hpp>
#include <pagewalk/store/store.hpp>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// Hears of each batch after its commit, on the thread that calls `add` or `flush`.
template <class Row>
using on_commit = std::function<void(const batch<Row>&, const applied&)>;

/// For a store that takes one batch at a time, on the caller's thread.
template <class Row, class Store>
class single_commits {
public:
    /// `target` must outlive it.
    single_commits(Store& target, stream_id stream, std::optional<checkpoint> stored, const options& settings)
        : store_(&target), stream_(std::move(stream)), stored_(std::move(stored)), cancel_(settings.cancel) {
        detail::require_store<Store, Row>();
    }

    void add(batch<Row>& changes, const on_commit<Row>& committed) {
        if (changes.empty())
            return;
        access::state(changes).stream = stream_;
        const applied done = commit(changes);
        if (changes.checkpoint())
            stored_ = changes.checkpoint();
        committed(changes, done);
    }

    void flush(const on_commit<Row>& /*committed*/) {}

    [[nodiscard]] const std::optional<checkpoint>& stored() const { return stored_; }

private:
    applied commit(const batch<Row>& changes) {
        const call_scope scope(cancel_);
        if constexpr (std::is_void_v<decltype(store_->commit(changes, stored()))>) {
            store_->commit(changes, stored());
            applied done;
            for (std::size_t i = 0; i < detail::all_rows(changes).size(); ++i)
                done.written.push_back(i);
            for (std::size_t i = 0; i < changes.removals().size(); ++i)
                done.removed.push_back(i);
            return done;
        } else {
            return store_->commit(changes, stored());
        }
    }

    Store* store_;
    stream_id stream_;
    std::optional<checkpoint> stored_;
    cancellation cancel_;
};

/// About the memory that a batch holds, with what committing it takes.
template <class Row>
std::size_t bytes_held(const batch<Row>& changes) {
    constexpr std::size_t for_each_batch = 4096;
    constexpr std::size_t for_each_change = 64;
    const batch_state& page = access::state(changes);
    std::size_t bytes = for_each_batch + (detail::all_rows(changes).size() * for_each_change);
    for (const std::string& key : page.removals)
        bytes += key.size() + for_each_change;
    if (page.bytes) {
        bytes += page.bytes->body.capacity() + page.bytes->decoded_size +
                 (page.bytes->ids.capacity() * (sizeof(row_id) + sizeof(std::string_view)));
    }
    return bytes;
}

/// For a store that `commits_groups`.
template <class Row, class Store>
class grouped_commits {
public:
    /// `target` must outlive it.
    grouped_commits(Store& target, stream_id stream, std::optional<checkpoint> stored,
                    const options& settings)
        : store_(&target),
          stream_(std::move(stream)),
          cancel_(settings.cancel),
          announced_(stored),
          saved_(std::move(stored)) {}
    grouped_commits(const grouped_commits&) = delete;
    grouped_commits& operator=(const grouped_commits&) = delete;

    /// What was not flushed is dropped, and the next run fetches it again.
    ~grouped_commits() {
        {
            const std::scoped_lock lock(mutex_);
            closing_ = true;
        }
        changed_.notify_one();
        if (watchdog_.joinable())
            watchdog_.join();
    }

    /// Commits the batch, now or soon, and may leave `changes` empty. Once a commit has failed, it only
    /// throws that failure.
    void add(batch<Row>& changes, const on_commit<Row>& committed) {
        if (!changes.empty())
            take(changes);
        announce(committed);
    }

    /// Commits all that was added. After a failure that was thrown, there is nothing left to commit.
    void flush(const on_commit<Row>& committed) {
        {
            const std::scoped_lock lock(mutex_);
            commit_waiting();
        }
        announce(committed);
    }

    /// Shows all later commits to the store's audit, which must outlive this.
    template <class Audit>
    void show_to(Audit& audit) {
        const std::scoped_lock lock(mutex_);
        commit_all_ = [this, &audit](std::span<const batch<Row>> batches) {
            return group_access::commit_all<Store, Row>(*store_, batches, saved_, &audit);
        };
    }

    /// The checkpoint as of the last batch that `on_commit` heard of.
    [[nodiscard]] const std::optional<checkpoint>& stored() const { return announced_; }

private:
    using clock = std::chrono::steady_clock; // The database's speed is real, whatever `runtime` says.

    static constexpr std::size_t most_bytes = std::size_t{24} << 20U;
    static constexpr clock::duration longest_gap = std::chrono::milliseconds(250);
    static constexpr clock::duration longest_wait = std::chrono::milliseconds(300);
    /// A commit is due once this many times the length of the last has passed. So a walk that waits for the
    /// network commits each page as it comes, and hears of it at once.
    static constexpr int gap_per_commit = 8;

    void take(batch<Row>& changes) {
        const std::scoped_lock lock(mutex_);
        if (failure_) { // This batch's checkpoint would pass the rows that were not committed.
            failure_thrown_ = false;
            return;
        }
        access::state(changes).stream = stream_;
        const bool last = access::state(changes).last;
        bytes_ += detail::bytes_held(changes);
        waiting_.push_back(std::exchange(changes, {}));
        const clock::time_point now = clock::now();
        if (last || bytes_ >= most_bytes || now >= due_) {
            commit_waiting();
        } else if (waiting_.size() == 1) {
            overdue_ = now + longest_wait;
            if (!watchdog_.joinable())
                watchdog_ = std::thread([this] { watch(); });
            changed_.notify_one();
        }
    }

    void watch() {
        std::unique_lock lock(mutex_);
        while (!closing_) {
            if (waiting_.empty())
                changed_.wait(lock);
            else if (const clock::time_point until = overdue_; clock::now() < until)
                changed_.wait_until(lock, until);
            else
                commit_waiting();
        }
    }

    /// Call it under the lock. A failure is kept for `announce`.
    void commit_waiting() noexcept {
        if (waiting_.empty())
            return;
        const clock::time_point start = clock::now();
        try {
            commit_or_split(waiting_);
        } catch (...) {
            failure_ = std::current_exception();
        }
        waiting_.clear();
        bytes_ = 0;
        const clock::time_point end = clock::now();
        due_ = end + std::min((end - start) * gap_per_commit, longest_gap);
    }

    /// A row that the database refuses must not cost the batches before it.
    void commit_or_split(std::span<batch<Row>> batches) {
        try {
            commit(batches);
        } catch (const error& problem) {
            if (batches.size() == 1 || problem.kind() != error_kind::store || problem.details().transient)
                throw;
            commit_or_split(batches.first(batches.size() / 2));
            commit_or_split(batches.subspan(batches.size() / 2));
        }
    }

    void commit(std::span<batch<Row>> batches) {
        const call_scope scope(cancel_);
        std::vector<applied> results = commit_all_(batches);
        for (std::size_t i = 0; i < batches.size(); ++i) {
            if (batches[i].checkpoint())
                saved_ = batches[i].checkpoint();
            unannounced_.emplace_back(std::move(batches[i]), std::move(results[i]));
        }
    }

    /// Calls `committed` without the lock, since an observer may take any time.
    void announce(const on_commit<Row>& committed) {
        for (;;) {
            std::unique_lock lock(mutex_);
            if (unannounced_.empty()) {
                if (failure_ && !std::exchange(failure_thrown_, true))
                    std::rethrow_exception(failure_);
                return;
            }
            const std::pair<batch<Row>, applied> next = std::move(unannounced_.front());
            unannounced_.pop_front();
            lock.unlock();
            if (next.first.checkpoint())
                announced_ = next.first.checkpoint();
            committed(next.first, next.second);
        }
    }

    Store* store_;
    stream_id stream_;
    cancellation cancel_;
    std::optional<checkpoint> announced_;

    std::mutex mutex_; // Guards the rest, and is held during a commit.
    std::optional<checkpoint> saved_;
    std::function<std::vector<applied>(std::span<const batch<Row>>)> commit_all_ =
        [this](std::span<const batch<Row>> batches) {
            return group_access::commit_all<Store, Row>(*store_, batches, saved_);
        };
    std::vector<batch<Row>> waiting_;
    std::size_t bytes_ = 0;
    std::deque<std::pair<batch<Row>, applied>> unannounced_;
    std::exception_ptr failure_;
    bool failure_thrown_ = false;
    clock::time_point due_;     // The next batch that comes after it is committed at once.
    clock::time_point overdue_; // The watchdog commits what waits.
    bool closing_ = false;
    std::condition_variable changed_;
    std::thread watchdog_; // Started when a batch first has to wait.
};

/// `add` each batch, and `flush` before anything that counts on them being stored: at the end, and after an
/// error too.
template <class Row, class Store>
using commit_group =
    std::conditional_t<commits_groups<Store>, grouped_commits<Row, Store>, single_commits<Row, Store>>;

} // namespace pagewalk::detail
