#pragma once

#include <pagewalk/store/detail/connection_mutex.hpp>
#include <pagewalk/store/detail/sqlite/rows.hpp>
#include <pagewalk/store/detail/struct_rows.hpp>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// What `sqlite_store::audit` returns. The keys seen lie in a temporary table, on disk, so memory stays flat.
class sqlite_audit {
public:
    sqlite_audit(sqlite_connection& db, connection_mutex& mutex, stream_id stream, std::int64_t number)
        : db_(&db), mutex_(&mutex), stream_(std::move(stream)), number_(number) {
        const std::scoped_lock lock(mutex);
        db.run_script("CREATE TEMP TABLE IF NOT EXISTS pagewalk_seen (audit INTEGER, key TEXT, "
                      "PRIMARY KEY (audit, key)) WITHOUT ROWID");
    }
    sqlite_audit(const sqlite_audit&) = delete;
    sqlite_audit& operator=(const sqlite_audit&) = delete;

    /// If this fails or is cancelled, the keys go with the connection.
    ~sqlite_audit() {
        const call_scope scope(cancel_);
        if (!mutex_->lock_unless_cancelled())
            return;
        const std::scoped_lock lock(std::adopt_lock, *mutex_);
        sqlite3_exec(db_->handle(), cat({"DELETE FROM pagewalk_seen WHERE audit = ", number_}).c_str(),
                     nullptr, nullptr, nullptr);
    }

    template <storable_struct Struct>
    differences see(const batch<Struct>& listed) {
        return see(detail::json_batch(listed));
    }

    differences see(const batch<row>& listed) {
        const std::scoped_lock lock(*mutex_);
        return db_->transaction("BEGIN", [&] {
            const std::int64_t stream = find_stream(*db_, stream_).id;
            differences found;
            for (const row& each : all_rows(listed)) {
                if (!db_->change("INSERT OR IGNORE INTO pagewalk_seen VALUES (?, ?)", number_, each.key()))
                    continue;
                const auto old = stored_body(*db_, stream, each.key());
                found.missing += old ? 0U : 1U;
                found.differing += old && !same_body(*old, body_after(*old, each)) ? 1U : 0U;
            }
            return found;
        });
    }

    [[nodiscard]] audit_totals totals() const {
        const std::scoped_lock lock(*mutex_);
        auto found = db_->select("SELECT count(*), count(*) - count(s.key) FROM pagewalk_rows r LEFT JOIN "
                                 "pagewalk_seen s ON s.audit = ? AND s.key = r.key WHERE r.stream = ?",
                                 number_, find_stream(*db_, stream_).id);
        found.next();
        return {static_cast<std::uint64_t>(found.number(0)), static_cast<std::uint64_t>(found.number(1))};
    }

    [[nodiscard]] std::vector<std::string> unseen(const std::string& after, std::size_t most) const {
        const std::scoped_lock lock(*mutex_);
        std::vector<std::string> keys;
        auto found = db_->select(
            "SELECT key FROM pagewalk_rows r WHERE stream = ? AND key > ? AND NOT EXISTS "
            "(SELECT 1 FROM pagewalk_seen s WHERE s.audit = ? AND s.key = r.key) ORDER BY key LIMIT ?",
            find_stream(*db_, stream_).id, after, number_, most);
        while (found.next())
            keys.emplace_back(found.text(0));
        return keys;
    }

private:
    sqlite_connection* db_;
    connection_mutex* mutex_;
    stream_id stream_;
    std::int64_t number_;
    std::optional<cancellation> cancel_ = call_scope::current();
};

} // namespace pagewalk::detail
