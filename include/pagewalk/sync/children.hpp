#pragma once

#include <pagewalk/sync/tree.hpp>

#include <exception>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

namespace pagewalk {

namespace detail {

/// Gives the source of one parent's own list, of the same type of row.
template <class Function, class Row>
concept list_of_parent = gives_list<Function, Row, Row>;

template <class Source, class Function, class Store>
reconcile_report mirror_family(Source&& parents, Function& list, Store& target,
                               const std::optional<reconcile_settings>& wanted, const options& settings) {
    using row_type = row_of<Source>;
    const auto under = [&list](const lineage<row_type>& above) {
        return detail::parts_from(std::invoke(list, above.parent()));
    };
    tree_plan<row_type> plan;
    plan.lists.push_back(
        {{}, std::nullopt, 0, {{{}, detail::parts_from(std::forward<Source>(parents))}}, {1}});
    plan.lists.push_back({{}, 0, 1, {{{}, {}, under}}});
    const tree_report done = detail::keep_tree(plan, plan.roots(), target, wanted, settings);
    try {
        if (const stream_failure* failed = detail::first_failure(done))
            std::rethrow_exception(failed->exception);
    } catch (error& caught) {
        detail::attach_report(caught, done.walk);
        throw;
    }
    return static_cast<const reconcile_report&>(done);
}

} // namespace detail

/// Syncs the parents and each one's own list, as a `tree` of two lists with no names. If streams fail, the
/// others are still kept, and then it throws the first one's error.
template <page_source Parents, detail::list_of_parent<detail::row_of<Parents>> Function,
          store<detail::row_of<Parents>> Store>
report sync(Parents&& parents, Function list, Store&& target, const options& settings = {}) {
    return detail::mirror_family(std::forward<Parents>(parents), list, target, std::nullopt, settings).walk;
}

/// The same for `reconcile`. The counts are sums, and `kept_because` is the first stream's that has one.
template <page_source Parents, detail::list_of_parent<detail::row_of<Parents>> Function,
          auditable_store<detail::row_of<Parents>> Store>
reconcile_report reconcile(Parents&& parents, Function list, Store&& target,
                           const reconcile_settings& wanted = {}, const options& settings = {}) {
    return detail::mirror_family(std::forward<Parents>(parents), list, target, wanted, settings);
}

/// These never compile, and say why the store does not fit.
template <page_source Parents, detail::list_of_parent<detail::row_of<Parents>> Function, class Store>
    requires(!store<Store, detail::row_of<Parents>>)
report sync(Parents&& /*parents*/, Function /*list*/, Store&& /*target*/, const options& /*settings*/ = {}) {
    detail::require_store<std::remove_reference_t<Store>, detail::row_of<Parents>>();
    return {};
}

template <page_source Parents, detail::list_of_parent<detail::row_of<Parents>> Function, class Store>
    requires(!auditable_store<Store, detail::row_of<Parents>>)
reconcile_report reconcile(Parents&& /*parents*/, Function /*list*/, Store&& /*target*/,
                           const reconcile_settings& /*wanted*/ = {}, const options& /*settings*/ = {}) {
    detail::require_auditable_store<std::remove_reference_t<Store>, detail::row_of<Parents>>();
    return {};
}

} // namespace pagewalk
