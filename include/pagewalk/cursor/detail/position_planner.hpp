#pragma once

// Chooses the requests of a walk by offset or page number. It proves nothing itself: `coverage` says which
// windows join, and `judge` where the list ends.
//
// A row that leaves the part already read pulls an unread one behind the reader. So each window starts a
// little before the end of the last, and one that does not join makes the walk step back. Where no window
// can overlap, the page beyond is read and then the last one again; if that still ends on the same row, the
// walk goes on, unproven.

#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/cursor/detail/coverage.hpp>
#include <pagewalk/cursor/detail/list_end.hpp>
#include <pagewalk/cursor/detail/row_count.hpp>
#include <pagewalk/cursor/detail/window_geometry.hpp>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

class position_planner {
public:
    PAGEWALK_DECL position_planner(bool numbered, std::uint64_t size, std::optional<std::uint64_t> overlap,
                                   unsigned patience);

    /// Begins a walk. What was learned of the server stays.
    PAGEWALK_DECL void start(position& at);
    PAGEWALK_DECL step advance(position& at, const page_info& page);
    PAGEWALK_DECL std::optional<step> recover(position& at, const error_details& fault, bool names_size);

    /// Appends the positions that are likely to follow `at`, at most `count`. Each has a ticket, which `at`
    /// is given when a reply that was read ahead will do.
    PAGEWALK_DECL void ahead(const position& at, std::size_t count, std::vector<position>& out);

private:
    /// Why the request in flight was made.
    enum class phase : std::uint8_t {
        advance, ///< It overlaps the last window, and reaches further.
        rejoin,  ///< It steps back, or resumes. Any window that joins will do.
        beyond,  ///< It is the page after the last window.
        recheck, ///< It is the last window again, after that.
        measure, ///< It is page 2 at the full size, to see whether the short first page was cut.
        front,   ///< It is the first page again, to explain rows that the count lacks.
    };

    struct reading; // A reply, and how it meets the stretch.

    /// A window that was read and handed over.
    struct read_window {
        window place{};
        window_prints rows{};
        std::int64_t end = 0; ///< About how many rows of the stretch lie before its end.
        end_evidence signs{};
        std::optional<std::uint64_t> total{};
    };

    struct planned_window {
        window place;
        std::uint64_t ticket;
        bool missed = false; ///< It did not join, and the gap before it is being read.
    };

    /// What holds until the walk meets an unseen row.
    struct attempts {
        grid rung = grid::any_offset; ///< How freely windows are placed.
        unsigned stalls = 0;          ///< Requests that got no further.
        unsigned misses = 0;          ///< Of those, advances that did not join...
        unsigned steps_back = 0;      ///< ...and steps back in a row.
        unsigned near_front = 0;      ///< Pages beyond that began near the first row, but not on it.
        bool jumped = false;          ///< The list slid forward, and the walk has leapt after it.
        bool doubted_end = false;     ///< An end that nothing explains has been met once.
        bool skipped = false;         ///< Empty pages lie between the last window and the page beyond.
    };

    struct walk_state {
        phase why = phase::rejoin;
        window aimed{};
        detail::coverage covered{};
        row_count count{};
        read_window last{};
        std::int64_t furthest = 0;         ///< The greatest `read_window::end`.
        std::optional<read_window> held{}; ///< The page beyond, while it has not joined.
        std::uint64_t held_number = 0;
        std::optional<std::uint64_t> total_beyond{};
        page_beyond beyond = page_beyond::not_asked;
        bool may_have_slid = false; ///< The page beyond had old rows, but not those of the last window.
        bool no_repeat = false;     ///< It had old rows, and was neither the first page nor the last.
        attempts tries{};
        std::deque<planned_window> planned{};
        std::optional<planned_window> in_hand{}; ///< The request in flight, if it was read ahead.
        unsigned pages_to_rest = 0;              ///< Nothing is read ahead for so many new pages...
        unsigned next_rest = 1;                  ///< ...and for this many, if it fails again.
        version first_newest{};
        std::uint64_t first_row = 0; ///< The identity of the row that last began the list.
        unsigned restarts = 0;       ///< Times that the list began with rows never seen.
        bool placed_blind = false;   ///< It starts at an offset that the user chose.
        bool resumed = false;        ///< Until its first window.
        bool was_resumed = false;
    };

    PAGEWALK_DECL reading read(const position& at, const page_info& page);
    PAGEWALK_DECL void weigh(reading& now, const page_info& page) const;
    PAGEWALK_DECL step decide(position& at, reading& now);

    PAGEWALK_DECL step after_overlap(position& at, reading& now);
    PAGEWALK_DECL step after_beyond(position& at, reading& now);
    PAGEWALK_DECL step after_recheck(position& at, reading& now);
    PAGEWALK_DECL step after_front(reading& now);
    PAGEWALK_DECL step page_plainly(position& at, reading& now);

    PAGEWALK_DECL step accept(position& at, reading& now, std::uint64_t leap = 0);
    PAGEWALK_DECL bool take_in(reading& now);
    PAGEWALK_DECL step go_past_gap(position& at, bool joined);
    PAGEWALK_DECL step step_back(position& at, const reading& now);
    PAGEWALK_DECL step drop_plan(position& at);
    PAGEWALK_DECL step try_stricter_grid(position& at);
    PAGEWALK_DECL step finish(position& at, ending how, const reading& now, bool discard);
    [[noreturn]] PAGEWALK_DECL void refuse_end() const;

    PAGEWALK_DECL void aim_on(position& at, std::uint64_t leap);
    PAGEWALK_DECL void ask(position& at, const window& wanted, phase why);
    PAGEWALK_DECL void note_progress();
    PAGEWALK_DECL void stall();
    PAGEWALK_DECL void doubt(std::string_view reason);
    [[nodiscard]] PAGEWALK_DECL std::uint64_t wanted_overlap() const;
    [[nodiscard]] PAGEWALK_DECL likeness needed() const;
    PAGEWALK_DECL void save(position_notes& notes) const;
    PAGEWALK_DECL void resume(position& at);

    // As set.
    std::optional<std::uint64_t> overlap_;
    unsigned patience_;

    // What was learned of the server.
    window_geometry geometry_;
    grid last_rung_ = grid::any_offset;  // Where the last progress was made. Twice the same is believed.
    std::uint64_t widened_ = 0;          // The overlap, after the list slid further than it.
    std::uint64_t widened_ahead_ = 0;    // What is added to it for windows that are read side by side.
    std::uint64_t cut_to_ = 0;           // Short pages of this length hide no rows.
    std::uint64_t suspect_identity_ = 0; // A row that came again with other content...
    std::uint64_t suspect_print_ = 0;    // ...and that content.
    bool rows_differ_ = false;           // It then came with a third: rows differ on every read.
    bool hides_rows_ = false;
    bool measured_ = false;
    bool keyed_ = true;

    walk_state walk_;
    std::uint64_t tickets_ = 0;
    std::shared_ptr<const error_details> refusal_;
    std::string_view reason_; // Why the walk is unproven.
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/cursor/detail/position_planner.ipp>
#endif
