#pragma once

// Tokens and links are serial, but ranges of versions can be walked side by side. Rows are never spread
// evenly, so the slice with the most left to read is split whenever a request could be in flight and is not.
//
// On an oldest-first list a slice is asked for from its start, and read until a row lies past its end:
//
//     since=A  |-------->|..        since=B  |-------->|..        since=C  |-------->
//
// So a running slice can be shortened at any time. A newest-first list is the mirror image, with `until`. In
// any other order a slice needs both bounds, and can be split only by starting again after its first page.

#include <pagewalk/proof/order.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace pagewalk::detail {

/// The order that four in five neighbours are in. A list that is sorted by creation mostly has one.
inline order trend_of(const std::vector<version>& sample) {
    std::size_t rising = 0;
    std::size_t falling = 0;
    for (std::size_t i = 1; i < sample.size(); ++i) {
        rising += sample[i - 1] < sample[i] ? 1U : 0U;
        falling += sample[i] < sample[i - 1] ? 1U : 0U;
    }
    if (rising > 4 * falling)
        return order::oldest_first;
    return falling > 4 * rising ? order::newest_first : order::other;
}

struct slice {
    version from{}; ///< Nothing for the lowest, unless the walk has a `since`.
    version to{};   ///< Nothing for the highest.
    version reached{};
    double seconds_a_page = 0;
    std::optional<double> pages_left{}; ///< As the server counts them, up to the request's own bound.
    std::uint64_t pages = 0;
    std::vector<version> sample{}; ///< The first page's versions, rising, on a list in no order.
    order trend = order::other;    ///< The list's order, or the one that its first page seems to have.
    bool indivisible = false;

    void note(std::span<const row_id> rows, const version_range& page, order sorted,
              std::optional<std::uint64_t> remaining) {
        sample.clear();
        ++pages;
        if (!page.newest || page.newest.kind() != version_kind::time)
            return;
        pages_left = remaining
                         ? std::optional(static_cast<double>(*remaining) / static_cast<double>(rows.size()))
                         : std::nullopt;
        if (sorted != order::other) {
            trend = sorted;
            reached = page.passed;
            seconds_a_page =
                reached ? distance(page.oldest, sorted == order::oldest_first ? reached : page.newest) : 0;
        } else if (pages == 1) {
            take_sample(rows);
        }
    }

    /// Goes by the second quarter, since edited rows are far newer than their neighbours.
    void take_sample(std::span<const row_id> rows) {
        for (const row_id& id : rows) {
            if (id.version.kind() == version_kind::time)
                sample.push_back(id.version);
        }
        trend = trend_of(sample);
        std::sort(sample.begin(), sample.end());
        const version& low = sample[sample.size() / 4];
        const version& high = sample[sample.size() / 2];
        reached = trend == order::newest_first ? low : high;
        seconds_a_page = 4 * distance(low, high);
    }
};

/// Fewer are not worth the partial page that a split costs, and in no order the page that is read again.
constexpr double fewest_pages_to_split(order sorted) {
    return sorted == order::other ? 12 : 2.5;
}

/// A guess at how many pages remain. `now` is where the highest slice ends.
inline double work_left(const slice& part, order sorted, instant now, std::size_t width) {
    if (part.indivisible || !part.reached || (sorted == order::other && part.sample.size() < 2))
        return 0;
    const double plenty = 12.0 * static_cast<double>(width);
    if (part.trend == order::other)
        return part.pages_left.value_or(part.from || part.to ? 0 : plenty);
    if (part.seconds_a_page <= 0)
        return 0;
    const bool rising = part.trend == order::oldest_first;
    const version& end = rising ? part.to : part.from;
    if (part.pages_left && (!end || sorted == order::other))
        return *part.pages_left;
    if (!rising && !end)
        return plenty / 3;
    const double seconds = rising ? distance(part.reached, end ? end : now) : distance(end, part.reached);
    const double pages = seconds / part.seconds_a_page * (end ? 1 : 3); // Rows crowd toward the present.
    return std::min(pages, part.pages_left.value_or(pages));
}

/// Where to cut what remains of a slice into about `parts`: whole seconds, rising. Rows tend to crowd toward
/// the present, so the cuts of a slice that runs toward it do too. No part is `narrowest` or less.
PAGEWALK_NOINLINE inline std::vector<version> cut_points(const slice& part, instant now, double pages,
                                                         std::size_t parts, duration narrowest) {
    const bool rising = part.trend == order::oldest_first;
    // A bound that is sent wider brings rows from outside the slice. Cuts must lie inside it.
    instant high = part.to ? part.to.time() : now;
    if (part.trend == order::newest_first && (!part.to || part.reached < part.to))
        high = part.reached.time();
    const version& floor = rising ? std::max(part.reached, part.from) : part.from;
    const double seconds = floor ? distance(floor, high)
                                 : std::min(part.seconds_a_page * pages, distance(instant(), part.reached));
    std::vector<version> cuts;
    for (std::size_t i = 1; i < parts; ++i) {
        const double share = 1 - (static_cast<double>(i) / static_cast<double>(parts));
        const std::chrono::duration<double> before(seconds * share * (rising && !part.to ? share : 1));
        const instant at = part.trend == order::other ? part.sample[i * part.sample.size() / parts].time()
                                                      : high - std::chrono::floor<duration>(before);
        const version cut(at.whole_seconds());
        if (earlier(cut, narrowest, 0) > (cuts.empty() ? floor : cuts.back()) &&
            cut < earlier(high, narrowest, 0))
            cuts.push_back(cut);
    }
    return cuts;
}

} // namespace pagewalk::detail
