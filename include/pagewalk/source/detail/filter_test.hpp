#pragma once

// Tests the `since` filter before a checkpoint relies on it: a known row is asked for by its own version,
// and must come back. Many servers compare text, so that `09:00:00.000Z` lies before `09:00:00Z`. If it does
// not come back the bound is spelled as the rows spell theirs, and then moved out a little.
//
// The row may only have gone. So a failure counts only if the top of the whole list has the row both before
// and after it.
//
// Before slices rely on `until` too, the row is asked for between both bounds.

#include <pagewalk/core/batch.hpp>
#include <pagewalk/core/detail/rules.hpp>
#include <pagewalk/source/detail/walk_plan.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk::detail {

class filter_test {
public:
    /// `plan` must outlive it.
    filter_test(const walk_plan& plan, const walk_request& wanted) : plan_(&plan) {
        const bool can_test =
            plan.traits.versions != version_kind::none && !plan.misses_no_change && !plan.trust.since;
        // Rows that are only read rely on the filter too, but it is text that servers compare wrongly.
        const bool is_text =
            plan.traits.versions == version_kind::time && plan.times.unit == time_unit::rfc3339;
        const bool relies = is_text || wanted.as_batches || wanted.options.concurrency > 1 || plan.capped();
        if (can_test && plan.filters_since && relies && applies(rule::test_since))
            phase_ = phase::untested;
        if (can_test && plan.filters_until && applies(rule::test_until) &&
            (plan.traits.order != order::oldest_first || plan.cap.span != duration::zero()))
            until_ = until_test::possible;

        const auto& from = wanted.options.from;
        std::optional<bound_spelling> known; // It has passed in an earlier run.
        if (wanted.saved && plan.policy)
            known = bound_spelling::parse(access::state(*wanted.saved).bounds);
        else if (from && from->notes.spelling != bound_spelling())
            known = from->notes.spelling;
        if (known) {
            spelling_ = *known;
            phase_ = phase::passed;
        }
    }

    [[nodiscard]] bool running() const { return phase_ == phase::sampling || phase_ == phase::asking; }
    [[nodiscard]] bool passed() const { return phase_ == phase::passed; }
    /// No witness has come back, but each may have changed by the time it was asked for.
    [[nodiscard]] bool undecided() const { return phase_ == phase::undecided; }
    [[nodiscard]] bool allows_marks() const { return passed() || phase_ == phase::not_needed; }
    [[nodiscard]] const bound_spelling& spelling() const { return spelling_; }

    /// Looks through a page of the walk, which was asked for from `since`.
    void observe(const page_bytes& page, const version& since, instant started) {
        const bool is_open = (phase_ == phase::untested || phase_ == phase::postponed) && !is_second_witness_;
        if (is_open || (until_ == until_test::possible && !running()))
            pick_witness(page, 0, page.ids.size(), started);
        const auto is_asked_for = [&](const row_id& id) { return bound_for(id.version) == since; };
        if (is_open && until_ != until_test::wanted && since &&
            std::any_of(page.ids.begin(), page.ids.end(), is_asked_for))
            phase_ = phase::passed;
        if (passed() && until_ == until_test::wanted && spelling_.widen >= 60 && in_last_minute(witness_))
            seek_second_witness(page);
    }

    /// Makes `until` part of the test, which must then be passed anew. A checkpoint does not keep that.
    void include_until() {
        if (until_ == until_test::possible && !running() && !undecided()) {
            until_ = until_test::wanted;
            passed_before_ = passed() ? std::optional(spelling_) : std::nullopt;
            phase_ = phase::untested;
        }
    }

    struct occasion {
        bool walk_ends = false;
        /// The filter may be why no row was seen, so one is then taken from the top of the whole list.
        bool may_hide_rows = false;
    };

    /// Starts the test, unless it is done or there is no row to do it with.
    void begin(occasion now) {
        if (phase_ != phase::untested && (phase_ != phase::postponed || !now.walk_ends))
            return;
        may_postpone_ = !now.walk_ends;
        if (witness_)
            phase_ = phase::asking;
        else if (now.may_hide_rows)
            phase_ = phase::sampling;
        else if (now.walk_ends && saw_rows_)
            phase_ = phase::not_needed; // No row has a version to ask by.
    }

    /// The `since` of the next request; nothing for the whole list.
    [[nodiscard]] version since() const { return phase_ == phase::asking ? bound_for(witness_) : version(); }

    /// Its `until`, if that is tested: the next whole second, as a slice ends at one. It stays within the
    /// row's minute, or rounding down would not show.
    [[nodiscard]] version until() const {
        if (phase_ != phase::asking || until_ != until_test::wanted)
            return {};
        return witness_.kind() == version_kind::time && second_of_hour(witness_) % 60 < 59
                   ? version(witness_.time().whole_seconds() + std::chrono::seconds(1))
                   : witness_;
    }

    /// Whether the page tells nothing yet. Rows that are filtered out after paging can leave it empty, and
    /// newer ones may come before the witness.
    [[nodiscard]] bool must_read_on(std::span<const row_id> rows) const {
        return rows.empty() || (phase_ == phase::asking && plan_->traits.order == order::newest_first &&
                                rows.back().version > witness_);
    }

    /// Takes the reply to it; null if the server refused the request. `is_full`: earlier rows may have filled
    /// it.
    void take(const page_bytes* page, bool is_full, instant started) {
        if (phase_ == phase::sampling) {
            take_sample(page, started);
            return;
        }
        // An `until` that cuts too much gives older rows, where `since` is widened or there is none.
        const bool starts_at_until = until() && (plan_->traits.order != order::oldest_first || !is_full);
        const auto reaches_witness = [&](const row_id& id) {
            return id.version && id.version <= witness_ && (!starts_at_until || id.version >= since());
        };
        if (page != nullptr && std::any_of(page->ids.begin(), page->ids.end(), reaches_witness)) {
            // A row that shows no rounding does not clear the filter.
            if (until_proves_little())
                try_next_spelling();
            else
                phase_ = phase::passed;
        } else if (page == nullptr && may_postpone_) {
            phase_ = phase::postponed;   // Some filters take only recent times.
        } else if (is_second_witness_) { // The top of the list does not have it.
            phase_ = is_full ? phase::passed : phase::undecided;
        } else if (page != nullptr && !top_refused_) {
            phase_ = phase::sampling;
        } else {
            only_refused_ = only_refused_ && page == nullptr;
            try_next_spelling();
        }
    }

private:
    enum class phase : std::uint8_t { not_needed, untested, postponed, sampling, asking, passed, undecided };
    enum class until_test : std::uint8_t { never, possible, wanted };

    static constexpr unsigned most_samples = 12;

    /// A whole second is the shape that a comparison of text is likeliest to get wrong.
    [[nodiscard]] version bound_for(const version& of_row) const {
        const bool is_text = of_row.kind() == version_kind::time && plan_->times.unit == time_unit::rfc3339;
        return is_text ? version(of_row.time().whole_seconds()) : of_row;
    }

    static std::int64_t second_of_hour(const version& of_row) {
        return ((of_row.time().whole_seconds().time_since_epoch().count() % 3600) + 3600) % 3600;
    }

    /// Such a row comes back even if `until` is rounded down to the minute.
    static bool at_turn_of_minute(const version& of_row) {
        const std::int64_t second = second_of_hour(of_row) % 60;
        return second == 0 || second >= 58;
    }

    /// Such a row comes back from an `until` that is rounded down to the hour or the day, once it is widened.
    static bool in_last_minute(const version& of_row) {
        return of_row.kind() == version_kind::time && second_of_hour(of_row) >= 3538;
    }

    /// How well a row shows an `until` that is rounded down.
    static int sensitivity(const version& of_row) {
        return (at_turn_of_minute(of_row) ? 0 : 2) + (in_last_minute(of_row) ? 0 : 1);
    }

    /// The newest of the rows from `first` to `count`, unless it is so new that a replica may lack it.
    void pick_witness(const page_bytes& page, std::size_t first, std::size_t count, instant started) {
        const version settled = started - std::chrono::minutes(5);
        const version never_set = instant() + std::chrono::days(1);
        const bool timed = plan_->traits.versions == version_kind::time;
        const auto better = [&](const version& found) {
            if (!found || (timed && found < never_set && witness_ >= never_set))
                return false;
            if (!witness_ || (timed && witness_ < never_set && found >= never_set))
                return true;
            if (timed && until_ != until_test::never && sensitivity(found) != sensitivity(witness_))
                return sensitivity(found) > sensitivity(witness_);
            if (timed && witness_ > settled)
                return found < witness_;
            return found > witness_ && !(timed && found > settled);
        };
        std::size_t best = count;
        for (std::size_t i = first; i < count; ++i) {
            if (better(page.ids[i].version))
                witness_ = page.ids[best = i].version;
        }
        if (best < count)
            text_ = plan_->version_text(page.texts[best]);
        saw_rows_ = saw_rows_ || count > 0;
    }

    /// Rows in an hour's last minute pass an `until` that is read as a date, so the first other row is tried
    /// too.
    void seek_second_witness(const page_bytes& page) {
        const auto other = std::find_if(page.ids.begin(), page.ids.end(), [](const row_id& id) {
            // Its widened `since` stays within the hour, so a date would leave that page empty.
            return id.version && !in_last_minute(id.version) && second_of_hour(id.version) > 61;
        });
        if (other == page.ids.end())
            return;
        witness_ = other->version;
        is_second_witness_ = true;
        phase_ = phase::untested;
    }

    /// A row near the top of the list stays on the first page when the filter takes others away.
    void take_sample(const page_bytes* page, instant started) {
        if (page == nullptr && !std::exchange(was_refused_, true))
            return; // One refusal may be a passing one.
        phase_ = phase::asking;
        top_refused_ = page == nullptr;
        if (top_refused_) {
            phase_ = witness_ ? phase::asking : phase::not_needed;
        } else if (samples_ > 0 && witness_ && has_version(*page, witness_)) {
            only_refused_ = false;
            try_next_spelling();
        } else if (++samples_ > most_samples) {
            phase_ = phase::undecided;
        } else {
            witness_ = has_version(*page, witness_) ? witness_ : version();
            // The very first rows may be those that go, as in a queue.
            pick_witness(*page, samples_ % 2 == 0 ? page->ids.size() / 4 : 0, (page->ids.size() + 1) / 2,
                         started);
            if (until() && in_last_minute(witness_))
                pick_witness(*page, 0, page->ids.size(), started);
            if (!witness_)
                phase_ = page->ids.empty() ? phase::untested : phase::not_needed;
        }
    }

    static bool has_version(const page_bytes& page, const version& wanted) {
        return std::any_of(page.ids.begin(), page.ids.end(),
                           [&wanted](const row_id& id) { return id.version == wanted; });
    }

    /// Whether the witness would come back from an `until` that is rounded down, as it is spelled now.
    [[nodiscard]] bool until_proves_little() const {
        return until_ == until_test::wanted && witness_.kind() == version_kind::time &&
               at_turn_of_minute(witness_) && spelling_.widen < 60;
    }

    void try_next_spelling() {
        const bool is_text = witness_.kind() == version_kind::time && plan_->times.unit == time_unit::rfc3339;
        const std::int64_t widest = witness_.kind() == version_kind::time ? 60 : 1;
        // Any other spelling could carry this `until` into the next minute, and so prove nothing.
        if (until_proves_little()) {
            spelling_ = {.widen = widest};
        } else if (is_text && spelling_.like.empty()) {
            spelling_.like = text_;
        } else if (spelling_.widen < widest) {
            spelling_ = {.widen = spelling_.widen == 0 ? 1 : widest};
        } else if (only_refused_) { // A run that is refused fails, and loses nothing.
            spelling_ = passed_before_.value_or(bound_spelling());
            phase_ = passed_before_ ? phase::passed : phase::not_needed;
        } else {
            const char* const names = until_ == until_test::wanted ? "`since` or `until`" : "`since`";
            fail(error_kind::broken_contract,
                 {"the ", names, " filter leaves out a row that is asked for by its own version, ",
                  excerpt(text_), ", however that is spelled; check ", names,
                  ", the version's field and `zone`, and `bounds`"});
        }
    }

    const walk_plan* plan_;
    phase phase_ = phase::not_needed;
    until_test until_ = until_test::never;
    bound_spelling spelling_;
    std::optional<bound_spelling> passed_before_; // For `since` alone.
    version witness_;
    std::string text_; // As its row spells it.
    bool saw_rows_ = false;
    unsigned samples_ = 0; // Witnesses taken from the top of the list.
    bool is_second_witness_ = false;
    bool was_refused_ = false; // A sample was, once...
    bool top_refused_ = false; // ...and so was the latest.
    bool may_postpone_ = false;
    bool only_refused_ = true;
};

} // namespace pagewalk::detail
