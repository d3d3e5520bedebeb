#pragma once

#include <pagewalk/core/batch.hpp>
#include <pagewalk/core/page.hpp>
#include <pagewalk/detail/rows/latest_reads.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Steps that narrow a page's rows to those that are handed over.
namespace pagewalk::detail {

/// Keeps the rows that differ from the last read of their key.
PAGEWALK_NOINLINE inline void keep_new_reads(std::span<const row_id> ids, latest_reads& memory,
                                             std::vector<std::uint32_t>& kept) {
    // Hashing a few rows ahead lets their buckets load side by side.
    constexpr std::size_t lookahead = 32;
    std::array<std::uint64_t, lookahead> hashes{};
    kept.resize(ids.size());
    std::size_t count = 0;
    for (std::size_t first = 0; first < ids.size(); first += lookahead) {
        const auto group = ids.subspan(first, std::min(lookahead, ids.size() - first));
        for (std::size_t i = 0; i < group.size(); ++i)
            memory.prefetch(hashes[i] = memory.hash(group[i].key));
        for (std::size_t i = 0; i < group.size(); ++i) {
            kept[count] = static_cast<std::uint32_t>(first + i);
            count += memory.admit(group[i].key, hashes[i], digest(group[i])) ? 1U : 0U;
        }
    }
    kept.resize(count);
}

/// Stands for the first rows of a page, in order. Fixed by the format of positions.
inline std::uint64_t hash_of_rows(std::span<const row_id> ids) {
    std::uint64_t hash = 0;
    for (const row_id& id : ids)
        hash = combine(hash, fingerprint(id));
    return hash;
}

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
