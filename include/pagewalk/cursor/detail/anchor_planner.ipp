// Defines what anchor_planner.hpp declares.

#include <pagewalk/core/detail/version_math.hpp>
#include <pagewalk/cursor/detail/page_size.hpp>

#include <algorithm>
#include <chrono>
#include <functional>
#include <utility>

namespace pagewalk::detail {

void anchor_planner::start(const position& at) {
    *this = {};
    on_first_page_ = at.offset == 0 && at.page == 1 && !at.token;
    earlier_ = at.notes.earlier;
    last_ = window::saved_in(at.notes);
}

void anchor_planner::require_versions(const page_info& page) {
    for (const row_id& id : page.rows) {
        if (!id.version && !id.unusable)
            fail(error_kind::bad_row, {"row \"", excerpt(id.key), "\" has no version, which reanchor needs"});
    }
}

bool anchor_planner::goes_back(position& at, bool had_rows) {
    missed_ = std::max(missed_, at.since);
    cautious_ = true;
    const version back = earlier_.back();
    earlier_.pop_back();
    gave_up_ = earlier_.empty() && had_rows;
    ask_from(at, back);
    return true;
}

bool anchor_planner::moves_on(position& at, const page_info& page, const step& made) {
    const bool first_page = std::exchange(on_first_page_, false);
    at.notes.earlier = earlier_;
    if (made.discard || !made.gap_free || page.rows.empty())
        return false;
    last_ = window::of(page);
    longest_ = std::max<std::uint64_t>(longest_, page.rows.size());
    // The inner cursor is left to confirm an end, and to account for rows that its count lacks.
    const findings* const found = made.evidence.get();
    const bool may_be_new = last_.rows.back().unsettled ||
                            (last_.rows.back().kind != version_kind::time && page.rows.size() < longest_);
    if (made.last || made.missing.value_or(false) || (found != nullptr && found->lacking) || gave_up_ ||
        (first_page && page.rows.size() < longest_) ||
        (may_be_new && looks_like_tail(page.rows.size(), longest_, at.size)))
        return false;

    // A coarse filter gives rows before the anchor again. Reading as many pages on before the next anchor
    // keeps the walk linear.
    const version anchor = choose(page);
    if (page.rows.front().version < at.since && page.rows.back().version <= at.since) {
        ++pages_wasted_;
        return false;
    }
    if (anchor <= at.since || anchor <= missed_)
        return false;
    if (pages_wasted_ > 0) {
        --pages_wasted_;
        return false;
    }

    earlier_.push_back(at.since);
    const std::size_t count = page.rows.size();
    for (const std::size_t i : {std::size_t{0}, count / 2, count - std::min<std::size_t>(count, 3)}) {
        if (const version& of_row = page.rows[i].version; of_row > earlier_.back() && of_row < anchor)
            earlier_.push_back(of_row);
    }
    constexpr std::ptrdiff_t most_kept = 6;
    if (std::ssize(earlier_) > most_kept + 1)
        earlier_.erase(earlier_.begin() + 1, earlier_.end() - most_kept);
    ask_from(at, anchor);
    return true;
}

/// A stale index shows a row with its new version in its old place, and that row would join the list's end
/// once the index has caught up. So the last rows are passed over if they are recent or leap ahead.
version anchor_planner::choose(const page_info& page) const {
    std::vector<version> rising; // The versions that no later row undercuts, from the last.
    for (std::size_t left = page.rows.size(); left > 0; --left) {
        const version& each = page.rows[left - 1].version;
        if (each && (rising.empty() || each <= rising.back()))
            rising.push_back(each);
    }
    if (rising.empty())
        return {};
    const version& newest = rising.front();
    const auto before_newest = std::upper_bound(rising.begin(), rising.end(), newest, std::greater<>());
    bool suspect = cautious_;
    if (newest.kind() == version_kind::time) {
        const version recent = settled_before(page.notes.surely_started);
        const auto settled = std::lower_bound(rising.begin(), rising.end(), recent, std::greater<>());
        if (settled != rising.begin() && settled != rising.end())
            return *settled;
        suspect = suspect || settled == rising.end();
    }
    const bool alone_after_tie = before_newest == rising.begin() + 1 && rising.size() > 2;
    if (before_newest != rising.end() && (*before_newest != rising.back() || alone_after_tie))
        suspect = suspect || distance(*before_newest, newest) > 2 * distance(rising.back(), *before_newest);
    if (!suspect)
        return newest;
    return before_newest != rising.end() ? *before_newest : version();
}

void anchor_planner::ask_from(position& at, const version& since) {
    at = {
        .size = at.size, .since = since, .until = at.until, .mark = at.mark, .notes = {.earlier = earlier_}};
    last_.save(at.notes);
    on_first_page_ = true;
}

} // namespace pagewalk::detail
