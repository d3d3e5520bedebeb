// Defines what passed_rows.hpp declares.

#include <algorithm>
#include <cstddef>
#include <vector>

namespace pagewalk::detail {

void note_passed(position_notes& notes, std::span<const row_id> ids) {
    notes.passed = ids.size();
    notes.passed_hash = hash_of_rows(ids);
    note_handed(notes.handed, ids);
}

std::uint64_t hash_of_rows(std::span<const row_id> ids) {
    std::uint64_t hash = 0;
    for (const row_id& id : ids)
        hash = combine(hash, id.key.empty() ? fingerprint(id) : identity(id));
    return hash;
}

std::uint64_t hash_of_reads(std::span<const row_id> ids) {
    std::uint64_t hash = 0;
    for (const row_id& id : ids)
        hash = combine(hash, fingerprint(id));
    return hash;
}

void note_handed(std::vector<std::uint64_t>& handed, std::span<const row_id> ids) {
    constexpr std::size_t most = 256;
    const auto before = std::ssize(handed);
    for (const row_id& id : ids.last(std::min(ids.size(), most))) {
        if (const std::uint64_t row = identity(id);
            !id.key.empty() && std::count(handed.begin(), handed.begin() + before, row) == 0)
            handed.push_back(row);
    }
    handed.erase(handed.begin(), handed.end() - static_cast<std::ptrdiff_t>(std::min(handed.size(), most)));
}

} // namespace pagewalk::detail
