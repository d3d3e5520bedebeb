// The lanes of `ranges`: which there are, and what follows when one ends.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iterator>
#include <utility>

namespace pagewalk::detail {

ranges::ranges(walk_state& state)
    : state_(&state), filter_(state.plan, state.wanted), spelling_saved_(filter_.passed()) {
    // A cursor that always pages by position does better to read ahead.
    if (state.width > 1 && !(state.plan.reads_ahead && state.plan.rereads)) {
        no_slices_ = why_no_slices();
        may_slice_ = no_slices_.empty();
        state.counts.serial_because = no_slices_;
    }
    if (may_slice_)
        state.picker.share_among(state.width);
}

void ranges::begin(bool from_nothing) {
    walk_state& state = *state_;
    lanes_.clear();
    cap_tests_.clear();
    lane_type& only = lanes_.emplace_back(any_cursor{state.plan.cursor->clone()});
    state.begin(only, from_nothing);
    if (state.plan.capped())
        require_means_for_caps(state.plan, state.first);
    first_spelling_ = filter_.spelling();
    tail_owed_ = false;
    tail_begun_ = state.resumed; // A reader that pauses often would never get through it.
    pinned_ = only.at.notes.pinned;
    if (pinned_)
        state.shown.pin();
    if (const version rest = std::exchange(only.at.notes.rest, {})) {
        lanes_.push_back(new_lane(only.range.to = rest, state.first.until));
        splits_ = 1;
    }
    only.start(state.tickets);
}

std::optional<page_call> ranges::ask() {
    walk_state& state = *state_;
    const auto spelled = [this](lane_type& lane) {
        lane.at.notes.spelling = filter_.spelling();
        lane.at.notes.spelling.widen += lane.skipped && lane.skipped == lane.at.since ? 3600 : 0;
        return lane.ask();
    };
    if (probe_ && !probe_->asked)
        return spelled(*probe_);
    const bool reads_ahead = state.plan.reads_ahead && !may_slice_ && state.width > 1 && !lanes_.empty();
    if (probe_ && (!reads_ahead || purpose_ != purpose::filter))
        return std::nullopt;

    // Until the filter has passed its test, a slice might have to be read again.
    const bool side_by_side = may_slice_ && filter_.allows_marks();
    if (side_by_side)
        split_lanes();
    lane_type* next = nullptr;
    std::size_t running = 0;
    for (auto each = lanes_.begin(); each != lanes_.end(); ++each) {
        if (state.plan.cap.span != duration::zero() && !each->fits_span) {
            if (running >= (side_by_side ? state.width : 1))
                continue;
            fit_span(each);
        }
        ++running;
        // A slice's first page tells whether it must be split, which is best known early.
        if (!each->asked && (next == nullptr || (side_by_side && state.plan.traits.order == order::other &&
                                                 each->pace.pages == 0 && next->pace.pages > 0)))
            next = &*each;
        if (state.width == 1)
            break;
    }
    if (next != nullptr) {
        has_asked_slice_ = has_asked_slice_ || splits_ > 0;
        return spelled(*next);
    }
    if (!reads_ahead)
        return std::nullopt;
    const auto ahead = lanes_.front().ask_ahead(state.tickets, state.width, state.wanted.stops_early);
    has_read_ahead_ = has_read_ahead_ || ahead;
    if (has_read_ahead_)
        state.counts.serial_because.clear();
    else if (state.pages_with_rows >= 3 &&
             (no_slices_.empty() || token_form::parse(lanes_.front().at.notes.form)))
        state.counts.serial_because = "no window can overlap the one before: the page size is fixed, "
                                      "`overlap` is 0, or the rows have no key";
    return ahead;
}

bool ranges::wants(std::uint64_t ticket) const {
    return (probe_ && probe_->ticket == ticket) ||
           std::any_of(lanes_.begin(), lanes_.end(),
                       [ticket](const lane_type& each) { return each.wants(ticket); });
}

ranges::lane_type* ranges::due(std::uint64_t ticket) {
    if (probe_)
        return probe_->ticket == ticket ? &*probe_ : nullptr;
    const auto found = std::find_if(lanes_.begin(), lanes_.end(),
                                    [ticket](const lane_type& each) { return each.ticket == ticket; });
    return found != lanes_.end() ? &*found : nullptr;
}

void ranges::write(const page_call& call, request& into) {
    const bool is_errand = probe_ && probe_->ticket == call.ticket;
    if (state_->keeper && !is_errand)
        state_->keeper->policy->write(*call.at, into);
    const auto owner = std::find_if(lanes_.begin(), lanes_.end(),
                                    [&call](const lane_type& each) { return each.wants(call.ticket); });
    (is_errand ? *probe_ : *owner).cursor.model->write(*call.at, into);
}

void ranges::read(lane_type& lane, const reply& answer, page_facts& facts) {
    lane.cursor.model->read(answer, facts);
    if (state_->keeper && !probe_)
        state_->keeper->policy->read(answer, facts);
}

void ranges::move_on(lane_type& lane, const batch_state& page, const step& made,
                     const version_range& versions, bool leaves) {
    walk_state& state = *state_;
    const std::span<const row_id> rows = page.bytes->ids;
    pin_after_stalls(lane, made.stalled);
    if (made.discard && !made.last) {
        if (lane.at.since != page.before.since) // An anchor did not join, perhaps for its spelling.
            test_filter({.may_hide_rows = true});
        return;
    }
    if (!rows.empty() || made.last)
        lane.read.note_request(page.before);
    if (!made.discard && versions.newest)
        lane.seen = {lane.seen.from ? std::min(lane.seen.from, versions.oldest) : versions.oldest,
                     std::max(lane.seen.to, versions.newest)};
    if (made.gap_free && !made.discard && versions.newest) {
        if (!made.last || page.before.offset > 0 || !lane.read.newest())
            lane.read.note_latest(rows);
        lane.read.note(rows, versions, state.plan.traits.order,
                       rows.size() < page.before.size && !made.last &&
                           (page.facts.next || made.remaining > 0U || page.facts.more == true ||
                            lane.at.page < page.facts.pages));
        if (may_slice_)
            lane.pace.note(rows, versions, state.plan.traits.order, made.remaining);
    }
    if (!first_median_)
        first_median_ = lane.read.last_median();
    // A filter that gives more than was asked for loses nothing, but slices would each read all of it.
    if (state.plan.filters_since && versions.oldest.kind() == page.before.since.kind() && versions.oldest &&
        versions.oldest <
            earlier(page.before.since, std::max<duration>(state.plan.since_slack, std::chrono::days(1)), 2))
        lane.pace.indivisible = true;

    const auto place =
        std::find_if(lanes_.begin(), lanes_.end(), [&lane](const lane_type& each) { return &each == &lane; });
    const std::vector<slice> parts = state.shown.lacks(lane.range) && !state.shown.stopped()
                                         ? slices_past_cap(lane, page, made)
                                         : std::vector<slice>();
    for (const slice& part : parts)
        lanes_.insert(place, new_lane(part.from, part.to))->pace.indivisible = lane.pace.indivisible;
    splits_ += parts.size();
    if (parts.empty() && made.last && made.evidence.get() != nullptr && made.evidence.get()->may_be_cut)
        plan_cap_test(lane, *made.evidence.get());
    if (leaves || !parts.empty()) {
        state.shown.leave(lane.record);
        seasoned_ = std::move(lane.cursor.model);
        const bool was_lowest = place == lanes_.begin() ||
                                (!parts.empty() && std::distance(lanes_.begin(), place) == std::ssize(parts));
        parts.empty() ? end_lane(place) : static_cast<void>(lanes_.erase(place));
        if (was_lowest && !lanes_.empty()) {
            const interval& range = lanes_.front().range;
            state.after = {.since = range.from,
                           .until =
                               state.plan.traits.order != order::oldest_first ? range.to : state.first.until,
                           .notes = {.unproven = state.shown.in_doubt(), .spelling = filter_.spelling()}};
        }
    }
}

std::string_view ranges::why_no_slices() const {
    if (state_->plan.keyless)
        return "slices overlap, so their rows need a key";
    if (state_->plan.misses_no_change)
        return "the checkpoint is the server's own token, which cannot be split";
    if (state_->plan.traits.versions != version_kind::time || state_->plan.versions_may_lack)
        return "its pages cannot be read ahead, and slices need a timestamp in every row";
    if (!state_->plan.filters_since ||
        (state_->plan.traits.order != order::oldest_first && !state_->plan.filters_until))
        return "its pages cannot be read ahead, and slices need `since` and `until`, or `since` on an "
               "oldest-first list";
    if (state_->wanted.stops_early || state_->resumed)
        return "slices come in no order, so a range that is limited or resumed has none";
    return {};
}

ranges::lane_type ranges::new_lane(const version& from, const version& to) {
    lane_type made(any_cursor{state_->plan.cursor->clone()});
    made.range = {from, to};
    made.at = {.since = from,
               .until = state_->plan.traits.order != order::oldest_first ? to : state_->first.until};
    made.start(state_->tickets);
    return made;
}

void ranges::split_lanes() {
    const order sorted = state_->plan.traits.order;
    const instant now = state_->first.until ? std::min(state_->first.until.time(), state_->clock.about())
                                            : state_->clock.about();
    const double fewest = fewest_pages_to_split(sorted);
    // Bounds that are sent wider make each slice read rows of its neighbours, which must stay a small share.
    const std::chrono::seconds narrowest(filter_.spelling().widen > 1 ? 5 * filter_.spelling().widen : 0);
    // In no order there is no second chance, so a slice is split though no request is idle, up to a bound on
    // what that can waste.
    while (sorted == order::other ? splits_ <= 8 * state_->width : lanes_.size() < state_->width) {
        auto slowest = lanes_.end();
        double most = fewest;
        double second = 0;
        for (auto each = lanes_.begin(); each != lanes_.end(); ++each) {
            each->pace.from = each->range.from;
            each->pace.to = each->range.to == state_->first.until ? version() : each->range.to;
            const double left = work_left(each->pace, sorted, now, state_->width);
            if (slowest != lanes_.end() || left < most)
                second = std::max(second, std::min(left, most));
            if (left >= most) {
                most = left;
                slowest = each;
            }
        }
        if (slowest == lanes_.end())
            return;
        const auto room = static_cast<double>(sorted == order::other ? 2 * state_->width
                                                                     : state_->width - lanes_.size() + 1);
        const double each_part = sorted == order::other ? fewest / 2 : std::max(second, fewest);
        const double parts = std::clamp(std::floor(most / each_part), 2.0, room);
        const auto cuts = cut_points(slowest->pace, now, most, static_cast<std::size_t>(parts), narrowest);
        slowest->pace.seconds_a_page *= cuts.empty() ? 0 : 1; // Until its next page.
        slowest->pace.sample.clear();
        if (!cuts.empty())
            split(slowest, cuts);
    }
}

void ranges::split(lane_place which, const std::vector<version>& cuts) {
    const order sorted = state_->plan.traits.order;
    const version from = which->range.from;
    const version to = which->range.to;
    const auto after = std::next(which);
    for (std::size_t i = 0; i <= cuts.size(); ++i) {
        const version& low = i == 0 ? from : cuts[i - 1];
        const version& high = i == cuts.size() ? to : cuts[i];
        if (sorted == order::oldest_first && i == 0)
            which->range.to = high;
        else if (sorted == order::newest_first && i == cuts.size())
            which->range.from = low;
        else
            lanes_.insert(sorted == order::newest_first ? which : after, new_lane(low, high));
    }
    if (sorted == order::other)
        lanes_.erase(which);
    splits_ += cuts.size();
}

/// Cuts off what lies beyond `cap.span`, as a slice for later.
void ranges::fit_span(lane_place which) {
    const version end = which->at.since.time() + usable_span(state_->plan);
    const version wanted =
        which->range.to ? which->range.to : state_->clock.about() + reach_past_present(state_->plan);
    if (end < wanted) {
        lanes_.insert(std::next(which), new_lane(end, which->range.to));
        which->range.to = end;
        ++splits_;
    }
    which->at.until = which->at.until ? std::min(which->at.until, end) : end;
    which->fits_span = true;
}

/// What is to be read in place of a query that comes to `cap.rows`; nothing if it goes on. Throws if a tie
/// keeps it from being narrowed, and it has been cut.
std::vector<slice> ranges::slices_past_cap(const lane_type& lane, const batch_state& page,
                                           const step& made) const {
    const std::uint64_t cap = state_->plan.cap.rows;
    if (cap == 0 || (!made.last && (!made.gap_free || made.discard)))
        return {};
    const order sorted = state_->plan.traits.order;
    const std::uint64_t read =
        std::max(page.before.offset + page.bytes->ids.size(),
                 made.last && made.evidence.get() != nullptr ? made.evidence.get()->rows : 0);
    const bool full = !made.discard && read >= cap;
    const bool must = full || (!made.last && lane.at.offset + lane.at.size > cap && read * 2 >= cap);
    // In no order, the sooner a query is cut the better.
    const bool should =
        made.last || (sorted == order::other && lane.read.varied() && made.remaining > cap - read);
    if (!must && !should)
        return {};
    const version from =
        sorted == order::oldest_first ? std::max(lane.range.from, page.before.since) : lane.range.from;
    const auto& total = page.facts.total;
    const bool was_refused = made.evidence.get() != nullptr &&
                             (made.evidence.get()->missing != nullptr || made.evidence.get()->rejected);
    const bool stops_short =
        total > read || (total != read && (lane.read.hides_rows() || lane.read.reach() >= cap));
    const bool is_cut =
        full || (made.last && (total >= cap || was_refused || (read * 2 >= cap && stops_short)));
    std::vector<slice> rest =
        lane.read.rest_of({.from = from, .to = lane.range.to}, sorted,
                          made.remaining > 0U ? read + *made.remaining : 2 * read, cap, made.last && !is_cut);
    if (rest.empty() && is_cut && (lane.read.newest() || !state_->resumed)) {
        const version& tie = sorted == order::newest_first ? lane.read.oldest() : lane.read.newest();
        fail(error_kind::limit,
             {"too many rows share the version ", tie.to_string(), " for a query of at most ", cap,
              " results (`cap.rows`); narrow the endpoint by another filter"});
    }
    return rest;
}

/// A refusal at a declared cap confirms no end, though most rows before it were filtered out.
bool ranges::may_recover(const lane_type& lane, const error_details& fault) const {
    const std::uint64_t cap = state_->plan.cap.rows;
    return cap == 0 || lane.at.offset == 0 || fault.status == 404 || fault.status == 416 ||
           reach_of(lane.at) <= cap || lane.at.offset * 2 >= cap;
}

/// An edit moves a row from a slice that has not read it to the highest. If that has ended, the rows which
/// have changed since the walk began are read once more, after all others.
void ranges::end_lane(lane_place which) {
    walk_state& state = *state_;
    tail_owed_ = tail_owed_ || (lanes_.size() > 1 && (which->range.to == state.first.until ||
                                                      state.plan.traits.order != order::oldest_first));
    lanes_.erase(which);
    if (!lanes_.empty() || !std::exchange(tail_owed_, false) || state.shown.stopped())
        return;
    // If the tail had to be cut at a cap too, rows may have moved between its slices in turn.
    const version began = earlier(state.clock.at_least().whole_seconds(), std::chrono::seconds(1), 0);
    const version from = std::exchange(tail_begun_, true) ? version() : std::max(began, state.first.since);
    if (state.first.until && std::max(began, from) >= state.first.until)
        return;
    state.shown.reopen(from ? from : state.clock.about());
    pinned_ = pinned_ || !from;
    if (from)
        lanes_.emplace_back(new_lane(from, state.first.until)).pace.indivisible = true;
}

/// Inserts at the front may outpace the reader. Rows written from now on are the next run's anyway.
void ranges::pin_after_stalls(lane_type& lane, bool stalled) {
    const walk_plan& plan = state_->plan;
    stalls_ = stalled ? stalls_ + 2 : std::max(stalls_, 1U) - 1;
    if (stalls_ >= 8 && plan.filters_until && !lane.at.until && plan.traits.order != order::oldest_first &&
        plan.traits.versions != version_kind::integer) {
        lane.at.until = state_->clock.about() + std::chrono::seconds(1);
        pinned_ = true;
    }
}

} // namespace pagewalk::detail
