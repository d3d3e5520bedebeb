#pragma once

// A lane is one cursor at work on one range of versions, with the pages that it reads ahead. A whole walk, a
// slice, and each test of the server are all lanes.

#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/proof/walk.hpp>

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <utility>

namespace pagewalk::detail {

/// A page that the walk wants.
struct page_call {
    std::uint64_t ticket;
    const position* at; ///< Valid until the walk is next called.
};

/// When a page was read, on a counter that ticks at each request and each reply.
struct read_span {
    std::uint64_t sent = 0;
    std::uint64_t arrived = 0;
    /// When the oldest request that has not been handed over yet was sent.
    std::uint64_t oldest_open = UINT64_MAX;
};

/// What of a lane is the same for every cursor.
struct lane_state {
    position at{};
    interval range{};
    query_record record{};
    std::uint64_t ticket = 0;  ///< Of the page at `at`, which is the only one that is due.
    bool asked = false;        ///< That page has been given out.
    std::uint64_t arrived = 0; ///< As in `read_span`, of the latest reply.
    version previous_oldest{};
};

template <class Cursor>
struct lane : lane_state {
    explicit lane(Cursor given) : cursor(std::move(given)) {}

    Cursor cursor;

    void start(std::uint64_t& tickets) {
        detail::start_cursor(cursor, at);
        moved(tickets);
    }

    /// Call it whenever the cursor has had its say.
    void moved(std::uint64_t& tickets) {
        ticket = ++tickets;
        asked = false;
        if constexpr (reads_ahead<Cursor>) {
            for (fate first = fate::drop; first == fate::drop && !ahead_.empty();) {
                first = shipped_cursor<Cursor>::consider(cursor, at, ahead_.front().second);
                if (first == fate::use) {
                    ticket = ahead_.front().first;
                    asked = true;
                }
                if (first != fate::keep)
                    ahead_.pop_front();
            }
        }
    }

    std::optional<page_call> ask() {
        return std::exchange(asked, true) ? std::nullopt : std::optional(page_call{ticket, &at});
    }

    /// A page that is likely to be wanted later. A reader that `stops_early` has no more than `width` asked
    /// for.
    std::optional<page_call> ask_ahead(std::uint64_t& tickets, std::size_t width, bool stops_early) {
        if constexpr (reads_ahead<Cursor>) {
            if (width == 1 || (stops_early && ahead_.size() + 1 >= width))
                return std::nullopt;
            const position& last = ahead_.empty() ? at : ahead_.back().second;
            position next{last.offset, last.page,
                          last.size,   {},
                          at.since,    at.until,
                          at.mark,     {.largest = at.notes.largest, .spelling = at.notes.spelling}};
            if (shipped_cursor<Cursor>::plan_after(cursor, next, {width, ahead_.size()})) {
                auto& [number, planned] = ahead_.emplace_back(++tickets, std::move(next));
                return page_call{number, &planned};
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] bool wants(std::uint64_t which) const {
        return which == ticket ||
               (!ahead_.empty() && which >= ahead_.front().first && which <= ahead_.back().first);
    }

private:
    std::list<std::pair<std::uint64_t, position>> ahead_; // With their tickets, which rise.
};

} // namespace pagewalk::detail
