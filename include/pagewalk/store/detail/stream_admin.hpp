#pragma once

// What the stores share in listing, dropping and renaming streams.

#include <pagewalk/store/detail/local_leases.hpp>
#include <pagewalk/store/store.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// A damaged checkpoint is reported, and does not keep the stream from being listed.
PAGEWALK_DECL stored_stream describe_stream(stream_id stream, std::uint64_t rows,
                                            const std::optional<std::string>& saved);

PAGEWALK_DECL std::vector<stored_stream> by_name(std::vector<stored_stream> all);

/// A stream that is being synced must not be taken from under its writer.
PAGEWALK_DECL lease require_lease(lease taken, const stream_id& stream);

PAGEWALK_DECL void require_new_name(const stream_id& from, const stream_id& to);

PAGEWALK_DECL void require_renamable(const stream_id& from, bool exists, const stream_id& to,
                                     bool target_in_use);

inline checkpoint renamed(const checkpoint& saved, const stream_id& to) {
    return {to, saved.policy(), saved.mark()};
}

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/store/detail/stream_admin.ipp>
#endif
