#pragma once

// The part of a walk that is the same for every source. It says which pages it wants, shows each to the
// cursor and the policy, picks the rows to hand over, and keeps the report. It does no I/O.
//
// A lane is one cursor at work. A walk has one, unless it is cut into slices of versions.

#include <pagewalk/core/batch.hpp>
#include <pagewalk/cursor/detail/fingerprint_set.hpp>
#include <pagewalk/source/detail/caps.hpp>
#include <pagewalk/source/detail/filter_test.hpp>
#include <pagewalk/source/detail/gate.hpp>
#include <pagewalk/source/detail/read_order.hpp>
#include <pagewalk/source/detail/resume_filter.hpp>
#include <pagewalk/source/detail/slices.hpp>
#include <pagewalk/source/detail/version_bounds.hpp>
#include <pagewalk/source/detail/walk_clock.hpp>

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace pagewalk::detail {

/// A page that the walk wants.
struct page_call {
    std::uint64_t ticket;
    const position* at; ///< Valid until the next call of the engine that is not const.
    bool due;           ///< It can be taken now. One that is read ahead becomes due later, or is dropped.
};

class walk_engine {
public:
    /// Both must outlive it. `width` is the most requests that its caller can have in flight.
    PAGEWALK_DECL walk_engine(const walk_plan& plan, const walk_request& wanted, std::size_t width);
    walk_engine(const walk_engine&) = delete;
    walk_engine& operator=(const walk_engine&) = delete;
    PAGEWALK_DECL ~walk_engine();

    [[nodiscard]] bool finished() const { return finished_; }
    report& counts() { return report_; }
    [[nodiscard]] const report& counts() const { return report_; }

    /// The pages that are wanted, the most urgent first, which is always due.
    PAGEWALK_DECL const std::vector<page_call>& calls();

    /// Whether the reply is to the first request of the whole walk, which must give a declared total.
    [[nodiscard]] bool at_top() const { return pages_ == 0 && !resumed_; }
    PAGEWALK_DECL void write(const page_call& call, request& into);
    PAGEWALK_DECL void read(std::uint64_t ticket, const reply& answer, page_facts& facts);

    /// Takes the due page whose rows and facts are in `page`. Returns whether it is to be handed over.
    PAGEWALK_DECL bool take(std::uint64_t ticket, batch_state& page, const read_span& when = {});

    /// Offers the cursor an error reply. Nothing if it does not take it; otherwise as `take`.
    PAGEWALK_DECL std::optional<bool> recover(std::uint64_t ticket, batch_state& page,
                                              const error_details& fault);

private:
    struct lane {
        std::unique_ptr<erased_cursor> cursor;
        position at;
        std::uint64_t ticket = 0;
        slice range{};
        version previous_oldest{};
        capped_query read{};
        bool missing = false;   // The cursor's latest word.
        bool paged_on = false;  // It has asked for more than its first page.
        bool fits_span = false; // It has been cut to `cap.span`. Until then it makes no request.
    };

    PAGEWALK_DECL void begin();
    PAGEWALK_DECL lane& lane_of(std::uint64_t ticket);
    PAGEWALK_DECL void give_ticket(lane& which);
    PAGEWALK_DECL bool settle(lane& which, batch_state& page, step made, const version_range& versions,
                              const read_span& when);
    PAGEWALK_DECL std::size_t pick_rows(batch_state& page, const read_span& when);
    PAGEWALK_DECL void set_aside(batch_state& page);
    PAGEWALK_DECL void note_resume_point(lane& which, batch_state& page, const step& made, bool discarded);
    PAGEWALK_DECL void note_whole_walk(position_notes& notes) const;
    [[nodiscard]] PAGEWALK_DECL position start_of_lowest() const;
    PAGEWALK_DECL void count_idle(bool idle);
    PAGEWALK_DECL void pin_after_stalls(lane& which, bool stalled);
    PAGEWALK_DECL void hand_over(batch_state& page);

    [[nodiscard]] PAGEWALK_DECL bool resumes_slices() const;
    [[nodiscard]] PAGEWALK_DECL bool relies_on_filter() const;
    PAGEWALK_DECL void begin_filter_test(const lane& like, filter_test::occasion now);
    PAGEWALK_DECL void aim_probe();
    PAGEWALK_DECL bool after_probe(batch_state& page, bool refused);

    [[nodiscard]] PAGEWALK_DECL std::string_view why_no_slices() const;
    PAGEWALK_DECL void split_lanes();
    PAGEWALK_DECL void split(std::list<lane>::iterator which, const std::vector<version>& cuts);
    PAGEWALK_DECL lane new_lane(const version& from, const version& to);
    PAGEWALK_DECL void fit_span(std::list<lane>::iterator which);
    [[nodiscard]] PAGEWALK_DECL std::vector<slice> slices_past_cap(const lane& which, const batch_state& page,
                                                                   const step& made);
    PAGEWALK_DECL void replace_lane(const lane& which, const std::vector<slice>& parts);
    PAGEWALK_DECL void end_lane(const lane& which);

    const walk_plan* plan_;
    const walk_request* wanted_;
    std::size_t width_;
    walk_clock clock_;
    filter_test filter_;
    gate gate_;
    std::unique_ptr<erased_policy> policy_;
    position first_;                // Where the policy starts...
    bound_spelling first_spelling_; // ...and how its bounds were spelled then.
    version_bounds bounds_;

    std::list<lane> lanes_; // By version, rising.
    std::optional<lane> probe_;
    std::vector<position> ahead_;
    std::vector<page_call> calls_;
    unsigned probe_pages_ = 0;
    std::uint64_t tickets_ = 0;
    std::uint64_t first_ticket_ = 0; // Of this beginning, so that no reply from before a restart is taken.
    std::uint64_t splits_ = 0;
    bool may_slice_ = false;
    bool has_read_ahead_ = false;
    bool tail_begun_ = false;
    bool tail_owed_ = false; // A slice has ended after the highest, so the end must be read again.

    std::optional<latest_reads> memory_;
    read_order order_;
    resume_filter resume_;
    std::optional<fingerprint_set> whole_rows_; // The keys that a listing of patches has brought.
    position after_;                            // Resumes after the last page that was handed over.
    page_facts closing_facts_;                  // Of the last page, while the filter is tested.

    std::optional<row_id> last_row_; // That the policy was shown.
    std::string last_key_;
    std::optional<std::string> mark_;      // The last one given...
    std::optional<std::string> held_mark_; // ...and one that waits for the test of the filter.
    bool spelling_saved_ = false;

    report report_;
    std::uint64_t pages_ = 0;
    std::uint64_t pages_with_rows_ = 0;
    std::uint64_t idle_pages_ = 0;
    unsigned stalls_ = 0;
    bool resumed_ = false;
    bool after_gap_ = false;
    bool caught_up_ = true;
    bool pinned_ = false;
    bool finished_ = false;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/source/detail/walk_engine.ipp>
#endif
