#pragma once

#include <pagewalk/detail/walk/walk_plan.hpp>

#include <algorithm>
#include <span>

namespace pagewalk::detail {

/// The oldest and newest version in a page; nothing if it has none.
struct version_range {
    version oldest;
    version newest;
};

/// Checks a page against the order and the filter that its source declares.
PAGEWALK_NOINLINE inline version_range check_contract(std::span<const row_id> ids, const walk_plan& plan,
                                                      const version& since) {
    version_range range;
    if (plan.traits.versions == version_kind::none || (plan.traits.order == order::other && !since))
        return range;
    const bool rising = plan.traits.order == order::oldest_first;
    const bool falling = plan.traits.order == order::newest_first;
    for (const row_id& id : ids) {
        if (!id.version)
            continue;
        if (!range.newest)
            range = {id.version, id.version};
        if ((rising && id.version < range.newest) || (falling && id.version > range.oldest)) {
            fail(error_kind::broken_contract,
                 {"the list is declared ", rising ? "oldest" : "newest", " first, but row \"",
                  excerpt(id.key), "\" at ", id.version.to_string(), " follows one at ",
                  (rising ? range.newest : range.oldest).to_string()});
        }
        range = {std::min(range.oldest, id.version), std::max(range.newest, id.version)};
    }
    if (plan.filters_since && range.oldest && range.oldest.kind() == since.kind() &&
        range.oldest < earlier(since, plan.since_slack, 1)) {
        fail(error_kind::broken_contract, {"the server ignores the `since` filter: asked for rows from ",
                                           since.to_string(), ", it gave one at ", range.oldest.to_string()});
    }
    return range;
}

/// Pages that do not overlap must not go back either, or checkpoints would pass unread rows.
inline void check_pages_rise(const version_range& page, const walk_plan& plan, version& previous_oldest) {
    if (plan.traits.order != order::oldest_first || plan.rereads || !page.newest)
        return;
    if (page.newest < previous_oldest) {
        fail(error_kind::broken_contract,
             {"the list is declared oldest first, but a page that ends at ", page.newest.to_string(),
              " follows one that began at ", previous_oldest.to_string()});
    }
    previous_oldest = page.oldest;
}

} // namespace pagewalk::detail
