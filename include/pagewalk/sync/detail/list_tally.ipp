// Defines what list_tally.hpp declares.

#include <pagewalk/sync/detail/report_sums.hpp>

#include <algorithm>

namespace pagewalk::detail {

const stream_failure* first_failure(const tree_report& done) {
    for (const list_report& each : done.lists) {
        if (!each.failures.empty())
            return &each.failures.front();
    }
    return nullptr;
}

list_report list_tally::result() const {
    list_report made = sum;
    // Where no stream at all is found, it is the path that is wrong.
    if (found == 0 && not_found.size() > 1) {
        for (const auto& [stream, failure] : not_found)
            made.failures.push_back(failure);
    } else if (!not_found.empty()) {
        weaken(made.walk, {.completeness = completeness::unproven,
                           .reason = cat({"the list ", not_found.begin()->first.to_string(),
                                          " answered 404, perhaps as its parent has gone"})});
    }
    if (!made.failures.empty()) {
        made.walk.completeness = completeness::unfinished;
        made.walk.reason.clear();
        made.walk.caught_up = false;
    }
    made.stopped = found == 0 && !made.failures.empty() &&
                   std::all_of(made.failures.begin(), made.failures.end(),
                               [](const stream_failure& each) { return lasts(each.problem.kind()); });
    return made;
}

} // namespace pagewalk::detail
