#pragma once

// Rules 1 to 4 for a list that is read by offset or page number. It takes any reply to any request, and says
// what has been shown. Whoever chooses the requests can only waste them.
//
// Rule 2, bridge. Where no window overlaps an edge, the page after it is read, and then the one before again.
// If that still ends on the same row, nothing slid across the edge, unless a deletion and an insert before it
// cancelled out. Where no row can have entered there, that is proof. Elsewhere it is a doubt.

#include <pagewalk/proof/reading.hpp>
#include <pagewalk/proof/window_count.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

namespace pagewalk::detail {

class window_proof {
public:
    enum class sight : std::uint8_t {
        lost,    ///< It joins nothing.
        covered, ///< It is in the stretch.
        waiting, ///< It is the page after the frontier, and has yet to be joined or bridged.
        nothing, ///< It is that page, and has no new rows.
    };

    explicit window_proof(bool numbered) : numbered_(numbered) {}

    /// For tokens, whose kind of position shows only after the first page.
    void set_numbered(bool numbered) { numbered_ = numbered; }

    /// Begins a query. What was learned of the server stays. A resumed one stands on the saved rows.
    void start(const position& at, const place& saved, std::uint64_t longest, std::uint64_t counted) {
        // A count is only checked at the end of its query, and `reanchor` leaves most before that.
        left_uncounted_ = left_uncounted_ || (query_.frontier.at.offset > 0 && !query_.found.ended);
        query_ = {.since = at.since, .frontier = {window::saved_in(at.notes), saved}};
        habits_.resume(at.notes, longest);
        if (at.offset == 0)
            return;
        query_.frontier.start = static_cast<std::int64_t>(saved.end()) - std::ssize(query_.frontier.rows);
        query_.covered.add(query_.frontier);
        query_.count.resume(query_.frontier, counted);
        if (query_.frontier.rows.empty() && saved.size == 0)
            query_.placed_blind = true;
    }

    PAGEWALK_NOINLINE sight take(const position& at, const page_info& page, beyond refusal = beyond::empty) {
        query& q = query_;
        reading& now = q.latest = habits_.read(at, page, q.count, numbered_, refusal != beyond::empty);
        q.found.covered = false;
        const bool begins = now.at.offset == 0 && refusal == beyond::empty && at.since <= q.since;
        if (q.closing)
            return begins ? close(&page) : sight::lost;
        if (const auto& open = q.repeat.open;
            open && page.notes.in_turn && follows(*open, open->offset + open->asked))
            return confirm_repeat(refusal);

        const overlap shared = q.covered.meet(now);
        note_content(shared, page.notes.age > duration::zero());
        const bool blind =
            !now.rows.empty() && (std::exchange(q.placed_blind, false) || !applies(rule::shared_row));
        const bool joins = begins || blind || shared.strength >= needed();
        now.start = begins ? 0 : q.frontier.end();
        now.start = shared.strength >= needed() ? shared.start : now.start;
        if (blind && applies(rule::shared_row))
            q.found.suspect("the walk began at a position that no earlier walk had led to");

        // Its offset may have been rounded down, or an earlier walk may have seen rows filtered out.
        now.signs.is_poll = now.signs.is_poll && (begins || (now.start > 0 && !q.count.resumed()));
        q.alike = !joins && shared.strength != likeness::none;

        // No two known rows are still side by side, and a resumed count would not show what that lost.
        if (!joins && q.count.resumed() && shared.strength < likeness::neighbours && covered_in(now) > 2)
            q.found.suspect(shuffled_rows);

        // An empty first page told nothing of the size, so the step from it may have been too long.
        const bool overshot = !numbered_ && q.frontier.rows.empty() &&
                              now.at.size < std::max(q.frontier.at.size, q.last_empty.value_or(place()).size);
        if (overshot)
            forget_beyond();
        const bool is_next = page.notes.in_turn && follows_frontier() && !overshot;
        // Where rows are filtered out, the page after may begin inside the frontier and still bring nothing.
        const bool is_rest = now.goes_on() && now.last() == q.frontier.last() &&
                             now.first() != q.frontier.first() && q.frontier.holds(now.first());
        if (is_next && !(joins && now.signs.stated) &&
            (now.rows.empty() || (repeats(now) && (is_rest || !q.repeat.failed))))
            return take_nothing(now.rows.empty() || is_rest ? refusal : beyond::repeated);
        q.repeat.failed = q.repeat.failed && !(is_next && joins);
        if (!joins && (!is_next || now.rows.empty())) {
            if (!now.rows.empty() && !q.covered.holds(now.last()))
                forget_beyond(); // An unread row may lie there after all.
            return sight::lost;
        }
        const std::uint64_t counted = q.count.rows();
        count(page, shared);
        // An offset that was rounded down seems to go past the total.
        if (q.count.steady() && q.count.total() == q.count.rows() && q.count.total() < now.at.end()) {
            now.signs.total_met = true;
            now.signs.is_poll = false;
        }
        if (!begins && page.total == now.at.rows && q.count.rows() > std::max(counted, now.at.rows))
            habits_.note_totals_page();
        if (!joins && applies(rule::bridge))
            return wait();
        if (joins && !begins && !blind)
            weigh_join(shared, page);
        cover(page, begins);
        return sight::covered;
    }

    /// Any covered window may be the frontier, from which edges and the end are checked.
    void stand_on_latest() {
        if (query_.found.covered && !query_.moved)
            stand_on(query_.latest);
    }

    /// The pages before this one were joined by a token, and so on trust.
    void follow(const position& at, const page_info& page) {
        query_.latest = habits_.read(at, page, query_.count, numbered_, false);
        query_.latest.start = query_.frontier.end();
        query_.found.on_trust = query_.found.on_trust || at.offset > 0;
        count(page, {});
        query_.covered.add(query_.latest);
        stand_on(query_.latest);
    }

    [[nodiscard]] evidence shown() const { return evidence(query_.found); }
    [[nodiscard]] const findings& found() const { return query_.found; }
    [[nodiscard]] const reading& frontier() const { return query_.frontier; }
    [[nodiscard]] const reading& latest() const { return query_.latest; }
    [[nodiscard]] const reading* waiting() const { return query_.waiting ? &*query_.waiting : nullptr; }
    [[nodiscard]] const window_count& counted() const { return query_.count; }
    [[nodiscard]] bool frontier_moved() const { return query_.moved; } ///< By the latest reply...
    [[nodiscard]] bool got_further() const { return query_.further; }  ///< ...to a row that was never seen.
    /// The latest window would have joined, but for its content.
    [[nodiscard]] bool nearly_joined() const { return query_.alike; }
    /// How many of its rows are in the stretch.
    [[nodiscard]] std::size_t covered_in(const window& rows) const {
        return static_cast<std::size_t>(
            std::count_if(rows.rows.begin(), rows.rows.end(),
                          [this](const window::row& each) { return query_.covered.holds(each.identity); }));
    }
    [[nodiscard]] bool numbered() const { return numbered_; }
    [[nodiscard]] bool empty_beyond() const { return query_.beyond == beyond::empty; }
    [[nodiscard]] bool promised_beyond() const { return empty_beyond() && query_.promised; }
    [[nodiscard]] bool asked_beyond() const { return query_.beyond != beyond::not_asked; }
    [[nodiscard]] unsigned growths() const { return query_.growths; }
    [[nodiscard]] bool is_growing() const { return query_.growths >= 2; }
    [[nodiscard]] bool owes_aligned_page() const { return query_.unaligned; }
    [[nodiscard]] const std::optional<place>& unconfirmed_repeat() const { return query_.repeat.open; }
    /// The furthest page that came: the frontier, or an empty one after it.
    [[nodiscard]] const place& furthest() const {
        return query_.last_empty ? *query_.last_empty : query_.frontier.at;
    }
    [[nodiscard]] bool owes_first_page() const { return query_.closing.has_value(); }
    [[nodiscard]] std::uint64_t longest() const { return habits_.longest(); }
    [[nodiscard]] bool hides_rows() const { return habits_.hides_rows(); }
    [[nodiscard]] bool rows_differ() const { return rows_differ_; }
    void assume_rows_differ() { rows_differ_ = true; }

private:
    static constexpr const char* shuffled_rows =
        "unchanged rows changed their order between requests; sort by something unique";

    /// The page after the frontier has repeated another. Past the end, so does the one after it.
    struct repeat_test {
        std::optional<place> open{}; ///< That page, until the one after it has come.
        bool failed = false;         ///< That one did not, so the first was a page of the list.
        bool failed_idly = false;    ///< That has happened, with no new row, since the walk last got further.
    };

    /// How a covered window stands to the frontier.
    struct rereading {
        bool begins = false;          ///< It begins the list.
        bool again = false;           ///< It answers the same request...
        bool unmoved = false;         ///< ...and ends on the same row...
        bool grown = false;           ///< ...or has more rows after that one.
        bool nothing_entered = false; ///< It is the first page, and begins with the same rows.
        bool only_appends = false;    ///< The order lets rows enter only after the frontier.
        bool no_entry = false;        ///< Either of those, and not from a cache.
    };

    struct query {
        version since{};
        reading frontier{};
        reading latest{};
        stretch covered{};
        window_count count{};
        findings found{};
        std::int64_t unexplained = 0; ///< Places that the joins lacked while no page had been short.
        std::uint64_t first_row = 0;  ///< The identity of the row that last began the list.
        version first_newest{};
        std::optional<reading> waiting{};
        unsigned bridges = 0;    ///< How often in a row the edge before it was bridged.
        unsigned end_checks = 0; ///< Windows that were read after an empty page beyond...
        unsigned leads = 0;      ///< ...and those that found a new last row short of the total.
        unsigned growths = 0;    ///< How often running the frontier has come again with more rows at its end.
        detail::beyond beyond = beyond::not_asked; ///< Of the pages after the frontier...
        std::optional<place> last_empty{};         ///< ...of which this was the last that came empty.
        bool unaligned = false;      ///< A server that aligns offsets would have given just that.
        bool passed_refusal = false; ///< The walk asked further on, though rows may have lain there.
        repeat_test repeat{};
        bool skipped = false; ///< Places lie between the frontier and the latest page after it.
        std::optional<row_count::extent> closing{}; ///< The list has ended, and the count lacks rows.
        bool promised = false;                      ///< As in `end_signs`.
        bool wrapped = false;
        bool second_round = false;
        bool alike = false;
        bool moved = false;
        bool further = false;
        bool placed_blind = false;
    };

    /// A row that comes with a third content, in the same version, differs on every read. A cache would not
    /// show that.
    void note_content(const overlap& shared, bool cached) {
        const reading& now = query_.latest;
        rows_differ_ = rows_differ_ || !now.has_content ||
                       (cached && query_.alike && shared.strength == likeness::neighbours);
        for (std::size_t i = 0; suspect_.identity != 0 && shared.strength != likeness::unchanged &&
                                !rows_differ_ && i < now.rows.size();
             ++i)
            rows_differ_ =
                now.rows[i].identity == suspect_.identity && now.rows[i].exact() != suspect_.exact();
        if (shared.strength != likeness::none && shared.strength != likeness::unchanged)
            suspect_ = now.rows[shared.row];
    }

    [[nodiscard]] likeness needed() const { return rows_differ_ ? likeness::lone_row : likeness::unchanged; }

    void weigh_join(const overlap& shared, const page_info& page) {
        if (shared.strength == likeness::unchanged || page.notes.stable_order)
            return;
        if (!page.rows[shared.row].version)
            query_.found.suspect("the rows have no content that stays the same, so pages were joined by key "
                                 "alone; declare a version");
        else if (shared.strength == likeness::lone_row && page.rows.size() > 1)
            query_.found.suspect(
                "the rows have no content that stays the same, and some pages share only one of them");
    }

    void count(const page_info& page, const overlap& shared) {
        if (query_.count.take(query_.latest, page, shared, query_.covered))
            query_.found.suspect(shuffled_rows);
    }

    [[nodiscard]] bool same_request(const place& a, const place& b) const {
        return a.asked == b.asked && (numbered_ ? a.page == b.page : a.offset == b.offset) &&
               a.since == b.since && a.until == b.until;
    }

    /// Whether the latest request was for the page after `before`, at this offset.
    [[nodiscard]] bool follows(const place& before, std::uint64_t offset) const {
        return same_request(query_.latest.at,
                            {before.page + 1, before.asked, offset, 0, 0, before.since, before.until});
    }

    [[nodiscard]] bool follows_frontier() const {
        const place& edge = query_.frontier.at;
        const place& last = furthest();
        const std::uint64_t aligned = std::min(
            std::max({query_.latest.at.offset, last.end(), last.offset + 1}), last.offset + last.asked);
        // A page that grows was not cut short, so the next may begin after all of its room.
        return edge.size > 0 && (follows(edge, edge.rows > 0 ? edge.end() : edge.reach()) ||
                                 (is_growing() && follows(edge, edge.reach())) ||
                                 (query_.unaligned && follows(last, aligned)) ||
                                 (query_.last_empty && follows(last, last.reach())));
    }

    /// Past the end, servers give the last page again, or the first.
    [[nodiscard]] bool repeats(const reading& now) const {
        const reading& edge = query_.frontier;
        const bool is_front =
            now.first() == query_.first_row &&
            (query_.covered.holds(now.last()) || (!edge.goes_on() && !now.rows.back().is_old()));
        const bool same = now.last() == edge.last() && (!numbered_ || now.first() == edge.first()) &&
                          (query_.count.resumed() || covered_in(now) == now.rows.size());
        return same || (is_front && edge.at.offset > 0 && !now.holds(edge.last()));
    }

    sight take_nothing(beyond what) {
        query& q = query_;
        const reading& now = q.latest;
        q.waiting.reset();
        const bool looks_last = q.frontier.signs.is_short && !q.frontier.goes_on();
        q.passed_refusal = q.passed_refusal || (q.unaligned && !looks_last);
        q.skipped = (q.last_empty && !same_request(*q.last_empty, now.at)) || q.passed_refusal;
        q.beyond = q.unaligned ? what : std::max(q.beyond, what);
        q.unaligned =
            !numbered_ && what != beyond::empty && now.at.offset < furthest().offset + furthest().asked;
        if (!q.unaligned)
            q.last_empty = what == beyond::empty ? std::optional(now.at) : std::nullopt;
        q.repeat.open = what == beyond::repeated && !q.unaligned ? std::optional(now.at) : std::nullopt;
        q.promised = what == beyond::empty && !now.signs.stated && now.goes_on();
        return judge_frontier();
    }

    /// A list that slides or shuffles can bring known rows again too. A refusal may be that of a cap.
    sight confirm_repeat(beyond refusal) {
        query& q = query_;
        q.repeat.open.reset();
        const std::vector<window::row>& rows = q.latest.rows;
        q.repeat.failed = refusal != beyond::rejected && (rows.empty() || !repeats(q.latest));
        // A server that rounds offsets, or goes round and round, refutes it each time and has no more.
        if (q.repeat.failed && (rows.empty() || q.covered.holds(q.latest.last())) &&
            std::exchange(q.repeat.failed_idly, true)) {
            q.repeat.failed = false;
            if (!q.frontier.signs.total_met || q.frontier.at.offset == 0) // Or the total is only its length.
                q.found.suspect("the page after the last repeats another, and the one after that does not",
                                true);
        }
        if (q.repeat.failed)
            forget_beyond();
        return judge_frontier();
    }

    [[nodiscard]] beyond shown_beyond() const {
        return query_.unaligned || query_.repeat.open ? beyond::not_asked : query_.beyond;
    }

    sight judge_frontier() {
        query& q = query_;
        q.moved = q.further = false;
        end_signs signs = q.frontier.signs;
        signs.promised = q.promised;
        // The total may have risen or fallen since.
        const bool total_moved = q.promised || q.count.total().value_or(UINT64_MAX) < q.frontier.at.end();
        signs.total_met = signs.total_met && (!total_moved || q.count.steady());
        signs.stated = signs.is_poll = false; // Those need a window that was read last.
        signs.denied = signs.denied || q.latest.signs.denied;
        signs.beyond = shown_beyond();
        judge(signs, q.frontier);
        return sight::nothing;
    }

    sight wait() {
        query& q = query_;
        q.skipped = q.last_empty || (!numbered_ && q.latest.at.offset != q.frontier.at.end());
        q.bridges = q.waiting && q.waiting->first() == q.latest.first() ? q.bridges : 0;
        q.waiting = q.latest;
        q.beyond = beyond::not_asked;
        q.repeat.open.reset();
        q.moved = q.further = false;
        return sight::waiting;
    }

    [[nodiscard]] rereading compare_with_frontier(const page_info& page, bool begins) const {
        const reading& now = query_.latest;
        const reading& edge = query_.frontier;
        rereading is{.begins = begins, .again = same_request(now.at, edge.at)};
        const bool is_later = page.notes.in_turn && is.again;
        is.unmoved = is_later && now.last() == edge.last() && now.at.rows >= edge.at.rows;
        is.grown =
            is_later && now.at.rows > edge.at.rows && now.holds(edge.last()) && now.last() != edge.last();
        // A page that is short, and not the last, may have taken in rows that are filtered out.
        const bool hides = now.at.rows < std::max(edge.at.rows, now.at.size) && now.goes_on();
        is.nothing_entered =
            begins && !hides &&
            std::all_of(now.rows.begin(),
                        now.rows.begin() + std::min(std::ssize(now.rows), std::ssize(edge.rows)),
                        [&edge](const window::row& each) { return edge.holds(each.identity); });
        is.only_appends =
            page.notes.order == order::oldest_first && !edge.rows.empty() && !edge.rows.back().unsettled;
        is.no_entry = (is.nothing_entered || is.only_appends) && page.notes.age == duration::zero();
        return is;
    }

    void cover(const page_info& page, bool begins) {
        query& q = query_;
        reading& now = q.latest;
        const reading& edge = q.frontier;
        const rereading is = compare_with_frontier(page, begins);
        const bool is_roomier = !asked_beyond() && !q.waiting && now.last() == edge.last() &&
                                now.at.end() == edge.at.end() && now.at.reach() > edge.at.reach();
        restless_ =
            restless_ || (is.again && !is.unmoved && edge.at.rows == edge.at.size && !is.only_appends);
        if (begins) {
            q.first_row = now.first();
            q.first_newest =
                q.first_newest ? q.first_newest : check_order(page.rows, order::other, {}).newest;
        }

        const end_signs signs = signs_after_beyond(page, is);
        if (is.grown)
            ++q.growths;
        else if (is.again || now.at.rows * 2 > now.at.size)
            q.growths = 0;
        q.found.covered = true;
        q.further = !now.rows.empty() && !q.covered.holds(now.last());
        q.moved = false;
        q.covered.add(now);
        if (const overlap shared = q.waiting ? compare(now, *q.waiting) : overlap();
            shared.strength >= needed()) {
            weigh_join({shared.strength}, page);
            cross(shared.start);
        } else if (q.waiting && is.unmoved) {
            bridge(is.no_entry);
        } else if (q.further || (is.again && !is.unmoved) ||
                   ((now.end() > edge.end() || now.holds(edge.last())) && now.last() != edge.last()) ||
                   edge.at.size == 0 || is_roomier) {
            // It has slid into the page that waits, if not yet far enough to join it.
            auto ahead = q.waiting && q.waiting->holds(now.last()) ? q.waiting : std::nullopt;
            stand_on(now);
            q.waiting = std::move(ahead);
            q.skipped = q.skipped || q.waiting;
        } else if (is.again) {
            q.frontier = now;
        }
        if (q.count.reordered() && q.count.steady()) // Until a count at the end shows that none was lost.
            q.found.shortfall = {*q.count.total(), 0, 0, true, false};
        q.unexplained = habits_.may_hide_rows()
                            ? q.unexplained
                            : std::max<std::int64_t>(
                                  static_cast<std::int64_t>(q.frontier.at.end()) - q.frontier.end(), 0);
        const std::uint64_t further_on = q.frontier.last() == now.last() ? q.count.keys_after(now) : 0;
        const bool is_short = q.count.lacks(places(q.frontier) + further_on);
        q.found.lacking = is_short || q.count.reordered() || q.count.stays_short();
        const bool is_for_good = page.notes.order == order::oldest_first && is_short;
        q.found.has_holes = is_for_good && !q.count.lists_twice();
        if (q.found.lacking)
            q.count.note_short(is_for_good);
        if (page.notes.in_turn)
            judge(signs, now);
    }

    /// The signs of the latest window, with what it shows as a check of the end after the page beyond.
    end_signs signs_after_beyond(const page_info& page, const rereading& is) {
        query& q = query_;
        const reading& now = q.latest;
        const reading& edge = q.frontier;
        end_signs signs = now.signs;
        if (shown_beyond() == beyond::not_asked)
            return signs;
        // A new last row may lie behind hidden ones, and so may others, if a total still counts them. Writers
        // and a total that is too high would keep that up for ever.
        if (now.promises_more && now.last() != edge.last() && ++q.leads <= 3)
            return signs;
        // An end that has moved at each of many checks is taken as a bridge, and so in doubt.
        const bool never_rests = q.beyond == beyond::empty && ++q.end_checks > 20 && (is.begins || is.again);
        if (!edge.rows.empty() && !now.holds(edge.last()) && !never_rests)
            return signs;

        // A first page that has grown or shrunk was not cut to its length.
        const std::uint64_t size =
            is.begins && is.again && now.at.rows != edge.at.rows && !page.size ? now.at.asked : now.at.size;
        const bool has_room = (now.at.rows * 2 <= size && (is.again || now.first() != edge.first())) ||
                              (is.again && is.nothing_entered && now.at.rows > edge.at.rows);
        signs.beyond = q.beyond;
        signs.promised = q.promised && (!is.grown || now.goes_on()); // Or the rows that it promised are here.
        signs.total_met =
            signs.total_met && (!signs.denied || page.notes.age == duration::zero()) && !never_rests;
        signs.half_empty =
            is_growing() ? (has_room || is.grown) && !now.promises_more : has_room && !never_rests;
        signs.unmoved = is.unmoved || (is_growing() && is.grown) || never_rests;
        signs.no_entry = is.no_entry && !q.skipped && !is_growing() && !never_rests;
        signs.only_page = is.begins;
        return signs;
    }

    /// On a list that was seen to slide, the edge must hold several times running.
    void bridge(bool no_entry) {
        query& q = query_;
        const bool is_proof = no_entry && !q.skipped;
        if (++q.bridges < (restless_ && !is_proof ? 3U : 1U))
            return;
        if (!is_proof)
            q.found.suspect("no window overlaps every page edge, so some were checked only by reading the "
                            "page before again",
                            true);
        cross(q.frontier.end());
    }

    void cross(std::int64_t start) {
        reading next = *std::exchange(query_.waiting, std::nullopt);
        next.start = start;
        query_.further = query_.further || !query_.covered.holds(next.last());
        query_.covered.add(next);
        stand_on(next.end() > query_.latest.end() ? next : query_.latest);
    }

    void stand_on(const reading& next) {
        query& q = query_;
        const place& edge = q.frontier.at;
        if (next.at.offset > edge.offset && next.end() > q.frontier.end() && edge.size > 0)
            habits_.note_not_last(edge);
        q.frontier = next;
        q.waiting.reset();
        forget_beyond();
        q.second_round = q.second_round && !q.further;
        if (q.further)
            q.repeat = {};
        q.moved = true;
    }

    void forget_beyond() {
        query_.last_empty.reset();
        query_.repeat.open.reset();
        query_.beyond = beyond::not_asked;
        query_.unaligned = query_.passed_refusal = false;
    }

    /// How many rows must have come by the end of a window. Where pages may hide rows, only joins can tell.
    [[nodiscard]] std::uint64_t places(const reading& upto) const {
        const auto joined =
            static_cast<std::uint64_t>(std::max<std::int64_t>(upto.end() + query_.unexplained, 0));
        return habits_.may_hide_rows() && !query_.count.reordered() ? std::min(joined, upto.at.end())
                                                                    : upto.at.end();
    }

    void judge(const end_signs& signs, const reading& last) {
        query& q = query_;
        findings found = q.found;
        judge_end(signs, found);
        if (!found.ended)
            return;
        // A window that repeats the last one may have been asked for anywhere past it.
        const reading& end =
            last.last() == q.frontier.last() && last.first() == q.frontier.first() ? q.frontier : last;
        const place& at = end.at;
        q.wrapped = end.first() == q.first_row && at.offset >= at.asked && !end.rows.empty();
        const bool hides = hides_rows() || (end.signs.denied && q.last_empty);
        const std::uint64_t by_asked = numbered_ ? at.page * at.asked : at.offset + at.asked;
        const bool fits_size = q.count.total() <= by_asked && q.count.total() > by_asked - at.asked;
        // Empty pages at the end may have been filtered out, but not more of them than lie before.
        const std::uint64_t reach = std::max(
            {at.reach(), hides && q.last_empty ? std::min(q.last_empty->offset, 2 * by_asked) + at.asked : 0,
             hides && last.at.offset < at.reach() ? last.at.reach() : 0});
        q.closing = {std::max(places(q.frontier), places(end)),
                     at.end(),
                     fits_size || hides ? std::max(by_asked, reach) : reach,
                     at.size,
                     hides,
                     true,
                     signs.beyond == beyond::repeated && !signs.is_short};
        // Writers or replicas can make one round of requests look like a cap or an end, so these take two.
        findings outcome = found;
        q.count.close(*q.closing, outcome);
        const bool rests_on_beyond =
            !signs.half_empty &&
            (signs.total_met ? signs.beyond != beyond::not_asked && !signs.is_short && !signs.no_entry
                             : signs.beyond > beyond::empty || q.passed_refusal);
        if ((outcome.missing != nullptr || outcome.owes_cap_test || rests_on_beyond) && !signs.stated &&
            !std::exchange(q.second_round, true)) {
            q.closing.reset();
            forget_beyond();
            return;
        }
        q.found = found;
        q.found.ended = false;
        // New and edited rows may have jumped to the front, and a total may be given only there.
        const bool is_short = q.count.lacks(q.closing->places) || q.count.stops_short(*q.closing);
        if (!is_short || at.offset == 0 || q.count.resumed() || q.found.missing != nullptr)
            close(nullptr);
    }

    sight close(const page_info* front) {
        query& q = query_;
        if (front != nullptr) {
            // It joins by being the first.
            count(*front, {.strength = likeness::unchanged, .reordered = q.covered.meet(q.latest).reordered});
            const auto is_newer = [&q](const row_id& id) { return id.version > q.first_newest; };
            if (q.latest.at.rows == q.latest.at.size &&
                std::all_of(front->rows.begin(), front->rows.end(), is_newer))
                q.count.decline(); // More may have jumped than one page shows.
        }
        q.found.shortfall = left_uncounted_ ? q.found.shortfall : shortfall();
        q.count.close(*std::exchange(q.closing, std::nullopt), q.found);
        if (q.wrapped)
            q.found.suspect("the last page begins with the first row, as if the server had started again");
        q.found.ended = q.found.covered = true;
        q.found.lacking = false;
        return sight::covered;
    }

    bool numbered_;
    query query_;

    // What was learned of the server.
    page_habits habits_;
    window::row suspect_{};    // A row that came again with other content.
    bool rows_differ_ = false; // Rows differ on every read, so keys and versions must do.
    bool restless_ = false;    // A full page has ended on another row when it was read again.

    bool left_uncounted_ = false; // An earlier query of this walk was left before its end.
};

} // namespace pagewalk::detail
