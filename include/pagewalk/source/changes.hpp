#pragma once

#include <pagewalk/source/detail/mark_keeper.hpp>
#include <pagewalk/source/page_source.hpp>

#include <concepts>
#include <memory>
#include <utility>

namespace pagewalk {

class http_source;

namespace detail {

/// What `api::list` and `source` return: a source that has no policy yet, and whose type states its traits.
template <class T>
concept plain_listing = std::derived_from<T, listing<typename T::erased_type, T::traits>>;

template <bool OverHttp, class Policy>
std::shared_ptr<const walk_plan> with_policy(const walk_plan& listing, Policy policy) {
    detail::require_name(listing.stream);
    auto plan = std::make_shared<walk_plan>(listing);
    plan->set_policy<Policy, OverHttp>(std::move(policy));
    return plan;
}

} // namespace detail

/// A listing and a policy that lose no row together.
template <class Listing, class Policy>
concept safe_pairing = detail::plain_listing<Listing> && watermark_policy<Policy> &&
                       (!detail::needs_of<Policy>().durable || Listing::traits.durable) &&
                       (detail::needs_of<Policy>().versions == version_kind::none ||
                        detail::needs_of<Policy>().versions == Listing::traits.versions);

/// The rows of `list` that changed since a checkpoint, which `policy` moves. Only a `safe_pairing` compiles.
template <detail::plain_listing Listing, watermark_policy Policy>
typename Listing::erased_type changes(const Listing& list, Policy policy) {
    constexpr policy_needs needs = detail::needs_of<Policy>();
    constexpr version_kind has = Listing::traits.versions;
    static_assert(!needs.durable || Listing::traits.durable,
                  "pagewalk: this policy saves the cursor, but a page number, offset or one-walk token means "
                  "something else in the next run. It needs by_durable_token");
    static_assert(
        needs.versions == version_kind::none || has != version_kind::none,
        "pagewalk: this policy follows the rows' versions, but these rows have none. Declare one with "
        "timestamp(...) or sequence(...), or in row_traits");
    static_assert(
        needs.versions == version_kind::none || has == version_kind::none || needs.versions == has,
        "pagewalk: this policy is for another kind of version. Instants take newest_seen, and integers "
        "take highest_seen");

    typename Listing::erased_type made = list;
    detail::parts_of(made).plan =
        detail::with_policy<std::same_as<typename Listing::erased_type, http_source>>(
            *detail::parts_of(made).plan, std::move(policy));
    return made;
}

/// The same for a class of your own, which has `settings()`.
template <detail::own_source Source, watermark_policy Policy>
auto changes(Source&& list, Policy policy) {
    return pagewalk::changes(detail::listed(std::forward<Source>(list)), std::move(policy));
}

} // namespace pagewalk
