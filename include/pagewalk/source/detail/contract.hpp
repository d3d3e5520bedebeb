#pragma once

// Checks each page against the order and the filter that its source declares.

#include <pagewalk/core/detail/version_math.hpp>
#include <pagewalk/source/detail/walk_plan.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <span>

namespace pagewalk::detail {

/// The versions in a page; nothing if it has none.
struct version_range {
    version oldest;
    version newest;
    /// On an oldest-first list, the version of the last row but one. The last may be stale.
    version reached;
};

[[noreturn]] PAGEWALK_COLD inline void fail_order(bool rising, const row_id& first, const row_id& second) {
    fail(error_kind::broken_contract,
         {"the list is declared ", rising ? "oldest" : "newest", " first, but row \"", excerpt(second.key),
          "\" at ", second.version.to_string(), " follows one at ", first.version.to_string()});
}

/// Reads a sorted page from its newest end. A stale index shows an edited row in its old place, so a few
/// rows may be newer than those on their newer side: up to a tenth if they changed within the hour.
PAGEWALK_NOINLINE inline version_range check_order(std::span<const row_id> ids, bool rising,
                                                   instant started) {
    version_range range;
    const row_id* oldest = nullptr;
    std::size_t stale = 0;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const row_id& id = ids[rising ? ids.size() - 1 - i : i];
        if (!id.version)
            continue;
        if (oldest == nullptr) {
            range.newest = id.version;
        } else if (id.version > oldest->version) {
            const bool recent = id.version.kind() == version_kind::time && ids.size() > 2 &&
                                id.version.time() > started - std::chrono::hours(1);
            if (++stale > (recent ? std::max<std::size_t>(ids.size() / 10, 1) : ids.size() / 50))
                fail_order(rising, rising ? id : *oldest, rising ? *oldest : id);
            continue;
        } else if (!range.reached) {
            range.reached = id.version;
        }
        oldest = &id;
    }
    range.oldest = oldest != nullptr ? oldest->version : version();
    range.reached = range.reached ? range.reached : range.newest;
    return range;
}

PAGEWALK_NOINLINE inline version_range range_of(std::span<const row_id> ids) {
    version_range range;
    for (const row_id& id : ids) {
        if (id.version && (id.version < range.oldest || !range.oldest))
            range.oldest = id.version;
        if (id.version > range.newest)
            range.newest = id.version;
    }
    return range;
}

/// Throws if the page holds a row from well before `at.since`. A row that is shown in whole minutes may
/// truly lie most of a minute later.
inline void check_since(const version_range& page, const walk_plan& plan, const position& at) {
    if (!plan.filters_since || !page.oldest || page.oldest.kind() != at.since.kind())
        return;
    const std::int64_t widened = at.notes.spelling.widen;
    const duration slack = std::max(plan.since_slack, possible_rounding(page.oldest));
    if (page.oldest < earlier(at.since, slack + std::chrono::seconds(widened), 1 + widened)) {
        fail(error_kind::broken_contract,
             {"the server ignores the `since` filter: asked for rows from ", at.since.to_string(),
              ", it gave one at ", page.oldest.to_string()});
    }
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
