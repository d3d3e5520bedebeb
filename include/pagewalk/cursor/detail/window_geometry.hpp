#pragma once

// Which windows a server can be asked for, and where its replies are thought to lie. All of it is belief:
// where it is wrong, a window fails to join, and requests are wasted.
//
// With offsets any window can be asked for. With page numbers the size places it: after 100 rows, page 2 of
// size 99 starts on the last of them.

#include <pagewalk/core/page.hpp>
#include <pagewalk/core/position.hpp>

#include <algorithm>
#include <cstdint>

namespace pagewalk::detail {

struct window {
    std::uint64_t page = 1;
    std::uint64_t asked = 0; ///< The size in the request.
    std::uint64_t offset = 0;
    std::uint64_t size = 0; ///< How many rows the server is known to give for that.
    std::uint64_t rows = 0;

    [[nodiscard]] std::uint64_t end() const { return offset + rows; }
    [[nodiscard]] std::uint64_t reach() const { return offset + size; }
};

/// The windows that a server takes, from the freest.
enum class grid : std::uint8_t {
    any_offset,
    aligned, ///< Any size, at a multiple of that size.
    fixed,   ///< Only the size of the first page, at a multiple of it.
    none,    ///< Not even that overlaps the last window.
};

struct window_geometry {
    bool numbered;
    std::uint64_t usual;       ///< The size of the first request: as set, or less if that was refused.
    std::uint64_t longest = 0; ///< What the server has given or echoed for it.
    grid takes = numbered ? grid::aligned : grid::any_offset;
    bool takes_other_sizes = false; ///< It has filled or echoed a size other than the usual.

    [[nodiscard]] std::uint64_t size() const { return longest > 0 ? longest : usual; }

    /// Learns from the reply to `asked`, and says where it lies.
    window locate(const position& asked, const page_info& page) {
        const std::uint64_t rows = page.rows.size();
        const std::uint64_t echo = page.size.value_or(0);
        const bool exceeds = std::max(rows, echo) > asked.size;
        if (numbered && (exceeds || page.fixed_size))
            takes = grid::fixed;
        takes_other_sizes = takes_other_sizes || (asked.size != usual && std::max(rows, echo) == asked.size);
        const bool is_usual = asked.size == usual || exceeds;
        if (echo >= rows && echo > 0 && (is_usual || echo != asked.size))
            longest = echo;
        else if (is_usual)
            longest = std::max(longest, rows);
        const std::uint64_t used = is_usual ? size() : std::max(rows, std::min(asked.size, size()));
        return {asked.page, asked.size, numbered ? (asked.page - 1) * used : asked.offset, used, rows};
    }

    [[nodiscard]] window front() const { return {1, usual, 0, size()}; }

    /// The window that follows `before` with no overlap, asked for in the same way.
    [[nodiscard]] window after(const window& before) const {
        const std::uint64_t span = before.asked == usual ? size() : before.size;
        return {before.page + 1, before.asked, numbered ? before.page * span : before.offset + span, span};
    }

    /// The window on this grid that holds the row at `start`, and reaches furthest.
    [[nodiscard]] window holding(std::uint64_t start, grid on) const {
        const std::uint64_t most = size();
        if (on == grid::any_offset)
            return {(start / usual) + 1, usual, start, most};
        window best{(start / most) + 1, on == grid::aligned ? most : usual, start / most * most, most};
        for (std::uint64_t tried = most - 1;
             on == grid::aligned && tried * 2 >= most && start + tried > best.reach(); --tried) {
            const window candidate{(start / tried) + 1, tried, start / tried * tried, tried};
            best = candidate.reach() > best.reach() ? candidate : best;
        }
        return best.offset == 0 ? front() : best;
    }
};

} // namespace pagewalk::detail
