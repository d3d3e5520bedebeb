#pragma once

#include <pagewalk/json/row.hpp>
#include <pagewalk/source/page_source.hpp>
#include <pagewalk/store/detail/store_checks.hpp>
#include <pagewalk/sync/detail/family_job.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace pagewalk {

namespace detail {

/// Gives the source of one parent's own list, of the same type of row.
template <class Function, class Row>
concept list_of_parent =
    std::invocable<Function&, const Row&> && page_source<std::invoke_result_t<Function&, const Row&>> &&
    std::same_as<row_of<std::invoke_result_t<Function&, const Row&>>, Row>;

/// A store from which a parent can be read back, so that its list can be named and emptied.
template <class Store, class Row>
concept family_store =
    auditable_store<Store, Row> && requires(Store& held, const stream_id& stream, const std::string& key) {
        held.find(stream, key).has_value();
        held.forget_checkpoint(stream);
    };

/// The checkpoint goes first: should the parent come back after a crash, its list is read whole.
template <class Row, class Store>
std::uint64_t empty_stream(Store& target, const stream_id& stream, const options& settings) {
    const lease held = detail::take_lease(target, stream, settings);
    target.forget_checkpoint(stream);
    auto audit = target.audit(stream);
    single_commits<Row, Store> commits(target, stream, std::nullopt, settings);
    std::uint64_t removed = 0;
    batch<Row> gone;
    std::vector<std::string>& keys = access::state(gone).removals;
    while (!(keys = audit.unseen(keys.empty() ? "" : keys.back(), 1000)).empty())
        commits.add(gone,
                    [&removed](const batch<Row>&, const applied& done) { removed += done.removed.size(); });
    return removed;
}

template <class Source, class Function, class Store>
reconcile_report mirror_family(Source&& parents, Function& list, Store& target,
                               const std::optional<reconcile_settings>& wanted, const options& settings) {
    using row_type = row_of<Source>;
    static_assert(family_store<Store, row_type> || !auditable_store<Store, row_type>,
                  "pagewalk: to remove the children of a removed parent, a store that has `audit` needs "
                  "`find(const stream_id&, key)`, which returns a std::optional, and "
                  "`forget_checkpoint(const stream_id&)`");
    const auto feed = detail::erased(std::forward<Source>(parents));
    const auto list_of = [&list](const row_type& parent) {
        const auto source = detail::erased(std::invoke(list, parent));
        return detail::parts_of(source);
    };
    family<row_type> members{detail::parts_of(feed), list_of,
                             [&target] { return detail::erase_store<row_type>(target); }};
    if constexpr (family_store<Store, row_type>) {
        members.stored_list = [&](const std::string& key) -> std::optional<stream_id> {
            const auto stored = target.find(feed.stream(), key);
            if (!stored)
                return std::nullopt;
            if constexpr (std::same_as<row_type, row>) {
                page_bytes bytes;
                bytes.body = *stored;
                bytes.texts = {bytes.body};
                bytes.ids = {row_id{.key = key}};
                bytes.make_room_to_decode();
                return list_of(access::make<row>(row_place{&bytes, 0})).plan->stream;
            } else {
                return list_of(*stored).plan->stream;
            }
        };
        members.empty_list = [&](const stream_id& stream) {
            return detail::empty_stream<row_type>(target, stream, settings);
        };
    }
    return detail::run_family_job<row_type>(std::move(members), wanted, settings);
}

} // namespace detail

/// Syncs the parents and each one's own list, `options::concurrency` lists at a time. Each list is a stream
/// with its own checkpoint. One that answers 404 counts in `report::vanished`, and the others go on. A parent
/// that is removed from a store that holds rows takes the rows of its list with it.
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
