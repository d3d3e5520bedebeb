#pragma once

// Rule 4, count. Overlap cannot see a row that swaps places with a tied one, nor can a token see one that
// slid behind it. The count of different keys can. It is exact, or it is declined.

#include <pagewalk/core/detail/hash_set.hpp>
#include <pagewalk/core/page.hpp>
#include <pagewalk/proof/end.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace pagewalk::detail {

class row_count {
public:
    /// Past this many keys the count is declined, so that memory stays flat.
    static constexpr std::uint64_t most_keys = 131'072;

    /// A count of pages, of at least `size` rows each, tells only the fewest rows that there can be.
    void note_total(const page_facts& page, std::uint64_t size) {
        const auto& total = page.total;
        if (!total && !page.pages)
            return;
        const std::uint64_t least = total.value_or(page.pages > 1U ? ((*page.pages - 1) * size) + 1 : 0);
        lowest_ = std::min(lowest_, least);
        highest_ = std::max(highest_, least);
        moved_ = moved_ || (total && total_ && total != total_);
        total_ = total ? total : total_;
    }

    PAGEWALK_ALWAYS_INLINE void prefetch(std::uint64_t key) const { keys_.prefetch(key); }
    /// Returns whether the key is new.
    bool add(std::uint64_t key) {
        if (!exact() || !keys_.insert(key))
            return false;
        sequence_ = std::rotl(sequence_, 1) + key;
        return true;
    }

    /// `quiet`: the versions of a page show that none of its rows has changed lately. `newest` tells two
    /// walks whether the list changed between them.
    void note_versions(bool quiet, const version& newest) {
        quiet_ = quiet_ && quiet;
        newest_ = std::max(newest_, newest);
    }

    /// For rows that an earlier walk read, or that have no key. They may hide a shortfall, and never make
    /// one.
    void assume(std::uint64_t rows) { assumed_ += rows; }
    void decline() { declined_ = true; }
    /// Where no row has a version, a steady total is all that can show a list to be quiet.
    void note_versioned() { versioned_ = true; }
    void note_listed_twice() { lists_twice_ = true; }
    void note_reordered() { reordered_ = true; }
    /// With `only_appends`, a row that is new or edited cannot be one of those that the count lacks.
    void note_short(bool only_appends) {
        was_short_ = true;
        short_for_good_ = short_for_good_ || only_appends;
    }

    [[nodiscard]] bool exact() const { return !declined_ && keys_.size() < most_keys; }
    [[nodiscard]] bool lists_twice() const { return lists_twice_; }
    [[nodiscard]] bool reordered() const { return reordered_; }
    /// It fell short, and the rows that have made up for that may be others than those which it lacked.
    [[nodiscard]] bool stays_short() const { return short_for_good_ && !quiet_; }
    [[nodiscard]] bool steady() const { return total_ && !moved_; }
    [[nodiscard]] const std::optional<std::uint64_t>& total() const { return total_; }
    [[nodiscard]] std::uint64_t rows() const { return keys_.size() + assumed_; }

    /// Whether fewer rows have come than the `places` that were read through. Where the length moves or is
    /// not known, inserts explain any number, unless rows have been seen to change places, or the count fell
    /// short before the length moved.
    [[nodiscard]] bool lacks(std::uint64_t places) const {
        return exact() && (steady() || reordered_ || was_short_) && rows() < std::min(places, lowest_) &&
               applies(rule::count_rows);
    }

    /// Where a query ended.
    struct extent {
        std::uint64_t places;   ///< Those of the rows that came.
        std::uint64_t end;      ///< The same, with those that were filtered out before the last page...
        std::uint64_t room;     ///< ...and on it, for all that is known.
        std::uint64_t size;     ///< Of a page.
        bool hides_rows;        ///< Pages before the last were short.
        bool total_binds;       ///< A total was read at the end too, and counts only rows that are owed.
        bool on_repeat = false; ///< It is a full page, which the next one repeated.
    };

    /// Whether every total has counted rows that `whole` has no room for.
    [[nodiscard]] bool stops_short(const extent& whole) const {
        const bool is_round = looks_like_cap(whole.end, 100) && !whole.hides_rows;
        return lowest_ != UINT64_MAX && lowest_ > std::max(whole.end, is_round ? 0 : whole.room) &&
               applies(rule::count_rows);
    }

    void close(const extent& whole, findings& found) const {
        found.rows = exact() && rows() > 0 ? rows() : whole.places;
        found.total = lowest_ == UINT64_MAX ? 0 : lowest_;
        const bool ends_round = looks_like_cap(whole.end, 100, 100);
        found.has_holes = false;
        found.may_be_cut = found.total > whole.end || ends_round;
        const bool is_cut = stops_short(whole);
        if (found.missing != nullptr)
            return;
        if (is_cut && whole.total_binds &&
            lowest_ - std::min(lowest_, slack(whole)) > whole.room + (whole.room / 4) + 10) {
            found.missing =
                "the list ends well before its total; declare the server's `cap` on results, or leave "
                "`total` out if it counts another list";
        } else if (found.rejected && quiet_ && !reordered_ && lacks(whole.places)) {
            found.missing =
                "the server refuses to go further, though its total counts more rows; declare its `cap`";
        } else if ((quiet_ || !versioned_) && reordered_ && steady() && !whole.hides_rows && !lists_twice_ &&
                   assumed_ == 0 && lacks(whole.places)) {
            found.missing =
                "rows change their order between requests, and some were lost; sort by something unique";
        } else if (is_cut || lacks(whole.places)) {
            found.suspect("the list gave fewer rows than its total");
            const bool is_round = is_cut && !whole.hides_rows && ends_round;
            const bool shuffled = reordered_ || whole.on_repeat;
            // A deletion shows in an exact total, but not in a count of pages.
            const std::uint64_t state = total_ ? digest({.version = newest_}) : sequence_ << 28U;
            // A cap cuts each walk at the same length.
            const std::uint64_t lengths = found.total + (is_round ? whole.end << 10U : 0);
            if (!moved_ && (shuffled || is_round || (quiet_ && !whole.hides_rows)))
                found.shortfall = {lengths, state, sequence_, shuffled, is_round};
            found.has_holes = found.shortfall.bits != 0 && lacks(whole.places) && !lists_twice_;
        } else if (stays_short()) {
            found.suspect("the list gave fewer rows than its total, before new ones were added");
        }
    }

private:
    [[nodiscard]] std::uint64_t slack(const extent& whole) const {
        return moved_ ? (2 * std::min(highest_ - lowest_, UINT64_MAX / 4)) + whole.size : 0;
    }

    hash_set keys_;
    std::uint64_t sequence_ = 0; // Stands for the keys in their order.
    version newest_;
    std::uint64_t assumed_ = 0;
    std::optional<std::uint64_t> total_; // The latest that was given.
    std::uint64_t lowest_ = UINT64_MAX;
    std::uint64_t highest_ = 0;
    bool quiet_ = true;
    bool versioned_ = false;
    bool moved_ = false;
    bool reordered_ = false;
    bool lists_twice_ = false;
    bool was_short_ = false;
    bool short_for_good_ = false;
    bool declined_ = false;
};

} // namespace pagewalk::detail
