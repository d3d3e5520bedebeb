#pragma once

#include <pagewalk/core/batch.hpp>
#include <pagewalk/core/detail/latest_reads.hpp>
#include <pagewalk/core/page.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Steps that narrow a page's rows to those that are handed over.
namespace pagewalk::detail {

/// Sets removals and patches apart, and drops what a later row of the page overrides, so that applying
/// them kind by kind gives what applying them in order would.
PAGEWALK_NOINLINE inline void sort_changes(batch_state& page) {
    const std::vector<row_id>& ids = page.bytes->ids;
    if (std::all_of(page.kept.begin(), page.kept.end(),
                    [&ids](std::uint32_t i) { return ids[i].change == change::upsert; }))
        return;
    latest_reads overridden(page.kept.size());
    std::vector<std::uint32_t> upserts;
    std::vector<std::uint32_t> patches;
    for (auto i = page.kept.rbegin(); i != page.kept.rend(); ++i) {
        const row_id& id = ids[*i];
        if (id.key.empty())
            fail(error_kind::bad_setting, {"removals and patches need rows with a key"});
        if (id.change == change::patch) {
            if (!overridden.contains(id.key))
                patches.push_back(*i);
        } else if (overridden.admit(id.key, overridden.hash(id.key), 0)) {
            if (id.change == change::upsert)
                upserts.push_back(*i);
            else
                page.removals.emplace_back(id.key);
        }
    }
    std::reverse(page.removals.begin(), page.removals.end());
    page.kept.assign(upserts.rbegin(), upserts.rend());
    page.kept.insert(page.kept.end(), patches.rbegin(), patches.rend());
    page.patches = patches.size();
}

} // namespace pagewalk::detail
