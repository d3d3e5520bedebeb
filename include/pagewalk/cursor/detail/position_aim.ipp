// Where the planner places its windows, and what it keeps in a position so that a walk can be resumed.

#include <algorithm>
#include <array>
#include <utility>

namespace pagewalk::detail {

void position_planner::start(position& at) {
    walk_ = {};
    if (at.offset > 0) {
        resume(at);
        return;
    }
    ask(at, geometry_.front(), phase::rejoin);
    at.notes.largest = geometry_.usual;
}

void position_planner::ask(position& at, const window& wanted, phase why) {
    walk_.why = why;
    walk_.aimed = wanted;
    walk_.in_hand.reset();
    at.page = wanted.page;
    at.offset = wanted.offset;
    at.size = wanted.asked;
    at.notes.ticket = 0;
}

std::uint64_t position_planner::wanted_overlap() const {
    const std::uint64_t size = geometry_.size();
    const std::uint64_t wide = std::min(std::max(overlap_.value_or(size / 50), widened_), size / 2);
    return std::max<std::uint64_t>(wide, rows_differ_ ? 2 : 1);
}

/// Aims past the last window, or `leap` rows further, with as much overlap as the server allows.
void position_planner::aim_on(position& at, std::uint64_t leap) {
    const window& last = walk_.last.place;
    auto& planned = walk_.planned;
    while (!planned.empty() && planned.front().place.reach() <= last.reach())
        planned.pop_front();
    if (!planned.empty() && planned.front().place.offset < last.reach()) {
        ask(at, planned.front().place, phase::advance);
        at.notes.ticket = planned.front().ticket;
        walk_.in_hand = planned.front();
        planned.pop_front();
        return;
    }

    grid& rung = walk_.tries.rung;
    rung = std::max(rung, geometry_.takes);
    const std::uint64_t least = std::min<std::uint64_t>(rows_differ_ ? 2 : 1, last.rows - 1);
    const std::uint64_t wide = std::max(std::min(wanted_overlap(), last.rows / 2), least);
    for (const std::uint64_t overlap : {wide, least, std::uint64_t{1}}) {
        if (rung == grid::none || last.rows < 2)
            break;
        const window next = geometry_.holding(last.end() + leap - overlap, rung);
        if (next.reach() > last.reach() && (next.offset > last.offset || next.size > 2 * last.size)) {
            ask(at, next, phase::advance);
            return;
        }
    }
    rung = grid::none;
    ask(at, geometry_.after(last), phase::beyond);
}

/// A window that was read ahead is of no use. Only a request that is made in turn shows why.
step position_planner::drop_plan(position& at) {
    walk_.planned.clear();
    walk_.pages_to_rest = walk_.next_rest;
    walk_.next_rest = std::min(walk_.next_rest * 2, 1024U);
    aim_on(at, 0);
    return {.discard = true};
}

/// The server refused an overlapping window, or gave another in its place.
step position_planner::try_stricter_grid(position& at) {
    stall();
    walk_.planned.clear();
    const window failed = walk_.aimed;
    do {
        walk_.tries.rung = static_cast<grid>(static_cast<int>(std::min(walk_.tries.rung, grid::fixed)) + 1);
        aim_on(at, 0);
    } while (walk_.why == phase::advance && at.offset == failed.offset && at.size == failed.asked);
    return {.discard = true};
}

/// The window shares no row with the stretch: the list slid further than the overlap.
step position_planner::step_back(position& at, const reading& now) {
    attempts& tries = walk_.tries;
    walk_.held.reset();
    if (now.join.strength != likeness::none) {
        suspect_identity_ = now.rows.identities[now.join.row];
        suspect_print_ = now.rows.exact[now.join.row];
    }
    const std::uint64_t size = geometry_.size();
    if (walk_.in_hand) {
        // It stays valid, so only the gap before it is read.
        walk_.planned.push_front({walk_.in_hand->place, walk_.in_hand->ticket, true});
        widened_ahead_ += 2;
    } else if (walk_.why == phase::advance) {
        widened_ = std::min(wanted_overlap() * 3, size);
        if (++tries.misses % 3 == 0)
            return try_stricter_grid(at);
    }
    stall();

    // Half a window first, or what the list has shrunk by, then whole ones, then twice as far each time.
    const auto& total = walk_.count.total;
    const std::uint64_t known = walk_.count.lowest_total;
    const std::uint64_t shrunk = total && known != UINT64_MAX ? known - std::min(known, *total) : 0;
    const std::uint64_t back = ++tries.steps_back == 1
                                   ? std::max((size + 1) / 2, shrunk)
                                   : size << std::min(std::max(tries.steps_back, 4U) - 4, 24U);
    std::uint64_t start = now.place.offset - std::min(now.place.offset, back);
    if (now.page->total && total)
        start = std::min(start, std::max<std::uint64_t>(*total, 1) - 1);
    ask(at, geometry_.holding(start, std::clamp(tries.rung, geometry_.takes, grid::fixed)), phase::rejoin);
    return {.discard = true, .stalled = shrunk == 0 && !now.rows.empty()};
}

void position_planner::ahead(const position& at, std::size_t count, std::vector<position>& out) {
    const read_window& last = walk_.last;
    auto& planned = walk_.planned;
    const bool goes_on = last.place.rows == last.place.asked || last.signs.more == true ||
                         last.signs.count == count_says::more ||
                         (last.place.offset > 0 && !last.signs.is_short);
    const bool on_course = (walk_.why == phase::advance || !planned.empty()) && last.place.rows > 0 &&
                           walk_.tries.rung <= geometry_.takes && geometry_.takes < grid::fixed &&
                           walk_.pages_to_rest == 0;
    // Windows that are read side by side lie further apart in time, and in either order.
    const std::uint64_t overlap = std::min(
        std::max<std::uint64_t>(wanted_overlap(), (count / 8) + 2) + widened_ahead_, geometry_.size() / 2);
    while (goes_on && on_course && overlap > 0 && overlap_ != 0U && keyed_ && planned.size() < count) {
        const window& before = planned.empty() ? walk_.aimed : planned.back().place;
        const window next = geometry_.holding(before.reach() - overlap, geometry_.takes);
        if (next.reach() <= before.reach() || next.reach() >= walk_.count.total.value_or(UINT64_MAX))
            break;
        planned.push_back({next, ++tickets_});
    }
    for (const planned_window& each : planned) {
        out.push_back({.offset = each.place.offset,
                       .page = each.place.page,
                       .size = each.place.asked,
                       .since = at.since,
                       .until = at.until,
                       .mark = at.mark,
                       .notes = {.ticket = each.ticket}});
    }
}

// The order of these numbers is fixed by the format of positions.
void position_planner::save(position_notes& notes) const {
    const window& last = walk_.last.place;
    const row_count& count = walk_.count;
    if (keyed_)
        walk_.last.rows.save(notes);
    notes.largest = geometry_.usual;
    notes.fixed_size = geometry_.takes == grid::fixed;
    const auto flag = [](bool set, unsigned bit) { return std::uint64_t{set ? 1U : 0U} << bit; };
    notes.paging = {last.page,
                    last.asked,
                    last.offset,
                    last.size,
                    last.rows,
                    geometry_.longest,
                    count.accounted,
                    count.total.value_or(count.total_passed ? count.lowest_total : 0),
                    flag(walk_.why == phase::beyond, 0) | flag(geometry_.takes == grid::aligned, 1) |
                        flag(rows_differ_, 2) | flag(hides_rows_, 3) | flag(measured_, 4) |
                        flag(count.total.has_value(), 5) | flag(count.total_moved, 6) |
                        flag(count.total_passed, 7) | flag(count.reordered, 8) | flag(count.from_top, 9) |
                        flag(walk_.tries.skipped, 10) |
                        (static_cast<std::uint64_t>(walk_.tries.rung) << 11U) |
                        (static_cast<std::uint64_t>(last_rung_) << 13U),
                    walk_.tries.misses,
                    walk_.tries.stalls,
                    walk_.restarts,
                    widened_,
                    suspect_identity_,
                    suspect_print_};
}

void position_planner::resume(position& at) {
    const position_notes& notes = at.notes;
    at.size = at.size > 0 ? at.size : geometry_.usual;
    geometry_.usual = geometry_.longest = std::max(at.size, notes.largest);
    geometry_.takes = notes.fixed_size ? grid::fixed : geometry_.takes;
    walk_.aimed = {at.page, at.size, at.offset, at.size};
    walk_.resumed = walk_.was_resumed = true;
    walk_.placed_blind = notes.anchors.empty() && notes.paging.empty();
    walk_.last.rows = window_prints::saved_in(notes);

    row_count& count = walk_.count;
    count.from_top = false;
    count.add(walk_.last.rows);
    if (const auto& saved = notes.paging; saved.size() == 15 && saved[1] > 0 && saved[3] > 0) {
        const auto flag = [&saved](unsigned bit) { return ((saved[8] >> bit) & 1U) != 0; };
        walk_.last.place = {saved[0], saved[1], saved[2], saved[3], saved[4]};
        geometry_.longest = saved[5];
        count.accounted = saved[6];
        count.total = flag(5) ? std::optional(saved[7]) : std::nullopt;
        count.lowest_total = flag(5) || flag(7) ? saved[7] : UINT64_MAX;
        walk_.why = flag(0) ? phase::beyond : phase::rejoin;
        geometry_.takes = flag(1) ? grid::aligned : geometry_.takes;
        rows_differ_ = flag(2);
        hides_rows_ = flag(3);
        measured_ = flag(4);
        count.total_moved = flag(6);
        count.total_passed = flag(7);
        count.reordered = flag(8);
        count.from_top = flag(9);
        walk_.tries.skipped = flag(10);
        walk_.tries.rung = static_cast<grid>((saved[8] >> 11U) & 3U);
        last_rung_ = static_cast<grid>((saved[8] >> 13U) & 3U);
        walk_.tries.misses = static_cast<unsigned>(saved[9]);
        walk_.tries.stalls = static_cast<unsigned>(saved[10]);
        walk_.restarts = static_cast<unsigned>(saved[11]);
        widened_ = saved[12];
        suspect_identity_ = saved[13];
        suspect_print_ = saved[14];
    }
    // Only the end of the last window was saved.
    const auto kept = static_cast<std::int64_t>(walk_.last.rows.size());
    walk_.furthest = walk_.last.end = std::max(static_cast<std::int64_t>(walk_.last.place.end()), kept);
    walk_.covered.extend(walk_.last.rows, walk_.last.end - kept, likeness::unchanged);
}

} // namespace pagewalk::detail
