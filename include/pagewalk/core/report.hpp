#pragma once

#include <pagewalk/core/detail/macros.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace pagewalk {

/// Every wait, margin and time-out. `5min` and `250ms` convert to it.
using duration = std::chrono::microseconds;

/// How it is known that a walk left no row out.
enum class completeness : std::uint8_t {
    unfinished,    ///< The walk has not ended.
    unproven,      ///< Rows may be missing; `report::reason` says why.
    server_cursor, ///< As complete as the server's own cursor is.
    proven,        ///< Every page was shown to join the one before.
};

constexpr std::string_view to_string(completeness known) {
    switch (known) {
    case completeness::unproven: return "unproven";
    case completeness::server_cursor: return "left to the server's cursor";
    case completeness::proven: return "proven";
    case completeness::unfinished: break;
    }
    return "unfinished";
}

/// What a walk has done so far.
struct report {
    std::uint64_t requests = 0;   ///< Retries included.
    std::uint64_t retries = 0;    ///< Requests repeated after a transient fault.
    std::uint64_t rows = 0;       ///< Rows handed over.
    std::uint64_t duplicates = 0; ///< Rows read again unchanged, and dropped.
    std::uint64_t set_aside = 0;  ///< Rows with no usable key or version, left out on request.
    std::uint64_t written = 0;    ///< Rows that were new to the store, or differed from it.
    std::uint64_t removed = 0;    ///< Rows taken out of the store.
    duration waited{};            ///< Back-off, `Retry-After` and quota waits.
    pagewalk::completeness completeness = pagewalk::completeness::unfinished;
    std::string reason{};   ///< Why the walk is unproven.
    bool caught_up = false; ///< False also when the walk left rows written after its start to the next one.
    std::string serial_because{}; ///< Why it made one request at a time, though `concurrency` allowed more.
    std::uint64_t vanished = 0;   ///< Child lists that answered 404.
    std::uint64_t absent = 0;     ///< Lists that are empty for now, by `error_kind::absent`.
    /// Stored rows that a sync of a whole list did not meet, at least. Only `reconcile` removes them.
    std::uint64_t unlisted = 0;
};

} // namespace pagewalk
