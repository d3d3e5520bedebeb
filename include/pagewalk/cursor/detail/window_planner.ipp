// Defines what window_planner.hpp declares.

namespace pagewalk::detail {

void window_planner::start(position& at, std::uint64_t learned) {
    takes_ = std::max(takes_, static_cast<grid>(std::min<std::uint64_t>(learned, 2)));
    why_ = purpose::rejoin;
    tries_ = {};
    in_hand_ = false;
    restarts_ = idle_ = 0;
    furthest_ = 0;
    tail_pages_ = end_checks_ = 0;
    last_total_.reset();
    if (at.offset == 0)
        ask(at, {1, size_}, purpose::rejoin);
    else
        size_ = std::max(at.size = at.size > 0 ? at.size : size_, at.notes.largest);
}

bool window_planner::next(position& at, window_proof& proof, sight seen, const page_info& page,
                          bool refused) {
    const place& got = proof.latest().at;
    if (proof.numbered() && (got.rows > got.asked || page.fixed_size))
        takes_ = grid::fixed;
    const bool shrank = page.total && page.total < last_total_;
    const bool restarted = seen == sight::covered && got.offset == 0 && proof.got_further() &&
                           furthest_ > 0 && why_ == purpose::rejoin;
    restarts_ += restarted && !shrank ? 1U : 0U; // A queue that is being emptied begins anew too.
    if (seen == sight::covered && proof.got_further())
        note_progress();
    else if ((seen != sight::nothing || !proof.latest().signs.denied) &&
             (seen != sight::covered || !proof.frontier_moved() || why_ == purpose::rejoin ||
              proof.counted().reordered()))
        ++tries_.stalls;
    if (!in_hand_ && (seen == sight::waiting || (seen == sight::covered && proof.got_further())))
        tail_pages_ +=
            got.rows < got.size || (proof.numbered() && proof.latest().rows.back().unsettled) ? 1U : 0U;
    tries_.skips = seen == sight::waiting ? 0 : tries_.skips; // Rows lie beyond the empty pages.
    const bool counts_more = std::exchange(counted_, proof.counted().rows()) != proof.counted().rows();
    idle_ = counts_more || !proof.counted().exact() ? 0 : idle_ + (seen == sight::nothing ? 0U : 1U);
    if (tries_.stalls > patience_ || idle_ / 10 > patience_ || restarts_ > patience_) {
        fail(error_kind::no_progress,
             {"the walk gets no further (`patience`): the list moves faster than it can be read, or the "
              "server does not page as described. An `until` filter pins a list that grows at the front"});
    }

    if (refused && why_ == purpose::rejoin) // Any window will do, so the next is one that most servers take.
        tries_.rung = std::max(tries_.rung, grid::aligned);
    bool outrun = restarted && !shrank;
    if (proof.owes_first_page())
        ask(at, {1, size_}, purpose::rejoin);
    else if (seen == sight::covered)
        outrun = after_covered(at, proof) || outrun;
    else if (seen == sight::nothing)
        after_nothing(at, proof);
    else if (seen == sight::waiting)
        aim_on(at, proof);
    else if (asks_again(proof))
        in_hand_ = false;
    else if (why_ == purpose::tail)
        ask(at, proof.frontier().at, purpose::recheck);
    else if (refused && why_ == purpose::advance && !in_hand_)
        try_stricter_grid(at, proof);
    else
        outrun = step_back(at, proof, page) && !shrank;
    last_total_ = page.total && seen != sight::lost ? page.total : last_total_;
    return outrun;
}

/// For a window that did not join. The same again shows whether rows differ on every read. A resumed walk
/// knows only the rows that it saved, so a step back from shuffled ones would take it to the top.
bool window_planner::asks_again(const window_proof& proof) {
    const reading& now = proof.latest();
    return (proof.nearly_joined() && !std::exchange(tries_.asked_twice, true)) ||
           (proof.counted().resumed() && proof.covered_in(now) > 1 &&
            std::exchange(tries_.near_miss, now.first()) != now.first());
}

bool window_planner::after_covered(position& at, window_proof& proof) {
    const reading& now = proof.latest();
    const reading& edge = proof.frontier();
    tries_.steps_back = 0;
    tries_.asked_twice = false;
    bool slid = false;
    // A size that the server passes over has misplaced the frontier, and the usual one meets the total.
    if (proof.numbered() && now.at.asked == size_ && now.last() == edge.last() && now.signs.total_met &&
        !edge.signs.total_met)
        proof.stand_on_latest();
    if (!proof.frontier_moved() && why_ == purpose::recheck && proof.waiting() != nullptr) {
        ask(at, proof.waiting()->at, purpose::beyond);
        return false;
    }
    if (!proof.frontier_moved() && why_ == purpose::beyond && now.start <= 0 && edge.at.offset > 0) {
        ask(at, {1, size_}, purpose::front);
        return false;
    }
    if (!proof.frontier_moved() &&
        (why_ == purpose::tail || why_ == purpose::beyond || why_ == purpose::front)) {
        ask(at, edge.at, why_ == purpose::tail ? purpose::recheck : purpose::rejoin);
        return false;
    }
    if (!proof.frontier_moved() && why_ == purpose::advance) {
        // It got no further. The list ends, or slid forward, or the server took the request for another.
        const bool same_start = now.first() == edge.first();
        slid = now.at.rows == now.at.size && now.start > 0 && !same_start && now.last() != edge.last() &&
               !tries_.leapt;
        if (in_hand_ && !slid) {
            rest_ = std::exchange(next_rest_, std::min(next_rest_ * 2, 1024U));
            aim_on(at, proof);
        } else if (now.last() == edge.last() && !same_start && proof.waiting() == nullptr) {
            aim_beyond(at, proof);
        } else if (!slid) {
            try_stricter_grid(at, proof);
        }
        if (!slid)
            return false;
        tries_.leapt = !in_hand_;
    }
    // The same rows at a later offset are more often from a server that rounds it, than from a list that
    // slid.
    const bool is_rounded =
        now.first() == edge.first() && now.last() == edge.last() && now.at.offset > edge.at.offset;
    const bool size_is_sure = !proof.numbered() || now.at.asked == size_ || now.at.rows == now.at.asked;
    if (slid || (!is_rounded && (size_is_sure || !proof.counted().steady())))
        proof.stand_on_latest();
    const std::int64_t leap = slid && !in_hand_ ? std::max<std::int64_t>(furthest_ - edge.end(), 0) : 0;
    furthest_ = why_ == purpose::rejoin ? edge.end() : std::max(furthest_, edge.end());

    // The page after a first one of an odd length also tells whether that length is the server's size.
    const bool odd_first =
        edge.at.offset == 0 && edge.at.rows < edge.at.asked && !looks_like_page_size(edge.at.rows);
    const bool expects_rows = edge.signs.owed || tail_pages_ < 8; // After more, the end may be growing.
    const bool goes_on =
        edge.signs.denied || (edge.promises_more && expects_rows) ||
        (proof.hides_rows() && proof.got_further() && (expects_rows || edge.at.rows * 2 > edge.at.size));
    if (edge.signs.stated) // The end must be read last.
        ask(at, edge.at, purpose::rejoin);
    else if (aim_at_growing_end(at, proof))
        return false;
    else if (odd_first || edge.at.rows == 0 ||
             (!goes_on && (edge.at.rows < edge.at.size || edge.signs.total_met)))
        aim_beyond(at, proof);
    else
        aim_on(at, proof, static_cast<std::uint64_t>(leap));
    return slid && !in_hand_;
}

void window_planner::after_nothing(position& at, const window_proof& proof) {
    const reading& now = proof.latest();
    const place& edge = proof.frontier().at;
    if (proof.promised_beyond() && (now.signs.denied || tries_.skips < 10)) {
        ++tries_.skips;
        tries_.rung = grid::none;
        ask(at, {now.at.page + 1, now.at.asked, now.at.reach()}, purpose::beyond);
    } else if (const auto& repeat = proof.unconfirmed_repeat()) {
        ask(at, {repeat->page + 1, repeat->asked, repeat->offset + repeat->asked}, purpose::beyond);
    } else if (proof.owes_aligned_page()) {
        // Where rows are filtered out, a window that brings the same ones again is at least this long.
        const place& last = proof.furthest();
        const bool goes_on = now.at.rows > 0 && now.goes_on();
        const std::uint64_t step =
            goes_on ? std::min(2 * (now.at.offset - last.offset), last.asked) : last.asked;
        ask(at, {last.page + 1, last.asked, last.offset + step}, purpose::beyond);
    } else {
        // If the end has moved off before, the list is sliding, and the last rows may be gone again.
        const std::uint64_t most = edge.size > 3 ? std::max<std::uint64_t>(edge.size / 3, 2) : 1;
        const std::uint64_t overlap = std::min({edge.rows, most, 2 * ++end_checks_});
        const place tail = holding(proof, edge.end() - overlap, freest(proof));
        const bool has_room = tail.offset > edge.offset && (edge.end() - tail.offset) * 2 <= tail.size;
        const bool is_enough = edge.rows * 2 <= edge.size || (edge.offset == 0 && proof.empty_beyond());
        has_room && !is_enough ? ask(at, tail, purpose::tail) : ask(at, edge, purpose::recheck);
    }
}

/// The window shares no row with the stretch: the list slid further than the overlap. Returns whether its
/// rows show that.
bool window_planner::step_back(position& at, const window_proof& proof, const page_info& page) {
    const std::uint64_t size = known_size(proof);
    if (in_hand_) {
        widened_ahead_ += page.rows.empty() ? 0U : 2U;
        rest_ = page.rows.empty() ? std::exchange(next_rest_, std::min(next_rest_ * 2, 1024U)) : rest_;
    } else if (why_ == purpose::advance) {
        widened_ = std::min(wanted_overlap(proof) * 3, size);
        if (++tries_.misses % 3 == 0) {
            try_stricter_grid(at, proof);
            return false;
        }
    }
    // Half a window first, or what the list has shrunk by, then whole ones, then twice as far each time.
    const std::uint64_t shrunk = page.total && page.total < last_total_ ? *last_total_ - *page.total : 0;
    const std::uint64_t back = ++tries_.steps_back == 1
                                   ? std::max((size + 1) / 2, shrunk)
                                   : size << std::min(std::max(tries_.steps_back, 4U) - 4, 24U);
    const std::uint64_t from = proof.latest().at.offset;
    ask(at, holding(proof, from - std::min(from, back), std::min(freest(proof), grid::fixed)),
        purpose::rejoin);
    // The same rows again lie behind hidden ones, and show no slide.
    return !page.rows.empty() && !in_hand_ &&
           std::exchange(tries_.last_lost, proof.latest().first()) != proof.latest().first();
}

/// Aims past the frontier, or `leap` rows further, with as much overlap as the server allows.
void window_planner::aim_on(position& at, const window_proof& proof, std::uint64_t leap) {
    const reading& edge = proof.frontier();
    tries_.rung = freest(proof);
    const bool needs_pair = proof.rows_differ() || (!edge.rows.empty() && edge.rows.back().unsettled);
    const std::uint64_t least = needs_pair ? 2 : 1;
    const std::uint64_t wide = std::max(std::min(wanted_overlap(proof), edge.at.rows / 2), least);
    for (const std::uint64_t overlap : {wide, least}) {
        if (tries_.rung == grid::none || edge.at.rows <= overlap)
            break;
        const place next = holding(proof, edge.at.end() + leap - overlap, tries_.rung);
        if (next.reach() > edge.at.reach() &&
            (next.offset > edge.at.offset ||
             next.size > (tries_.rung == grid::fixed ? 1 : 2) * edge.at.size)) {
            ask(at, next, purpose::advance);
            return;
        }
    }
    tries_.rung = grid::none;
    proof.waiting() != nullptr ? ask(at, edge.at, purpose::recheck) : aim_beyond(at, proof);
}

/// While a row is added before each request, the offset after the last row always has another. So the last
/// page is watched as it grows, and then the walk looks beyond its room. Returns whether it has moved `at`.
bool window_planner::aim_at_growing_end(position& at, const window_proof& proof) {
    constexpr std::uint64_t few_rows = 32;
    const place& edge = proof.frontier().at;
    if (why_ == purpose::watch && proof.growths() == 0)
        next_watch_ = 4 * tail_pages_;
    // A first page that was short only because the list was has kept every page since as small. To a resumed
    // walk that page would be new, and it would go on from there.
    if (proof.numbered() && tail_pages_ >= next_watch_ && known_size(proof) < std::min(size_, few_rows) &&
        !proof.counted().resumed()) {
        next_watch_ = 4 * tail_pages_;
        ask(at, {1, size_}, purpose::front);
        return true;
    }
    if (proof.numbered() || tail_pages_ < next_watch_ || proof.frontier().signs.denied || edge.rows == 0 ||
        (proof.growths() == 0 && edge.rows * 2 > edge.asked))
        return false;
    // The longest page so far shows no room, so a short one is left to grow.
    if (!proof.is_growing() || (edge.rows == edge.size && edge.rows < std::min(edge.asked / 2, few_rows)))
        ask(at, edge, purpose::watch);
    else if (edge.rows * 2 <= edge.size)
        ask(at, {edge.page + 1, edge.asked, edge.reach()}, purpose::beyond);
    else
        aim_on(at, proof);
    return true;
}

void window_planner::aim_beyond(position& at, const window_proof& proof) {
    const place& edge = proof.frontier().at;
    ask(at, {edge.page + 1, edge.asked, edge.rows > 0 && !proof.numbered() ? edge.end() : edge.reach()},
        purpose::beyond);
}

/// The server refused an overlapping window, or gave another in its place.
void window_planner::try_stricter_grid(position& at, const window_proof& proof) {
    const position failed{.offset = at.offset, .size = at.size};
    do {
        tries_.rung = static_cast<grid>(static_cast<int>(std::min(freest(proof), grid::fixed)) + 1);
        aim_on(at, proof);
    } while (why_ == purpose::advance && at.offset == failed.offset && at.size == failed.size);
}

void window_planner::lower_size(position& at, const window_proof& proof, std::uint64_t size) {
    size_ = size;
    ask(at, {(at.offset / size) + 1, size, proof.numbered() ? at.offset / size * size : at.offset},
        purpose::rejoin);
}

window_planner::grid window_planner::freest(const window_proof& proof) const {
    return std::max({tries_.rung, takes_, proof.numbered() ? grid::aligned : grid::any_offset});
}

/// The window on this grid that holds `row`, and reaches furthest.
place window_planner::holding(const window_proof& proof, std::uint64_t row, grid on) const {
    const std::uint64_t most = on == grid::aligned ? std::min(known_size(proof), size_) : known_size(proof);
    if (on == grid::any_offset)
        return {(row / size_) + 1, size_, row, most};
    place best{(row / most) + 1, on == grid::aligned ? most : size_, row / most * most, most};
    for (std::uint64_t tried = most - 1;
         on == grid::aligned && tried * 2 >= most && row + tried > best.reach(); --tried) {
        const place candidate{(row / tried) + 1, tried, row / tried * tried, tried};
        best = candidate.reach() > best.reach() ? candidate : best;
    }
    return best.offset == 0 ? place{1, size_, 0, most} : best;
}

std::uint64_t window_planner::wanted_overlap(const window_proof& proof) const {
    const std::uint64_t size = known_size(proof);
    return std::max<std::uint64_t>(std::min(std::max(overlap_.value_or(size / 50), widened_), size / 2), 1);
}

void window_planner::ask(position& at, const place& wanted, purpose why) {
    why_ = why;
    in_hand_ = false;
    at.page = wanted.page;
    at.offset = wanted.offset;
    at.size = wanted.asked;
}

void window_planner::note_progress() {
    const grid rung = tries_.stalls > 0 && tries_.skips == 0 && tries_.misses + 1 < tries_.stalls
                          ? std::min(tries_.rung, grid::fixed)
                          : grid::any_offset;
    if (rung == std::exchange(last_rung_, rung))
        takes_ = std::max(takes_, rung);
    tries_ = {};
    rest_ -= rest_ > 0 ? 1U : 0U;
    next_rest_ = in_hand_ ? std::max(next_rest_, 2U) - 1 : next_rest_;
}

bool window_planner::plan_after(position& last, const window_proof& proof, lead ahead) {
    const reading& edge = proof.frontier();
    const auto& total = proof.counted().total();
    // Without a total, all that is read past the end is wasted.
    const std::size_t most =
        total || ahead.width <= 32 ? (2 * ahead.width) - 1 : std::max<std::size_t>(ahead.width / 2, 63);
    const bool goes_on = edge.at.rows == edge.at.asked || edge.goes_on() ||
                         (edge.at.offset > 0 && edge.at.rows == edge.at.size);
    const grid on = std::max(takes_, proof.numbered() ? grid::aligned : grid::any_offset);
    if (!goes_on || (why_ != purpose::advance && ahead.planned == 0) || tries_.rung > on ||
        on == grid::fixed || rest_ > 0 || ahead.planned >= most)
        return false;
    // Windows that are read side by side lie further apart in time, and in either order. One that misses
    // costs three round trips, which is more than a wider overlap for all.
    const std::uint64_t size = known_size(proof);
    const std::uint64_t overlap = std::min(
        std::max<std::uint64_t>(wanted_overlap(proof), (std::min<std::size_t>(ahead.width, 32) / 2) + 1) +
            widened_ahead_,
        size / 2);
    const std::uint64_t reach = last.offset + std::min(last.size, size);
    const place next = holding(proof, reach - std::min(reach, overlap), on);
    if (overlap == 0 || next.reach() <= reach || next.reach() >= total.value_or(UINT64_MAX))
        return false;
    last.page = next.page;
    last.offset = next.offset;
    last.size = next.asked;
    return true;
}

fate window_planner::consider(position& at, const window_proof& proof, const position& planned) {
    const place& edge = proof.frontier().at;
    const bool on_course =
        why_ == purpose::advance || (why_ == purpose::rejoin && !proof.frontier().signs.stated);
    if (!on_course || rest_ > 0 || planned.until != at.until ||
        planned.offset + std::min(planned.size, known_size(proof)) <= edge.reach())
        return fate::drop;
    if (why_ != purpose::advance || planned.offset + 2 > edge.end())
        return fate::keep;
    ask(at, {planned.page, planned.size, planned.offset}, purpose::advance);
    in_hand_ = true;
    return fate::use;
}

} // namespace pagewalk::detail
