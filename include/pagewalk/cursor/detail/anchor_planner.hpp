#pragma once

// Chooses the versions that `reanchor` asks from. If `anchor_proof` does not admit the page from one, the
// walk goes back to an earlier row's version. So a stale index, a rounded timestamp or a misread filter costs
// requests, but no rows.

#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/proof/join.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace pagewalk::detail {

class anchor_planner {
public:
    PAGEWALK_DECL void start(const position& at);
    PAGEWALK_DECL static void require_versions(const page_info& page);

    /// The page from the anchor did not join. Moves `at` to the first page from an earlier version.
    PAGEWALK_DECL bool goes_back(position& at, bool had_rows);

    /// Takes the inner cursor's step. Returns whether `at` is now the first page from a later version.
    PAGEWALK_DECL bool moves_on(position& at, const page_info& page, const step& made);

private:
    /// The version to go on from; nothing if the page offers none.
    [[nodiscard]] PAGEWALK_DECL version choose(const page_info& page) const;
    PAGEWALK_DECL void ask_from(position& at, const version& since);

    window last_;
    /// Versions to go back to, oldest first. The first is where the walk began. Empty while it asks from
    /// there.
    std::vector<version> earlier_;
    version missed_;                 // The newest anchor that did not join. Only a later one is tried.
    std::uint64_t longest_ = 0;      // The most rows in a page.
    std::uint64_t pages_wasted_ = 0; // To a coarse filter, and not yet made up for.
    bool on_first_page_ = true;
    bool cautious_ = false; // An anchor has missed, so the next ones leave a version to spare.
    bool gave_up_ = false;  // None has joined, so the inner cursor pages to the end.
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/cursor/detail/anchor_planner.ipp>
#endif
