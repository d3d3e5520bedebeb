#pragma once

// Says which windows lie in the stretch that begins the list. It has no heuristics and does no I/O.
//
// A window holds every row that lay between its first and its last when it was read. So two windows that
// share a row which has not moved cover one stretch, whichever was read first:
//
//     [A B C]    [C D E]    [E F]     one stretch: no row that stayed put is missing from A to F
//     [A B C]      [D E F]            two: a row between C and D may have slid behind the reader
//
// Rows are compared by membership, never by the order of their keys, which follows the server's collation.

#include <pagewalk/core/detail/rules.hpp>
#include <pagewalk/cursor/detail/window_prints.hpp>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>

namespace pagewalk::detail {

/// How sure it is that a row which two windows share has not moved.
enum class likeness : std::uint8_t {
    none,
    lone_row,   ///< One key and version recur. Two edits can share a tick.
    neighbours, ///< Two of them recur, side by side in both.
    unchanged,  ///< The content recurs too, and the windows do not disagree on the row before it.
};

/// The best row that two windows share.
struct shared_row {
    likeness strength = likeness::none;
    std::size_t in_first = 0;
    std::size_t in_second = 0;
};

PAGEWALK_DECL shared_row compare(const window_prints& first, const window_prints& second);

class coverage {
public:
    /// How a window meets the stretch.
    struct join {
        likeness strength = likeness::none;
        std::size_t row = 0;    ///< The shared row's place in the window.
        std::int64_t start = 0; ///< About how many rows of the stretch lie before the window.
    };

    /// The best way in which `rows` meets the stretch. Only windows whose rows were handed over are in it.
    [[nodiscard]] PAGEWALK_DECL join meet(const window_prints& rows) const;

    /// Adds a window of the stretch: it begins the list, or `meet` found it to lie at `start`. Waiting
    /// windows join in turn, if they share a row at least as sure as `needed`.
    PAGEWALK_DECL void extend(window_prints rows, std::int64_t start, likeness needed);

    /// Adds a window that does not meet the stretch yet, and returns its number.
    PAGEWALK_DECL std::uint64_t add_waiting(window_prints rows);

    /// Whether the window of that number has joined the stretch.
    [[nodiscard]] PAGEWALK_DECL bool covers(std::uint64_t number) const;

private:
    struct kept_window {
        window_prints rows;
        std::int64_t start;
        bool covered;
        std::uint64_t number;
    };

    PAGEWALK_DECL static join meet(const kept_window& kept, const window_prints& rows);

    /// Forgetting can only make a window fail to join. The first stays, as servers repeat it past the end.
    PAGEWALK_DECL void forget_old_windows();

    std::deque<kept_window> windows_;
    std::uint64_t waiting_ = 0;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/cursor/detail/coverage.ipp>
#endif
