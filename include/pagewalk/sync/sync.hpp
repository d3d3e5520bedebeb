#pragma once

#include <pagewalk/detail/sync/mirror_run.hpp>
#include <pagewalk/source/page_source.hpp>
#include <pagewalk/sync/reconcile.hpp>

#include <optional>
#include <type_traits>
#include <utility>

namespace pagewalk {

namespace detail {

template <class Row, class Store>
report sync_in(mirror_run<Row, Store>& run, const source_parts<Row>& feed) {
    const auto commit = [&run](batch<Row>& changes) { run.commit(changes); };
    if (run.walk_on(feed, commit))
        return run.counts();
    // The tombstones since the expired token are gone, so only a full comparison finds the deletions.
    std::string kept_because = "the store cannot be reconciled";
    if constexpr (auditable_store<Store, Row>)
        kept_because = reconcile_in(run, feed, {}, true).kept_because;
    else
        run.walk(feed, std::nullopt, commit);
    report done = run.counts();
    if (!kept_because.empty() && !feed.plan->never_deletes) {
        done.completeness = completeness::unproven;
        done.reason = cat({"the token expired, and rows deleted meanwhile were not removed: ", kept_because});
    }
    return done;
}

} // namespace detail

/// Brings the store up to date with the source, from the stream's saved checkpoint. Whenever it stops, by
/// an error, a cancellation or a crash, the next run completes the mirror. A source with no policy is
/// copied whole.
template <page_source Source, store<detail::row_of<Source>> Store>
report sync(Source&& source, Store&& target, const options& settings = {}) {
    const auto feed = detail::erased(std::forward<Source>(source));
    [[maybe_unused]] const auto held = detail::take_lease(target, feed.stream(), settings);
    detail::mirror_run<detail::row_of<Source>, std::remove_reference_t<Store>> run(target, feed.stream(),
                                                                                   settings);
    return run.reporting([&] { return detail::sync_in(run, detail::parts_of(feed)); });
}

} // namespace pagewalk
