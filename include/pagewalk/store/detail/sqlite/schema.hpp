#pragma once

#include <pagewalk/store/detail/sqlite/connection.hpp>

#include <chrono>
#include <cstdint>

#include <sqlite3.h>

namespace pagewalk::detail {

inline constexpr std::int64_t sqlite_format = 1;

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

/// Whether the file has our tables. Throws if they are of a format that this version does not know.
inline bool has_sqlite_tables(sqlite_connection& db) {
    if (!db.select("SELECT 1 FROM sqlite_master WHERE name = 'pagewalk_format'").next())
        return false;
    auto found = db.select("SELECT version FROM pagewalk_format");
    const std::int64_t format = found.next() ? found.number(0) : 0;
    if (format != sqlite_format) {
        fail(error_kind::store,
             {db.path(), " has format ", format, ", and this pagewalk reads up to ", sqlite_format,
              format > sqlite_format ? "; upgrade it" : "; the file is damaged"});
    }
    return true;
}

inline void prepare_sqlite(sqlite_connection& db) {
    const bool ready = has_sqlite_tables(db);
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
            if (!has_sqlite_tables(db))
                db.run_script(sqlite_tables);
            return true;
        });
    }
}

} // namespace pagewalk::detail
