#pragma once

// Rules 3 and 4 for pages that each name the next. No overlap joins them, so the most that they can show is
// that the server's own cursor was followed to its end.

#include <pagewalk/core/position.hpp>
#include <pagewalk/proof/count.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace pagewalk::detail {

/// Whether a flag or a count of remaining rows says that more follow.
inline std::optional<bool> says_more(const page_facts& page) {
    if (page.more)
        return page.more;
    return page.remaining ? std::optional(*page.remaining > 0) : std::nullopt;
}

class chain_proof {
public:
    /// `sized`: the server is told the size. From a checkpoint's token, a total may count the whole list.
    void start(const position& at, bool sized) {
        const bool next_seen = next_seen_ || at.token;
        *this = {};
        next_seen_ = next_seen;
        sized_ = sized;
        next_ = hash_of(at.token);
        counts_ = !at.mark && (at.offset > 0 || !at.token);
        found_.on_trust = at.token.has_value();
        pages_ = at.page - 1;
        count_.assume(rows_ = at.offset);
        uneven_ = resumed_ = at.offset > 0;
    }

    /// Takes a page, which counts only if it was asked for with the token of the one before.
    PAGEWALK_NOINLINE void take(const position& at, const page_info& page) {
        const std::uint64_t rows = page.rows.size();
        found_.covered = hash_of(at.token) == next_;
        if (!found_.covered)
            return;
        found_.on_trust = found_.on_trust || pages_ > 0;
        next_ = hash_of(page.next);
        next_seen_ = next_seen_ || page.next;
        token_always_ = page.notes.token_always;
        const auto more = says_more(page);
        const bool is_growing = early_.growths > 0 && has_grown(page);
        early_ = {};
        const bool stated =
            !more.value_or(!is_growing && (page.notes.token_always ? rows > 0 : page.next.has_value()));
        const bool is_page = rows > 0 || !page.notes.token_always || pages_ == 0;
        uneven_ = uneven_ || (pages_ > 0 && is_page && (last_rows_ < longest_ || rows > longest_));
        signs_ = {.stated = stated,
                  .denied = more.value_or(false),
                  .is_short =
                      rows < longest_ || (rows_ == 0 && rows < at.size && !looks_like_page_size(rows)),
                  .length = rows_ += rows};
        longest_ = std::max(longest_, last_rows_ = rows);
        asked_ = sized_ ? at.size : 0;
        pages_ += is_page ? 1U : 0U;
        count(page);

        // A reply with no token ends the list only if a token would have been seen, and given.
        const bool may_be_misspelled = !next_seen_ && !page.notes.end_stated && looks_like_page_size(rows_);
        const bool may_be_bounded = rows_ == asked_ && !(page.notes.end_stated && signs_.total_met);
        owes_test_ = stated && !more && !is_growing && !page.notes.token_always && counts_ && rows_ > 1 &&
                     !page.notes.trust.missing_next && (may_be_misspelled || may_be_bounded) &&
                     applies(rule::test_chain);
        vouched_for_ = page.notes.end_stated || next_seen_ || (signs_.total_met && !sized_);
        if (!owes_test_)
            judge();
    }

    /// Takes a reading of the next page, which is then asked for again. A page that grows twice running had
    /// room to spare each time, so it is the last.
    void take_early(const position& at, const page_info& page) {
        if (hash_of(at.token) == next_ && !page.rows.empty())
            early_ = {page.rows.size(), identity(page.rows.back()), has_grown(page) ? early_.growths + 1 : 0};
    }

    /// Whether it has the rows of the early reading, and more after them.
    [[nodiscard]] bool has_grown(const page_info& page) const {
        return early_.rows > 0 && page.rows.size() > early_.rows &&
               identity(page.rows[early_.rows - 1]) == early_.last;
    }

    /// Takes a page that repeats the one before, and so counts for nothing.
    void pass(const position& at, const page_info& page) {
        found_.covered = hash_of(at.token) == next_;
        found_.on_trust = true;
        next_ = found_.covered ? hash_of(page.next) : next_;
    }

    /// Takes a page of a second reading, from the top and with a smaller size; null if there can be none.
    PAGEWALK_COLD void take_test(const position& at, const page_info* page) {
        const bool has_next = page != nullptr && page->next && says_more(*page) != false;
        tested_rows_ += page != nullptr ? page->rows.size() : 0;
        if (has_next && tested_rows_ < at.size && at.page < 20)
            return;
        if (page != nullptr && !has_next && tested_rows_ == at.size && at.size < rows_) {
            found_.kind = error_kind::broken_contract;
            found_.missing = "a reply to a smaller size gives no token or link to the rest. Check where the "
                             "reply gives `next`; "
                             "if the size bounds the whole result, leave `size_param` out";
        } else if (!has_next && (page == nullptr || tested_rows_ >= at.size) && !vouched_for_) {
            found_.suspect("the only page has a round length and no `next`; check where the reply gives it, "
                           "and if that is "
                           "right, set `trust.missing_next`");
            found_.lasts = true;
        }
        owes_test_ = false;
        judge();
    }

    /// The request after the last page led to no page, or to one that came before.
    void take_nothing(beyond what) {
        signs_.beyond = what;
        signs_.unmoved = plain_ || (signs_.total_met && what == beyond::repeated && !signs_.denied);
        signs_.only_page = pages_ == 1;
        judge();
        if (found_.ended && what == beyond::absent && !plain_ && !token_always_)
            found_.suspect("the last page names a next one, which is not there", true);
        if (found_.ended && what == beyond::repeated && count_.total() && (!count_.steady() || pages_ == 1))
            found_.suspect(
                "the pages begin to repeat, at a total that has moved or is the length of one page", true);
    }

    /// The pages follow one another by position, with no overlap.
    void take_plain(const position& at, const page_info& page) {
        plain_ = true;
        if (at.offset > 0 && !page.rows.empty())
            found_.suspect(
                "the pages do not overlap, so rows that moved between two requests may be missing");
        take(at, page);
        found_.on_trust = false;
    }

    /// For a list that comes whole.
    static evidence only_page(const page_info& page) {
        const std::uint64_t rows = page.rows.size();
        findings found{.covered = true, .ended = true};
        if (says_more(page).value_or(false) || page.pages > 1U)
            found.missing =
                "the reply says that the list has more rows than its single page; choose another cursor";
        row_count count;
        count.note_total(page, rows);
        count.assume(rows);
        count.close({rows, rows, rows, rows, false, true}, found);
        found.lasts = found.doubt != nullptr;
        return evidence(found);
    }

    [[nodiscard]] evidence shown() const { return evidence(found_); }
    [[nodiscard]] bool ended() const { return found_.ended; }
    [[nodiscard]] bool total_met() const { return signs_.total_met; }
    [[nodiscard]] bool is_short() const { return signs_.is_short; }
    [[nodiscard]] bool owes_test() const { return owes_test_; }
    [[nodiscard]] std::uint64_t rows() const { return rows_; }
    [[nodiscard]] std::uint64_t longest() const { return longest_; }

private:
    struct early_reading {
        std::size_t rows = 0;
        std::uint64_t last = 0; ///< The identity of its last row.
        unsigned growths = 0;
    };

    static std::uint64_t hash_of(const std::optional<std::string>& text) {
        return text ? hash_bytes(*text) : 0;
    }

    void count(const page_info& page) {
        // Any number of rows may have entered behind a reader that paused.
        total_binds_ = (page.total || page.pages) && (!resumed_ || page.notes.order == order::oldest_first);
        if (counts_)
            count_.note_total(page, longest_);
        if (!count_.total() || page.rows.empty() || page.rows.front().key.empty()) {
            count_.assume(page.rows.size());
        } else {
            version newest;
            for (const row_id& id : page.rows) {
                count_.add(hash_bytes(id.key)); // Tokens keep their place among ties.
                newest = std::max(newest, id.version);
            }
            count_.note_versions(false, newest);
        }
        signs_.total_met = count_.total()
                               ? count_.rows() >= *count_.total() && rows_ <= *count_.total() + longest_ &&
                                     (rows_ == last_rows_ || count_.total() != last_rows_)
                               : page.pages && pages_ >= *page.pages;
        // A token that is always there is no sign of more, so then two others may agree.
        signs_.is_poll =
            !page.notes.first_load && page.notes.token_always && count_.steady() && count_.rows() == rows_;
        signs_.stated = signs_.stated || (signs_.total_met && !applies(rule::sign_of_more)) ||
                        (page.notes.token_always && page.notes.trust.short_page && signs_.is_short);
    }

    void judge() {
        judge_end(signs_, found_);
        if (!found_.ended || !counts_)
            return;
        // Rows that are filtered out after paging leave places empty.
        const std::uint64_t total = count_.total().value_or(0);
        const bool fits_size = total <= pages_ * asked_ && total > (pages_ - 1) * asked_;
        const bool may_hide =
            uneven_ || (longest_ < asked_ && (fits_size || !looks_like_page_size(longest_)));
        const std::uint64_t size = may_hide ? std::max(longest_, asked_) : longest_;
        count_.close({rows_, rows_, pages_ * size, size, may_hide && pages_ > 1, total_binds_}, found_);
        found_.shortfall = pages_ > 1 || sized_ ? found_.shortfall : shortfall(); // Its size is not known.
    }

    findings found_;
    end_signs signs_;
    row_count count_;
    early_reading early_;
    std::uint64_t next_ = 0; // A hash of the token that the last page gave.
    std::uint64_t pages_ = 0;
    std::uint64_t rows_ = 0;
    std::uint64_t last_rows_ = 0;
    std::uint64_t longest_ = 0;
    std::uint64_t asked_ = 0;
    std::uint64_t tested_rows_ = 0;
    bool next_seen_ = false; // So its name is right. It outlasts `start`.
    bool owes_test_ = false;
    bool vouched_for_ = false; // A stated end or a total backs the end, should the test show nothing.
    bool token_always_ = false;
    bool plain_ = false;
    bool sized_ = false;
    bool counts_ = true;
    bool uneven_ = false; // A page before the last was short.
    bool resumed_ = false;
    bool total_binds_ = false;
};

} // namespace pagewalk::detail
