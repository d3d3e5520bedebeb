#pragma once

#include <pagewalk/sync/tree_report.hpp>

#include <cstdint>
#include <map>

namespace pagewalk::detail {

/// Null if no stream has failed.
PAGEWALK_DECL const stream_failure* first_failure(const tree_report& done);

/// What has become of one list's streams in a run.
struct list_tally {
    list_report sum{{.walk = {.completeness = completeness::proven, .caught_up = true}}};
    std::uint64_t found = 0;   ///< Streams that were read to their end...
    std::uint64_t held = 0;    ///< ...the rows that they had before a reconcile...
    std::uint64_t surplus = 0; ///< ...and those of them that are not listed.
    /// Children that answered 404, as one does whose parent has gone since it was listed.
    std::map<stream_id, stream_failure> not_found{};

    [[nodiscard]] PAGEWALK_DECL list_report result() const;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/sync/detail/list_tally.ipp>
#endif
