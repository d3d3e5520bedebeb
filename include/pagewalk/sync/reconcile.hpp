#pragma once

#include <pagewalk/detail/sync/mirror_run.hpp>
#include <pagewalk/source/page_source.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace pagewalk {

struct reconcile_settings {
    bool dry_run = false; ///< Count, and change nothing.
    bool force = false;   ///< Remove even more than half of the stream, or rows outside its bounds.
};

struct reconcile_report {
    std::uint64_t missing = 0;   ///< On the server, and not in the store.
    std::uint64_t differing = 0; ///< In both, with another body.
    std::uint64_t surplus = 0;   ///< In the store, and not listed.
    /// Why the surplus rows stay, or would. Empty if they go.
    std::string kept_because{};
    bool needs_force = false; ///< `force` overrides that reason.
    pagewalk::report walk{};  ///< Its `written` and `removed` say what was done.
};

/// `changes`, with `listing` as the list that `reconcile` reads in its place. For a feed in which an edit can
/// jump behind the reader, where the same rows can also be listed in a `stable_order`.
template <page_source Changes>
    requires(!page_function<Changes>)
[[nodiscard]] Changes with_listing(Changes changes, const any_source<typename Changes::row_type>& listing) {
    detail::parts_of(changes).listing =
        std::make_shared<const detail::source_parts<typename Changes::row_type>>(detail::parts_of(listing));
    return changes;
}

namespace detail {

/// Whether the walk read more than one reply, and so more than one state of the list.
inline bool spans_replies(const report& walked) {
    return walked.requests > walked.retries + 1;
}

/// Whether the policy leaves rows out even of a first run.
inline bool has_bounds(const walk_plan& plan) {
    position first;
    if (plan.policy)
        plan.policy->clone()->start(std::nullopt, first);
    return first.since || first.until;
}

/// Why rows that `listed` lacks may be alive all the same; empty if they cannot be.
inline std::string doubt_about(const walk_plan& feed, const walk_plan& listing, const report& listed,
                               const report& whole) {
    if (feed.never_deletes || listing.never_deletes)
        return "this API never deletes";
    if (listed.completeness == completeness::unproven)
        return cat({"the listing is unproven: ", listed.reason});
    if (!listed.caught_up)
        return "the listing stopped before the end of the list";
    if (whole.set_aside > 0)
        return "rows were set aside, and their keys may be among them";
    if (!listing.stable_order && listing.traits.order != order::oldest_first && !listing.misses_no_change &&
        spans_replies(listed))
        return "an edit can move a row behind the reader in this list's order; see `stable_order` and "
               "`with_listing`";
    return {};
}

/// Why only `force` may remove them; empty if it is not needed.
inline std::string need_for_force(const walk_plan& listing, std::uint64_t surplus, std::uint64_t held) {
    if (has_bounds(listing))
        return "they may only lie outside the policy's `from` and `until`; use `force`";
    if (surplus * 2 > held)
        return cat({surplus, " of ", held, " rows is more than half of the stream; use `force`"});
    return {};
}

/// With `restart`, the stored checkpoint has expired and is replaced.
template <class Row, class Store>
reconcile_report reconcile_in(mirror_run<Row, Store>& run, const source_parts<Row>& feed,
                              const reconcile_settings& wanted, bool restart) {
    reconcile_report result;
    auto audit = run.target().audit(run.stream());
    // No checkpoint is saved before the removals: after a restart, nothing else would make up for them.
    std::optional<checkpoint> latest;
    const auto repair = [&](batch<Row>& listed) {
        const differences found = audit.see(listed);
        result.missing += found.missing;
        result.differing += found.differing;
        if (auto given = std::exchange(access::state(listed).checkpoint, std::nullopt))
            latest = std::move(given);
        if (!wanted.dry_run)
            run.commit(listed);
    };
    const source_parts<Row>& listing = feed.listing ? *feed.listing : feed;
    const std::uint64_t held_before = audit.totals().stored;
    report listed = run.walk(listing, std::nullopt, repair);

    // Catching up first means that a row that was written during the listing is not taken for deleted.
    const std::optional<checkpoint> after_listing = feed.listing ? std::nullopt : latest;
    bool caught_up = !feed.plan->policy;
    if (!caught_up && run.stored() && !restart) {
        latest = run.stored();
        caught_up = run.walk_on(feed, repair);
    }
    if (!caught_up)
        run.walk(feed, latest = after_listing, repair);

    if (const report last = run.counts(); last.completeness < listed.completeness) {
        listed.completeness = last.completeness;
        listed.reason = last.reason;
    }

    const auto count_surplus = [&](const report& walked) {
        result.surplus = audit.totals().unseen;
        if (result.surplus > 0)
            result.kept_because = doubt_about(*feed.plan, *listing.plan, walked, run.counts());
    };
    count_surplus(listed);
    // A server's token or link may only hold an offset, and then a deletion hides a row. So a second listing
    // must lack it too.
    if (result.surplus > 0 && result.kept_because.empty() && !listing.plan->misses_no_change &&
        listed.completeness == completeness::server_cursor && spans_replies(listed)) {
        const std::optional<checkpoint> reached = latest;
        const report again = run.walk(listing, std::nullopt, repair);
        latest = reached;
        count_surplus(again);
    }
    if (result.surplus > 0 && result.kept_because.empty() && !wanted.force) {
        result.kept_because = need_for_force(*listing.plan, result.surplus, held_before);
        result.needs_force = !result.kept_because.empty();
    }
    if (!wanted.dry_run) {
        constexpr std::size_t keys_per_commit = 1000;
        batch<Row> gone;
        std::vector<std::string>& keys = access::state(gone).removals;
        while (result.kept_because.empty() &&
               !(keys = audit.unseen(keys.empty() ? "" : keys.back(), keys_per_commit)).empty())
            run.commit(gone);
        if (latest != run.stored())
            access::state(gone).checkpoint = latest;
        run.commit(gone);
    }
    result.walk = run.counts();
    result.walk.completeness = listed.completeness;
    result.walk.reason = listed.reason;
    return result;
}

} // namespace detail

/// Lists everything, repairs what is missing or differs, catches up on changes, and removes what the
/// server no longer has. It removes only after a listing that is complete and not unproven, in an order
/// where an edit cannot jump behind the reader.
template <page_source Source, auditable_store<detail::row_of<Source>> Store>
reconcile_report reconcile(Source&& source, Store&& target, const reconcile_settings& wanted = {},
                           const options& settings = {}) {
    const auto feed = detail::erased(std::forward<Source>(source));
    [[maybe_unused]] const auto held = detail::take_lease(target, feed.stream(), settings);
    detail::mirror_run<detail::row_of<Source>, std::remove_reference_t<Store>> run(target, feed.stream(),
                                                                                   settings);
    return run.reporting([&] { return detail::reconcile_in(run, detail::parts_of(feed), wanted, false); });
}

} // namespace pagewalk
