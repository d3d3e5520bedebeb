// What the engine does with each page. walk_lanes.ipp decides which pages are asked for.

#include <pagewalk/cursor/detail/page_size.hpp>
#include <pagewalk/cursor/detail/window_prints.hpp>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <utility>

namespace pagewalk::detail {

inline bool needs_filter_test(const walk_plan& plan, const walk_request& wanted) {
    // Rows that are only read rely on the filter too, but it is text that servers compare wrongly.
    const bool is_text = plan.traits.versions == version_kind::time && plan.times.unit == time_unit::rfc3339;
    return plan.filters_since && plan.traits.versions != version_kind::none && !plan.misses_no_change &&
           !plan.trust.since &&
           (is_text || wanted.as_batches || wanted.options.concurrency > 1 || plan.capped()) &&
           applies(rule::test_since);
}

inline bool may_need_until_test(const walk_plan& plan) {
    return plan.filters_until && plan.over_http() && plan.traits.versions != version_kind::none &&
           !plan.misses_no_change && !plan.trust.since && applies(rule::test_until) &&
           (plan.traits.order != order::oldest_first || plan.cap.span != duration::zero());
}

inline std::optional<bound_spelling> known_spelling(const walk_plan& plan, const walk_request& wanted) {
    if (wanted.saved && plan.policy)
        return bound_spelling::parse(access::state(*wanted.saved));
    const auto& from = wanted.options.from;
    return from && from->notes.spelling != bound_spelling() ? std::optional(from->notes.spelling)
                                                            : std::nullopt;
}

walk_engine::walk_engine(const walk_plan& plan, const walk_request& wanted, std::size_t width)
    : plan_(&plan),
      wanted_(&wanted),
      width_(width),
      clock_(wanted.options.runtime, plan.over_http()),
      filter_(plan, needs_filter_test(plan, wanted), may_need_until_test(plan), known_spelling(plan, wanted)),
      bounds_(plan, {}),
      spelling_saved_(filter_.passed()) {
    const options& settings = wanted.options;
    if (settings.concurrency == 0)
        fail(error_kind::bad_setting, {"`options::concurrency` must be at least 1"});
    if (wanted.as_batches && settings.from)
        fail(error_kind::bad_setting, {"batches resume from a checkpoint, not from `options::from`"});
    if (plan.policy && wanted.saved) {
        require_stream(*wanted.saved, plan.stream);
        if (wanted.saved->policy() != plan.policy_name) {
            fail(error_kind::bad_checkpoint,
                 {"the checkpoint was made by the policy ", wanted.saved->policy(), ", not by ",
                  plan.policy_name, "; forget it to start again"});
        }
        mark_ = wanted.saved->mark();
    }
    resumed_ = settings.from && *settings.from != position{};
    if (settings.concurrency > 1 && (width == 1 || !plan.reads_ahead)) {
        report_.serial_because = why_no_slices();
        may_slice_ = report_.serial_because.empty();
    }
    // Without content, equal versions may hide a change. Each slice gets a share of the memory.
    if (wanted.dedupe || plan.rereads || may_slice_ || plan.capped() ||
        (wanted.as_batches && plan.has_content))
        memory_.emplace(may_slice_ ? std::min(settings.remember, SIZE_MAX / width) * width
                                   : settings.remember);
    if (wanted.whole_rows && plan.partial)
        whole_rows_.emplace().reserve(SIZE_MAX);
    begin();
}

walk_engine::~walk_engine() = default;

/// Also starts again, once the filter has been found to need another spelling.
void walk_engine::begin() {
    first_ = {};
    first_spelling_ = filter_.spelling();
    gate_ = {};
    caught_up_ = true;
    held_mark_.reset();
    if (plan_->policy) {
        policy_ = plan_->policy->clone();
        policy_->start(mark_, first_);
    }
    if (plan_->cap.span != duration::zero() && !first_.since)
        first_.since = plan_->earliest;
    if (plan_->capped())
        require_means_for_caps(*plan_, first_);
    bounds_ = version_bounds(*plan_, first_, wanted_->needs_end);
    lanes_.clear();
    tail_owed_ = false;
    tail_begun_ = resumed_; // A reader that pauses often would never get through it.
    lane& only = lanes_.emplace_back(lane{plan_->cursor->clone(), first_, 0, {.from = first_.since}});
    if (resumed_ && pages_ == 0) {
        only.at = *wanted_->options.from;
        only.at.since = plan_->capped() && !only.at.since ? first_.since : only.at.since;
        resume_ = resume_filter(wanted_->options.from->notes, plan_->rereads);
        const version rest = std::exchange(only.at.notes.rest, {});
        if (rest || plan_->capped())
            only.range = {.from = only.at.since, .to = rest};
        if (plan_->capped() && plan_->traits.order != order::oldest_first && only.at.until != first_.until)
            only.range.to = only.at.until;
        if (rest) {
            lanes_.push_back(new_lane(rest, {}));
            splits_ = 1;
        }
        pinned_ = only.at.notes.pinned;
        if (only.at.notes.unproven)
            gate_.weaken(completeness::unproven, "the walk that this one resumes was unproven");
    }
    after_ = only.at;
    after_.notes.rest = lanes_.size() > 1 ? lanes_.back().range.from : version();
    only.cursor->start(only.at);
    first_ticket_ = ++tickets_;
    give_ticket(only);
}

bool walk_engine::take(std::uint64_t ticket, batch_state& page, const read_span& when) {
    clock_.note_date(page.facts.time, pages_++ == 0);
    lane& which = lane_of(ticket);
    page_notes& notes = page.facts.notes;
    notes.stable_order = plan_->stable_order;
    notes.trust = plan_->trust;
    // The first slice has shown a token. And a page that fills the cap has none, but is no end.
    const std::uint64_t cap = plan_->cap.rows;
    const std::uint64_t rows = page.bytes->ids.size();
    notes.trust.missing_next = notes.trust.missing_next || splits_ > 0 ||
                               (cap > 0 && rows * 2 >= cap && std::max(rows, which.at.size) >= cap);
    notes.started = clock_.about();
    const page_info info{page.facts, page.bytes->ids};
    if (probe_) {
        // Rows that are filtered out after paging can leave whole pages empty.
        if (!info.rows.empty() || ++probe_pages_ > 10 || which.cursor->advance(which.at, info).last)
            return after_probe(page, false);
        give_ticket(which);
        return false;
    }

    const bool cuts = may_slice_ || plan_->capped();
    version_range versions;
    if (plan_->traits.order != order::other)
        versions = check_order(info.rows, plan_->traits.order == order::oldest_first, clock_.about());
    else if (plan_->traits.versions != version_kind::none &&
             (which.at.since || cuts || (policy_ && !clock_.has_date())))
        versions = range_of(info.rows);
    check_since(versions, *plan_, which.at);
    clock_.note_newest(versions.newest);
    if (policy_ || which.at.since || cuts || plan_->anchors || stalls_ > 0)
        filter_.observe(*page.bytes, which.at.since, clock_.about());

    page.before = which.at;
    return settle(which, page, which.cursor->advance(which.at, info), versions, when);
}

std::optional<bool> walk_engine::recover(std::uint64_t ticket, batch_state& page,
                                         const error_details& fault) {
    if (probe_) {
        const std::uint64_t size = probe_->at.size;
        if (probe_->cursor->recover(probe_->at, fault) && probe_->at.size < size) {
            give_ticket(*probe_);
            return false;
        }
        return is_refusal(fault) ? std::optional(after_probe(page, true)) : std::nullopt;
    }
    lane& which = lane_of(ticket);
    page.before = which.at;
    const auto made = which.cursor->recover(which.at, fault);
    // A refusal at a declared cap confirms no end, though most rows before it were filtered out.
    const bool may_be_cap = plan_->cap.rows > 0 && page.before.page * page.before.size > plan_->cap.rows &&
                            page.before.offset * 2 < plan_->cap.rows;
    if (!made || (made->last && may_be_cap))
        return std::nullopt;
    page.reuse();
    page.facts = {};
    return settle(which, page, *made, {}, {});
}

bool walk_engine::settle(lane& which, batch_state& page, step made, const version_range& versions,
                         const read_span& when) {
    which.at.notes.passed = which.at.notes.passed_hash = 0;
    pin_after_stalls(which, made.stalled);
    give_ticket(which);
    which.paged_on = which.paged_on || page.before.offset > 0;
    const bool discarded = made.discard;
    if (discarded && !made.last) {
        count_idle(true);
        if (which.at.since != page.before.since) // An anchor did not join, perhaps for its spelling.
            begin_filter_test(which, {.may_hide_rows = true});
        return false;
    }
    if (discarded)
        page.bytes->clear_rows();
    const page_info info{page.facts, page.bytes->ids};
    which.missing = made.missing.value_or(which.missing);
    page.before.notes.handed = resume_.handed();
    const std::size_t fresh = pick_rows(page, when);
    count_idle(fresh == 0);
    pages_with_rows_ += fresh > 0 || (!info.rows.empty() && page.before.offset > 0) ? 1U : 0U;

    const bool extends = made.gap_free && !discarded;
    if (extends && plan_->cap.rows > 0)
        which.read.note(info.rows, versions);
    const auto past_cap = extends || made.last ? slices_past_cap(which, page, made) : std::vector<slice>();
    const bool at_cap = !past_cap.empty();
    if (at_cap) { // What the cursor says of the end is about the cap.
        made = {.known = made.last ? completeness::server_cursor : made.known, .reason = made.reason};
        which.missing = false;
    }
    if (extends) {
        check_pages_rise(versions, *plan_, which.previous_oldest);
        if (may_slice_ || plan_->capped())
            which.range.note(info.rows, versions, plan_->traits.order, made.remaining);
        made.last = made.last || bounds_.passed_by(versions) ||
                    (splits_ > 0 && which.range.finished(plan_->traits.order));
        if (!made.last && !which.range.to &&
            bounds_.outrun(versions, fresh, made.remaining, report_.rows, clock_.about())) {
            made.last = true;
            caught_up_ = false;
        }
    }
    gate_.note(made, which.missing);
    if (!wanted_->as_batches)
        note_resume_point(which, page, made, discarded);

    // Only the lowest slice extends the part of the list that is finished.
    const bool in_sequence = splits_ == 0 || (plan_->marks_from_page && &which == &lanes_.front());
    const bool walk_ends = made.last && lanes_.size() == 1 && !(tail_owed_ && caught_up_);
    page.checkpoint.reset();
    if (policy_) {
        const bool safe =
            gate_.allows_mark(made, which.missing, walk_ends) && (in_sequence || (walk_ends && caught_up_));
        // A reply that only confirms the end stands for the last row once more.
        page_info shown = info;
        if (discarded && last_row_) {
            last_row_->key = last_key_;
            shown.rows = {&*last_row_, 1};
        } else if (!info.rows.empty()) {
            last_key_ = last_row_.emplace(info.rows.back()).key;
        }
        auto mark = policy_->advance(
            shown, {which.at, clock_.at_least(), in_sequence ? plan_->traits.order : order::other, safe,
                    walk_ends, walk_ends && caught_up_, made.remaining, clock_.local()});
        if (wanted_->as_batches && safe && mark && mark != mark_)
            held_mark_ = std::move(mark);
    }
    const bool is_cut =
        (may_slice_ && !made.last) || at_cap || splits_ > 0 || pinned_ || (walk_ends && resumes_slices());
    if (is_cut)
        filter_.include_until();
    // The page from the first anchor saves the test its request, unless that would read this page again.
    const bool anchored = pages_ == 1 && plan_->anchors && !at_cap && which.at.since != page.before.since;
    const filter_test::occasion now{.walk_ends = walk_ends, .may_hide_rows = walk_ends && relies_on_filter()};
    if (const version bound = filter_.testing_bound(which.at.since); anchored && bound > versions.oldest)
        which.at.since = bound;
    else if (is_cut || held_mark_ || now.may_hide_rows)
        begin_filter_test(which, now);
    const bool is_lowest = &which == &lanes_.front();
    if (made.last)
        end_lane(which);
    else if (at_cap)
        replace_lane(which, past_cap);
    if (is_lowest && (made.last || at_cap) && !lanes_.empty() && !wanted_->as_batches)
        page.after = after_ = start_of_lowest();
    if (probe_)
        closing_facts_ = page.facts;
    hand_over(page);
    return true;
}

/// Completes a page that the reader gets.
void walk_engine::hand_over(batch_state& page) {
    const bool spelling_is_news = filter_.passed() && !spelling_saved_ && wanted_->as_batches && mark_;
    if (filter_.allows_marks() && (held_mark_ || spelling_is_news)) {
        if (held_mark_)
            mark_ = std::exchange(held_mark_, std::nullopt);
        page.checkpoint.emplace(plan_->stream, plan_->policy_name, *mark_);
        spelling_saved_ = filter_.passed();
        if (spelling_saved_)
            access::state(*page.checkpoint) = filter_.spelling().to_string();
    }
    finished_ = lanes_.empty() && !probe_;
    if (finished_) {
        gate_.close(report_, static_cast<bool>(policy_));
        report_.caught_up = caught_up_ && !pinned_;
    }
    page.stream = plan_->stream;
    page.last = finished_;
    page.report = report_;
    page.pages = pages_with_rows_;
    page.sliced = splits_ > 0;
    page.started = clock_.at_least();
    notify(wanted_->options, {.kind = event_kind::page, .report = report_});
}

/// Fills `page.kept`, and returns how many rows were not repeats.
std::size_t walk_engine::pick_rows(batch_state& page, const read_span& when) {
    std::vector<row_id>& ids = page.bytes->ids;
    if (memory_ && !ids.empty() && !ids.front().key.empty()) {
        memory_->admit_all(ids, page.kept);
        if (width_ > 1)
            order_.drop_earlier_reads(ids, when, page.kept, *memory_);
    } else {
        page.kept.resize(ids.size());
        std::iota(page.kept.begin(), page.kept.end(), 0U);
    }
    const std::size_t fresh = page.kept.size();
    report_.duplicates += ids.size() - fresh;
    resume_.apply(ids, page.kept);
    if (!page.bytes->problems.empty())
        set_aside(page);
    if (bounds_.narrows())
        std::erase_if(page.kept, [&](std::uint32_t i) { return bounds_.excludes(ids[i].version); });
    for (std::size_t k = 0; whole_rows_ && k < page.kept.size(); ++k) {
        row_id& id = ids[page.kept[k]];
        if (whole_rows_->insert(hash_bytes(id.key)) && id.change == change::patch)
            id.change = change::upsert;
    }
    page.patches = 0;
    page.removals.clear();
    if (wanted_->as_batches)
        sort_changes(page);
    report_.rows += page.kept.size() + page.removals.size();
    return fresh;
}

void walk_engine::set_aside(batch_state& page) {
    const page_bytes& bytes = *page.bytes;
    std::size_t counted = 0;
    std::size_t unusable_before = 0;
    std::erase_if(page.kept, [&](std::uint32_t i) {
        for (; counted < i; ++counted)
            unusable_before += bytes.ids[counted].unusable ? 1U : 0U;
        if (!bytes.ids[i].unusable)
            return false;
        ++report_.set_aside;
        notify(wanted_->options, {.kind = event_kind::set_aside,
                                  .report = report_,
                                  .text = bytes.problems[unusable_before],
                                  .json = bytes.texts.empty() ? std::string_view() : bytes.texts[i]});
        return true;
    });
}

/// Works out the positions from which another walk reads this page again, and goes on after it.
void walk_engine::note_resume_point(lane& which, batch_state& page, const step& made, bool discarded) {
    const std::span<const row_id> rows = page.bytes->ids;
    if (&which != &lanes_.front()) { // Only the lowest slice has all that is unread after it.
        page.before = page.after = after_;
        return;
    }
    if (made.last && (discarded || after_gap_)) {
        // A last page that only checked the one before is not where the list ends.
    } else if (!made.gap_free || (made.last && which.at.token == page.before.token)) {
        after_ = page.before;
        note_passed(after_.notes, rows);
    } else {
        // A cursor of the user's that overlaps keeps no anchors itself.
        if (plan_->rereads && !rows.empty() && which.at.notes.anchors == page.before.notes.anchors &&
            which.at.notes.paging.empty())
            window_prints::of(rows.last(std::min(rows.size(), most_anchors))).save(which.at.notes);
        after_ = which.at;
        after_.notes.handed = resume_.handed();
    }
    after_gap_ = !made.gap_free;
    page.before.notes.ticket = after_.notes.ticket = 0;
    note_whole_walk(page.before.notes);
    note_whole_walk(after_.notes);
    page.after = after_;
}

/// Adds what a position must keep of the walk, beyond its own lane.
void walk_engine::note_whole_walk(position_notes& notes) const {
    notes.unproven = gate_.unproven();
    notes.pinned = pinned_;
    notes.rest = lanes_.size() > 1 ? std::next(lanes_.begin())->range.from : version();
}

position walk_engine::start_of_lowest() const {
    const slice& range = lanes_.front().range;
    position start{.since = range.from,
                   .until = range.to && plan_->traits.order != order::oldest_first ? range.to : first_.until,
                   .notes = {.spelling = filter_.spelling()}};
    note_whole_walk(start.notes);
    return start;
}

void walk_engine::count_idle(bool idle) {
    idle_pages_ = idle ? idle_pages_ + 1 : 0;
    if (idle_pages_ > wanted_->options.max_idle_pages)
        fail(error_kind::no_progress,
             {idle_pages_, " pages in a row brought no new row (`options::max_idle_pages`)"});
}

/// Inserts at the front may outpace the reader. Rows written from now on are the next run's anyway.
void walk_engine::pin_after_stalls(lane& which, bool stalled) {
    stalls_ = stalled ? stalls_ + 2 : std::max(stalls_, 1U) - 1;
    if (stalls_ >= 8 && plan_->filters_until && !which.at.until &&
        plan_->traits.order != order::oldest_first && plan_->traits.versions != version_kind::integer) {
        which.at.until = clock_.about() + std::chrono::seconds(1);
        pinned_ = true;
    }
}

/// Whether the walks that this one resumes may have read slices, and been left before their test.
bool walk_engine::resumes_slices() const {
    return resumed_ && (plan_->capped() || wanted_->options.from->notes.rest);
}

/// Whether rows were asked for by `since` or `until` before any test.
bool walk_engine::relies_on_filter() const {
    return first_.since || pinned_ || resumes_slices();
}

void walk_engine::begin_filter_test(const lane& like, filter_test::occasion now) {
    if (probe_)
        return;
    filter_.begin(now);
    if (filter_.running()) {
        probe_.emplace(lane{like.cursor->clone(), {}}); // A copy knows the sizes that the server takes.
        aim_probe();
    }
}

void walk_engine::aim_probe() {
    probe_->at = {.since = filter_.since(), .until = first_.until};
    if (plan_->cap.span != duration::zero()) {
        const duration span = usable_span(*plan_);
        if (!probe_->at.since)
            probe_->at.since = clock_.about() + reach_past_present(*plan_) - span;
        probe_->at.until = probe_->at.since.time() + span;
    }
    if (const version until = filter_.until(); until && (!probe_->at.until || until < probe_->at.until))
        probe_->at.until = until;
    probe_pages_ = 0;
    probe_->cursor->start(probe_->at);
    give_ticket(*probe_);
}

bool walk_engine::after_probe(batch_state& page, bool refused) {
    filter_.take(refused ? nullptr : page.bytes.get(), clock_.about());
    if (filter_.running()) {
        aim_probe();
        return false;
    }
    probe_.reset();
    if (filter_.spelling() != first_spelling_ && relies_on_filter()) {
        begin();
        return false;
    }
    if (!lanes_.empty() && !(held_mark_ && filter_.allows_marks()))
        return false;
    page.reuse();
    page.kept.clear();
    page.removals.clear();
    page.patches = 0;
    page.checkpoint.reset();
    page.facts = closing_facts_;
    page.before = page.after = after_;
    hand_over(page);
    return true;
}

} // namespace pagewalk::detail

#include <pagewalk/source/detail/walk_lanes.ipp>
