// Defines what token_chain.hpp declares.

#include <pagewalk/core/detail/rules.hpp>
#include <pagewalk/cursor/detail/page_size.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace pagewalk::detail {

token_chain::token_chain(ending end, std::uint64_t size, bool sized)
    : ending_(end), size_(size), sized_(sized) {}

void token_chain::start(position& at) {
    at.size = at.token && at.size > 0 ? std::min(at.size, size_) : size_;
    tokens_.clear();
    keys_.clear();
    count_ = {.from_top = at.offset == 0 && !at.token && !at.mark};
    guard_ = {};
    test_.reset();
    next_seen_ = next_seen_ || at.token;
    // A resumed walk goes on counting. The order of these numbers is fixed by the format of positions.
    if (const auto& saved = at.notes.paging; saved.size() == 5 && at.token) {
        count_ = {.pages_read = at.page - 1, .rows = at.offset, .again = saved[0], .longest = saved[1]};
        count_.total = saved[2] > 0 ? std::optional(saved[2]) : std::nullopt;
        count_.highest_total = saved[3];
        count_.moved = saved[4] != 0;
    }
}

step token_chain::advance(position& at, const page_info& page) {
    if (test_)
        return after_test(at, page);
    const bool has_next = page.next && !page.next->empty();
    const bool met_before = count_.met;
    next_seen_ = next_seen_ || has_next;
    count(at, page);
    bool last = ends(at, page);
    if (!last && !has_next)
        fail(error_kind::bad_reply,
             {"the reply says that more rows follow, but gives no token or link to them"});
    // A token that leads nowhere new confirms a total that was reached.
    if (!last && loops(at, page)) {
        if (!count_.met || says_more(page))
            fail(error_kind::no_progress, {"the cursor loops: the server hands out a token that was followed "
                                           "before, and claims more rows"});
        last = true;
    }
    if (!last && met_before && !says_more(page) && !page.rows.empty() &&
        (guard_.repeats > 0 || guard_.last_rows == guard_.first_rows))
        return {.last = true, .discard = true};

    if (has_next) {
        at.token = page.next;
        at.offset += page.rows.size();
        ++at.page;
        if (count_.from_top)
            at.notes.paging = {count_.again, count_.longest, count_.total.value_or(0), count_.highest_total,
                               count_.moved ? 1U : 0U};
    }
    if (last)
        return finish(at, page);
    const bool total_holds = page.total && *page.total > at.offset;
    return {.remaining =
                total_holds && !page.remaining ? std::optional(*page.total - at.offset) : page.remaining};
}

std::optional<step> token_chain::recover(position& at, const error_details& fault,
                                         std::string_view size_param) {
    if (test_ && is_refusal(fault))
        return end_test(at, false);
    if (refuses_size(fault, size_param, at.size) &&
        (fault.kind == error_kind::page_size || count_.rows == 0)) {
        at.size = size_ = smaller_size(at.size, fault);
        return step{.discard = true};
    }
    if (is_refusal(fault) && count_.met && count_.is_short && !looks_like_page_size(count_.rows))
        return step{.last = true, .discard = true};
    return std::nullopt;
}

void token_chain::count(const position& at, const page_info& page) {
    chain_count& seen = count_;
    const std::uint64_t rows = page.rows.size();
    seen.is_short = rows < seen.longest || (seen.rows == 0 && rows < size_ && !looks_like_page_size(rows));
    seen.longest = std::max(seen.longest, rows);
    seen.rows += seen.last_rows = rows;
    seen.empty_pages = rows == 0 ? seen.empty_pages + 1 : 0;
    ++seen.pages_read;
    seen.moved = seen.moved || (page.total && seen.total && page.total != seen.total) ||
                 (page.pages && seen.pages && page.pages != seen.pages);
    if (page.total) {
        seen.total = std::min(*page.total, seen.total.value_or(UINT64_MAX));
        seen.highest_total = std::max(seen.highest_total, *page.total);
    }
    seen.pages = page.pages ? page.pages : seen.pages;
    for (const row_id& id : seen.from_top && (seen.total || seen.pages) ? page.rows : page.rows.first(0))
        seen.again += !id.key.empty() && !keys_.insert(hash_bytes(id.key)) ? 1U : 0U;
    seen.met = (seen.total && at.offset + rows >= page.total.value_or(*seen.total)) ||
               (seen.pages && at.page >= *seen.pages);
    // More rows than a total that has not moved: it is capped, or only the page's length.
    if (!seen.moved && seen.total && seen.rows - seen.again > *seen.total && seen.from_top)
        seen.met = rows == 0;
}

bool token_chain::ends(const position& at, const page_info& page) const {
    if (const auto more = says_more(page))
        return !*more;
    if (!page.next || page.next->empty() || (count_.met && !applies(rule::sign_of_more)))
        return true;
    const bool always_token = ending_ == ending::empty_page || ending_ == ending::scroll;
    if (page.rows.empty()) {
        // Empty pages can lie before the end, but not without end once the total is reached.
        return always_token || ((ending_ == ending::same_token || count_.met) && page.next == at.token) ||
               (count_.met && !count_.moved && count_.empty_pages >= 10);
    }
    // A token that is always there is no sign, so then two others may agree.
    const bool all_counted =
        count_.from_top && !count_.moved && count_.again == 0 && count_.rows <= keys_.room();
    return always_token && count_.is_short &&
           (page.notes.trust.short_page || (all_counted && page.total && count_.rows >= *page.total));
}

/// Whether the total shows rows that the chain did not bring, and that short pages do not explain.
bool token_chain::lacks_rows() const {
    const chain_count& seen = count_;
    if (!seen.from_top || !applies(rule::count_rows))
        return false;
    if (!seen.total)
        return !seen.moved && seen.pages > seen.pages_read;
    // In a list that moves, only a gap well beyond that movement counts.
    const std::uint64_t slack = seen.moved ? ((seen.highest_total - *seen.total) * 2) + seen.longest : 0;
    if (*seen.total <= seen.rows - seen.again + slack)
        return false;
    const std::uint64_t pages = seen.pages_read - (seen.pages_read > 1 && seen.last_rows == 0 ? 1 : 0);
    const bool fits_size = sized_ && *seen.total <= pages * size_ && *seen.total > (pages - 1) * size_;
    const bool all_full = seen.rows - seen.last_rows == (seen.pages_read - 1) * seen.longest;
    const bool may_be_capped = all_full && seen.last_rows < seen.longest && looks_like_page_size(seen.rows);
    return (seen.again > 0 && !seen.moved) || may_be_capped ||
           (!fits_size && *seen.total > pages * seen.longest + slack);
}

step token_chain::finish(position& at, const page_info& page) {
    step made{.last = true, .remaining = 0};
    if (lacks_rows()) {
        made.missing = true;
        made.known = completeness::unproven;
        made.reason = "the tokens ended before the list's total was reached";
    }
    if (!count_.from_top || says_more(page) || page.notes.trust.missing_next || count_.rows < 2 ||
        ending_ == ending::empty_page || ending_ == ending::scroll || !applies(rule::test_chain))
        return made;

    const bool stated = page.notes.end_stated;
    const bool may_be_misspelled = !next_seen_ && !stated && looks_like_page_size(count_.rows);
    const bool may_be_bounded = sized_ && count_.rows == size_ && !(stated && count_.met);
    if (!may_be_misspelled && !may_be_bounded)
        return made;
    test_ = {at, made, stated || next_seen_ || (count_.met && !sized_)};
    if (!sized_) {
        made = end_test(at, false);
        made.discard = false;
        return made;
    }
    at = {.size = count_.rows / 2, .since = at.since, .until = at.until};
    return {.gap_free = false};
}

step token_chain::after_test(position& at, const page_info& page) {
    const bool has_next = page.next && !page.next->empty() && says_more(page) != false;
    test_->rows += page.rows.size();
    if (has_next && test_->rows < at.size && at.page < 20) {
        at.token = page.next;
        ++at.page;
        return {.discard = true};
    }
    if (!has_next && test_->rows == at.size) {
        fail(error_kind::broken_contract,
             {"the list has more than ", at.size,
              " rows, but a reply to that size gives no token or link to the rest. Check where the reply "
              "gives `next`; if the size bounds the whole result, leave `size_param` out"});
    }
    // With more rows than were asked for, the size was ignored. With fewer, the list has shrunk.
    return end_test(at, has_next || test_->rows < at.size);
}

step token_chain::end_test(position& at, bool passed) {
    chain_test done = *std::exchange(test_, std::nullopt);
    at = std::move(done.end);
    done.verdict.discard = true;
    if (!passed && !done.vouched_for) {
        done.verdict.missing = true;
        done.verdict.known = completeness::unproven;
        done.verdict.reason =
            "the only page has a round length and no `next`; check where the reply gives it, "
            "and if that is right, set `trust.missing_next`";
    }
    return done.verdict;
}

/// Whether the page's token was followed before.
bool token_chain::loops(const position& at, const page_info& page) {
    if (!page.rows.empty() && !page.rows.front().key.empty()) {
        const std::uint64_t rows = combine(fingerprint(page.rows.front()), fingerprint(page.rows.back()));
        guard_.repeats = rows == guard_.last_rows ? guard_.repeats + 1 : 0;
        guard_.last_rows = rows;
        guard_.first_rows = count_.pages_read == 1 ? rows : guard_.first_rows;
        if (guard_.repeats >= 5)
            fail(error_kind::broken_contract,
                 {"the server ignores the position: every token gives the same rows"});
    } else {
        guard_.last_rows = ~guard_.first_rows;
    }
    if (ending_ == ending::scroll)
        return false;
    if (at.token)
        tokens_.insert(hash_bytes(*at.token));
    const std::uint64_t next = hash_bytes(page.next.value_or(""));
    if (tokens_.contains(next) || next == guard_.landmark)
        return true;
    // Finds a cycle that is longer than the set remembers (Brent's method).
    if (std::has_single_bit(++guard_.steps))
        guard_.landmark = next;
    return false;
}

} // namespace pagewalk::detail
