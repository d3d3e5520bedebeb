#pragma once

// Rules 1 to 4 for a list that is read by offset or page number. It takes any reply to any request, and says
// what has been shown. Whoever chooses the requests can only waste them.
//
// Rule 2, bridge. Where no window overlaps an edge, the page after it is read, and then the one before again.
// If that still ends on the same row, nothing slid across the edge, unless a deletion and an insert before it
// cancelled out. Where no row can have entered there, that is proof. Elsewhere it is a doubt.

#include <pagewalk/proof/chain.hpp>
#include <pagewalk/proof/join.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

namespace pagewalk::detail {

/// A request for a window, and where its reply lies by the server's own count.
struct place {
    std::uint64_t page = 1;
    std::uint64_t asked = 0; ///< The size in the request.
    std::uint64_t offset = 0;
    std::uint64_t size = 0; ///< How many rows the server is known to give for that.
    std::uint64_t rows = 0;
    version since{};
    version until{};

    [[nodiscard]] std::uint64_t end() const { return offset + rows; }
    [[nodiscard]] std::uint64_t reach() const { return offset + size; }
};

class window_proof {
public:
    /// A window with its request, and what its reply said of the end.
    struct reading : window {
        place at{};
        end_signs signs{};
        bool promises_more = false; ///< A total counts rows after it.
    };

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
        longest_ = std::max({longest_, longest, std::uint64_t{longest > 0 ? 0 : at.notes.anchors.size()}});
        usual_ = std::max(usual_, at.notes.largest);
        overfills_ = overfills_ || (usual_ > 0 && longest > usual_);
        if (at.offset == 0)
            return;
        query_.frontier.start = static_cast<std::int64_t>(saved.end()) - std::ssize(query_.frontier.rows);
        query_.covered.add(query_.frontier);
        query_.resumed = query_.frontier;
        counted > 0 ? query_.count.assume(counted) : query_.count.decline();
        if (query_.frontier.rows.empty() && saved.size == 0)
            query_.placed_blind = true;
    }

    PAGEWALK_NOINLINE sight take(const position& at, const page_info& page, beyond refusal = beyond::empty) {
        query& q = query_;
        reading& now = q.latest = read(at, page, refusal != beyond::empty);
        q.found.covered = false;
        const bool begins = now.at.offset == 0 && refusal == beyond::empty && at.since <= q.since;
        if (q.closing)
            return begins ? close(&page) : sight::lost;
        if (q.repeat && page.notes.in_turn && follows(*q.repeat, q.repeat->offset + q.repeat->asked))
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

        now.signs.is_poll = now.signs.is_poll && (begins || now.start > 0); // Or its offset was rounded down.
        q.alike = !joins && shared.strength != likeness::none;

        // An empty first page told nothing of the size, so the step from it may have been too long.
        const bool overshot = !numbered_ && q.frontier.rows.empty() &&
                              now.at.size < std::max(q.frontier.at.size, q.last_empty.value_or(place()).size);
        if (overshot)
            forget_beyond();
        const bool is_next = page.notes.in_turn && follows_frontier() && !overshot;
        // Where rows are filtered out, the page after may begin inside the frontier and still bring nothing.
        const bool is_rest = (now.signs.denied || now.promises_more) && now.last() == q.frontier.last() &&
                             now.first() != q.frontier.first() && q.frontier.holds(now.first());
        if (is_next && !(joins && now.signs.stated) &&
            (now.rows.empty() || (repeats(now) && (is_rest || !q.false_repeat))))
            return take_nothing(now.rows.empty() || is_rest ? refusal : beyond::repeated);
        q.false_repeat = q.false_repeat && !(is_next && joins);
        if (!joins && (!is_next || now.rows.empty())) {
            if (!now.rows.empty() && !q.covered.holds(now.last()))
                forget_beyond(); // An unread row may lie there after all.
            return sight::lost;
        }
        const std::uint64_t counted = q.count.rows();
        count(now, page, shared);
        // An offset that was rounded down seems to go past the total.
        if (q.count.steady() && q.count.total() == q.count.rows() && q.count.total() < now.at.end()) {
            now.signs.total_met = true;
            now.signs.is_poll = false;
        }
        totals_page_ = totals_page_ || (!begins && page.total == now.at.rows &&
                                        q.count.rows() > std::max(counted, now.at.rows));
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
        query_.latest = read(at, page);
        query_.latest.start = query_.frontier.end();
        query_.found.on_trust = query_.found.on_trust || at.offset > 0;
        count(query_.latest, page, {});
        query_.covered.add(query_.latest);
        stand_on(query_.latest);
    }

    [[nodiscard]] evidence shown() const { return evidence(query_.found); }
    [[nodiscard]] const findings& found() const { return query_.found; }
    [[nodiscard]] const reading& frontier() const { return query_.frontier; }
    [[nodiscard]] const reading& latest() const { return query_.latest; }
    [[nodiscard]] const reading* waiting() const { return query_.waiting ? &*query_.waiting : nullptr; }
    [[nodiscard]] const row_count& counted() const { return query_.count; }
    [[nodiscard]] bool frontier_moved() const { return query_.moved; } ///< By the latest reply...
    [[nodiscard]] bool got_further() const { return query_.further; }  ///< ...to a row that was never seen.
    /// The latest window would have joined, but for its content.
    [[nodiscard]] bool nearly_joined() const { return query_.alike; }
    [[nodiscard]] bool numbered() const { return numbered_; }
    [[nodiscard]] bool empty_beyond() const { return query_.beyond == beyond::empty; }
    [[nodiscard]] bool promised_beyond() const { return empty_beyond() && query_.promised; }
    [[nodiscard]] bool asked_beyond() const { return query_.beyond != beyond::not_asked; }
    [[nodiscard]] bool owes_aligned_page() const { return query_.unaligned; }
    [[nodiscard]] const std::optional<place>& unconfirmed_repeat() const { return query_.repeat; }
    /// The furthest page that came: the frontier, or an empty one after it.
    [[nodiscard]] const place& furthest() const {
        return query_.last_empty ? *query_.last_empty : query_.frontier.at;
    }
    [[nodiscard]] bool owes_first_page() const { return query_.closing.has_value(); }
    [[nodiscard]] std::uint64_t longest() const { return longest_; }
    [[nodiscard]] bool hides_rows() const { return hides_rows_; }
    [[nodiscard]] bool rows_differ() const { return rows_differ_; }
    void assume_rows_differ() { rows_differ_ = true; }

private:
    /// The furthest version on a sorted list.
    struct last_tie {
        version of{};
        std::uint64_t length = 0; ///< How many of its rows end the latest window.
        std::uint64_t keys = 0;   ///< Of that version, in all windows.
    };

    struct query {
        version since{};
        reading frontier{};
        reading latest{};
        stretch covered{};
        row_count count{};
        findings found{};
        last_tie tie{};
        std::uint64_t first_row = 0; ///< The identity of the row that last began the list.
        version first_newest{};
        std::optional<window> resumed{}; ///< The saved rows, which are counted already.
        std::optional<reading> waiting{};
        unsigned bridges = 0;                      ///< How often in a row the edge before it was bridged.
        detail::beyond beyond = beyond::not_asked; ///< Of the pages after the frontier...
        std::optional<place> last_empty{};         ///< ...of which this was the last that came empty.
        bool unaligned = false;        ///< A server that aligns offsets would have given just that.
        std::optional<place> repeat{}; ///< It repeated a page. Past the end, so does the one after it...
        bool false_repeat = false;     ///< ...but that did not, so it was a page of the list.
        bool refuted = false; ///< That has happened, with no new row, since the walk last got further.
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

    reading read(const position& at, const page_info& page, bool refused = false) {
        const std::uint64_t rows = page.rows.size();
        const std::uint64_t echo = page.size >= rows ? *page.size : 0;
        longest_ = echo > 0 && echo < at.size ? echo : std::max({longest_, rows, echo});
        const std::uint64_t total = page.total.value_or(query_.count.total().value_or(0));
        const auto more = says_more(page);
        // Until a page has had a row the size is not known, and a step must not pass all that is to follow.
        const std::uint64_t ahead = total > 0 || !more ? total : at.size;
        const std::uint64_t unknown =
            ahead > 0 ? std::min(numbered_ ? 1 : (ahead / 8) + 1, at.size) : at.size;
        std::uint64_t size = longest_ == 0 ? unknown : std::max(rows, std::min(at.size, longest_));
        overfills_ = overfills_ || rows > at.size;
        size = longest_ > 0 && (page.fixed_size || overfills_) && usual_ > 0 ? longest_ : size;
        size = echo > 0 ? echo : size;
        usual_ = at.offset == 0 ? at.size : std::max(usual_, at.size);
        reading now{
            window::of(page),
            {at.page, at.size, numbered_ ? (at.page - 1) * size : at.offset, size, rows, at.since, at.until}};

        row_count& count = query_.count;
        count.note_total(page, size);
        const bool by_pages = !count.total() && page.pages && numbered_;
        now.promises_more =
            by_pages
                ? at.page < *page.pages
                : now.at.end() < count.total().value_or(page.pages > 1U ? ((*page.pages - 1) * size) + 1 : 0);
        // With no longer page to compare it to, a first page of a round length may have been cut to it.
        const bool only_page =
            now.at.offset == 0 && rows < at.size && echo == 0 && !looks_like_page_size(rows);
        // A server that passes over an unusual size has one of its own, and then counts by that.
        const bool size_is_sure =
            !numbered_ || echo > 0 || at.page == 1 || (size == at.size && at.size == usual_);
        may_hide_rows_ =
            may_hide_rows_ || (rows < at.size && !refused && (now.promises_more || more == true));
        now.signs = {.stated = more == false || (!more && page.notes.trust.short_page && rows < at.size) ||
                               (!more && !now.promises_more && now.at.offset == 0 && rows == 0),
                     .denied = more.value_or(false),
                     .owed = now.promises_more &&
                             (more == true || by_pages ||
                              now.at.offset + (echo > 0 ? echo : std::max(size, at.size)) < count.total()),
                     .is_short = (rows < size || only_page) && (rows < at.size || at.size == usual_) &&
                                 !hides_rows_ && page.notes.in_turn,
                     .total_met = by_pages ? at.page == std::max<std::uint64_t>(*page.pages, 1)
                                           : now.at.end() == count.total() && !totals_page_ &&
                                                 (count.steady() || rows < size),
                     .is_poll = !page.notes.first_load && size_is_sure && !may_hide_rows_,
                     .length = now.at.reach()};
        return now;
    }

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

    void count(const reading& now, const page_info& page, const overlap& shared) {
        query& q = query_;
        q.tie.length = 0;
        while (q.tie.length < page.rows.size() && page.notes.order != order::other &&
               page.rows[page.rows.size() - 1 - q.tie.length].version == page.rows.back().version)
            ++q.tie.length;
        const version of = q.tie.length > 0 ? page.rows.back().version : version();
        if (of && (!q.tie.of || (page.notes.order == order::oldest_first ? of > q.tie.of : of < q.tie.of)))
            q.tie = {of, q.tie.length};
        q.tie.length = of == q.tie.of ? q.tie.length : 0;
        version newest;
        bool quiet = true;
        for (std::size_t i = 0; i < now.rows.size(); ++i) {
            const bool at_rest = now.rows[i].dated && !now.rows[i].recent;
            quiet = quiet && at_rest;
            if (at_rest && page.rows[i].version > newest)
                newest = page.rows[i].version;
        }
        q.count.note_versions(quiet, newest);
        // An old row that turns up before a covered one has changed its place too, unless this window
        // was read first and the row has gone since.
        const bool can_tell = page.notes.in_turn && !q.resumed && !page.notes.stable_order;
        const std::size_t inside = shared.strength == likeness::unchanged ? shared.row + 1 : now.rows.size();
        bool reordered = shared.reordered;
        bool turned_up = false;
        for (std::size_t i = 0; i < now.rows.size() && q.count.exact(); ++i) {
            const window::row& each = now.rows[i];
            if (i + 16 < now.rows.size())
                q.count.prefetch(now.rows[i + 16].key);
            const bool is_old = can_tell && i < inside && each.dated && !each.recent;
            if (!(q.resumed && q.resumed->holds(each.identity)) && q.count.add(each.key)) {
                q.tie.keys += now.rows.size() - i <= q.tie.length ? 1U : 0U;
                turned_up = turned_up || is_old;
            } else if (i > 0 && each.key == now.rows[i - 1].key) {
                q.count.note_listed_twice();
            } else {
                reordered = reordered || (turned_up && is_old && q.covered.holds(each.identity));
            }
        }
        if (reordered) {
            query_.count.note_reordered();
            query_.found.suspect(
                "unchanged rows changed their order between requests; sort by something unique");
        }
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
        return edge.size > 0 && (follows(edge, edge.rows > 0 ? edge.end() : edge.reach()) ||
                                 (query_.unaligned && follows(last, aligned)) ||
                                 (query_.last_empty && follows(last, last.reach())));
    }

    /// Past the end, servers give the last page again, or the first.
    [[nodiscard]] bool repeats(const reading& now) const {
        const reading& edge = query_.frontier;
        const bool may_be_past = !edge.signs.denied && !edge.promises_more;
        const bool is_front = now.first() == query_.first_row &&
                              (query_.covered.holds(now.last()) ||
                               (may_be_past && (now.rows.back().recent || !now.rows.back().dated)));
        const auto is_known = [this](const window::row& each) { return query_.covered.holds(each.identity); };
        const bool same = now.last() == edge.last() && (!numbered_ || now.first() == edge.first()) &&
                          (query_.resumed || std::all_of(now.rows.begin(), now.rows.end(), is_known));
        return same || (is_front && edge.at.offset > 0 && !now.holds(edge.last()));
    }

    sight take_nothing(beyond what) {
        query& q = query_;
        const reading& now = q.latest;
        q.waiting.reset();
        q.skipped = q.last_empty && !same_request(*q.last_empty, now.at);
        q.beyond = q.unaligned ? what : std::max(q.beyond, what);
        q.unaligned =
            !numbered_ && what != beyond::empty && now.at.offset < furthest().offset + furthest().asked;
        if (!q.unaligned)
            q.last_empty = what == beyond::empty ? std::optional(now.at) : std::nullopt;
        q.repeat = what == beyond::repeated && !q.unaligned ? std::optional(now.at) : std::nullopt;
        q.promised = what == beyond::empty && !now.signs.stated && (now.signs.denied || now.promises_more);
        return judge_frontier();
    }

    /// A list that slides or shuffles can bring known rows again too. A refusal may be that of a cap.
    sight confirm_repeat(beyond refusal) {
        query& q = query_;
        q.repeat.reset();
        const std::vector<window::row>& rows = q.latest.rows;
        q.false_repeat = refusal != beyond::rejected && (rows.empty() || !repeats(q.latest));
        // A server that rounds offsets, or goes round and round, refutes it each time and has no more.
        if (q.false_repeat && (rows.empty() || q.covered.holds(q.latest.last())) &&
            std::exchange(q.refuted, true)) {
            q.false_repeat = false;
            if (!q.frontier.signs.total_met)
                q.found.suspect("the page after the last repeats another, and the one after that does not",
                                true);
        }
        if (q.false_repeat)
            forget_beyond();
        return judge_frontier();
    }

    [[nodiscard]] beyond shown_beyond() const {
        return query_.unaligned || query_.repeat ? beyond::not_asked : query_.beyond;
    }

    sight judge_frontier() {
        query& q = query_;
        q.moved = q.further = false;
        end_signs signs = q.frontier.signs;
        signs.promised = q.promised;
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
        q.repeat.reset();
        q.moved = q.further = false;
        return sight::waiting;
    }

    void cover(const page_info& page, bool begins) {
        query& q = query_;
        reading& now = q.latest;
        const reading& edge = q.frontier;
        const bool again = same_request(now.at, edge.at);
        const bool unmoved =
            page.notes.in_turn && again && now.last() == edge.last() && now.at.rows >= edge.at.rows;
        // A page that is short, and not the last, may have taken in rows that are filtered out.
        const bool hides =
            now.at.rows < std::max(edge.at.rows, now.at.size) && (now.signs.denied || now.promises_more);
        const bool nothing_entered =
            begins && !hides &&
            std::all_of(now.rows.begin(),
                        now.rows.begin() + std::min(std::ssize(now.rows), std::ssize(edge.rows)),
                        [&edge](const window::row& each) { return edge.holds(each.identity); });
        const bool is_roomier = !asked_beyond() && !q.waiting && now.last() == edge.last() &&
                                now.at.end() == edge.at.end() && now.at.reach() > edge.at.reach();
        const bool only_appends =
            page.notes.order == order::oldest_first && !edge.rows.empty() && !edge.rows.back().unsettled;
        const bool no_entry = (nothing_entered || only_appends) && page.notes.age == duration::zero();
        restless_ = restless_ || (again && !unmoved && edge.at.rows == edge.at.size && !only_appends);
        if (begins) {
            q.first_row = now.first();
            q.first_newest =
                q.first_newest ? q.first_newest : check_order(page.rows, order::other, {}).newest;
        }

        end_signs signs = now.signs;
        if (shown_beyond() != beyond::not_asked && (edge.rows.empty() || now.holds(edge.last()))) {
            // A first page that has grown or shrunk was not cut to its length.
            const std::uint64_t size =
                begins && again && now.at.rows != edge.at.rows && !page.size ? now.at.asked : now.at.size;
            signs.beyond = q.beyond;
            signs.promised = q.promised;
            signs.total_met = signs.total_met && (!signs.denied || page.notes.age == duration::zero());
            signs.half_empty = (now.at.rows * 2 <= size && (again || now.first() != edge.first())) ||
                               (again && nothing_entered && now.at.rows > edge.at.rows);
            signs.unmoved = unmoved;
            signs.no_entry = no_entry && !q.skipped;
            signs.only_page = begins;
        }

        q.found.covered = true;
        q.further = !now.rows.empty() && !q.covered.holds(now.last());
        q.moved = false;
        q.covered.add(now);
        if (const overlap shared = q.waiting ? compare(now, *q.waiting) : overlap();
            shared.strength >= needed()) {
            weigh_join({shared.strength}, page);
            cross(shared.start);
        } else if (q.waiting && unmoved) {
            bridge(no_entry);
        } else if (q.further || (again && !unmoved) ||
                   ((now.end() > edge.end() || now.holds(edge.last())) && now.last() != edge.last()) ||
                   edge.at.size == 0 || is_roomier) {
            stand_on(now);
        } else if (again) {
            q.frontier = now;
        }
        if (q.count.reordered() && q.count.steady()) // Until a count at the end shows that none was lost.
            q.found.shortfall = {*q.count.total(), 0, 0, true, false};
        // Keys of the last tie that lie further on must not make up for earlier rows.
        const bool ends_tie = q.frontier.last() == now.last() && q.tie.length < now.rows.size();
        const std::uint64_t further_on = ends_tie ? q.tie.keys - std::min(q.tie.keys, q.tie.length) : 0;
        const bool is_short = q.count.lacks(places(q.frontier) + further_on);
        q.found.lacking = is_short || q.count.reordered() || q.count.stays_short();
        if (q.found.lacking)
            q.count.note_short(page.notes.order == order::oldest_first && is_short);
        if (page.notes.in_turn)
            judge(signs, now);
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
        if (next.at.offset > edge.offset && next.end() > q.frontier.end() && edge.size > 0) {
            hides_rows_ = hides_rows_ || edge.rows < std::min(edge.asked, longest_);
            may_hide_rows_ = may_hide_rows_ || edge.rows < edge.asked;
        }
        q.frontier = next;
        q.waiting.reset();
        forget_beyond();
        q.second_round = q.second_round && !q.further;
        q.false_repeat = q.false_repeat && !q.further;
        q.refuted = q.refuted && !q.further;
        q.moved = true;
    }

    void forget_beyond() {
        query_.last_empty.reset();
        query_.repeat.reset();
        query_.beyond = beyond::not_asked;
        query_.unaligned = false;
    }

    /// How many rows must have come by the end of a window. Where pages may hide rows, only joins can tell.
    [[nodiscard]] std::uint64_t places(const reading& upto) const {
        const auto joined = static_cast<std::uint64_t>(std::max<std::int64_t>(upto.end(), 0));
        return may_hide_rows_ && !query_.count.reordered() ? std::min(joined, upto.at.end()) : upto.at.end();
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
        const bool hides = hides_rows_ || (end.signs.denied && q.last_empty);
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
        const bool rests_on_beyond = signs.beyond > beyond::empty && !signs.half_empty && !signs.total_met;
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
        if (!is_short || at.offset == 0 || q.resumed || q.found.missing != nullptr)
            close(nullptr);
    }

    sight close(const page_info* front) {
        query& q = query_;
        if (front != nullptr) {
            count(q.latest, *front, {likeness::unchanged}); // It joins by being the first.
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
    std::uint64_t usual_ = 0;    // The size that the first page is asked for with.
    std::uint64_t longest_ = 0;  // The most rows that it has given or echoed.
    window::row suspect_{};      // A row that came again with other content.
    bool rows_differ_ = false;   // Rows differ on every read, so keys and versions must do.
    bool overfills_ = false;     // It has given more rows than were asked for.
    bool hides_rows_ = false;    // A short page was not the last...
    bool may_hide_rows_ = false; // ...or it may only have been cut.
    bool totals_page_ = false;   // Its total is only the length of the page.
    bool left_uncounted_ = false;
    bool restless_ = false;
};

} // namespace pagewalk::detail
