#pragma once

// `sync` and `reconcile`, of a source or a `tree`, with a failure returned and not thrown.

#include <pagewalk/core/result.hpp>
#include <pagewalk/sync/sync.hpp>
#include <pagewalk/sync/tree.hpp>

#include <utility>

namespace pagewalk {

namespace detail {

template <class Row>
Row row_of_tree(const tree<Row>&);

template <class T>
concept source_or_tree = requires(const T& lists) { detail::row_of_tree(lists); } || page_source<T>;

} // namespace detail

/// Gives a `result<report>`, or for a tree a `result<tree_report>`.
template <detail::source_or_tree Source, class Store>
[[nodiscard]] auto try_sync(Source&& source, Store&& target, const options& settings = {}) {
    return pagewalk::attempt([&] { return pagewalk::sync(std::forward<Source>(source), target, settings); });
}

/// Gives a `result<reconcile_report>`, or for a tree a `result<tree_report>`.
template <detail::source_or_tree Source, class Store>
[[nodiscard]] auto try_reconcile(Source&& source, Store&& target, const reconcile_settings& wanted = {},
                                 const options& settings = {}) {
    return pagewalk::attempt(
        [&] { return pagewalk::reconcile(std::forward<Source>(source), target, wanted, settings); });
}

} // namespace pagewalk
