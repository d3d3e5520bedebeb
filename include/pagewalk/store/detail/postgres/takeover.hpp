#pragma once

// Frees what a paused or cut-off worker holds. The server's idle time-outs end most such sessions, but not
// one that is blocked in a write or stands between two messages of a statement. So each session states how
// long it may be silent, and a worker that finds itself held up ends those that have been silent for longer.

namespace pagewalk::detail {

/// States it, as a shared advisory lock on ("page", milliseconds), which every session can read.
inline constexpr const char* state_takeover_after = "SELECT pg_advisory_lock_shared(1885431653, $1::integer)";

/// Only sessions that made that statement are ended, and only those of a role that we may signal. Gives a
/// row for each. The difference is absolute, since the clock may have been set back.
inline constexpr const char* end_silent_sessions =
    "SELECT pg_terminate_backend(pid, 200) FROM (SELECT pid FROM pg_locks l JOIN pg_stat_activity a USING "
    "(pid) "
    "WHERE locktype = 'advisory' AND classid = 1885431653 AND objsubid = 2 AND datname = current_database() "
    "AND pid <> pg_backend_pid() AND pg_has_role(usesysid, 'USAGE') "
    "AND abs(extract(epoch FROM clock_timestamp() - state_change)) * 1000 > objid::bigint OFFSET 0) silent";

} // namespace pagewalk::detail
