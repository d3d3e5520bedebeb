#pragma once

// Takes one stream's batches to its store, in order.

#include <pagewalk/core/options.hpp>
#include <pagewalk/detail/base/call_scope.hpp>
#include <pagewalk/store/store.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

namespace pagewalk::detail {

/// Hears of each batch after its commit, on the thread that calls `add` or `flush`.
template <class Row>
using on_commit = std::function<void(const batch<Row>&, const applied&)>;

template <class Row, class Store>
class commit_group {
public:
    /// `target` must outlive it.
    commit_group(Store& target, stream_id stream, std::optional<checkpoint> stored, const options& settings)
        : store_(&target), stream_(std::move(stream)), stored_(std::move(stored)), cancel_(settings.cancel) {}
    commit_group(const commit_group&) = delete;
    commit_group& operator=(const commit_group&) = delete;
    ~commit_group() = default;

    /// Commits the batch, now or soon. It may leave `changes` empty.
    void add(batch<Row>& changes, const on_commit<Row>& committed) {
        if (changes.empty())
            return;
        access::state(changes).stream = stream_;
        const applied done = commit(changes);
        if (changes.checkpoint())
            stored_ = changes.checkpoint();
        committed(changes, done);
    }

    /// Commits all that was added.
    void flush(const on_commit<Row>& /*committed*/) {}

    /// The checkpoint as of the last batch that `on_commit` heard of.
    [[nodiscard]] const std::optional<checkpoint>& stored() const { return stored_; }

private:
    applied commit(const batch<Row>& changes) {
        const call_scope scope(cancel_);
        if constexpr (std::is_void_v<decltype(store_->commit(changes, stored_))>) {
            store_->commit(changes, stored_);
            applied done;
            for (std::size_t i = 0; i < detail::all_rows(changes).size(); ++i)
                done.written.push_back(i);
            for (std::size_t i = 0; i < changes.removals().size(); ++i)
                done.removed.push_back(i);
            return done;
        } else {
            return store_->commit(changes, stored_);
        }
    }

    Store* store_;
    stream_id stream_;
    std::optional<checkpoint> stored_;
    cancellation cancel_;
};

} // namespace pagewalk::detail
