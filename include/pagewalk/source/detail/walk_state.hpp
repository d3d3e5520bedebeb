#pragma once

// The part of a walk that is the same for every source, cursor and route.

#include <pagewalk/source/detail/lane.hpp>
#include <pagewalk/source/detail/mark_keeper.hpp>
#include <pagewalk/source/detail/row_picker.hpp>
#include <pagewalk/source/detail/walk_clock.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace pagewalk::detail {

/// What `reconcile` needs to know of a walk that has ended.
struct walk_summary {
    listing_proof listing{};
    std::uint64_t pages = 0; ///< How many its rows were spread over.
    bool sliced = false;     ///< It was read in ranges of versions.
    instant started{};       ///< As in `progress`.
};

struct walk_state {
    /// Both must outlive it. `in_flight` is the most requests that its driver can have under way.
    PAGEWALK_DECL walk_state(const walk_plan& given, const walk_request& request, std::size_t in_flight);
    walk_state(const walk_state&) = delete;
    walk_state& operator=(const walk_state&) = delete;
    PAGEWALK_DECL ~walk_state();

    /// Sets `first` and `shown` afresh, and puts the first position into `only`.
    PAGEWALK_DECL void begin(lane_state& only, bool from_nothing);
    /// Adds to a reply's facts what cursors are told.
    PAGEWALK_DECL void annotate(lane_state& lane, batch_state& page, const read_span& when);
    /// Checks the page against the declared order.
    PAGEWALK_DECL version_range inspect(const page_info& page, bool needs_versions);
    PAGEWALK_DECL void check_rise(lane_state& lane, const version_range& page) const;
    PAGEWALK_DECL void count_idle(bool idle);
    /// Whether writers extend the list faster than it is read.
    PAGEWALK_DECL bool is_outrun(const version_range& page, std::size_t fresh,
                                 std::optional<std::uint64_t> remaining);
    /// Works out the positions from which another walk reads this page again, and goes on after it.
    PAGEWALK_DECL void note_resume_point(lane_state& lane, batch_state& page, const step& made);
    PAGEWALK_DECL void close();
    PAGEWALK_DECL void hand_over(batch_state& page, bool sliced);

    const walk_plan& plan;
    const walk_request& wanted;
    const std::size_t width;
    const bool resumed;
    walk_clock clock;
    std::unique_ptr<mark_keeper> keeper; ///< Null for a plain listing.
    row_picker picker;
    walk_proof shown;
    report counts;
    position first; ///< Where the policy starts.
    position after; ///< Resumes after the last page that was handed over.
    std::uint64_t tickets = 0;
    std::uint64_t replies = 0;
    std::uint64_t pages_with_rows = 0;

private:
    std::uint64_t idle_pages_ = 0;
    std::optional<std::uint64_t> allowance_; // Rows that may yet be read, once the walk has passed its start.
    bool after_gap_ = false;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/source/detail/walk_state.ipp>
#endif
