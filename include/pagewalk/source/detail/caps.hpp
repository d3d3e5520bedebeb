#pragma once

// Gets past a declared cap on results. A query is left before it reaches the cap, and narrower ones read the
// rest: on a sorted list one from the last version read, and on any other all of it in parts.

#include <pagewalk/source/detail/slices.hpp>
#include <pagewalk/source/detail/walk_plan.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

namespace pagewalk::detail {

/// How far a request may reach by the server's count, which includes rows that it filters out.
inline std::uint64_t reach_of(const position& at) {
    return std::max(at.page * at.size, at.offset + at.size);
}

class capped_query {
public:
    void note_request(const position& at) { reach_ = std::max(reach_, reach_of(at)); }

    /// Takes a page that has no gap before it. `ends_early`: it is short, and not the last.
    void note(std::span<const row_id> rows, const version_range& page, order sorted, bool ends_early) {
        hides_rows_ = hides_rows_ || ends_early;
        if (!page.newest)
            return;
        seen_.oldest = seen_.oldest ? std::min(seen_.oldest, page.oldest) : page.oldest;
        seen_.newest = std::max(seen_.newest, page.newest);
        // An earlier page may be read again.
        const bool is_further =
            sorted == order::oldest_first ? page.passed > seen_.passed : page.passed < seen_.passed;
        seen_.passed = page.passed && (is_further || !seen_.passed) ? page.passed : seen_.passed;
        rises_ = rises_ && rows.front().version == page.oldest && rows.back().version == page.newest;
        falls_ = falls_ && rows.front().version == page.newest && rows.back().version == page.oldest;
        rows_ += rows.size();
    }

    /// Takes the same page, unless it may be the first one, read again at the end.
    void note_latest(std::span<const row_id> rows) {
        latest_.clear();
        for (const row_id& id : rows.last(std::min<std::size_t>(rows.size(), 15))) {
            if (id.version)
                latest_.push_back(id.version);
        }
    }

    /// The slices that hold what a query for `part` has not read, rising; none if it cannot be narrowed.
    /// `total` is a guess at its rows.
    [[nodiscard]] PAGEWALK_COLD std::vector<slice>
    rest_of(const slice& part, order sorted, std::uint64_t total, std::uint64_t cap, bool looks_whole) const {
        if (!seen_.newest)
            return {};
        // The next query begins where the proof takes this one to have come to. If that is no further
        // and the query `looks_whole`, the last version seen will do, and the walk is in doubt.
        const version& passed = seen_.passed;
        if (sorted == order::oldest_first) {
            version cut = earlier(passed, possible_rounding(passed), 1);
            if (cut <= part.from && looks_whole)
                cut = passed > part.from ? passed : seen_.newest;
            return std::vector<slice>(cut > part.from && varied() ? 1 : 0, {.from = cut, .to = part.to});
        }
        if (sorted == order::newest_first) {
            version cut = later(passed, possible_rounding(passed), 1);
            cut = !part.to || cut < part.to || !looks_whole ? cut : passed;
            return std::vector<slice>((!part.to || cut < part.to) && varied() ? 1 : 0,
                                      {.from = part.from, .to = cut});
        }
        // Rows that look sorted are no fair sample, so the others are thought to follow at their pace.
        const auto parts = static_cast<std::int64_t>(std::clamp<std::uint64_t>(total / cap * 2, 2, 32));
        const auto stretch = static_cast<std::int64_t>(
            rises_ || falls_ ? std::clamp<std::uint64_t>(total / rows_, 1, 1000) : 1);
        const duration step = std::min<duration>((seen_.newest.time() - seen_.oldest.time()) / parts,
                                                 std::chrono::years(100) / stretch) *
                              stretch;
        const instant low = falls_ ? seen_.newest.time() - (step * parts) : seen_.oldest.time();
        std::vector<slice> rest{{.from = part.from, .to = part.to}};
        for (std::int64_t i = 1; i <= parts; ++i) {
            // If no whole second has fitted, the last resort is to halve the versions seen.
            const instant middle = seen_.oldest.time() + ((seen_.newest.time() - seen_.oldest.time()) / 2);
            const instant cut = i < parts ? instant((low + (step * i)).whole_seconds()) : middle;
            if (cut > rest.back().from && (!part.to || cut < part.to) &&
                (i < parts || (rest.size() == 1 && varied()))) {
                rest.back().to = cut;
                rest.push_back({.from = cut, .to = part.to});
            }
        }
        rest.resize(rest.size() > 1 ? rest.size() : 0);
        return rest;
    }

    /// Of the last rows' versions.
    [[nodiscard]] PAGEWALK_COLD version last_median() const {
        std::vector<version> all = latest_;
        std::nth_element(all.begin(), all.begin() + (std::ssize(all) / 2), all.end());
        return all.empty() ? version() : all[all.size() / 2];
    }

    [[nodiscard]] const version& oldest() const { return seen_.oldest; }
    [[nodiscard]] const version& newest() const { return seen_.newest; }
    /// Rows may have been filtered out, and those count towards a cap too.
    [[nodiscard]] bool hides_rows() const { return hides_rows_; }
    [[nodiscard]] std::uint64_t reach() const { return reach_; }
    [[nodiscard]] bool rises() const { return rises_; }
    [[nodiscard]] bool falls() const { return falls_; }
    [[nodiscard]] bool varied() const { return seen_.oldest != seen_.newest; }

private:
    version_range seen_;
    std::vector<version> latest_;
    std::uint64_t rows_ = 0;
    std::uint64_t reach_ = 0;
    bool hides_rows_ = false;
    bool rises_ = true;
    bool falls_ = true;
};

/// The longest range to ask for: bounds are rounded outwards, and may be widened by a minute each.
inline duration usable_span(const walk_plan& plan) {
    return plan.cap.span - (2 * (plan.since_slack + std::chrono::minutes(1)));
}

/// How far past the present the highest range must end, so that an `until` which is read as a date keeps
/// today's rows.
inline duration reach_past_present(const walk_plan& plan) {
    return std::min<duration>(usable_span(plan) / 4, std::chrono::hours(36));
}

/// Throws unless the list has the versions and filters that its caps need.
PAGEWALK_COLD inline void require_means_for_caps(const walk_plan& plan, const position& first) {
    const auto require = [](bool holds, std::string_view what) {
        if (!holds)
            fail(error_kind::bad_setting, {what});
    };
    const order sorted = plan.traits.order;
    const bool timed = plan.traits.versions == version_kind::time;
    require(plan.traits.versions != version_kind::none && !plan.versions_may_lack && !plan.misses_no_change,
            "a `cap` is met by ranges of versions, so every row needs one, and a sync token cannot be used");
    if (plan.cap.span != duration::zero()) {
        require(timed && plan.filters_since && plan.filters_until,
                "`cap.span` needs timestamps, `since` and `until`");
        require(usable_span(plan) > duration::zero(), "`cap.span` is too short for the bounds' resolution");
        require(first.since.kind() == version_kind::time,
                "`cap.span` needs a time to start from: set `bounds.earliest`, or the policy's `from`");
    } else {
        require(timed || sorted != order::other,
                "`cap.rows` needs timestamps, or a list that is sorted by version");
        require(
            (plan.filters_since || sorted == order::newest_first) &&
                (plan.filters_until || sorted == order::oldest_first),
            "`cap.rows` needs `since` on an oldest-first list, `until` on a newest-first one, and else both");
    }
}

} // namespace pagewalk::detail
