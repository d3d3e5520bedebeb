#pragma once

// The statements on streams. A scan of rows goes in steps, so that no statement passes for a silent server.

#include <pagewalk/store/detail/postgres/connection.hpp>
#include <pagewalk/store/detail/postgres_name.hpp>
#include <pagewalk/store/detail/stream_admin.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

inline constexpr std::int64_t rows_per_scan = 20'000;

/// Runs `sql` with the stream's name as $1 to $4.
template <class... Values>
postgres_result run_on_stream(postgres_connection& db, const char* sql, const stream_id& stream,
                              const Values&... more) {
    return db.run(sql, postgres_name(stream.api), postgres_name(stream.scope), postgres_name(stream.resource),
                  postgres_name(stream.filter), more...);
}

struct postgres_stream {
    std::int64_t id = 0; ///< No stream has it.
    std::optional<std::string> saved{};
};

inline postgres_stream stream_in(const postgres_result& found) {
    return found.empty() ? postgres_stream{} : postgres_stream{found.number(0, 0), found.text_or_null(0, 1)};
}

inline postgres_stream find_stream(postgres_connection& db, const stream_id& stream) {
    return stream_in(run_on_stream(
        db,
        "SELECT id, checkpoint FROM pagewalk_streams WHERE (api, scope, resource, filter) = ($1, $2, $3, $4)",
        stream));
}

/// Keeps other writers off the stream until the transaction ends.
inline postgres_stream lock_stream(postgres_connection& db, const stream_id& stream) {
    return stream_in(run_on_stream(db,
                                   "SELECT id, checkpoint FROM pagewalk_streams WHERE (api, scope, resource, "
                                   "filter) = ($1, $2, $3, $4) FOR NO KEY UPDATE",
                                   stream));
}

/// `find` is one of those two.
inline postgres_stream find_or_add_stream(postgres_connection& db, const stream_id& stream,
                                          postgres_stream (*find)(postgres_connection&, const stream_id&)) {
    for (;;) {
        if (postgres_stream known = find(db, stream); known.id != 0)
            return known;
        run_on_stream(db,
                      "INSERT INTO pagewalk_streams (api, scope, resource, filter) VALUES ($1, $2, $3, $4) "
                      "ON CONFLICT DO NOTHING",
                      stream);
    }
}

/// As `lock_stream`, but also takes a name as `list_streams` gives it where only its hashes are known.
inline postgres_stream lock_listed_stream(postgres_connection& db, const stream_id& stream) {
    if (postgres_stream known = lock_stream(db, stream); known.id != 0)
        return known;
    const auto listed = [](const std::string& part) {
        return part.starts_with("sha256:") && percent_encoded(part, ":") == part ? part : postgres_name(part);
    };
    return stream_in(db.run("SELECT id, checkpoint FROM pagewalk_streams WHERE (api, scope, resource, "
                            "filter) = ($1, $2, $3, $4) FOR NO KEY UPDATE",
                            listed(stream.api), listed(stream.scope), listed(stream.resource),
                            listed(stream.filter)));
}

inline void save_checkpoint(postgres_connection& db, std::int64_t stream, const checkpoint& next) {
    db.run("UPDATE pagewalk_streams SET checkpoint = $2 WHERE id = $1", stream, next.to_string());
}

/// Runs `sql` over a stream's rows, a step at a time, and calls `take` with each result. It is given the
/// stream, the key to start after and the size of a step, and gives the number of rows and the last key.
template <class Take, class... Values>
void scan_rows(postgres_connection& db, const char* sql, std::int64_t stream, Take take,
               const Values&... more) {
    for (std::string after;;) {
        const postgres_result step = db.run(sql, stream, after, rows_per_scan, more...);
        take(step);
        if (step.number(0, 0) < rows_per_scan)
            return;
        after = step.text(0, 1);
    }
}

inline std::uint64_t count_rows(postgres_connection& db, std::int64_t stream) {
    std::uint64_t rows = 0;
    scan_rows(db,
              "SELECT count(*), max(key) FROM (SELECT key FROM pagewalk_rows WHERE stream = $1 AND key > "
              "$2 ORDER BY key LIMIT $3) step",
              stream, [&rows](const postgres_result& step) {
                  rows += static_cast<std::uint64_t>(step.number(0, 0));
              });
    return rows;
}

inline std::vector<stored_stream> list_streams(postgres_connection& db) {
    const auto found =
        db.run("SELECT api, scope, resource, filter, checkpoint, id, began, took, outcome, problem "
               "FROM pagewalk_streams LEFT JOIN pagewalk_runs ON stream = id");
    std::vector<stored_stream> all;
    for (int i = 0; i < found.size(); ++i) {
        const auto part = [&](int column) { return std::string(found.text(i, column)); };
        stored_stream next =
            describe_stream({part(0), part(1), part(2), part(3)}, 0, found.text_or_null(i, 4));
        if (next.checkpoint) { // It has the parts of the name that the columns hold only as hashes.
            for (const auto member :
                 {&stream_id::api, &stream_id::scope, &stream_id::resource, &stream_id::filter}) {
                if (const std::string& whole = next.checkpoint->stream().*member;
                    postgres_name(whole) == next.stream.*member)
                    next.stream.*member = whole;
            }
        }
        next.rows = count_rows(db, found.number(i, 5));
        if (const auto outcome = found.text_or_null(i, 8))
            next.last_run = {instant() + duration(found.number(i, 6)), duration(found.number(i, 7)), *outcome,
                             part(9)};
        all.push_back(std::move(next));
    }
    return by_name(std::move(all));
}

/// Call it in a transaction that has locked the stream.
inline void erase_stream(postgres_connection& db, std::int64_t stream) {
    scan_rows(db,
              "WITH gone AS (DELETE FROM pagewalk_rows WHERE ctid = ANY (ARRAY(SELECT ctid FROM "
              "pagewalk_rows WHERE stream = $1 AND key > $2 "
              "ORDER BY key LIMIT $3)) RETURNING key) SELECT count(*), max(key) FROM gone",
              stream, [](const postgres_result&) {});
    db.run("DELETE FROM pagewalk_links WHERE $1 <> 0 AND (stream = $1 OR parent = $1)", stream);
    db.run("DELETE FROM pagewalk_runs WHERE stream = $1", stream);
    db.run("DELETE FROM pagewalk_turns WHERE stream = $1", stream);
    db.run("DELETE FROM pagewalk_streams WHERE id = $1", stream);
}

} // namespace pagewalk::detail
