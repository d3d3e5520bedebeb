#pragma once

// A window is the rows of one reply. Here they are hashes, so that windows can be kept and compared.

#include <pagewalk/core/page.hpp>
#include <pagewalk/core/position.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace pagewalk::detail {

struct window_prints {
    std::vector<std::uint64_t> exact{};      ///< Each row's `fingerprint`: key, version and content.
    std::vector<std::uint64_t> identities{}; ///< Its `identity`. Empty in a position of format 1.
    bool has_content = true;                 ///< If not, `exact` says no more than `identities`.

    PAGEWALK_NOINLINE static window_prints of(std::span<const row_id> rows) {
        window_prints made{std::vector<std::uint64_t>(rows.size()), std::vector<std::uint64_t>(rows.size()),
                           rows.empty() || rows.front().content != 0};
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const std::uint64_t key = hash_bytes_inline(rows[i].key);
            made.exact[i] = fingerprint(key, rows[i]);
            made.identities[i] = identity(key, rows[i]);
        }
        return made;
    }

    /// The rows that `save` put into a position.
    static window_prints saved_in(const position_notes& notes) {
        const bool paired = notes.identities.size() == notes.anchors.size();
        return {notes.anchors, paired ? notes.identities : std::vector<std::uint64_t>()};
    }

    /// Puts the last rows into a position, for a resumed walk to join.
    void save(position_notes& notes) const {
        const auto last_of = [](const std::vector<std::uint64_t>& all) {
            return std::span(all).last(std::min(all.size(), most_anchors));
        };
        notes.anchors.assign(last_of(exact).begin(), last_of(exact).end());
        notes.identities.assign(last_of(identities).begin(), last_of(identities).end());
    }

    [[nodiscard]] std::size_t size() const { return exact.size(); }
    [[nodiscard]] bool empty() const { return exact.empty(); }
};

} // namespace pagewalk::detail
