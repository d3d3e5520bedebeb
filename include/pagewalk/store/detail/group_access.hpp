#pragma once

// How `commit_group` reaches the stores that can commit several batches in one transaction.

#include <pagewalk/store/store.hpp>

#include <optional>
#include <span>
#include <vector>

namespace pagewalk::detail {

/// True for exactly the shipped classes: one that a user derives from them may have a `commit` of its own.
template <class Store>
inline constexpr bool commits_groups = false;

/// A store whose `commit_all` can do the work of its audit's `see`, with one look at each row for both.
template <class Store>
concept sees_commits = commits_groups<Store> && requires(Store& held, const stream_id& stream) {
    held.audit(stream).found_in_commits();
};

struct group_access {
    /// As `commit` on each batch in turn, but all of them or none. Any thread may call it. A store that
    /// `sees_commits` also takes its audit.
    template <class Store, class Row, class... Audit>
    static std::vector<applied> commit_all(Store& target, std::span<const batch<Row>> batches,
                                           const std::optional<checkpoint>& expected, Audit*... audit) {
        return target.commit_all(batches, expected, audit...);
    }
};

} // namespace pagewalk::detail
