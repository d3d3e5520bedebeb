#pragma once

// Rule 5, identity. Two different rows with one key in one reply mean that the key is no key: a store would
// keep one of them.

#include <pagewalk/core/detail/latest_reads.hpp>
#include <pagewalk/core/detail/page_bytes.hpp>

#include <cstddef>

namespace pagewalk::detail {

/// A row's removal, or a patch to it, may well follow it.
PAGEWALK_NOINLINE inline void require_unique_keys(const page_bytes& page) {
    const std::vector<row_id>& ids = page.ids;
    latest_reads seen(ids.size());
    for (std::size_t later = 0; later < ids.size(); ++later) {
        const row_id& id = ids[later];
        const bool known = seen.contains(id.key);
        if (!seen.admit(id.key, digest(id)) || !known || id.change != change::upsert)
            continue;
        std::size_t before = later - 1;
        while (ids[before].key != id.key)
            --before;
        if (ids[before].change == change::upsert) {
            fail(error_kind::bad_row,
                 {"rows ", before, " and ", later, " of one reply differ, and share the key \"",
                  excerpt(id.key), "\", so a mirror would keep only one; choose a `key` that is unique, ",
                  "of several fields if need be"});
        }
    }
}

} // namespace pagewalk::detail
