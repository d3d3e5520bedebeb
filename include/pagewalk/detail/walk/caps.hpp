#pragma once

// Gets past a declared cap on results. A query is left before it reaches the cap, and narrower ones read the
// rest: on a sorted list one from the last version read, and on any other two halves.

#include <pagewalk/detail/walk/slices.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

namespace pagewalk::detail {

class capped_query {
public:
    /// Takes a page that has no gap before it.
    void note(const version_range& page) {
        if (!page.newest)
            return;
        seen_.oldest = seen_.oldest ? std::min(seen_.oldest, page.oldest) : page.oldest;
        seen_.newest = std::max(seen_.newest, page.newest);
        seen_.reached = page.reached;
        rounding_ = std::min({rounding_, possible_rounding(page.oldest), possible_rounding(page.newest)});
    }

    /// The slices that hold what a query for `part` has not read, rising; none if it cannot be narrowed.
    [[nodiscard]] PAGEWALK_COLD std::vector<slice> rest_of(const slice& part, order sorted) const {
        if (!seen_.newest)
            return {};
        const auto inside = [&part](const version& cut) {
            return cut > part.from && (!part.to || cut < part.to);
        };
        const bool timed = seen_.newest.kind() == version_kind::time;
        if (sorted == order::oldest_first) {
            if (const version cut = earlier(seen_.reached, rounding_, 0); cut > part.from)
                return {{.from = cut, .to = part.to}};
        } else if (sorted == order::newest_first) {
            if (const version cut = timed ? seen_.oldest.time() + rounding_ : seen_.oldest;
                !part.to || cut < part.to)
                return {{.from = part.from, .to = cut}};
        } else if (timed) {
            const instant middle = seen_.oldest.time() + ((seen_.newest.time() - seen_.oldest.time()) / 2);
            for (const instant cut : {instant(middle.whole_seconds()), middle + std::chrono::seconds(1)}) {
                if (inside(cut))
                    return {{.from = part.from, .to = cut}, {.from = cut, .to = part.to}};
            }
        }
        return {};
    }

    [[nodiscard]] const version& newest() const { return seen_.newest; }

    /// Whether the rows that were read span more than one version, so that a cut can be placed among them.
    [[nodiscard]] bool varied() const { return seen_.oldest != seen_.newest; }

private:
    version_range seen_;
    duration rounding_ = duration::max(); // How far the versions that are shown may lie from the truth.
};

/// The longest range to ask for: bounds are rounded outwards, and may be widened by a minute each.
inline duration usable_span(const walk_plan& plan) {
    return plan.cap.span - (2 * (plan.since_slack + std::chrono::minutes(1)));
}

/// Throws unless the list has the versions and filters that its caps need.
PAGEWALK_COLD inline void require_means_for_caps(const walk_plan& plan, const position& first) {
    const auto require = [](bool holds, std::string_view what) {
        if (!holds)
            fail(error_kind::bad_setting, {what});
    };
    const order sorted = plan.traits.order;
    const bool timed = plan.traits.versions == version_kind::time;
    require(plan.traits.versions != version_kind::none && !plan.versions_may_lack && !plan.misses_no_change,
            "a `cap` is met by ranges of versions, so every row needs one, and a sync token cannot be used");
    if (plan.cap.span != duration::zero()) {
        require(timed && plan.filters_since && plan.filters_until,
                "`cap.span` needs timestamps, `since` and `until`");
        require(usable_span(plan) > duration::zero(), "`cap.span` is too short for the bounds' resolution");
        require(first.since.kind() == version_kind::time,
                "`cap.span` needs a time to start from: set `bounds.earliest`, or the policy's `from`");
    } else {
        require(timed || sorted != order::other,
                "`cap.rows` needs timestamps, or a list that is sorted by version");
        require(
            (plan.filters_since || sorted == order::newest_first) &&
                (plan.filters_until || sorted == order::oldest_first),
            "`cap.rows` needs `since` on an oldest-first list, `until` on a newest-first one, and else both");
    }
}

} // namespace pagewalk::detail
