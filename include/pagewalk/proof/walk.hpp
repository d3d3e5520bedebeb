#pragma once

// What a whole walk has shown. It starts with every version unread, takes each step of each query, and is the
// only source of `proven`, of leave to save a checkpoint, and of a witness to a removal.

#include <pagewalk/core/detail/rules.hpp>
#include <pagewalk/core/position.hpp>
#include <pagewalk/proof/end.hpp>
#include <pagewalk/proof/order.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// Versions from one to another. Nothing is no bound.
struct interval {
    version from{};
    version to{};
};

/// The proof's record of one query.
class query_record {
    friend class walk_proof;

    std::optional<interval> asked_; // The narrowest bounds that it was asked with.
    std::uint64_t rows_ = 0;
    std::string missing_;  // Why, while its cursor says that rows are.
    bool has_room_ = true; // Its pages were full, and the last ends short of a declared cap.
    bool went_on_ = false; // Past its first page.
    bool gap_ = false;
    std::optional<findings> lacking_; // While its count is short.
};

class walk_proof {
public:
    /// `shortfall` is that of the walk before this one, over the same range.
    walk_proof(interval wanted, order sorted, cap_settings cap, std::uint64_t shortfall = 0)
        : unread_(1, wanted), top_(wanted.to), sorted_(sorted), cap_(cap), earlier_shortfall_(shortfall) {}

    /// Takes the step on a page that was asked for at `at`. Returns whether no row is unread before the
    /// page's end, so that a mark may follow from it.
    PAGEWALK_NOINLINE bool take(query_record& query, const position& at, const page_info& page,
                                const version_range& versions, const step& made) {
        interval& asked = query.asked_ ? *query.asked_ : query.asked_.emplace(at.since, at.until);
        asked.to = at.until && (!asked.to || at.until < asked.to) ? at.until : asked.to;
        if (!made.discard && (!page.rows.empty() || at.token))
            query.rows_ = std::max(query.rows_, at.offset + page.rows.size());
        query.went_on_ = query.went_on_ || (!made.discard && at.offset > 0);
        const bool is_short =
            page.rows.size() < at.size &&
            (page.next || page.total > at.offset + page.rows.size() || page.pages > at.page);
        query.has_room_ = query.has_room_ && (made.discard || (!is_short && at.offset + at.size < cap_.rows));
        oldest_reply_ = std::max(oldest_reply_, page.notes.age);

        // A cursor of the user's is taken at its word. Any cursor's word can weaken what was shown.
        const findings shown = made.evidence.get() != nullptr
                                   ? *made.evidence.get()
                                   : findings{.covered = true, .ended = made.last, .on_trust = true};
        query.gap_ = made.discard ? query.gap_ && !made.closes_gap : !(made.gap_free && shown.covered);
        query.lacking_ = shown.lacking ? std::optional(shown) : std::nullopt;
        on_trust_ = on_trust_ || shown.on_trust;
        if (made.missing == true)
            query.missing_ = made.reason.empty() ? "the cursor passed over rows" : made.reason.c_str();
        else if (made.missing == false)
            query.missing_.clear();
        if (made.known <= completeness::unproven)
            doubt(made.reason.empty() ? "the cursor could not tell whether it passed over rows"
                                      : made.reason.c_str());
        if (shown.doubt != nullptr)
            doubt(shown.doubt, shown.only_bridges);

        const bool covered = !query.gap_ && !made.discard;
        if (made.last && shown.ended && (made.evidence.get() != nullptr || !query.gap_) &&
            !may_be_cap(query, page, shown)) {
            // No range can be asked for that reaches further than `cap.span`, and the future has no rows yet.
            const bool to_present =
                cap_.span != duration::zero() && asked.to > version(page.notes.started) && asked.to != top_;
            mark_read({asked.from, to_present ? top_ : asked.to});
            note_end(shown);
        } else if (covered && versions.passed && sorted_ != order::other) {
            mark_read(passed_by(asked, versions.passed));
        }
        return covered && !query.lacking_ && query.missing_.empty();
    }

    /// The query makes no more requests.
    void leave(const query_record& query) {
        if (!query.missing_.empty())
            know_missing(query.missing_);
        if (query.lacking_) {
            doubt("the list gave fewer rows than it has before the place where the walk left it");
            lasts_ =
                lasts_ || query.lacking_->has_holes; // No end has told which rows the next walk must match.
            note_end(*query.lacking_);
        }
    }

    PAGEWALK_COLD void doubt(std::string_view why, bool is_bridge = false) {
        if (doubt_.empty() || (only_bridges_ && !is_bridge))
            doubt_ = why;
        only_bridges_ = only_bridges_ && is_bridge;
    }
    /// A second walk with the same doubt would not settle it.
    void doubt_for_good(std::string_view why) {
        doubt(why);
        lasts_ = true;
    }
    PAGEWALK_COLD void know_missing(std::string_view why, error_kind kind = error_kind::incomplete) {
        if (missing_.empty()) {
            missing_ = why;
            kind_ = kind;
        }
    }

    /// A narrower query has brought a row that the list lacked, and that may be new. It is not, if the walk
    /// before lacked it too: returns whether that one did.
    bool lacks_again(std::uint64_t identity) {
        doubt("a narrower query brought rows that the list did not; declare its `cap` on results, if it has "
              "one");
        const std::uint64_t bits = detail::shortfall::of_row(identity).bits;
        if (!std::exchange(lacks_row_, true) && !detail::shortfall(shortfall_).shuffled())
            shortfall_ = bits;
        return bits == earlier_shortfall_;
    }

    /// For one query that owes it: narrower ones have come to their ends, and brought no row that was hidden.
    void note_uncapped() { --owed_cap_tests_; }

    /// A cache has given a reply from before this walk, which is then no second reading of anything.
    void note_stale() {
        lasts_ = true;
        earlier_shortfall_ = 0;
    }

    /// Rows that changed from `since` on may have moved into a range that was read already.
    void reopen(const version& since) { unread_.push_back({since, top_}); }

    [[nodiscard]] bool lacks(const interval& range) const {
        return std::any_of(unread_.begin(), unread_.end(),
                           [&range](const interval& each) { return meet(each, range); });
    }

    /// No request follows. What is unread may only be what was written since `started`, or on an oldest-first
    /// list what follows the last page, which the next run starts before.
    void close(instant started) {
        closed_ = true;
        if (owed_cap_tests_ != 0)
            know_missing(may_be_refused_cap);
        const auto is_left_over = [&](const interval& each) {
            return (each.to == top_ && sorted_ == order::oldest_first && stopped_) ||
                   (each.from.kind() == version_kind::time && each.from.time() >= started);
        };
        if (!std::all_of(unread_.begin(), unread_.end(), is_left_over))
            doubt_for_good("the walk stopped where nothing showed that the list ends");
    }

    /// The writers outrun the reader, which stops on purpose.
    void stop() { stopped_ = true; }

    /// An earlier walk has set an `until`, which this one keeps.
    void pin() { pinned_ = true; }

    [[nodiscard]] bool stopped() const { return stopped_; }
    [[nodiscard]] bool closed() const { return closed_; }
    [[nodiscard]] bool caught_up() const { return unread_.empty() && !pinned_; }
    [[nodiscard]] bool in_doubt() const { return !doubt_.empty() || !missing_.empty(); }
    [[nodiscard]] bool only_bridges() const { return only_bridges_ && missing_.empty(); }
    /// Whether no second walk would settle the doubt.
    [[nodiscard]] bool doubt_lasts() const { return lasts_ || !missing_.empty(); }
    [[nodiscard]] std::optional<error_kind> failure() const {
        return missing_.empty() ? std::nullopt : std::optional(kind_);
    }
    [[nodiscard]] const std::string& reason() const { return missing_.empty() ? doubt_ : missing_; }
    [[nodiscard]] std::uint64_t shortfall() const { return shortfall_; }
    [[nodiscard]] duration oldest_reply() const { return oldest_reply_; }

    [[nodiscard]] completeness known() const {
        if (!closed_)
            return completeness::unfinished;
        if (in_doubt())
            return completeness::unproven;
        return on_trust_ ? completeness::server_cursor : completeness::proven;
    }

private:
    static bool below(const version& value, const version& top) { return !top || value < top; }
    static bool meet(const interval& a, const interval& b) {
        return (below(a.from, b.to) && below(b.from, a.to)) || (a.from == b.from && a.to == b.to);
    }

    /// An end near a declared cap is that of the query, and not of the list. Rows that were filtered out
    /// count towards a cap too, and so do those that were inserted behind the reader.
    [[nodiscard]] bool may_be_cap(const query_record& query, const page_info& page,
                                  const findings& shown) const {
        const std::uint64_t total = page.total.value_or(shown.total);
        const bool pushed = sorted_ == order::newest_first && query.went_on_;
        const bool under_cap =
            total < cap_.rows && query.has_room_ && !shown.rejected &&
            (sorted_ == order::other ? total >= query.rows_ : total == query.rows_ && !pushed);
        return cap_.rows > 0 && (query.rows_ * 2 >= cap_.rows || pushed || total >= cap_.rows) && !under_cap;
    }

    /// A version that is shown rounded may lie a whole unit from the truth.
    [[nodiscard]] interval passed_by(const interval& asked, const version& passed) const {
        if (sorted_ == order::newest_first)
            return {later(passed, possible_rounding(passed), 1), asked.to};
        const version reached = earlier(passed, possible_rounding(passed), 1);
        return {asked.from, below(reached, asked.to) ? reached : asked.to};
    }

    PAGEWALK_NOINLINE void mark_read(const interval& read) {
        for (const interval& each : std::exchange(unread_, {})) {
            const bool within = read.from <= each.from && (!read.to || (each.to && each.to <= read.to));
            if (!within && (!meet(each, read) || !below(read.from, read.to))) {
                unread_.push_back(each);
                continue;
            }
            if (each.from < read.from)
                unread_.push_back({each.from, read.from});
            if (read.to && below(read.to, each.to))
                unread_.push_back({read.to, each.to});
        }
    }

    PAGEWALK_NOINLINE void note_end(const findings& shown) {
        owed_cap_tests_ += shown.owes_cap_test ? 1U : 0U;
        const detail::shortfall earlier(earlier_shortfall_);
        const char* const why =
            shown.missing != nullptr ? shown.missing : shown.shortfall.cause_after(earlier);
        // Rows that are listed twice leave the same holes each time.
        const bool other_holes = shown.has_holes && shortfall_ == 0 && shown.shortfall.bits != earlier.bits;
        lasts_ = lasts_ || shown.lasts || shown.shortfall.shuffled() ||
                 shown.shortfall.differs_from(earlier) || other_holes ||
                 (shown.shortfall.is_round() && earlier.is_round());
        shortfall_ = shortfall_ == 0 || shown.shortfall.shuffled() ? shown.shortfall.bits : shortfall_;
        if (why != nullptr)
            know_missing(shown.ended
                             ? cat({why, " (", shown.rows, shown.total > 0 ? " rows came, of " : " rows came",
                                    shown.total > 0 ? piece(shown.total) : "", ")"})
                             : why,
                         shown.kind);
    }

    std::vector<interval> unread_;
    version top_;
    order sorted_;
    cap_settings cap_;
    std::uint64_t earlier_shortfall_;
    std::uint64_t shortfall_ = 0;
    std::uint64_t owed_cap_tests_ = 0;
    std::string doubt_;
    std::string missing_;
    error_kind kind_ = error_kind::incomplete;
    duration oldest_reply_{};
    bool only_bridges_ = true;
    bool lasts_ = false;
    bool lacks_row_ = false;
    bool on_trust_ = false;
    bool stopped_ = false;
    bool pinned_ = false;
    bool closed_ = false;
};

} // namespace pagewalk::detail
