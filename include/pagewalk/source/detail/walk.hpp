#pragma once

// The one walk. It says which pages it wants, shows each to its cursor, the proof and the policy, and picks
// the rows to hand over. It does no I/O.
//
// A route says which lanes there are: `one_lane` over a cursor of any type, or `ranges` for a server that
// filters by version. What a route lacks is not compiled.

#include <pagewalk/source/detail/walk_state.hpp>

#include <cstdint>
#include <optional>
#include <utility>

namespace pagewalk::detail {

/// What became of a reply that a route kept for itself.
enum class errand : std::uint8_t {
    goes_on,
    done,
    start_again,        ///< The bounds must be spelled otherwise.
    start_from_nothing, ///< The checkpoint does not hold for this credential.
};

/// The whole list, in one query.
template <class Cursor>
class one_lane {
public:
    using lane_type = lane<Cursor>;

    one_lane(walk_state& state, const Cursor& cursor) : state_(&state), lane_(cursor) {}

    void begin(bool from_nothing) {
        state_->begin(lane_, from_nothing);
        lane_.start(state_->tickets);
    }

    std::optional<page_call> ask() {
        const auto due = lane_.ask();
        return due ? due : lane_.ask_ahead(state_->tickets, state_->width, state_->wanted.stops_early);
    }

    [[nodiscard]] bool wants(std::uint64_t ticket) const { return lane_.wants(ticket); }
    lane_type* due(std::uint64_t ticket) { return ticket == lane_.ticket ? &lane_ : nullptr; }
    [[nodiscard]] const Cursor& cursor() const { return lane_.cursor; }
    [[nodiscard]] bool has_lanes() const { return !left_; }

    void move_on(lane_type& /*lane*/, const batch_state& /*page*/, const step& /*made*/,
                 const version_range& /*versions*/, bool leaves) {
        if (leaves)
            state_->shown.leave(lane_.record);
        left_ = leaves;
    }

private:
    walk_state* state_;
    lane_type lane_;
    bool left_ = false;
};

template <class Route>
class walk : public walk_state {
    using lane_type = typename Route::lane_type;
    static constexpr bool has_errands = requires { &Route::take_errand; };

public:
    template <class... Parts>
    walk(const walk_plan& given, const walk_request& request, std::size_t in_flight, const Parts&... parts)
        : walk_state(given, request, in_flight), route(*this, parts...) {
        route.begin(false);
    }

    Route route;

    /// Takes a due page, whose rows and facts are in `page`. Returns whether it is to be handed over.
    /// `drop_stale(page)` may leave out rows that a later read has replaced.
    template <class Filter>
    bool take(lane_type& lane, batch_state& page, const read_span& when, Filter drop_stale) {
        annotate(lane, page, when);
        bool needs_versions = false;
        if constexpr (has_errands) {
            if (const auto outcome = route.take_errand(lane, page))
                return after_errand(page, *outcome);
            needs_versions = route.needs_versions();
        }
        const page_info info{page.facts, page.bytes->ids};
        const version_range versions = inspect(info, needs_versions);
        page.before = lane.at;
        const step made = lane.cursor.advance(lane.at, info);
        return settle(lane, page, made, versions, drop_stale);
    }

    /// Offers the cursor an error in place of a due page. Nothing if it does not take it; otherwise as
    /// `take`.
    template <class Filter>
    std::optional<bool> recover(lane_type& lane, batch_state& page, const error_details& fault,
                                Filter drop_stale) {
        page.reuse();
        page.facts = {.notes = {.started = clock.about()}};
        if constexpr (has_errands) {
            if (const auto outcome = route.recover_errand(lane, fault))
                return after_errand(page, *outcome);
            if (!route.may_recover(lane, fault))
                return std::nullopt;
        }
        page.before = lane.at;
        const auto made = detail::recover_cursor(lane.cursor, lane.at, fault);
        return made ? std::optional(settle(lane, page, *made, {}, drop_stale)) : std::nullopt;
    }

private:
    template <class Filter>
    PAGEWALK_NOINLINE bool settle(lane_type& lane, batch_state& page, const step& made,
                                  const version_range& versions, Filter drop_stale) {
        const bool covered =
            shown.take(lane.record, page.before, {page.facts, page.bytes->ids}, versions, made);
        lane.at.notes.passed = lane.at.notes.passed_hash = 0;
        if (made.discard && !made.last) {
            count_idle(true);
            route.move_on(lane, page, made, versions, false);
            lane.moved(tickets);
            return false;
        }
        if (made.discard)
            page.bytes->clear_rows();
        else if (made.gap_free)
            check_rise(lane, versions);

        bool rereads = plan.rereads || !lane.at.notes.form.empty();
        bool is_lowest = true;
        bool in_sequence = true;
        if constexpr (has_errands) {
            rereads = rereads || route.rereads();
            is_lowest = route.is_lowest(lane);
            // Only the lowest slice extends the part of the list that is finished.
            in_sequence = !route.sliced() || (plan.marks_from_page && is_lowest);
        }
        page.before.notes.handed = picker.handed();
        picker.drop_repeats(page, rereads);
        drop_stale(page);
        const std::size_t fresh = page.kept.size();
        picker.finish(page, counts);
        count_idle(fresh == 0);
        const bool is_later = page.before.offset > 0 || page.before.since > first.since;
        pages_with_rows += fresh > 0 || (!page.bytes->ids.empty() && is_later) ? 1U : 0U;

        bool leaves = made.last || !shown.lacks(lane.range);
        if (!leaves && covered && lane.range.to == first.until &&
            is_outrun(versions, fresh, made.remaining)) {
            shown.stop();
            leaves = true;
        }
        if (!wanted.as_batches && is_lowest)
            note_resume_point(lane, page, made);
        else if (!wanted.as_batches) // Only the lowest slice has all that is unread after it.
            page.before = after;
        if (keeper)
            page.after = lane.at;
        lane.moved(tickets);
        route.move_on(lane, page, made, versions, leaves); // It may destroy the lane.

        const bool ends = !route.has_lanes();
        const bool caught_up = ends && !shown.stopped();
        if (keeper) {
            keeper->show({page.facts, page.bytes->ids}, made.discard,
                         {page.after, clock.at_least(), in_sequence ? plan.traits.order : order::other,
                          caught_up || (covered && in_sequence), ends, caught_up, made.remaining,
                          clock.local()});
        }
        if constexpr (has_errands)
            route.begin_errands(page);
        return complete(page);
    }

    bool after_errand(batch_state& page, errand outcome) {
        if (outcome == errand::start_again || outcome == errand::start_from_nothing)
            route.begin(outcome == errand::start_from_nothing);
        if (outcome != errand::done)
            return false;
        page.reuse();
        page.kept.clear();
        page.removals.clear();
        page.patches = 0;
        page.facts = route.latest_facts();
        page.before = after;
        return complete(page);
    }

    bool complete(batch_state& page) {
        page.checkpoint.reset();
        if constexpr (has_errands) {
            if (!route.has_lanes() && !route.on_errand())
                close();
            if (keeper && wanted.as_batches)
                page.checkpoint = route.save();
            hand_over(page, route.sliced());
        } else {
            if (!route.has_lanes())
                close();
            if (keeper && wanted.as_batches)
                page.checkpoint = keeper->save(shown, true, false);
            if (wanted.options.concurrency > 1 && (width == 1 || !plan.reads_ahead))
                counts.serial_because =
                    width == 1
                        ? "a source of your own is called for one page at a time, unless it is `thread_safe`"
                        : "its pages cannot be read ahead";
            hand_over(page, false);
        }
        return true;
    }
};

} // namespace pagewalk::detail
