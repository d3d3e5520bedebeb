// Defines what window_prints.hpp declares.

#include <algorithm>

namespace pagewalk::detail {

window_prints window_prints::of(std::span<const row_id> rows) {
    window_prints made{std::vector<std::uint64_t>(rows.size()), std::vector<std::uint64_t>(rows.size()),
                       rows.empty() || rows.front().content != 0};
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::uint64_t key = hash_bytes_inline(rows[i].key);
        made.exact[i] = fingerprint(key, rows[i]);
        made.identities[i] = identity(key, rows[i]);
    }
    return made;
}

window_prints window_prints::saved_in(const position_notes& notes) {
    const bool paired = notes.identities.size() == notes.anchors.size();
    return {notes.anchors, paired ? notes.identities : std::vector<std::uint64_t>()};
}

void window_prints::save(position_notes& notes) const {
    const auto last_of = [](const std::vector<std::uint64_t>& all) {
        return std::span(all).last(std::min(all.size(), most_anchors));
    };
    notes.anchors.assign(last_of(exact).begin(), last_of(exact).end());
    notes.identities.assign(last_of(identities).begin(), last_of(identities).end());
}

} // namespace pagewalk::detail
