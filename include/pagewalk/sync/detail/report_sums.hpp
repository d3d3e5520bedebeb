#pragma once

#include <pagewalk/core/report.hpp>

namespace pagewalk::detail {

/// `later`, with the counts of what went before it.
inline report on_top_of(const report& earlier, report later) {
    later.requests += earlier.requests;
    later.retries += earlier.retries;
    later.rows += earlier.rows;
    later.duplicates += earlier.duplicates;
    later.set_aside += earlier.set_aside;
    later.written += earlier.written;
    later.removed += earlier.removed;
    later.waited += earlier.waited;
    later.vanished += earlier.vanished;
    later.absent += earlier.absent;
    later.unlisted += earlier.unlisted;
    return later;
}

/// Lowers the completeness of `whole` to that of `part`.
inline void weaken(report& whole, const report& part) {
    if (part.completeness < whole.completeness) {
        whole.completeness = part.completeness;
        whole.reason = part.reason;
    }
}

} // namespace pagewalk::detail
