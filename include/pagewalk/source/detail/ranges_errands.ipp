// The errands of `ranges`: queries whose rows are not handed over. They test the filter, a length that may be
// a cap, and a credential that has changed. While one runs, no other page is due.

#include <algorithm>
#include <chrono>
#include <utility>

namespace pagewalk::detail {

void ranges::send_errand(purpose why, const version& since, const version& until) {
    const walk_plan& plan = state_->plan;
    purpose_ = why;
    if (!probe_)
        probe_.emplace(any_cursor{(lanes_.empty() ? *seasoned_ : *lanes_.front().cursor.model).clone()});
    position& at = probe_->at = {.since = since, .until = state_->first.until};
    if (plan.cap.span != duration::zero()) {
        at.since = since ? since : state_->clock.about() + reach_past_present(plan) - usable_span(plan);
        at.until = at.since.time() + usable_span(plan);
    }
    at.until = until && (!at.until || until < at.until) ? until : at.until;
    probe_->pace.pages = 0;
    probe_->start(state_->tickets);
}

/// Called once the policy has seen the page.
void ranges::begin_errands(batch_state& page) {
    walk_state& state = *state_;
    const bool ends = lanes_.empty();
    for (position* at : {&page.before, &state.after}) {
        at->notes.pinned = pinned_;
        // A query with no `until` reads on to the end by itself.
        const auto above = std::find_if(lanes_.begin(), lanes_.end(), [at](const lane_type& each) {
            return at->until && each.range.from >= at->until;
        });
        at->notes.rest = above != lanes_.end() ? above->range.from : version();
    }
    const bool resumes_slices =
        state.resumed && (state.plan.capped() || state.wanted.options.from->notes.rest);
    const bool is_cut = (may_slice_ && !ends) || splits_ > 0 || pinned_ || (ends && resumes_slices);
    if (is_cut)
        filter_.include_until();
    // A query that the filter does not narrow tests no cap.
    const bool may_hide_rows = ends && (relies_on_filter() || !cap_tests_.empty());
    if (is_cut || may_hide_rows || !cap_tests_.empty() ||
        (state.keeper && state.wanted.as_batches && !state.keeper->offered.empty()))
        test_filter({.walk_ends = ends, .may_hide_rows = may_hide_rows});
    if (!probe_)
        next_cap_test();
    if (probe_)
        latest_facts_ = page.facts;
}

std::optional<errand> ranges::take_errand(lane_type& lane, batch_state& page) {
    walk_state& state = *state_;
    page_notes& notes = page.facts.notes;
    const std::span<const row_id> rows = page.bytes->ids;
    // The first slice has shown a token. And a page that fills the cap has none, but is no end.
    const std::uint64_t cap = state.plan.cap.rows;
    notes.trust.missing_next =
        notes.trust.missing_next || splits_ > 0 || probe_ ||
        (cap > 0 && rows.size() * 2 >= cap && std::max<std::uint64_t>(rows.size(), lane.at.size) >= cap);
    if (!std::exchange(access_known_, true)) {
        const std::optional<checkpoint>& saved =
            state.wanted.saved && state.keeper ? state.wanted.saved : state.wanted.stored;
        const auto before = saved ? access_sample::parse(access::state(*saved).access) : std::nullopt;
        sample_ = before.value_or(access_sample());
        has_news_ = !before || before->access != notes.access;
        sample_.access = notes.access;
        if (before && has_news_ && applies(rule::test_access)) {
            look_.emplace(*before);
            lane.moved(state.tickets);
            send_errand(purpose::access, before->since, {});
            return errand::goes_on;
        }
    }
    if (!probe_) {
        if (state.keeper || lane.at.since || rereads() || stalls_ > 0 || state.plan.rereads)
            filter_.observe(*page.bytes, lane.at.since, state.clock.about());
        if (state.keeper && state.wanted.as_batches) {
            if (state.keeper->began.mark.empty() && state.pages_with_rows == 0 && !rows.empty())
                sample_.take_top(lane.at, {page.facts, rows}, state.clock.date());
            else if (state.keeper->began.mark.empty())
                sample_.take_rest(rows);
            sample_.take_recent(rows);
        }
        return std::nullopt;
    }

    notes.first_load = purpose_ == purpose::access; // An error may rest on its end.
    const page_info info{page.facts, rows};
    if (purpose_ == purpose::access && lane.pace.pages == 0)
        sample_.take_top(lane.at, info, state.clock.date());
    ++lane.pace.pages;
    if (purpose_ == purpose::filter && (!filter_.must_read_on(rows) || lane.pace.pages > 10))
        return after_filter_reply(page.bytes.get());
    if (purpose_ == purpose::cap && shows_cut(rows)) {
        cap_tests_.clear();
        return next_cap_test();
    }
    const step made = lane.cursor.advance(lane.at, info);
    const bool last = made.last;
    lane.moved(state.tickets);
    if (purpose_ == purpose::access) // The pages of a capped list may end before it does.
        return after_look(state.plan.capped() && (last || reach_of(lane.at) > cap)
                              ? std::min(look_->take(rows, true), access_check::outcome::wider)
                              : look_->take(rows, last));
    if (!last)
        return errand::goes_on;
    return purpose_ == purpose::filter ? after_filter_reply(page.bytes.get()) : after_cap_test(made);
}

std::optional<errand> ranges::recover_errand(lane_type& lane, const error_details& fault) {
    if (!probe_) {
        // In the hour that the clocks skip, local times do not exist.
        if (!state_->plan.local_time || !is_refusal(fault) || lane.at.offset > 0 ||
            lane.at.since.kind() != version_kind::time ||
            std::exchange(lane.skipped, lane.at.since) == lane.at.since)
            return std::nullopt;
        lane.moved(state_->tickets);
        return errand::goes_on;
    }
    const std::uint64_t size = lane.at.size;
    const auto made = lane.cursor.recover(lane.at, fault);
    if (!made && !is_refusal(fault))
        return std::nullopt; // It keeps its ticket, and so its count of attempts.
    lane.moved(state_->tickets);
    if (made && !made->last && (purpose_ != purpose::filter || lane.at.size < size))
        return errand::goes_on;
    if (purpose_ == purpose::access)
        return after_look(made ? look_->take({}, true) : access_check::outcome::wider);
    return purpose_ == purpose::filter ? after_filter_reply(nullptr) : after_cap_test(made);
}

std::optional<checkpoint> ranges::save() {
    const bool spelling_is_news = filter_.passed() && !spelling_saved_;
    // A first page is all of the list only once the walk has ended.
    const bool withholds = sample_.whole && state_->keeper->began.mark.empty() && !state_->shown.closed();
    const bool has_news = has_news_ || spelling_is_news || (withheld_ && !withholds && sample_.whole);
    auto made = state_->keeper->save(state_->shown, filter_.allows_marks(), has_news);
    if (made) {
        has_news_ = false;
        withheld_ = withholds;
        spelling_saved_ = filter_.passed();
        access_sample kept = sample_;
        kept.whole = kept.whole && !withholds;
        access::state(*made).bounds = spelling_saved_ ? filter_.spelling().to_string() : "";
        access::state(*made).access = kept.to_string();
    }
    return made;
}

/// Whether rows were asked for by `since` or `until`, as they were spelled before the test.
bool ranges::relies_on_filter() const {
    return state_->first.since || pinned_ || has_asked_slice_ ||
           (state_->resumed && (state_->plan.capped() || state_->wanted.options.from->notes.rest));
}

void ranges::test_filter(filter_test::occasion now) {
    filter_.begin(now);
    if (filter_.running() && !probe_)
        send_errand(purpose::filter, filter_.since(), filter_.until());
}

errand ranges::after_filter_reply(const page_bytes* page) {
    filter_.take(page,
                 page != nullptr &&
                     (page->ids.size() >= probe_->at.size || looks_like_page_size(page->ids.size())),
                 state_->clock.about());
    if (filter_.running()) {
        send_errand(purpose::filter, filter_.since(), filter_.until());
        return errand::goes_on;
    }
    if (filter_.undecided())
        state_->shown.doubt_for_good(
            "a row that is asked for by its own version does not come, or has changed by "
            "then, so the filter is untested; see `bounds.resolution` and `trust.since`");
    if (filter_.undecided() || filter_.spelling() == first_spelling_ || !relies_on_filter())
        return next_cap_test();
    probe_.reset();
    return errand::start_again;
}

/// A cap hides the rows after the last page. A narrower query leaves out some that came, and so reaches them.
void ranges::plan_cap_test(const lane_type& lane, const findings& end) {
    const walk_plan& plan = state_->plan;
    const version middle = lane.read.last_median();
    if (plan.cap.rows > 0 || plan.misses_no_change || plan.trust.uncapped || !applies(rule::test_cap))
        return;
    // A resumed walk knows the rows before its start only by their place in a declared order.
    const bool is_blind = state_->resumed && (!middle || plan.traits.order == order::other);
    if (is_blind && needs_versions())
        state_->shown.doubt("the list ends at a length that may be a cap, which a resumed walk cannot test; "
                            "if there is none, set `trust.uncapped`");
    if (is_blind || !middle)
        return;
    const bool rises =
        plan.traits.order == order::oldest_first || (plan.traits.order == order::other && lane.read.rises());
    const bool falls =
        plan.traits.order == order::newest_first || (plan.traits.order == order::other && lane.read.falls());
    const bool is_tie = !lane.read.varied();
    const version from = std::max(lane.read.oldest(), lane.at.since);
    cap_test test{.range = lane.range, .seen = lane.seen, .clears = end.owes_cap_test && !state_->resumed};
    if (plan.filters_since && (!falls || is_tie)) {
        test.by_since = {middle > from ? middle : later(middle, std::chrono::seconds(1), 1), lane.at.until};
        test.clears = test.clears && middle > from;
    }
    if (plan.filters_until && (!rises || is_tie)) {
        const bool has_newer = middle < lane.read.newest();
        test.by_until = {lane.at.since, has_newer ? middle : earlier(middle, std::chrono::seconds(1), 1)};
        test.clears = test.clears && has_newer;
    }
    if (test.by_since || test.by_until)
        cap_tests_.push_back(test);
}

/// They wait for the last lane, since a row that one has yet to read would look like a hidden one.
errand ranges::next_cap_test() {
    probe_.reset();
    if (cap_tests_.empty() || !lanes_.empty())
        return errand::done;
    // A bound that is sent further out would narrow less, or not at all.
    const std::int64_t widen = filter_.spelling().widen;
    if (const auto asked = std::exchange(cap_tests_.back().by_until, std::nullopt))
        send_errand(purpose::cap, asked->from, earlier(asked->to, std::chrono::seconds(widen), widen));
    else if (const auto other = std::exchange(cap_tests_.back().by_since, std::nullopt))
        send_errand(purpose::cap, later(other->from, std::chrono::seconds(widen), widen), other->to);
    return errand::goes_on;
}

errand ranges::after_cap_test(const std::optional<step>& last) {
    const findings* const found = last ? last->evidence.get() : nullptr;
    cap_test& test = cap_tests_.back();
    test.clears = test.clears && found != nullptr && found->missing == nullptr && !found->owes_cap_test;
    if (!test.by_since) {
        // Only a memory of every key has told of each row whether the list gave it.
        if (test.clears && state_->picker.remembers_all())
            state_->shown.note_uncapped();
        cap_tests_.pop_back();
    }
    return next_cap_test();
}

/// A row below this version was there before the walk began. A counter's later values say nothing of that,
/// since a row may be written behind the reader before another is written ahead of it. And only a policy
/// knows how late a change may show.
version ranges::old_below() const {
    const walk_state& state = *state_;
    // Without a `Date`, the client's clock is believed to within a day.
    if (state.plan.traits.versions == version_kind::time)
        return settled_before(std::max(state.clock.at_least(), state.clock.about() - std::chrono::days(1)));
    return state.keeper ? state.keeper->offered_since() : first_median_.value_or(version());
}

bool ranges::shows_cut(std::span<const row_id> rows) {
    walk_state& state = *state_;
    const version old = old_below();
    for (const row_id& id : rows) {
        const bool is_wanted = id.version && id.version >= state.first.since &&
                               (!state.first.until || id.version <= state.first.until);
        const interval& range = cap_tests_.back().range;
        const interval& seen = cap_tests_.back().seen;
        const order sorted = state.resumed ? state.plan.traits.order : order::other;
        const bool above = id.version > seen.to && (!range.to || id.version < range.to);
        const bool below = id.version < seen.from && id.version > range.from;
        const bool unread =
            state.picker.remembers_all() && !state.resumed
                ? !state.picker.memory()->contains(id.key)
                : (above && sorted != order::newest_first) || (below && sorted != order::oldest_first);
        const bool may_be_new = is_recent(id.version, state.clock.about()) && id.version >= seen.to;
        if (!is_wanted || !unread || id.key.empty() || may_be_new)
            continue;
        if (id.version < old || state.shown.lacks_again(identity(id))) {
            state.shown.know_missing(
                cat({"the list ended without the row \"", excerpt(id.key),
                     "\", which a narrower query brings; if the server cuts its results short, "
                     "declare its `cap`"}));
            return true;
        }
    }
    return false;
}

errand ranges::after_look(access_check::outcome seen) {
    if (seen == access_check::outcome::open)
        return errand::goes_on;
    probe_.reset();
    if (seen == access_check::outcome::another) {
        fail(
            error_kind::bad_checkpoint,
            {"the credential has changed, and the list has none of the rows that its checkpoint knows. If it "
             "is another account's, give each its own `scope`; if not, forget the checkpoint"});
    }
    return seen == access_check::outcome::wider && state_->wanted.saved ? errand::start_from_nothing
                                                                        : errand::goes_on;
}

} // namespace pagewalk::detail
