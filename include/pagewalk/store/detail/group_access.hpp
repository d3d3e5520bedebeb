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

struct group_access {
    /// As `commit` on each batch in turn, but all of them or none. Any thread may call it.
    template <class Store, class Row>
    static std::vector<applied> commit_all(Store& target, std::span<const batch<Row>> batches,
                                           const std::optional<checkpoint>& expected) {
        return target.commit_all(batches, expected);
    }
};

} // namespace pagewalk::detail
