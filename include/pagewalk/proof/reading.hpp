#pragma once

// What one reply to an offset or a page number says by itself: where it lies, and its signs of the end. Both
// depend on how the server fills its pages, which only its earlier replies tell.

#include <pagewalk/proof/chain.hpp>
#include <pagewalk/proof/join.hpp>

#include <algorithm>
#include <cstdint>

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

/// A window with its request, and what its reply said of the end.
struct reading : window {
    place at{};
    end_signs signs{};
    bool promises_more = false; ///< A total counts rows after it.

    /// A flag or a total says that it is not the last.
    [[nodiscard]] bool goes_on() const { return signs.denied || promises_more; }
};

/// What the replies have shown of how the server fills and counts its pages. It outlasts a query.
class page_habits {
public:
    /// `longest` is what an earlier walk has saved in `notes`.
    void resume(const position_notes& notes, std::uint64_t longest) {
        longest_ = std::max({longest_, longest, std::uint64_t{longest > 0 ? 0 : notes.anchors.size()}});
        usual_ = std::max(usual_, notes.largest);
        overfills_ = overfills_ || (usual_ > 0 && longest > usual_);
    }

    /// Also gives `count` the page's total.
    reading read(const position& at, const page_info& page, row_count& count, bool numbered, bool refused) {
        const std::uint64_t rows = page.rows.size();
        const std::uint64_t echo = page.size >= rows ? *page.size : 0;
        const std::uint64_t size = size_of(at, page, echo, count.total().value_or(0), numbered);
        reading now{
            window::of(page),
            {at.page, at.size, numbered ? (at.page - 1) * size : at.offset, size, rows, at.since, at.until}};

        count.note_total(page, size);
        const auto more = says_more(page);
        const bool by_pages = !count.total() && page.pages && numbered;
        now.promises_more =
            by_pages
                ? at.page < *page.pages
                : now.at.end() < count.total().value_or(page.pages > 1U ? ((*page.pages - 1) * size) + 1 : 0);
        // With no longer page to compare it to, a first page of a round length may have been cut to it.
        const bool only_page =
            now.at.offset == 0 && rows < at.size && echo == 0 && !looks_like_page_size(rows);
        // A server that passes over an unusual size has one of its own, and then counts by that.
        const bool size_is_sure =
            !numbered || echo > 0 || at.page == 1 || (size == at.size && at.size == usual_);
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

    /// Rows have been found to follow this page.
    void note_not_last(const place& page) {
        hides_rows_ = hides_rows_ || page.rows < std::min(page.asked, longest_);
        may_hide_rows_ = may_hide_rows_ || page.rows < page.asked;
    }
    void note_totals_page() { totals_page_ = true; }

    [[nodiscard]] std::uint64_t longest() const { return longest_; }
    [[nodiscard]] bool hides_rows() const { return hides_rows_; }
    [[nodiscard]] bool may_hide_rows() const { return may_hide_rows_; }

private:
    /// How many places of the list a page stands for. `echo` is the size that it states.
    std::uint64_t size_of(const position& at, const page_info& page, std::uint64_t echo,
                          std::uint64_t earlier_total, bool numbered) {
        const std::uint64_t rows = page.rows.size();
        longest_ = echo > 0 && echo < at.size ? echo : std::max({longest_, rows, echo});
        overfills_ = overfills_ || rows > at.size;
        const bool is_fixed = (page.fixed_size || overfills_) && usual_ > 0;
        usual_ = at.offset == 0 ? at.size : std::max(usual_, at.size);
        if (echo > 0)
            return echo;
        if (longest_ > 0)
            return is_fixed ? longest_ : std::max(rows, std::min(at.size, longest_));
        // Until a page has had a row the size is not known, and a step must not pass all that is to follow.
        const std::uint64_t total = page.total.value_or(earlier_total);
        const std::uint64_t ahead = total > 0 || !says_more(page) ? total : at.size;
        return ahead > 0 ? std::min(numbered ? 1 : (ahead / 8) + 1, at.size) : at.size;
    }

    std::uint64_t usual_ = 0;    // The size that the first page is asked for with.
    std::uint64_t longest_ = 0;  // The most rows that it has given or echoed.
    bool overfills_ = false;     // It has given more rows than were asked for.
    bool hides_rows_ = false;    // A short page was not the last...
    bool may_hide_rows_ = false; // ...or it may only have been cut.
    bool totals_page_ = false;   // Its total is only the length of the page.
};

} // namespace pagewalk::detail
