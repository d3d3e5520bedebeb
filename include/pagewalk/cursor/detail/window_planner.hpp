#pragma once

// Chooses the requests of a walk by offset or page number, to supply what `window_proof` lacks. All that it
// believes of the server may be wrong, and then requests are wasted.
//
// Each window starts a little before the end of the last, and one that does not join makes the walk step
// back. With page numbers the size places a window: after 100 rows, page 2 of size 99 starts on the last of
// them.

#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/proof/windows.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

namespace pagewalk::detail {

class window_planner {
public:
    using sight = window_proof::sight;

    /// The windows that a server takes, from the freest.
    enum class grid : std::uint8_t {
        any_offset,
        aligned, ///< Any size, at a multiple of that size.
        fixed,   ///< Only the size of the first page, at a multiple of it.
        none,    ///< Not even that overlaps the frontier.
    };

    window_planner(std::uint64_t size, std::optional<std::uint64_t> overlap, unsigned patience)
        : size_(size), overlap_(overlap), patience_(patience) {}

    [[nodiscard]] std::uint64_t usual_size() const { return size_; }
    [[nodiscard]] std::uint64_t learned() const { return static_cast<std::uint64_t>(takes_); }

    /// `at` is the first page, or the one that a resumed walk asks for.
    PAGEWALK_DECL void start(position& at, std::uint64_t learned);

    /// Moves `at` after a reply. Returns whether the list is outrunning the reader.
    PAGEWALK_DECL bool next(position& at, window_proof& proof, sight seen, const page_info& page,
                            bool refused);

    /// The server has refused the size.
    PAGEWALK_DECL void lower_size(position& at, const window_proof& proof, std::uint64_t size);

    /// Moves `last` to the window that is likely to follow it, if one is.
    PAGEWALK_DECL bool plan_after(position& last, const window_proof& proof, lead ahead);
    /// Says whether a window that was read ahead will do in place of `at`, and then moves `at` to it.
    PAGEWALK_DECL fate consider(position& at, const window_proof& proof, const position& planned);

private:
    /// Why the request in flight was made.
    enum class purpose : std::uint8_t {
        advance, ///< It overlaps the frontier, and reaches further.
        rejoin,  ///< It steps back, or resumes. Any window that joins will do.
        beyond,  ///< It is the page after the frontier.
        front,   ///< It is the first page, which that one seemed to be.
        watch,   ///< It is the frontier again, which may be growing.
        recheck, ///< It is the frontier again, after the page beyond...
        tail,    ///< ...or a window that begins near its last row.
    };

    /// What holds until the walk meets an unseen row.
    struct effort {
        grid rung = grid::any_offset;
        unsigned stalls = 0;         ///< Requests that got no further.
        unsigned misses = 0;         ///< Of those, advances that did not join...
        unsigned steps_back = 0;     ///< ...and steps back in a row.
        unsigned skips = 0;          ///< Empty pages that were passed.
        std::uint64_t near_miss = 0; ///< The first row of the last window that was asked for again.
        std::uint64_t last_lost = 0; ///< That of the last one that the walk stepped back from.
        bool asked_twice = false;
        bool leapt = false; ///< The list slid forward, and the walk has leapt after it.
    };

    [[nodiscard]] std::uint64_t known_size(const window_proof& proof) const {
        return proof.longest() > 0 ? proof.longest() : size_;
    }
    [[nodiscard]] PAGEWALK_DECL grid freest(const window_proof& proof) const;
    [[nodiscard]] PAGEWALK_DECL place holding(const window_proof& proof, std::uint64_t row, grid on) const;
    [[nodiscard]] PAGEWALK_DECL std::uint64_t wanted_overlap(const window_proof& proof) const;

    PAGEWALK_DECL bool asks_again(const window_proof& proof);
    PAGEWALK_DECL bool after_covered(position& at, window_proof& proof);
    PAGEWALK_DECL void after_nothing(position& at, const window_proof& proof);
    PAGEWALK_DECL bool step_back(position& at, const window_proof& proof, const page_info& page);
    PAGEWALK_DECL void aim_on(position& at, const window_proof& proof, std::uint64_t leap = 0);
    PAGEWALK_DECL bool aim_at_growing_end(position& at, const window_proof& proof);
    PAGEWALK_DECL void aim_beyond(position& at, const window_proof& proof);
    PAGEWALK_DECL void try_stricter_grid(position& at, const window_proof& proof);
    PAGEWALK_DECL void ask(position& at, const place& wanted, purpose why);
    PAGEWALK_DECL void note_progress();

    std::uint64_t size_; // As set, or less if that was refused.
    std::optional<std::uint64_t> overlap_;
    unsigned patience_;

    // What was learned of the server.
    grid takes_ = grid::any_offset;
    grid last_rung_ = grid::any_offset; // Where the last progress was made. Twice the same is believed.
    std::uint64_t widened_ = 0;         // The overlap, after the list slid further than it...
    std::uint64_t widened_ahead_ = 0;   // ...and what is added for windows that are read side by side.

    purpose why_ = purpose::rejoin;
    effort tries_;
    bool in_hand_ = false;         // The request in flight was read ahead.
    unsigned rest_ = 0;            // Nothing is read ahead for so many new pages...
    unsigned next_rest_ = 1;       // ...and for this many, if it fails again.
    std::uint64_t tail_pages_ = 0; // Short or recent, with new rows. At so many...
    std::uint64_t next_watch_ = 4; // ...the end may be growing.
    std::uint64_t end_checks_ = 0; // Times that nothing lay beyond the frontier.
    unsigned restarts_ = 0;        // Times that the list began with rows never seen.
    unsigned idle_ = 0;            // Pages since the count of rows...
    std::uint64_t counted_ = 0;    // ...came to this.
    std::int64_t furthest_ = 0;    // In the stretch.
    std::optional<std::uint64_t> last_total_;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/cursor/detail/window_planner.ipp>
#endif
