#pragma once

// The route of a walk over HTTP. It cuts the list into ranges of versions, to read them side by side or to
// stay under a cap, and it sends errands that test the server. It only chooses queries: whether they have
// covered the list is for the proof to say.

#include <pagewalk/cursor/detail/page_size.hpp>
#include <pagewalk/cursor/detail/token_form.hpp>
#include <pagewalk/source/detail/access_sample.hpp>
#include <pagewalk/source/detail/caps.hpp>
#include <pagewalk/source/detail/erased_cursor.hpp>
#include <pagewalk/source/detail/filter_test.hpp>
#include <pagewalk/source/detail/walk.hpp>

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

class ranges {
public:
    struct lane_type : lane<any_cursor> {
        using lane::lane;

        slice pace{}; ///< Its bounds are those of `range`.
        capped_query read{};
        interval seen{};        ///< The versions of all rows that it has handed over.
        bool fits_span = false; ///< It has been cut to `cap.span`. Until then it makes no request.
        version skipped{};      ///< A `since` that was refused, and is sent an hour earlier.
    };

    inline explicit ranges(walk_state& state);

    inline void begin(bool from_nothing);
    inline std::optional<page_call> ask();
    [[nodiscard]] inline bool wants(std::uint64_t ticket) const;
    /// The lane that can take this page now, if one can.
    inline lane_type* due(std::uint64_t ticket);
    inline void write(const page_call& call, request& into);
    inline void read(lane_type& lane, const reply& answer, page_facts& facts);

    inline void move_on(lane_type& lane, const batch_state& page, const step& made,
                        const version_range& versions, bool leaves);
    [[nodiscard]] inline bool may_recover(const lane_type& lane, const error_details& fault) const;

    inline void begin_errands(batch_state& page);
    /// Nothing if the page is for the walk.
    inline std::optional<errand> take_errand(lane_type& lane, batch_state& page);
    inline std::optional<errand> recover_errand(lane_type& lane, const error_details& fault);
    inline std::optional<checkpoint> save();

    [[nodiscard]] bool has_lanes() const { return !lanes_.empty(); }
    [[nodiscard]] bool on_errand() const { return probe_.has_value(); }
    [[nodiscard]] bool sliced() const { return splits_ > 0; }
    [[nodiscard]] bool rereads() const { return may_slice_ || state_->plan.capped(); }
    [[nodiscard]] bool needs_versions() const {
        return state_->plan.filters_since || state_->plan.filters_until;
    }
    [[nodiscard]] bool is_lowest(const lane_type& lane) const { return &lane == &lanes_.front(); }
    [[nodiscard]] const page_facts& latest_facts() const { return latest_facts_; }

private:
    using lane_place = std::list<lane_type>::iterator;

    /// Of one lane that may have been cut.
    struct cap_test {
        interval range{};
        interval seen{};     ///< Of the rows that it read.
        bool clears = false; ///< It ended in a refusal, and so far these queries would have shown a cap.
        std::optional<interval> by_since{}; ///< The narrower queries that are yet to be sent.
        std::optional<interval> by_until{};
    };

    enum class purpose : std::uint8_t { filter, cap, access };

    [[nodiscard]] inline std::string_view why_no_slices() const;
    inline lane_type new_lane(const version& from, const version& to);
    inline void split_lanes();
    inline void split(lane_place which, const std::vector<version>& cuts);
    inline void fit_span(lane_place which);
    [[nodiscard]] inline std::vector<slice> slices_past_cap(const lane_type& lane, const batch_state& page,
                                                            const step& made) const;
    inline void end_lane(lane_place which);
    inline void pin_after_stalls(lane_type& lane, bool stalled);

    inline void send_errand(purpose why, const version& since, const version& until);
    inline void test_filter(filter_test::occasion now);
    inline errand after_filter_reply(const page_bytes* page);
    inline void plan_cap_test(const lane_type& lane, const findings& end);
    inline errand next_cap_test();
    inline errand after_cap_test(const std::optional<step>& last);
    [[nodiscard]] inline version old_below() const;
    inline bool shows_cut(std::span<const row_id> rows);
    inline errand after_look(access_check::outcome seen);
    [[nodiscard]] inline bool relies_on_filter() const;

    walk_state* state_;
    filter_test filter_;
    bound_spelling first_spelling_;           // When the walk last began.
    std::list<lane_type> lanes_;              // By version, rising.
    std::unique_ptr<erased_cursor> seasoned_; // That of a lane which has ended. It knows the server's sizes.
    std::uint64_t splits_ = 0;
    std::string_view no_slices_; // Why not.
    bool may_slice_ = false;
    bool has_read_ahead_ = false;
    bool has_asked_slice_ = false;
    bool tail_begun_ = false;
    bool tail_owed_ = false; // A slice has ended after the highest, so the end must be read again.
    bool pinned_ = false;
    unsigned stalls_ = 0;
    std::optional<version> first_median_; // Of the first page's last rows.

    std::optional<lane_type> probe_;
    purpose purpose_ = purpose::filter;
    std::vector<cap_test> cap_tests_; // The last is taken first.
    std::optional<access_check> look_;
    access_sample sample_;
    bool access_known_ = false; // The first reply has told of the credential.
    bool has_news_ = false;     // For the checkpoint.
    bool withheld_ = false;     // The last one did not say that the sample is the whole list.
    bool spelling_saved_;
    page_facts latest_facts_; // Of the last page before an errand.
};

} // namespace pagewalk::detail

#include <pagewalk/source/detail/ranges_errands.ipp>
#include <pagewalk/source/detail/ranges_slices.ipp>
