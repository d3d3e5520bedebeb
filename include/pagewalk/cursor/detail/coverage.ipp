// Defines what coverage.hpp declares.

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace pagewalk::detail {

shared_row compare(const window_prints& first, const window_prints& second) {
    const bool has_content = first.has_content && second.has_content;
    // The usual case needs no table: the second window begins inside the first.
    for (std::size_t i = first.size(); has_content && !second.empty() && i-- > 0;) {
        if (first.exact[i] == second.exact.front())
            return {likeness::unchanged, i, 0};
    }
    const bool by_identity = !first.identities.empty() && !second.identities.empty();
    std::unordered_map<std::uint64_t, std::size_t> place_in_first;
    for (std::size_t i = 0; i < first.size(); ++i)
        place_in_first.emplace((by_identity ? first.identities : first.exact)[i], i);

    shared_row best;
    shared_row previous;
    for (std::size_t j = 0; j < second.size(); ++j) {
        const auto found = place_in_first.find((by_identity ? second.identities : second.exact)[j]);
        if (found == place_in_first.end())
            continue;
        const std::size_t i = found->second;
        const bool paired =
            previous.strength != likeness::none && previous.in_first + 1 == i && previous.in_second + 1 == j;
        previous = {paired ? likeness::neighbours : likeness::lone_row, i, j};
        if ((has_content && first.exact[i] == second.exact[j] && (paired || i == 0)) ||
            !applies(rule::unmoved_row))
            previous.strength = likeness::unchanged;
        best = previous.strength >= best.strength ? previous : best;
    }
    return best;
}

coverage::join coverage::meet(const window_prints& rows) const {
    join best;
    for (auto kept = windows_.rbegin(); kept != windows_.rend() && best.strength != likeness::unchanged;
         ++kept) {
        if (const join found = kept->covered ? meet(*kept, rows) : join(); found.strength > best.strength)
            best = found;
    }
    return best;
}

void coverage::extend(window_prints rows, std::int64_t start, likeness needed) {
    windows_.push_back({std::move(rows), start, true, 0});
    for (bool grew = true; std::exchange(grew, false);) {
        for (kept_window& each : windows_) {
            if (const join found = each.covered ? join() : meet(each.rows); found.strength >= needed) {
                each.start = found.start;
                each.covered = grew = true;
            }
        }
    }
    forget_old_windows();
}

std::uint64_t coverage::add_waiting(window_prints rows) {
    windows_.push_back({std::move(rows), 0, false, ++waiting_});
    forget_old_windows();
    return waiting_;
}

bool coverage::covers(std::uint64_t number) const {
    return std::any_of(windows_.begin(), windows_.end(),
                       [number](const kept_window& each) { return each.number == number && each.covered; });
}

coverage::join coverage::meet(const kept_window& kept, const window_prints& rows) {
    const shared_row found = compare(kept.rows, rows);
    return {found.strength, found.in_second,
            kept.start + static_cast<std::int64_t>(found.in_first) -
                static_cast<std::int64_t>(found.in_second)};
}

void coverage::forget_old_windows() {
    const std::size_t rows_each = std::max<std::size_t>(windows_.back().rows.size(), 1);
    while (windows_.size() > std::clamp<std::size_t>(2048 / rows_each, 6, 64))
        windows_.erase(windows_.begin() + 1);
}

} // namespace pagewalk::detail
