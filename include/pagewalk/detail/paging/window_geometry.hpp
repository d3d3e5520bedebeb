#pragma once

#include <pagewalk/core/page.hpp>
#include <pagewalk/core/position.hpp>

#include <algorithm>
#include <cstdint>

namespace pagewalk::detail {

/// Where a reply lies in the list.
struct window {
    std::uint64_t offset = 0;
    std::uint64_t size = 0; ///< How many rows it could have held.
    std::uint64_t rows = 0;

    [[nodiscard]] std::uint64_t end() const { return offset + rows; }
};

/// Which windows a server can be asked for, learned from its replies. With offsets any can. With page
/// numbers the size places the window: after 100 rows, page 2 of size 99 starts on the last of them.
class window_geometry {
public:
    window_geometry(bool numbered, std::uint64_t size) : numbered_(numbered), size_(size) {}

    [[nodiscard]] bool numbered() const { return numbered_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    [[nodiscard]] std::uint64_t longest() const { return longest_; }

    /// Takes `size` for the most that the server gives.
    void settle(std::uint64_t size) { size_ = longest_ = size; }
    void limit(std::uint64_t size) { size_ = size; }

    /// Takes over what an earlier walk had learned when it stopped `at`.
    void resume(position& at) {
        at.size = at.size > 0 ? at.size : size_;
        settle(std::max(at.size, at.notes.largest));
        fixed_ = at.notes.fixed_size;
    }

    /// Where the reply to `asked` lies.
    window locate(const position& asked, const page_info& page) {
        const std::uint64_t rows = page.rows.size();
        std::uint64_t used = page.size.value_or(0) > 0 ? page.size.value_or(0) : asked.size;
        fixed_ = fixed_ || page.fixed_size || used > asked.size || rows > used;
        if (rows > used)
            used = std::max(rows, longest_);
        if (used != asked.size)
            size_ = used < asked.size ? used : std::max(size_, used);
        return {numbered_ ? (asked.page - 1) * used : asked.offset, used, rows};
    }

    /// Notes a reply that was shown to lie where it was thought to.
    void confirm(const window& got) {
        longest_ = std::max(longest_, got.rows);
        varies_ = varies_ || (got.rows == got.size && got.size < size_);
    }

    /// Aims at the window that starts at or before `start` and reaches furthest, if that is past `beyond`.
    bool aim(position& at, std::uint64_t start, std::uint64_t beyond) const {
        return aim(at, start, beyond, size_);
    }

    /// Aims at a window that holds the row at `start`. Until the size is known to count, it asks for
    /// one row less, so that a server that ignores it gives itself away.
    void aim_back(position& at, std::uint64_t start) const {
        aim(at, start, start, numbered_ && !fixed_ && !varies_ && size_ > 2 ? size_ - 1 : size_);
    }

    /// Aims at the window that follows `got` with no overlap.
    void aim_after(position& at, const window& got) const {
        ask(at, {numbered_ ? got.offset + got.size : got.end(), numbered_ ? got.size : size_, 0});
    }

    /// Aims at `again`, or at the nearest that can still be asked for.
    void ask(position& at, const window& again) const {
        at.size = std::min(again.size, size_);
        at.page = (again.offset / at.size) + 1;
        at.offset = numbered_ ? (at.page - 1) * at.size : again.offset;
        at.notes.largest = at.size < size_ ? size_ : 0;
        at.notes.fixed_size = fixed_;
    }

private:
    bool aim(position& at, std::uint64_t start, std::uint64_t beyond, std::uint64_t largest) const {
        window best{start, largest, largest};
        if (numbered_) {
            best = {};
            const std::uint64_t smallest = fixed_ ? largest : (largest + 1) / 2;
            for (std::uint64_t size = largest; size >= smallest && start + size > best.end(); --size) {
                const window candidate{start / size * size, size, size};
                best = candidate.end() > best.end() ? candidate : best;
            }
        }
        if (best.end() > beyond)
            ask(at, best);
        return best.end() > beyond;
    }

    bool numbered_;
    bool fixed_ = false;  // The server ignores the size.
    bool varies_ = false; // It has been seen not to.
    std::uint64_t size_;
    std::uint64_t longest_ = 0;
};

} // namespace pagewalk::detail
