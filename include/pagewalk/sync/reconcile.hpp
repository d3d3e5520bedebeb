#pragma once

#include <pagewalk/source/page_source.hpp>
#include <pagewalk/store/detail/store_checks.hpp>
#include <pagewalk/sync/detail/mirror_job.hpp>

#include <memory>
#include <type_traits>
#include <utility>

namespace pagewalk {

/// `changes`, with `listing` as the list that `reconcile` reads in its place. For a feed in which an edit can
/// jump behind the reader, where the same rows can also be listed in a `stable_order`.
template <detail::erased_source Changes>
[[nodiscard]] Changes with_listing(Changes changes, const any_source<typename Changes::row_type>& listing) {
    detail::parts_of(changes).listing =
        std::make_shared<const detail::source_parts<typename Changes::row_type>>(detail::parts_of(listing));
    return changes;
}

/// Lists everything, repairs what is missing or differs, catches up on changes, and removes what the
/// server no longer has. A removal takes two witnesses: a complete listing, in an order where an edit cannot
/// jump behind the reader, and then a second one or the API's own "no such row".
template <page_source Source, auditable_store<detail::row_of<Source>> Store>
reconcile_report reconcile(Source&& source, Store&& target, const reconcile_settings& wanted = {},
                           const options& settings = {}) {
    const auto feed = detail::erased(std::forward<Source>(source));
    return detail::run_mirror_job(detail::parts_of(feed), detail::erase_store<detail::row_of<Source>>(target),
                                  wanted, settings);
}

/// Never compiles, and says why the store does not fit.
template <page_source Source, class Store>
    requires(!auditable_store<Store, detail::row_of<Source>>)
reconcile_report reconcile(Source&& /*source*/, Store&& /*target*/, const reconcile_settings& /*wanted*/ = {},
                           const options& /*settings*/ = {}) {
    detail::require_auditable_store<std::remove_reference_t<Store>, detail::row_of<Source>>();
    return {};
}

} // namespace pagewalk
