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

#include <pagewalk/detail/base/rules.hpp>
#include <pagewalk/detail/paging/window_prints.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <unordered_map>
#include <utility>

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

PAGEWALK_NOINLINE inline shared_row compare(const window_prints& first, const window_prints& second) {
    const bool has_content = first.has_content && second.has_content;
    // The usual case needs no table: the second window begins inside the first.
    for (std::size_t i = first.size(); has_content && !second.empty() && i-- > 0;) {
        if (first.exact[i] == second.exact.front())
            return {likeness::unchanged, i, 0};
    }
    const bool by_identity = !first.identities.empty() && !second.identities.empty();
    std::unordered_map<std::uint64_t, std::size_t> place_in_first;
    for (std::size_t i = 0; i < first.size(); ++i)
        place_in_first.emplace((by_identity ? first.identities : first.exact)[i], i);

    shared_row best;
    shared_row previous;
    for (std::size_t j = 0; j < second.size(); ++j) {
        const auto found = place_in_first.find((by_identity ? second.identities : second.exact)[j]);
        if (found == place_in_first.end())
            continue;
        const std::size_t i = found->second;
        const bool paired =
            previous.strength != likeness::none && previous.in_first + 1 == i && previous.in_second + 1 == j;
        previous = {paired ? likeness::neighbours : likeness::lone_row, i, j};
        if ((has_content && first.exact[i] == second.exact[j] && (paired || i == 0)) ||
            !applies(rule::unmoved_row))
            previous.strength = likeness::unchanged;
        best = previous.strength >= best.strength ? previous : best;
    }
    return best;
}

class coverage {
public:
    /// How a window meets the stretch.
    struct join {
        likeness strength = likeness::none;
        std::size_t row = 0;    ///< The shared row's place in the window.
        std::int64_t start = 0; ///< About how many rows of the stretch lie before the window.
    };

    /// The best way in which `rows` meets the stretch. Only windows whose rows were handed over are in it.
    [[nodiscard]] join meet(const window_prints& rows) const {
        join best;
        for (auto kept = windows_.rbegin(); kept != windows_.rend() && best.strength != likeness::unchanged;
             ++kept) {
            if (const join found = kept->covered ? meet(*kept, rows) : join(); found.strength > best.strength)
                best = found;
        }
        return best;
    }

    /// Adds a window of the stretch: it begins the list, or `meet` found it to lie at `start`. Waiting
    /// windows join in turn, if they share a row at least as sure as `needed`.
    void extend(window_prints rows, std::int64_t start, likeness needed) {
        windows_.push_back({std::move(rows), start, true, 0});
        for (bool grew = true; std::exchange(grew, false);) {
            for (kept_window& each : windows_) {
                if (const join found = each.covered ? join() : meet(each.rows); found.strength >= needed) {
                    each.start = found.start;
                    each.covered = grew = true;
                }
            }
        }
        forget_old_windows();
    }

    /// Adds a window that does not meet the stretch yet, and returns its number.
    std::uint64_t add_waiting(window_prints rows) {
        windows_.push_back({std::move(rows), 0, false, ++waiting_});
        forget_old_windows();
        return waiting_;
    }

    /// Whether the window of that number has joined the stretch.
    [[nodiscard]] bool covers(std::uint64_t number) const {
        return std::any_of(windows_.begin(), windows_.end(), [number](const kept_window& each) {
            return each.number == number && each.covered;
        });
    }

private:
    struct kept_window {
        window_prints rows;
        std::int64_t start;
        bool covered;
        std::uint64_t number;
    };

    static join meet(const kept_window& kept, const window_prints& rows) {
        const shared_row found = compare(kept.rows, rows);
        return {found.strength, found.in_second,
                kept.start + static_cast<std::int64_t>(found.in_first) -
                    static_cast<std::int64_t>(found.in_second)};
    }

    /// Forgetting can only make a window fail to join. The first stays, as servers repeat it past the end.
    void forget_old_windows() {
        const std::size_t rows_each = std::max<std::size_t>(windows_.back().rows.size(), 1);
        while (windows_.size() > std::clamp<std::size_t>(2048 / rows_each, 6, 64))
            windows_.erase(windows_.begin() + 1);
    }

    std::deque<kept_window> windows_;
    std::uint64_t waiting_ = 0;
};

} // namespace pagewalk::detail
