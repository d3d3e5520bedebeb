#pragma once

// How a position remembers the rows that were handed over before it.

#include <pagewalk/core/page.hpp>
#include <pagewalk/core/position.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace pagewalk::detail {

/// Stands for the first rows of a page, in order, whatever their content. Fixed by the format of positions.
inline std::uint64_t hash_of_rows(std::span<const row_id> ids) {
    std::uint64_t hash = 0;
    for (const row_id& id : ids)
        hash = combine(hash, id.key.empty() ? fingerprint(id) : identity(id));
    return hash;
}

/// The same with their content, as a position of format 1 has it.
inline std::uint64_t hash_of_reads(std::span<const row_id> ids) {
    std::uint64_t hash = 0;
    for (const row_id& id : ids)
        hash = combine(hash, fingerprint(id));
    return hash;
}

/// Adds rows to the latest that were handed over. It holds them whatever their order in the next reply.
PAGEWALK_NOINLINE inline void note_handed(position_notes& notes, std::span<const row_id> ids) {
    constexpr std::size_t most = 256;
    std::vector<std::uint64_t>& handed = notes.handed;
    const auto before = std::ssize(handed);
    for (const row_id& id : ids.last(std::min(ids.size(), most))) {
        if (const std::uint64_t row = identity(id);
            !id.key.empty() && std::count(handed.begin(), handed.begin() + before, row) == 0)
            handed.push_back(row);
    }
    handed.erase(handed.begin(), handed.end() - static_cast<std::ptrdiff_t>(std::min(handed.size(), most)));
}

/// Makes a position skip these, the first rows of its page.
inline void note_passed(position_notes& notes, std::span<const row_id> ids) {
    notes.passed = ids.size();
    notes.passed_hash = hash_of_rows(ids);
    if (notes.largest > 0 || !notes.anchors.empty()) // Only a cursor that overlaps meets them elsewhere.
        note_handed(notes, ids);
}

} // namespace pagewalk::detail
