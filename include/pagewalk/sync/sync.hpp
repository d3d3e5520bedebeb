#pragma once

#include <pagewalk/source/page_source.hpp>
#include <pagewalk/store/detail/store_checks.hpp>
#include <pagewalk/sync/detail/mirror_job.hpp>
#include <pagewalk/sync/reconcile.hpp>

#include <optional>
#include <type_traits>
#include <utility>

namespace pagewalk {

/// Brings the store up to date with the source, from the stream's saved checkpoint. Whenever it stops, by
/// an error, a cancellation or a crash, the next run completes the mirror. A source with no policy is
/// copied whole.
template <page_source Source, store<detail::row_of<Source>> Store>
report sync(Source&& source, Store&& target, const options& settings = {}) {
    const auto feed = detail::erased(std::forward<Source>(source));
    return detail::run_mirror_job(detail::parts_of(feed), detail::erase_store<detail::row_of<Source>>(target),
                                  std::nullopt, settings)
        .walk;
}

/// Never compiles, and says why the store does not fit.
template <page_source Source, class Store>
    requires(!store<Store, detail::row_of<Source>>)
report sync(Source&& /*source*/, Store&& /*target*/, const options& /*settings*/ = {}) {
    detail::require_store<std::remove_reference_t<Store>, detail::row_of<Source>>();
    return {};
}

} // namespace pagewalk
