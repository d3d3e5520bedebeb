#pragma once

// What a page of a sorted list shows: that the list is in its declared order, and which versions it is past.

#include <pagewalk/core/detail/version_math.hpp>
#include <pagewalk/core/page.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <span>

namespace pagewalk::detail {

/// A row that changed before this is in its place in every index and replica.
inline version settled_before(instant started) {
    return earlier(started, std::chrono::minutes(5), 0);
}

inline bool is_recent(const version& of_row, const version& settled) {
    return settled && of_row.kind() == version_kind::time && of_row > settled;
}

/// The versions in a page; nothing if it has none.
struct version_range {
    version oldest;
    version newest;
    /// On a sorted list, the version that the reader has surely come to. A stale index shows an edited row in
    /// its old place, so on an oldest-first list it is neither the last row's nor, if possible, a recent
    /// one's.
    version passed;
};

/// Reads a sorted page from its newest end. A few rows may be newer than those on their newer side, through
/// a stale index: up to a tenth if they changed within the hour.
PAGEWALK_NOINLINE inline version_range check_order(std::span<const row_id> ids, order sorted,
                                                   instant started) {
    const bool rising = sorted == order::oldest_first;
    const version settled = settled_before(started);
    version_range range;
    std::size_t stale = 0;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        const row_id& id = ids[rising ? ids.size() - 1 - i : i];
        if (!id.version ||
            (sorted == order::other && id.version >= range.oldest && id.version <= range.newest))
            continue;
        if (sorted != order::other && range.oldest && id.version > range.oldest) {
            const bool lately = ids.size() > 2 && is_recent(id.version, started - std::chrono::hours(1));
            if (++stale <= (lately ? std::max<std::size_t>(ids.size() / 10, 1) : ids.size() / 50))
                continue;
            fail(error_kind::broken_contract,
                 {"the list is declared ", rising ? "oldest" : "newest", " first, but row \"",
                  excerpt(id.key), "\" at ", id.version.to_string(), rising ? " comes before" : " follows",
                  " one at ", range.oldest.to_string()});
        }
        if (range.oldest && (!range.passed || is_recent(range.passed, settled)))
            range.passed = id.version;
        range.oldest = range.oldest ? std::min(range.oldest, id.version) : id.version;
        range.newest = std::max(range.newest, id.version);
    }
    if (!rising || (!range.passed && !is_recent(range.oldest, settled)))
        range.passed = range.oldest;
    return range;
}

} // namespace pagewalk::detail
