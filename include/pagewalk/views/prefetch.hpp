#pragma once

#include <pagewalk/source/detail/prefetcher.hpp>
#include <pagewalk/views/detail/adaptor.hpp>
#include <pagewalk/views/detail/walk_view.hpp>

#include <cstddef>
#include <memory>
#include <utility>

namespace pagewalk {

namespace detail {

template <class View>
concept source_range = requires(const View& view) { detail::unstarted(view); };

struct apply_prefetch {
    std::size_t depth;

    template <page_source Source>
    auto operator()(Source&& source) const {
        auto made = detail::erased(std::forward<Source>(source));
        auto& parts = detail::parts_of(made);
        detail::add_prefetch(parts, depth);
        if (parts.listing) {
            auto listing = *parts.listing;
            detail::add_prefetch(listing, depth);
            parts.listing = std::make_shared<const decltype(listing)>(std::move(listing));
        }
        return made;
    }

    template <source_range View>
    View operator()(View view) const {
        auto& walk = *access::state(view);
        if (walk.started())
            fail(error_kind::bad_setting, {"prefetch must be applied before the range is read"});
        detail::add_prefetch(detail::parts_of(walk.source), depth);
        return view;
    }
};

} // namespace detail

/// Fetches up to `pages` pages ahead on a thread while you work: `rows(source) | prefetch()`, or
/// `sync(source | prefetch(), store)`. Order, errors, checkpoints, events and cancellation are as without
/// it. The transport or function, and the `runtime`, are called on that thread.
[[nodiscard]] constexpr detail::closure<detail::apply_prefetch> prefetch(std::size_t pages = 2) {
    return {{pages}};
}

} // namespace pagewalk
