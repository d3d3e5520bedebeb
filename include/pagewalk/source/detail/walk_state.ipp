// Defines what walk_state.hpp declares.

#include <pagewalk/proof/join.hpp>

#include <algorithm>
#include <chrono>

namespace pagewalk::detail {

walk_state::walk_state(const walk_plan& given, const walk_request& request, std::size_t in_flight)
    : plan(given),
      wanted(request),
      width(in_flight),
      resumed(request.options.from && *request.options.from != position{}),
      clock(request.options.runtime),
      keeper(given.policy ? given.open_keeper(given, request) : nullptr),
      picker(given, request),
      shown({}, given.traits.order, given.cap) {
    if (wanted.options.concurrency == 0)
        fail(error_kind::bad_setting, {"`options::concurrency` must be at least 1"});
    if (wanted.as_batches && wanted.options.from)
        fail(error_kind::bad_setting, {"batches resume from a checkpoint, not from `options::from`"});
}

walk_state::~walk_state() = default;

void walk_state::begin(lane_state& only, bool from_nothing) {
    first = keeper ? keeper->start(from_nothing) : position();
    if (plan.cap.span != duration::zero() && !first.since)
        first.since = plan.earliest;
    picker.keep_between(first.since, first.until);
    allowance_.reset();
    const bool resumes = resumed && replies == 0;
    only.at = resumes ? *wanted.options.from : first;
    only.at.since = plan.capped() && !only.at.since ? first.since : only.at.since;
    only.range = {only.at.since,
                  only.at.notes.rest || plan.cap.span != duration::zero() ? first.until : only.at.until};
    shown = {only.range, plan.traits.order, plan.cap, keeper ? keeper->began.shortfall : 0};
    after = only.at;
    if (resumes)
        picker.resume(wanted.options.from->notes);
    if (only.at.notes.unproven)
        shown.doubt("the walk that this one resumes was unproven");
}

void walk_state::annotate(lane_state& lane, batch_state& page, const read_span& when) {
    page_notes& notes = page.facts.notes;
    ++replies;
    clock.note_reply(page.facts.time, notes.age);
    if (clock.is_stale())
        shown.note_stale();
    // A mark in time is held back by the reply's age.
    if (notes.age > duration::zero() && keeper && plan.traits.versions == version_kind::integer &&
        !plan.misses_no_change && applies(rule::heed_age))
        shown.doubt(
            "a cache answered with an old reply, and nothing tells how far the counter has moved since");
    notes.stable_order = plan.stable_order;
    notes.order = plan.traits.order;
    notes.trust = plan.trust;
    notes.span = plan.cap.span;
    notes.started = clock.about();
    notes.surely_started = clock.surely();
    // What was written since the walk began is read again by the next one.
    notes.first_load = wanted.as_batches && (!keeper || keeper->began.mark.empty()) &&
                       !is_recent(lane.at.since, notes.started);
    notes.in_turn = when.sent >= lane.arrived;
    lane.arrived = std::max(lane.arrived, when.arrived);
}

version_range walk_state::inspect(const page_info& page, bool needs_versions) {
    if (plan.traits.order == order::other &&
        (plan.traits.versions == version_kind::none || (!needs_versions && (!keeper || clock.date()))))
        return {};
    const version_range versions = check_order(page.rows, plan.traits.order, clock.about());
    clock.note_newest(versions.newest);
    return versions;
}

/// Pages that do not overlap must not go back either, or checkpoints would pass unread rows.
void walk_state::check_rise(lane_state& lane, const version_range& page) const {
    if (plan.traits.order != order::oldest_first || plan.rereads || !lane.at.notes.form.empty() ||
        !page.newest)
        return;
    if (page.newest < lane.previous_oldest) {
        fail(error_kind::broken_contract,
             {"the list is declared oldest first, but a page that ends at ", page.newest.to_string(),
              " follows one that began at ", lane.previous_oldest.to_string()});
    }
    lane.previous_oldest = page.oldest;
}

void walk_state::count_idle(bool idle) {
    idle_pages_ = idle ? idle_pages_ + 1 : 0;
    if (idle_pages_ > wanted.options.max_idle_pages)
        fail(error_kind::no_progress,
             {idle_pages_, " pages in a row brought no new row (`options::max_idle_pages`)"});
}

/// Once the walk passes its own start, it reads no more than what remained at that moment or, if the server
/// does not say, as much again as it has read. A counter does not tell when the walk began, so then the first
/// page's count of what remains is taken, with room for slow commits. A walk that needs the end may read four
/// times as much, which overtakes writers that have up to three quarters of its pace.
bool walk_state::is_outrun(const version_range& page, std::size_t fresh,
                           std::optional<std::uint64_t> remaining) {
    constexpr std::uint64_t ample = 10'000;
    if (!plan.saves_midway || plan.traits.order != order::oldest_first)
        return false;
    if (allowance_) {
        *allowance_ -= std::min<std::uint64_t>(*allowance_, fresh);
        return *allowance_ == 0;
    }
    if (plan.traits.versions == version_kind::integer) {
        if (remaining)
            allowance_ = *remaining + std::min(ample, UINT64_MAX - *remaining);
    } else if (page.passed > version(clock.about() + std::chrono::seconds(1))) {
        allowance_ = remaining.value_or(std::max(counts.rows, ample));
    }
    if (allowance_ && wanted.needs_end)
        allowance_ = 4 * (std::min(*allowance_, UINT64_MAX / 8) + fresh);
    return false;
}

void walk_state::note_resume_point(lane_state& lane, batch_state& page, const step& made) {
    const std::span<const row_id> rows = page.bytes->ids;
    if (made.last && (made.discard || after_gap_)) {
        // A last page that only checked the one before is not where the list ends.
    } else if (!made.gap_free || (made.last && lane.at.token == page.before.token)) {
        after = page.before;
        note_passed(after.notes, rows);
    } else {
        after = lane.at;
        after.notes.handed = picker.handed();
        // A cursor of the user's that overlaps keeps no anchors itself.
        if (plan.rereads && made.evidence.get() == nullptr && !rows.empty())
            window::of({page.facts, rows}).save(after.notes);
    }
    after_gap_ = !made.gap_free;
    page.before.notes.unproven = after.notes.unproven = shown.in_doubt();
}

void walk_state::close() {
    shown.close(clock.about());
    counts.completeness = shown.known();
    counts.reason = shown.reason();
    counts.caught_up = shown.caught_up();
}

void walk_state::hand_over(batch_state& page, bool sliced) {
    page.stream = plan.stream;
    page.last = shown.closed() && !shown.failure();
    page.report = counts;
    if (!wanted.as_batches) {
        page.after = after;
    } else if (page.last) {
        const bool rows_stay = pages_with_rows < 2 || plan.stable_order ||
                               plan.traits.order == order::oldest_first || plan.misses_no_change;
        page.summary = std::make_shared<const walk_summary>(
            walk_summary{{shown, rows_stay, plan.replica_lag()}, pages_with_rows, sliced, clock.at_least()});
    }
    notify(wanted.options, {.kind = event_kind::page, .report = counts});
}

} // namespace pagewalk::detail
