#pragma once

#include <pagewalk/store/detail/sqlite/connection.hpp>

#include <chrono>
#include <cstdint>

#include <sqlite3.h>

namespace pagewalk::detail {

inline constexpr std::int64_t sqlite_format = 2;

// The format is in a table, because `user_version` belongs to whoever else uses the file.
inline constexpr const char* sqlite_tables = R"(
CREATE TABLE pagewalk_format (version INTEGER NOT NULL);
INSERT INTO pagewalk_format VALUES (1);
CREATE TABLE pagewalk_streams (
    id INTEGER PRIMARY KEY,
    api TEXT NOT NULL, scope TEXT NOT NULL, resource TEXT NOT NULL, filter TEXT NOT NULL,
    checkpoint TEXT,
    UNIQUE (api, scope, resource, filter));
CREATE TABLE pagewalk_rows (
    stream INTEGER NOT NULL REFERENCES pagewalk_streams (id),
    key TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (stream, key));
)";

// A link at the top of a tree has the parent 0. Times are microseconds, since 1970 for `began`.
inline constexpr const char* sqlite_upgrade_to_2 = R"(
CREATE TABLE pagewalk_links (
    id INTEGER PRIMARY KEY,
    parent INTEGER NOT NULL, parent_key TEXT NOT NULL, list TEXT NOT NULL, variables TEXT NOT NULL,
    stream INTEGER NOT NULL REFERENCES pagewalk_streams (id),
    UNIQUE (parent, parent_key, list, variables));
CREATE INDEX pagewalk_links_by_stream ON pagewalk_links (stream);
CREATE TABLE pagewalk_runs (
    stream INTEGER PRIMARY KEY REFERENCES pagewalk_streams (id),
    began INTEGER NOT NULL, took INTEGER NOT NULL, outcome TEXT NOT NULL, problem TEXT NOT NULL);
UPDATE pagewalk_format SET version = 2;
)";

/// 0 if the file has no tables of ours. Throws if they are of a format that this version does not know.
inline std::int64_t format_of(sqlite_connection& db) {
    if (!db.select("SELECT 1 FROM sqlite_master WHERE name = 'pagewalk_format'").next())
        return 0;
    auto found = db.select("SELECT version FROM pagewalk_format");
    const std::int64_t format = found.next() ? found.number(0) : 0;
    if (format < 1 || format > sqlite_format) {
        fail(error_kind::store,
             {db.path(), " has format ", format, ", and this pagewalk reads up to ", sqlite_format,
              format > sqlite_format ? "; upgrade it" : "; the file is damaged"});
    }
    return format;
}

inline void prepare_sqlite(sqlite_connection& db) {
    const bool ready = format_of(db) == sqlite_format;
    // Two processes that switch a new file to WAL at once get SQLITE_BUSY without the busy handler's wait.
    const auto since = std::chrono::steady_clock::now();
    int result = SQLITE_OK;
    while ((result = sqlite3_exec(db.handle(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr)) ==
               SQLITE_BUSY &&
           db.wait_for_lock(since)) {
    }
    db.check(result);
    if (!ready) {
        db.transaction("BEGIN IMMEDIATE", [&db] {
            if (format_of(db) == 0)
                db.run_script(sqlite_tables);
            if (format_of(db) == 1)
                db.run_script(sqlite_upgrade_to_2);
            return true;
        });
    }
}

} // namespace pagewalk::detail
