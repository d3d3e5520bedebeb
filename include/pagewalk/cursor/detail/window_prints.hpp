#pragma once

// A window is the rows of one reply. Here they are hashes, so that windows can be kept and compared.

#include <pagewalk/core/page.hpp>
#include <pagewalk/core/position.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace pagewalk::detail {

struct window_prints {
    std::vector<std::uint64_t> exact{};      ///< Each row's `fingerprint`: key, version and content.
    std::vector<std::uint64_t> identities{}; ///< Its `identity`. Empty in a position of format 1.
    bool has_content = true;                 ///< If not, `exact` says no more than `identities`.

    PAGEWALK_DECL static window_prints of(std::span<const row_id> rows);

    /// The rows that `save` put into a position.
    PAGEWALK_DECL static window_prints saved_in(const position_notes& notes);

    /// Puts the last rows into a position, for a resumed walk to join.
    PAGEWALK_DECL void save(position_notes& notes) const;

    [[nodiscard]] std::size_t size() const { return exact.size(); }
    [[nodiscard]] bool empty() const { return exact.empty(); }
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/cursor/detail/window_prints.ipp>
#endif
