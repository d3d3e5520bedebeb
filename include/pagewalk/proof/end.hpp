#pragma once

// Rule 3, end: the one judge of it, for every cursor. One sign is never enough, unless it is the server's own
// word. Pages are short where rows are filtered after paging, and totals are capped, cached or estimated.

#include <pagewalk/core/detail/rules.hpp>
#include <pagewalk/proof/step.hpp>

#include <bit>
#include <cstdint>

namespace pagewalk::detail {

/// Whether a server would choose this many rows as its page size.
constexpr bool looks_like_page_size(std::uint64_t rows) {
    return rows >= 10 && (rows % 10 == 0 || rows % 25 == 0 || rows == 15 || std::has_single_bit(rows));
}

/// Whether one would choose it as a cap on results: at least `least`, and of at most so many digits and
/// zeros.
constexpr bool looks_like_cap(std::uint64_t rows, std::uint64_t least = 500,
                              std::uint64_t digits_below = 10) {
    std::uint64_t digits = rows;
    while (digits > 0 && digits % 10 == 0)
        digits /= 10;
    return rows >= least && rows <= 100'000 &&
           (digits < digits_below || digits == 25 || std::has_single_bit(rows));
}

/// What came of the request for the page after a window, from the plainest.
enum class beyond : std::uint8_t {
    not_asked,
    empty,
    repeated, ///< The last page again, or the first.
    absent,   ///< A 404 or 416.
    rejected, ///< A 400 or 422, which is also how a cap on results is enforced.
};

/// Of a covered window, which was read after all others.
struct end_signs {
    bool stated = false;    ///< The server says that it is the last.
    bool denied = false;    ///< It says that more follow.
    bool owed = false;      ///< A total counts rows that it has no room for.
    bool is_short = false;  ///< It has fewer rows than the server gives.
    bool total_met = false; ///< It ends where a total, or a count of pages, does.
    bool is_poll = false;   ///< Nothing later rests on this walk alone.
    detail::beyond beyond = detail::beyond::not_asked;
    bool promised = false;    ///< The page beyond was empty, yet said that rows follow it.
    std::uint64_t length = 0; ///< How many rows were asked through.

    // When a window that holds its last row was read after the page beyond:
    bool half_empty = false; ///< That window has room for as many rows again.
    bool unmoved = false;    ///< It is the same window, and ends on the same row...
    bool no_entry = false;   ///< ...and no row can have entered before that row meanwhile.
    bool only_page = false;  ///< It begins the list, and no position has been seen to give other rows.
};

inline constexpr const char* may_be_refused_cap =
    "the server refuses to go past a full page, so that may be a cap on results; declare the `cap`, or if the "
    "list ends there, its `total` or `more`";

inline void judge_end(const end_signs& seen, findings& found) {
    const bool nothing_beyond = seen.beyond != beyond::not_asked;
    const bool agree = seen.is_short && seen.total_met && !seen.denied && (seen.is_poll || nothing_beyond);
    const bool waived = (seen.is_short && !applies(rule::short_page_alone)) ||
                        (seen.total_met && !applies(rule::total_alone)) ||
                        (nothing_beyond && !applies(rule::nothing_alone));
    found.rejected = seen.beyond == beyond::rejected && !seen.stated;
    if (seen.promised && seen.denied && !seen.stated)
        return;
    if (seen.promised && !seen.stated) {
        found.suspect("the list ends on an empty page, which says that more rows follow");
        found.lasts = true; // The next walk may give up at the same place.
    }
    if (seen.stated || agree || waived || (nothing_beyond && seen.half_empty && !seen.denied && !seen.owed)) {
        found.ended = true;
        return;
    }
    if (!nothing_beyond || !seen.unmoved)
        return;

    // The end is an edge that no window overlaps.
    found.ended = true;
    // The total of an only page may be no more than its length, so it does not make up for a refusal.
    const bool counted = seen.total_met && (!seen.only_page || seen.beyond <= beyond::repeated);
    const bool explained = !seen.denied && !seen.owed && (seen.is_short || seen.total_met);
    if (seen.beyond == beyond::repeated && seen.only_page && !explained) {
        found.kind = error_kind::broken_contract;
        found.missing =
            "the server ignores the position, and gives the same rows for each; check the cursor's "
            "`param`. If it repeats its last page, declare `total` or `more`";
    } else if (seen.beyond > beyond::empty && seen.denied) {
        found.missing = "the server says that more rows follow, but gives none of them; declare its `cap`";
    } else if (seen.beyond == beyond::rejected && !explained) {
        found.missing = may_be_refused_cap;
    } else if (seen.beyond == beyond::rejected && !seen.is_short && looks_like_cap(seen.length)) {
        found.owes_cap_test = true; // The total may be capped too.
    } else if (!counted &&
               (!seen.no_entry || seen.owed || (!seen.is_short && seen.beyond != beyond::empty))) {
        found.suspect("no window overlaps the end, so it was checked only by reading the page before again",
                      true);
    }
}

} // namespace pagewalk::detail
