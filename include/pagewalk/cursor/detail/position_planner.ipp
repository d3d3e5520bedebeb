// The planner's phases: what each reply leads to. position_aim.ipp places the windows.

#include <pagewalk/cursor/detail/page_size.hpp>

#include <algorithm>
#include <utility>

namespace pagewalk::detail {

struct position_planner::reading {
    const page_info* page;
    window place;
    window_prints rows;
    coverage::join join{};
    std::int64_t end = 0; ///< As in `read_window`.
    end_evidence signs{};
    bool joins = false;
    bool passes = false; ///< It joins, and ends after the last window.
    bool echoes = false; ///< It lies elsewhere than the last window, and begins with the same row.
    bool refused = false;
};

position_planner::position_planner(bool numbered, std::uint64_t size, std::optional<std::uint64_t> overlap,
                                   unsigned patience)
    : overlap_(overlap), patience_(patience), geometry_{numbered, size} {
    if (size == 0)
        fail(error_kind::bad_setting, {"a page `size` must be at least 1"});
}

step position_planner::advance(position& at, const page_info& page) {
    reading now = read(at, page);
    return decide(at, now);
}

std::optional<step> position_planner::recover(position& at, const error_details& fault, bool names_size) {
    // A size is blamed only where nothing else is new about the request.
    if (names_size && (at.offset == 0 || walk_.why == phase::recheck)) {
        geometry_.usual = smaller_size(at.size, fault);
        geometry_.longest = std::min(geometry_.longest, geometry_.usual);
        walk_.held.reset();
        ask(at, geometry_.holding(at.offset, geometry_.takes),
            walk_.why == phase::front ? phase::front : phase::rejoin);
        save(at.notes);
        return step{.discard = true};
    }
    if (at.offset == 0 || !is_refusal(fault))
        return std::nullopt;
    refusal_ = std::make_shared<const error_details>(fault);
    const page_info nothing;
    reading now = read(at, nothing);
    now.refused = true;
    return decide(at, now);
}

position_planner::reading position_planner::read(const position& at, const page_info& page) {
    reading now{&page, geometry_.locate(at, page), window_prints::of(page.rows)};
    keyed_ = page.rows.empty() ? keyed_ : !page.rows.front().key.empty();
    rows_differ_ = rows_differ_ || !now.rows.has_content;
    if (page.size == now.place.rows && now.place.rows < now.place.asked)
        cut_to_ = now.place.rows;
    for (std::size_t i = 0; suspect_identity_ != 0 && !rows_differ_ && i < now.rows.size(); ++i)
        rows_differ_ = now.rows.identities[i] == suspect_identity_ && now.rows.exact[i] != suspect_print_;

    const read_window& last = walk_.last;
    now.join = walk_.covered.meet(now.rows);
    now.joins = now.place.offset == 0 || now.join.strength >= needed() ||
                (!now.rows.empty() && (walk_.placed_blind || !applies(rule::shared_row)));
    // If the total has fallen below this window's offset, another page may have been given in its place.
    if (walk_.why == phase::advance && page.total && page.total < last.total &&
        *page.total <= now.place.offset) {
        // Some servers give each page's length as the total. A list that short would have had to lose all
        // the rows before this window, and the total has not fallen by that many.
        const bool is_page_length = page.total == now.place.rows && last.total == last.place.rows &&
                                    std::cmp_greater(now.join.start, *last.total - *page.total);
        now.joins = now.joins && is_page_length;
    }
    if (now.join.strength < needed())
        now.join.start = now.place.offset == 0 ? 0 : last.end;
    now.end = now.join.start + static_cast<std::int64_t>(now.rows.size());
    if (!now.rows.empty() && !last.rows.identities.empty()) {
        now.signs.adds_nothing = now.rows.identities.back() == last.rows.identities.back();
        now.echoes =
            now.place.offset != last.place.offset && now.rows.identities[0] == last.rows.identities[0];
    }
    now.passes = now.joins && !now.rows.empty() && !now.signs.adds_nothing &&
                 (now.end > last.end || !walk_.count.seen.contains(now.rows.identities.back()));

    // A page past the end may be the last one again, so only a window that adds rows can disprove a total.
    walk_.count.note_total(page.total);
    if (now.passes && walk_.count.total && now.place.end() > *walk_.count.total &&
        (now.place.offset == 0 || !walk_.count.seen.contains(now.rows.identities.back())))
        walk_.count.drop_total();
    weigh(now, page);
    return now;
}

/// Collects the signs of an end that one reply gives.
void position_planner::weigh(reading& now, const page_info& page) const {
    const window& got = now.place;
    end_evidence& signs = now.signs;
    signs.more = says_more(page);
    if (page.notes.trust.short_page && got.rows < got.asked && !signs.more)
        signs.more = false;
    // With no longer page to compare it to, a first page of a round length may have been cut to it.
    const bool only_page = got.offset == 0 && got.rows < got.asked && !looks_like_page_size(got.rows);
    // A server that passes over an unusual size has one of its own, which may be less than the usual.
    const bool own_size = got.asked != geometry_.usual && got.rows > got.asked;
    signs.is_short = (got.rows < got.size && !own_size) || (only_page && !page.size);
    signs.mostly_empty = signs.is_short && (got.rows * 2 <= got.size || (got.rows == 1 && got.asked > 2));
    signs.follows_sign =
        got.reach() > walk_.last.place.reach() &&
        (walk_.last.place.rows < walk_.last.place.asked || walk_.last.signs.count == count_says::met);

    if (const auto& total = walk_.count.total) {
        if (got.end() == *total)
            signs.count = count_says::met;
        else if (got.end() < page.total)
            signs.count = count_says::more;
    } else if (page.pages && geometry_.numbered && got.page <= std::max<std::uint64_t>(*page.pages, 1)) {
        signs.count = got.page < *page.pages ? count_says::more : count_says::met;
    } else if (page.pages && !geometry_.numbered && got.end() == *page.pages * got.size) {
        signs.count = count_says::met;
    }
    // No row at all, where rows would begin, is both a short page and an empty one.
    if (got.offset == 0 && got.rows == 0 && !signs.more && signs.count != count_says::more)
        signs.more = false;
}

step position_planner::decide(position& at, reading& now) {
    step made;
    if (overlap_ == 0U || !keyed_)
        made = page_plainly(at, now);
    else if (walk_.why == phase::beyond)
        made = after_beyond(at, now);
    else if (walk_.why == phase::recheck)
        made = after_recheck(at, now);
    else if (walk_.why == phase::front)
        made = after_front(now);
    else
        made = after_overlap(at, now);

    made.missing = made.missing.value_or(false); // Each step judges afresh.
    if (made.reason.empty())
        made.reason = reason_;
    made.known = made.reason.empty() ? completeness::proven : completeness::unproven;
    save(at.notes);
    return made;
}

step position_planner::after_overlap(position& at, reading& now) {
    if (walk_.why == phase::measure) {
        // An empty page shows that the rows which followed the first page would have fitted on it.
        if (now.rows.empty())
            geometry_.longest = geometry_.usual;
        aim_on(at, 0);
        return {.discard = true};
    }
    const bool is_full = now.place.rows == now.place.size;
    if (walk_.in_hand && !now.passes) {
        const bool leaves_gap = !now.joins && !now.rows.empty() && !walk_.in_hand->missed;
        const bool lags = now.joins && is_full && now.join.start > 0 && !now.echoes;
        if (!(leaves_gap || lags) || walk_.tries.stalls > 2)
            return drop_plan(at);
    }
    if (now.refused && walk_.why == phase::advance)
        return try_stricter_grid(at);
    if (!now.joins)
        return step_back(at, now);
    if (now.passes || walk_.why == phase::rejoin || walk_.in_hand || now.signs.more == false)
        return accept(at, now);

    // It got no further. Either the list slid forward, or the server took the request for another.
    const bool slid = is_full && now.join.start > 0 && !walk_.tries.jumped;
    if (now.echoes || !(now.signs.adds_nothing || slid))
        return try_stricter_grid(at);
    if (now.signs.adds_nothing)
        return accept(at, now);
    walk_.tries.jumped = true;
    step made =
        accept(at, now, static_cast<std::uint64_t>(std::max<std::int64_t>(walk_.furthest - now.end, 0)));
    made.stalled = true;
    return made;
}

step position_planner::after_beyond(position& at, reading& now) {
    if (now.passes)
        return accept(at, now);
    walk_.total_beyond =
        now.rows.empty() || now.page->total >= now.place.end() ? now.page->total : std::nullopt;
    if (!now.joins && !now.rows.empty()) {
        walk_.held = {now.place, now.rows, 0, now.signs, now.page->total};
        walk_.held_number = walk_.covered.add_waiting(std::move(now.rows));
        if (walk_.tries.rung == grid::none) {
            ask(at, walk_.last.place, phase::recheck);
        } else { // The last window only seemed to end the list, and overlap has not been tried.
            hides_rows_ = true;
            walk_.count.add(std::exchange(walk_.held, std::nullopt)->rows);
            aim_on(at, 0);
        }
        return {.gap_free = false};
    }

    const bool promised = now.signs.more ? *now.signs.more : now.place.reach() < now.page->total;
    if (now.rows.empty() && promised && (now.signs.more || ++walk_.tries.stalls < patience_ / 2)) {
        walk_.tries.skipped = hides_rows_ = true;
        walk_.tries.rung = grid::none;
        ask(at, geometry_.after(now.place), phase::beyond);
        return {.discard = true};
    }
    walk_.beyond = now.rows.empty() ? page_beyond::empty : page_beyond::repeated;
    if (now.refused)
        walk_.beyond = page_beyond::refused;
    const bool other_rows = !now.rows.empty() && !now.signs.adds_nothing;
    walk_.may_have_slid = other_rows && !now.echoes;
    const window& last = walk_.last.place;
    // Past the end a server may repeat its last page or its first. Other old rows confirm no end. But writes
    // can change the first page, so rows from near the front are taken for it the third time that they come.
    walk_.no_repeat = other_rows;
    if (other_rows && last.offset > 0 && std::cmp_less_equal(now.join.start * 2, last.offset))
        walk_.no_repeat = now.rows.identities[0] != walk_.first_row && ++walk_.tries.near_front <= 2;
    // A server that aligns offsets to the size that was asked may have hidden rows of every page so far.
    if (walk_.beyond != page_beyond::empty && !geometry_.numbered &&
        now.place.offset < last.offset + last.asked) {
        ask(at, {last.page + 1, last.asked, last.offset + last.asked, last.size}, phase::beyond);
        return {.discard = true};
    }

    end_evidence signs = walk_.last.signs;
    signs.beyond = walk_.beyond;
    signs.hides_rows = hides_rows_;
    if (const ending how = judge(signs); how != ending::open && !walk_.resumed)
        return finish(at, how, now, true);
    ask(at, last, phase::recheck);
    return {.discard = true};
}

step position_planner::after_recheck(position& at, reading& now) {
    const page_beyond beyond = std::exchange(walk_.beyond, page_beyond::not_asked);
    const bool no_repeat = std::exchange(walk_.no_repeat, false);
    if (!now.joins)
        return step_back(at, now);
    const read_window& last = walk_.last;
    const bool same = now.rows.identities == last.rows.identities;
    // If the page beyond saw another list than this window did before and after it, that has slid back and
    // forth, or the replies come from replicas that disagree.
    const bool dipped = walk_.count.total && walk_.total_beyond && walk_.total_beyond < now.page->total &&
                        walk_.total_beyond < last.total && walk_.tries.stalls < 3;
    const bool unmoved = (same || (now.signs.adds_nothing && !walk_.tries.skipped)) && !dipped && !no_repeat;

    // The same request gives fewer rows than it did, and more follow: the server has lowered its limit.
    if (now.place.rows > 0 && now.place.rows < last.place.rows && beyond == page_beyond::repeated &&
        !now.signs.adds_nothing && now.signs.more != false && now.signs.count != count_says::met) {
        geometry_.longest = now.place.rows;
        now.place = geometry_.locate(at, *now.page);
        now.signs.is_short = now.signs.mostly_empty = false;
        walk_.tries.rung = geometry_.takes;
        return accept(at, now);
    }
    if (walk_.held) {
        const read_window held = *std::exchange(walk_.held, std::nullopt);
        const bool joined =
            walk_.covered.covers(walk_.held_number) || compare(now.rows, held.rows).strength >= needed();
        if (!(joined || unmoved) || now.signs.more == false)
            return accept(at, now);
        take_in(now);
        walk_.held = held;
        return go_past_gap(at, joined);
    }
    now.signs.adds_nothing = unmoved;
    now.signs.beyond = beyond;
    now.signs.read_after = true;
    // A server that refused the usual size here may have a size of its own for the one that it took.
    if (beyond == page_beyond::refused && now.signs.count == count_says::more &&
        walk_.tries.rung > geometry_.takes && now.place.asked != geometry_.usual && !geometry_.numbered)
        now.signs.is_short = now.signs.mostly_empty = false;
    if (now.signs.count == count_says::more && now.page->total &&
        !stops_short(now.place, now.page->total, geometry_.numbered))
        now.signs.count = count_says::nothing;
    // The rows cannot be held against a count of pages, so a repeat does not overrule it.
    if (now.signs.count == count_says::more && !walk_.count.total && beyond == page_beyond::repeated)
        now.signs.more = true;
    now.signs.whole_list = same && now.place.offset == 0;
    // A first page is short only by belief, so it must not have changed.
    now.signs.is_short = now.signs.is_short && (now.place.rows < now.place.size || same);
    return accept(at, now);
}

/// Goes on from the held window. The end is left to a later read of it, since the latest was of the window
/// before: an edit may have moved a row to the end meanwhile.
step position_planner::go_past_gap(position& at, bool joined) {
    read_window held = *std::exchange(walk_.held, std::nullopt);
    if (!joined) {
        doubt(
            "no window overlaps every page edge, so some were checked only by reading the page before again");
        walk_.count.accounted += held.place.offset - std::min(held.place.offset, walk_.last.place.end());
    }
    const std::int64_t start = joined ? walk_.covered.meet(held.rows).start : walk_.last.end;
    held.end = start + static_cast<std::int64_t>(held.rows.size());
    walk_.furthest = std::max(walk_.furthest, held.end);
    if (walk_.count.add(held.rows) > 0)
        note_progress();
    else
        stall();
    if (held.total && held.place.end() > *held.total)
        walk_.count.drop_total();
    walk_.covered.extend(held.rows, start, needed());
    walk_.last = std::move(held);

    walk_.last.signs.hides_rows = hides_rows_;
    if (judge(walk_.last.signs) != ending::open)
        ask(at, walk_.last.place, phase::rejoin);
    else
        aim_on(at, 0);
    return {.closes_gap = true};
}

/// Adds a window that joins to the stretch, and returns whether the walk got further by it.
bool position_planner::take_in(reading& now) {
    const read_window& last = walk_.last;
    row_count& count = walk_.count;
    const bool first = last.place.size == 0 && !walk_.resumed;
    const bool restarted = now.place.offset == 0 && !first && now.join.strength < needed();
    if (std::exchange(walk_.placed_blind, false)) {
        doubt("the pages do not overlap, so rows that moved between two requests may be missing");
    } else if (now.place.offset > 0 && now.join.strength < likeness::unchanged &&
               !now.page->notes.stable_order) {
        if (!now.page->rows[now.join.row].version)
            doubt(
                "the rows have no content that stays the same, so pages were joined by key alone; declare a "
                "version");
        else if (now.join.strength == likeness::lone_row)
            doubt("the rows have no content that stays the same, and some pages share only one of them");
    }
    if (restarted) {
        // All that was read has gone, as from a queue, or has been pushed far on.
        walk_.restarts += count.total && *count.total < count.lowest_total ? 0U : 1U;
        count.seen.clear();
        count.accounted = 0;
        count.from_top = true;
        walk_.furthest = 0;
    }
    for (std::size_t i = 0; (first || restarted) && i < now.page->rows.size(); ++i)
        walk_.first_newest = std::max(walk_.first_newest, now.page->rows[i].version);
    if (now.place.offset == 0 && !now.rows.empty())
        walk_.first_row = now.rows.identities[0];

    // The shared row lies further on than its place among the rows says. If the last page was short, that is
    // by rows which it hid.
    const std::int64_t drift =
        static_cast<std::int64_t>(now.place.offset - last.place.end()) - (now.join.start - last.end);
    const bool was_short = last.place.rows < last.place.asked && last.place.rows != cut_to_;
    if (was_short && now.place.offset > last.place.offset && drift > 0) {
        count.add_hidden(last.place.end(),
                         std::min(static_cast<std::uint64_t>(drift), last.place.asked - last.place.rows));
        hides_rows_ = true;
    } else if (was_short && now.passes && drift == 0 && now.place.rows == last.place.rows &&
               now.place.rows == geometry_.longest) {
        cut_to_ = now.place.rows;
    }
    hides_rows_ = hides_rows_ || (now.place.rows < now.place.size && now.signs.more == true);

    const bool ends_unseen = !now.rows.empty() && !count.seen.contains(now.rows.identities.back());
    const std::size_t known = now.rows.size() - count.add(now.rows);
    if (!count.reordered && in_other_order(last.rows, now.rows, known, rows_differ_)) {
        count.reordered = true;
        doubt("unchanged rows changed their order between requests; sort by something unique");
    }
    count.lowest_total = std::min(count.lowest_total, count.total.value_or(UINT64_MAX));
    walk_.covered.extend(now.rows, now.join.start, needed());
    walk_.furthest = walk_.why == phase::rejoin ? now.end : std::max(walk_.furthest, now.end);
    walk_.last = {now.place, std::move(now.rows), now.end, now.signs, now.page->total};
    walk_.tries.steps_back = 0;
    walk_.resumed = false;
    return ends_unseen;
}

step position_planner::accept(position& at, reading& now, std::uint64_t leap) {
    const unsigned restarts = walk_.restarts;
    const bool progress = take_in(now);
    if (progress)
        note_progress();
    if ((!progress && (!now.passes || walk_.count.reordered)) || walk_.restarts > patience_)
        stall();

    end_evidence signs = now.signs;
    signs.hides_rows = hides_rows_;
    // A total is met by position. Unless the count bears that out, the server may have placed the window
    // elsewhere than it was asked to: as a page past the end, or by a size of its own.
    const bool counted = walk_.count.accounted >= now.place.end();
    const bool odd_size = geometry_.numbered && now.place.asked != geometry_.usual;
    // An edit makes a row count twice, so the count is not enough for a size that may not be taken.
    const bool size_in_doubt = !geometry_.takes_other_sizes || walk_.count.total_moved;
    if (signs.count == count_says::met && signs.beyond == page_beyond::not_asked &&
        (odd_size ? !counted || size_in_doubt : !counted && !now.passes))
        signs.count = count_says::nothing;
    ending how = judge(signs);
    // The total was dropped for a page past the end, which was the last one again with new rows.
    if (how == ending::unexplained && signs.beyond == page_beyond::repeated && signs.more != true &&
        now.place.offset > 0 && now.page->total == now.place.end())
        how = ending::unproven;
    // Rows that moved between the requests can look the same, so it is an error only the second time. And old
    // rows beyond may have been pushed there, while a server that repeats a page gives it twice running.
    if (const bool slid = std::exchange(walk_.may_have_slid, false);
        how == ending::unexplained && (!std::exchange(walk_.tries.doubted_end, true) || slid)) {
        ask(at, slid ? geometry_.after(now.place) : now.place, phase::rejoin);
        return {.stalled = slid};
    }
    if (how != ending::open && !walk_.in_hand)
        return finish(at, how, now, false);

    const bool may_be_cut = geometry_.numbered && geometry_.takes != grid::fixed && !now.page->size &&
                            geometry_.size() < geometry_.usual &&
                            (geometry_.size() < 20 || !looks_like_page_size(geometry_.size()));
    const bool seems_last = signs.mostly_empty && signs.more != true && signs.count != count_says::more &&
                            !(hides_rows_ && now.passes);
    if (walk_.in_hand && (how != ending::open || seems_last)) { // The end must be read last.
        walk_.planned.clear();
        if (how != ending::open)
            ask(at, now.place, phase::rejoin);
        else
            aim_on(at, 0);
    } else if (seems_last) {
        ask(at, geometry_.after(now.place), phase::beyond);
    } else if (may_be_cut && progress && now.place.offset > 0 && now.place.rows == now.place.size &&
               !std::exchange(measured_, true)) {
        ask(at, geometry_.after(geometry_.front()), phase::measure);
    } else {
        aim_on(at, leap);
    }
    const auto& total = walk_.count.total;
    return {.stalled = walk_.restarts > restarts,
            .missing = walk_.count.lacking(now.place.end()) > 0,
            .remaining = total ? *total - std::min(*total, now.place.end()) : now.page->remaining};
}

/// The last window ends the list. It remains to hold the rows against the total.
step position_planner::finish(position& at, ending how, const reading& now, bool discard) {
    if (how == ending::unexplained)
        refuse_end();
    const window& last = walk_.last.place;
    if (how == ending::unproven) {
        doubt("no window overlaps the end, so it was checked only by reading the page before again");
        if (now.signs.beyond == page_beyond::refused && refusal_->status != 404 && refusal_->status != 416 &&
            looks_like_page_size(last.end()))
            return {.last = true,
                    .missing = true,
                    .reason = "the server refuses to go past a round total, which may be a cap on results"};
    }
    const bool cut_off = stops_short(last, walk_.count.total, geometry_.numbered);
    if (cut_off && (now.page->total || last.offset == 0))
        return {.last = true, .discard = discard, .missing = true, .reason = fewer_than_total};
    const bool lacks_rows = cut_off || walk_.count.lacking(last.end()) > 0;
    if (lacks_rows && last.offset > 0) {
        ask(at, geometry_.front(), phase::front);
        return {.discard = discard, .gap_free = false, .missing = true};
    }
    return {.last = true,
            .discard = discard,
            .missing = walk_.count.reordered && !walk_.count.steady(),
            .remaining = 0};
}

/// New and edited rows may have jumped to the front. If they do not explain the count, rows were passed over.
step position_planner::after_front(reading& now) {
    row_count& count = walk_.count;
    const window& last = walk_.last.place;
    // A resumed walk cannot hand this page over: no position lies inside it, so a reader that stopped there
    // would be given it again for ever. Rows that the reader does not get explain nothing.
    const bool discard = walk_.was_resumed;
    if (!discard)
        count.add(now.rows);
    const bool all_newer = !discard && now.place.rows == now.place.size &&
                           std::all_of(now.page->rows.begin(), now.page->rows.end(),
                                       [this](const row_id& id) { return id.version > walk_.first_newest; });
    const bool explained =
        (count.lacking(last.end()) == 0 || all_newer) && (!count.reordered || count.steady());
    // A total that is given with the first page only may have grown since the end was read.
    const auto total = count.total ? std::optional(std::min(*count.total, count.lowest_total)) : std::nullopt;
    if (explained && !stops_short(last, total, geometry_.numbered))
        return {.last = true, .discard = discard, .remaining = 0};
    constexpr std::string_view moved = "a resumed walk gave fewer rows than the total: some may have moved "
                                       "into the part that was read before";
    return {.last = true, .discard = discard, .missing = true, .reason = discard ? moved : fewer_than_total};
}

/// Without overlap: as set, or because the rows have no key.
step position_planner::page_plainly(position& at, reading& now) {
    const end_evidence& before = walk_.last.signs;
    const bool signed_end = (before.is_short || before.count == count_says::met) && before.more != true &&
                            before.count != count_says::more;
    const bool repeated = now.place.offset > 0 && !now.rows.empty() && now.rows.has_content &&
                          now.rows.exact == walk_.last.rows.exact;
    walk_.tries.stalls = repeated ? walk_.tries.stalls + 1 : 0; // Rows without a key may be equal.
    if ((now.refused || repeated) && signed_end)
        return {.last = true, .discard = true, .remaining = 0};
    if (now.refused || walk_.tries.stalls > 2) {
        walk_.last.signs.beyond = now.refused ? page_beyond::refused : page_beyond::repeated;
        refuse_end();
    }
    if (now.place.offset > 0 && !now.rows.empty())
        doubt("the pages do not overlap, so rows that moved between two requests may be missing");
    if (now.rows.empty() && now.signs.more != true) {
        const bool cut_off = stops_short(walk_.last.place.size > 0 ? walk_.last.place : now.place,
                                         now.page->total, geometry_.numbered);
        return {.last = true, .missing = cut_off, .reason = cut_off ? fewer_than_total : "", .remaining = 0};
    }
    now.signs.follows_sign = false;
    walk_.last = {now.place, std::move(now.rows), 0, now.signs};
    if (judge(now.signs) != ending::open)
        return {.last = true, .remaining = 0};
    window next = geometry_.after(now.place);
    if (!geometry_.numbered && now.place.rows > 0)
        next.offset = now.place.end();
    ask(at, next, phase::advance);
    const auto& total = now.page->total;
    return {.remaining = total ? *total - std::min(*total, now.place.end()) : now.page->remaining};
}

void position_planner::refuse_end() const {
    if (walk_.last.signs.beyond == page_beyond::refused) {
        error_details fault = *refusal_;
        fault.cause +=
            cat({" after ", walk_.last.place.end(),
                 " rows, and nothing says that the list ends there, so it may be a cap on results; "
                 "if it is the end, declare `total` or `more`"});
        throw error(std::move(fault));
    }
    fail(error_kind::broken_contract,
         {"the server ignores the position: it gives the same rows for every ",
          geometry_.numbered ? "page" : "offset",
          "; check the parameter's name. If it repeats its last page, declare `total` or `more`"});
}

void position_planner::note_progress() {
    const grid rung = std::min(walk_.tries.rung, grid::fixed);
    if (rung == std::exchange(last_rung_,
                              walk_.tries.misses + walk_.tries.stalls > 0 ? rung : grid::any_offset) &&
        walk_.tries.stalls > 0 && !walk_.tries.skipped)
        geometry_.takes = std::max(geometry_.takes, rung);
    walk_.tries = {};
    walk_.pages_to_rest -= walk_.pages_to_rest > 0 ? 1U : 0U;
    walk_.next_rest = walk_.in_hand ? std::max(walk_.next_rest, 2U) - 1 : walk_.next_rest;
}

void position_planner::stall() {
    if (++walk_.tries.stalls > patience_ || walk_.restarts > patience_) {
        fail(error_kind::no_progress,
             {"the walk gets no further (`patience`): the list moves faster than it can be read, or the "
              "server does not page as described. An `until` filter pins a list that grows at the front"});
    }
}

void position_planner::doubt(std::string_view reason) {
    reason_ = reason_.empty() ? reason : reason_;
}

/// Equal keys and versions must do only once rows have been seen to differ on every read.
likeness position_planner::needed() const {
    if (!rows_differ_)
        return likeness::unchanged;
    const bool one_row_apart = walk_.aimed.offset + 1 >= walk_.last.place.end() || geometry_.size() < 3;
    return one_row_apart ? likeness::lone_row : likeness::neighbours;
}

} // namespace pagewalk::detail

#include <pagewalk/cursor/detail/position_aim.ipp>
