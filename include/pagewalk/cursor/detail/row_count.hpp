#pragma once

// Holds the rows that a walk by position has read against the list's length. Overlap cannot see a row that
// swaps places with a tied one, but the count can.

#include <pagewalk/core/detail/rules.hpp>
#include <pagewalk/cursor/detail/fingerprint_set.hpp>
#include <pagewalk/cursor/detail/page_size.hpp>
#include <pagewalk/cursor/detail/window_geometry.hpp>
#include <pagewalk/cursor/detail/window_prints.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pagewalk::detail {

struct row_count {
    fingerprint_set seen{};
    std::uint64_t accounted = 0;          ///< Distinct rows read, and those that short pages explain.
    std::optional<std::uint64_t> total{}; ///< The latest that was given. Nothing once rows have passed it.
    std::uint64_t lowest_total = UINT64_MAX;
    bool from_top = true;
    bool total_moved = false;
    bool total_passed = false;
    bool reordered = false; ///< Unchanged rows came again in another order.

    void note_total(std::optional<std::uint64_t> given) {
        if (given && !total_passed) {
            total_moved = total_moved || (total && total != given);
            total = given;
        }
    }

    /// The total is capped, stale or only the page's length, and is not believed from now on.
    void drop_total() {
        total_passed = true;
        total.reset();
    }

    /// Counts a window's rows, and returns how many of them had not been seen.
    PAGEWALK_NOINLINE std::size_t add(const window_prints& rows) {
        seen.reserve(rows.size() * 4);
        const std::size_t unseen = seen.insert_all(rows.identities);
        accounted += unseen;
        return unseen;
    }

    /// Counts rows that a short page hid after `end`. Those past the total make up for none within it.
    void add_hidden(std::uint64_t end, std::uint64_t rows) {
        accounted += total_moved ? rows : std::min(rows, lowest_total - std::min(lowest_total, end));
    }

    [[nodiscard]] bool steady() const { return total && !total_moved; }

    /// How many of the rows before `end` were never read. Where the length moves or is not known, inserts
    /// explain any number, unless rows have been seen to change places. A total that the pages have passed
    /// is still the least that there must be.
    [[nodiscard]] std::uint64_t lacking(std::uint64_t end) const {
        const bool has_least = total_passed && !total_moved && lowest_total != UINT64_MAX;
        if (!from_top || !(steady() || reordered || has_least) || !applies(rule::count_rows))
            return 0;
        const std::uint64_t owed = has_least && !reordered ? std::min(end, lowest_total) : end;
        return owed - std::min(owed, accounted);
    }
};

inline constexpr std::string_view fewer_than_total =
    "the list gave fewer rows than its total: tied rows change their order, or the server holds rows back";

/// Whether the total counts rows after `last`, which ends the list. Rows that were filtered out of that
/// window explain a few, unless it ends at a round number, as a cap on results does.
inline bool stops_short(const window& last, std::optional<std::uint64_t> total, bool numbered) {
    if (!total || *total <= last.end() || !applies(rule::count_rows))
        return false;
    const std::uint64_t offset = numbered ? (last.page - 1) * last.asked : last.offset;
    const bool within = *total <= last.reach() || (*total > offset && *total <= offset + last.asked);
    return !within || (looks_like_page_size(last.end()) && last.end() % 50 == 0);
}

/// Whether unchanged rows of `earlier` stand in `later` in another order. `known` rows of `later` were seen
/// before. With `rows_differ`, a row counts as unchanged if its version is.
PAGEWALK_DECL bool in_other_order(const window_prints& earlier, const window_prints& later, std::size_t known,
                                  bool rows_differ);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/cursor/detail/row_count.ipp>
#endif
