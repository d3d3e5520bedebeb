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

#include <pagewalk/detail/time/version_math.hpp>
#include <pagewalk/detail/walk/contract.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace pagewalk::detail {

struct slice {
    version from{}; ///< Nothing for the lowest, unless the walk has a `since`.
    version to{};   ///< Nothing for the highest.
    version reached{};
    double seconds_a_page = 0;
    std::optional<double> pages_left{}; ///< As the server counts them, up to the request's own bound.
    std::uint64_t pages = 0;
    std::vector<version> sample{}; ///< The first page's versions, on a list in no order.
    bool indivisible = false;

    void note(std::span<const row_id> rows, const version_range& page, order sorted,
              std::optional<std::uint64_t> remaining) {
        sample.clear();
        if (++pages == 1 && sorted == order::other) {
            for (const row_id& id : rows)
                sample.push_back(id.version);
        }
        if (!page.newest || page.newest.kind() != version_kind::time)
            return;
        reached = sorted == order::oldest_first ? page.reached : page.oldest;
        seconds_a_page = distance(page.oldest, sorted == order::oldest_first ? page.reached : page.newest);
        pages_left = remaining
                         ? std::optional(static_cast<double>(*remaining) / static_cast<double>(rows.size()))
                         : std::nullopt;
    }

    /// Whether the rows have passed into the next slice, by more than a rounded version could mislead.
    [[nodiscard]] bool finished(order sorted) const {
        if (!reached)
            return false;
        const double rounding = std::chrono::duration<double>(possible_rounding(reached)).count();
        if (sorted == order::oldest_first)
            return to && distance(to, reached) >= rounding;
        return sorted == order::newest_first && from && distance(reached, from) >= rounding;
    }
};

/// Fewer are not worth the partial page that a split costs.
inline constexpr double fewest_pages_to_split = 4;

/// A guess at how many pages remain. `now` is where the highest slice ends.
inline double work_left(const slice& part, order sorted, instant now, std::size_t width) {
    if (part.indivisible || !part.reached ||
        (sorted == order::other ? part.sample.size() < 2 : part.seconds_a_page <= 0))
        return 0;
    const double plenty = 4.0 * static_cast<double>(width);
    if (sorted == order::other)
        return part.pages_left.value_or(part.from || part.to ? 0 : 3 * plenty);
    const bool rising = sorted == order::oldest_first;
    const version& end = rising ? part.to : part.from;
    if (!end && part.pages_left)
        return *part.pages_left;
    if (!rising && !end)
        return plenty;
    const double seconds = rising ? distance(part.reached, end ? end : now) : distance(end, part.reached);
    return std::min(seconds / part.seconds_a_page, part.pages_left.value_or(seconds / part.seconds_a_page));
}

/// Where to cut what remains of a slice into about `parts`: whole seconds, rising.
PAGEWALK_NOINLINE inline std::vector<version> cut_points(const slice& part, order sorted, instant now,
                                                         double pages, std::size_t parts) {
    std::vector<version> sample = part.sample;
    const bool in_order =
        std::is_sorted(sample.begin(), sample.end()) || std::is_sorted(sample.rbegin(), sample.rend());
    std::sort(sample.begin(), sample.end());

    instant low = sorted == order::oldest_first ? part.reached.time() : instant();
    instant high = sorted == order::newest_first ? part.reached.time() : (part.to ? part.to.time() : now);
    if (sorted != order::oldest_first) {
        const double guess = std::min(part.seconds_a_page * pages, distance(instant(), part.reached));
        low = part.from ? part.from.time()
                        : part.reached.time() - std::chrono::seconds(static_cast<std::int64_t>(guess));
    }
    std::vector<version> cuts;
    for (std::size_t i = 1; i < parts; ++i) {
        // A first page that is sorted after all is no fair sample.
        const version at = in_order ? version(low + ((high - low) / static_cast<std::int64_t>(parts) *
                                                     static_cast<std::int64_t>(i)))
                                    : sample[i * sample.size() / parts];
        const version cut = at.kind() == version_kind::time ? version(at.time().whole_seconds()) : version();
        const version& floor =
            cuts.empty() ? (sorted == order::oldest_first ? part.reached : part.from) : cuts.back();
        if (cut > floor && cut < version(high))
            cuts.push_back(cut);
    }
    return cuts;
}

} // namespace pagewalk::detail
