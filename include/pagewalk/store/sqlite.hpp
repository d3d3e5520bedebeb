#pragma once

#include <pagewalk/detail/sqlite/schema.hpp>
#include <pagewalk/detail/store/stored_body.hpp>
#include <pagewalk/detail/system/files.hpp>
#include <pagewalk/store/store.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk {

struct sqlite_settings {
    duration busy_timeout = std::chrono::seconds(30); ///< How long to wait for another writer of the file.
    /// Sync every commit to disk. Without it a power cut may undo the last commits, rows and checkpoint
    /// together, and the next run fetches them again.
    bool sync_every_commit = false;
};

/// A mirror in the table `pagewalk_rows` of a SQLite file, which it puts in WAL mode. Rows and checkpoint
/// commit in one transaction, and an unchanged row is not rewritten. Any number of streams, threads and
/// processes may share the file. Link with SQLite 3.24 or later.
class sqlite_store {
public:
    explicit sqlite_store(std::string path, const sqlite_settings& settings = {})
        : db_(std::move(path), settings.busy_timeout) {
        detail::prepare_sqlite(db_, settings.busy_timeout);
        // Random keys dirty a page of the index for each row. A longer log writes each back less often.
        db_.run_script("PRAGMA wal_autocheckpoint = 16000; PRAGMA cache_size = -16000");
        db_.run_script(settings.sync_every_commit ? "PRAGMA synchronous = FULL"
                                                  : "PRAGMA synchronous = NORMAL");
    }

    /// A copy of the stream's rows, by key. For a large mirror, query the table instead.
    [[nodiscard]] std::map<std::string, std::string, std::less<>> snapshot(const stream_id& stream) {
        const std::scoped_lock lock(mutex_);
        std::map<std::string, std::string, std::less<>> all;
        for (auto found = db_.select("SELECT key, body FROM pagewalk_rows WHERE stream = ?", find(stream).id);
             found.next();)
            all.emplace(found.text(0), found.text(1));
        return all;
    }

    [[nodiscard]] std::optional<checkpoint> load(const stream_id& stream) {
        const std::scoped_lock lock(mutex_);
        return parsed(find(stream), stream);
    }

    applied commit(const batch<row>& changes, const std::optional<checkpoint>& expected) {
        detail::require_keys(changes);
        const std::scoped_lock lock(mutex_);
        return db_.transaction("BEGIN IMMEDIATE", [&] {
            const stream_entry stream = find_or_add(changes.stream());
            detail::require_unmoved(changes.stream(), parsed(stream, changes.stream()), expected);
            applied done;
            for (std::size_t i = 0; i < changes.removals().size(); ++i) {
                if (db_.change("DELETE FROM pagewalk_rows WHERE stream = ? AND key = ?", stream.id,
                               changes.removals()[i]))
                    done.removed.push_back(i);
            }
            const auto given = detail::all_rows(changes);
            for (std::size_t i = 0; i < given.size(); ++i) {
                if (write(stream.id, given[i]))
                    done.written.push_back(i);
            }
            if (const auto& next = changes.checkpoint())
                db_.change("UPDATE pagewalk_streams SET checkpoint = ? WHERE id = ?", next->to_string(),
                           stream.id);
            return done;
        });
    }

    /// Makes the next run start from the beginning. The rows stay.
    void forget_checkpoint(const stream_id& stream) {
        const std::scoped_lock lock(mutex_);
        db_.change("UPDATE pagewalk_streams SET checkpoint = NULL WHERE id = ?", find(stream).id);
    }

    /// The lease is a lock on a file beside the database, so it ends with the process that holds it.
    [[nodiscard]] detail::lease try_lease(const stream_id& stream) {
        const std::scoped_lock lock(mutex_);
        const std::string_view file = sqlite3_db_filename(db_.handle(), "main");
        if (file.empty())
            return leases_.try_take(stream);
        return detail::try_lock_file(detail::cat({file, "-lease-", detail::to_hex(detail::hash_of(stream))}));
    }

private:
    struct stream_entry {
        std::int64_t id = 0; // No stream has it.
        std::optional<std::string> saved{};
    };

    /// The keys seen lie in a temporary table, on disk, so memory stays flat.
    class auditor {
    public:
        auditor(sqlite_store& owner, stream_id stream) : owner_(&owner), stream_(std::move(stream)) {
            const std::scoped_lock lock(owner.mutex_);
            number_ = ++owner.audits_;
            owner.db_.run_script("CREATE TEMP TABLE IF NOT EXISTS pagewalk_seen (audit INTEGER, key TEXT, "
                                 "PRIMARY KEY (audit, key)) WITHOUT ROWID");
        }
        auditor(const auditor&) = delete;
        auditor& operator=(const auditor&) = delete;
        ~auditor() {
            const std::scoped_lock lock(owner_->mutex_);
            // If it fails, the keys go with the connection.
            sqlite3_exec(owner_->db_.handle(),
                         detail::cat({"DELETE FROM pagewalk_seen WHERE audit = ", number_}).c_str(), nullptr,
                         nullptr, nullptr);
        }

        differences see(const batch<row>& listed) {
            const std::scoped_lock lock(owner_->mutex_);
            return owner_->db_.transaction("BEGIN", [&] {
                const std::int64_t stream = owner_->find(stream_).id;
                differences found;
                for (const row& each : detail::all_rows(listed)) {
                    if (!owner_->db_.change("INSERT OR IGNORE INTO pagewalk_seen VALUES (?, ?)", number_,
                                            each.key()))
                        continue;
                    const auto old = owner_->body_of(stream, each.key());
                    found.missing += old ? 0U : 1U;
                    found.differing += old && *old != detail::body_after(*old, each) ? 1U : 0U;
                }
                return found;
            });
        }

        [[nodiscard]] audit_totals totals() const {
            const std::scoped_lock lock(owner_->mutex_);
            auto found =
                owner_->db_.select("SELECT count(*), count(*) - count(s.key) FROM pagewalk_rows r LEFT JOIN "
                                   "pagewalk_seen s ON s.audit = ? AND s.key = r.key WHERE r.stream = ?",
                                   number_, owner_->find(stream_).id);
            found.next();
            return {static_cast<std::uint64_t>(found.number(0)), static_cast<std::uint64_t>(found.number(1))};
        }

        [[nodiscard]] std::vector<std::string> unseen(const std::string& after, std::size_t most) const {
            const std::scoped_lock lock(owner_->mutex_);
            std::vector<std::string> keys;
            auto found = owner_->db_.select(
                "SELECT key FROM pagewalk_rows r WHERE stream = ? AND key > ? AND NOT EXISTS "
                "(SELECT 1 FROM pagewalk_seen s WHERE s.audit = ? AND s.key = r.key) ORDER BY key LIMIT ?",
                owner_->find(stream_).id, after, number_, most);
            while (found.next())
                keys.emplace_back(found.text(0));
            return keys;
        }

    private:
        sqlite_store* owner_;
        stream_id stream_;
        std::int64_t number_ = 0;
    };

public:
    [[nodiscard]] auditor audit(const stream_id& stream) { return {*this, stream}; }

private:
    stream_entry find(const stream_id& stream) {
        auto found = db_.select("SELECT id, checkpoint FROM pagewalk_streams WHERE api = ? AND scope = ? AND "
                                "resource = ? AND filter = ?",
                                stream.api, stream.scope, stream.resource, stream.filter);
        if (!found.next())
            return {};
        return {found.number(0), found.is_null(1) ? std::nullopt : std::optional<std::string>(found.text(1))};
    }

    stream_entry find_or_add(const stream_id& stream) {
        if (stream_entry known = find(stream); known.id != 0)
            return known;
        db_.change("INSERT INTO pagewalk_streams (api, scope, resource, filter) VALUES (?, ?, ?, ?)",
                   stream.api, stream.scope, stream.resource, stream.filter);
        return find(stream);
    }

    [[nodiscard]] std::optional<checkpoint> parsed(const stream_entry& entry, const stream_id& stream) const {
        return detail::read_saved(entry.saved, stream, db_.path());
    }

    std::optional<std::string> body_of(std::int64_t stream, std::string_view key) {
        auto found = db_.select("SELECT body FROM pagewalk_rows WHERE stream = ? AND key = ?", stream, key);
        return found.next() ? std::optional<std::string>(found.text(0)) : std::nullopt;
    }

    bool write(std::int64_t stream, const row& read) {
        const std::string whole = read.change() == change::patch
                                      ? detail::body_after(body_of(stream, read.key()).value_or(""), read)
                                      : "";
        return db_.change(
            "INSERT INTO pagewalk_rows (stream, key, body) VALUES (?, ?, ?) ON CONFLICT (stream, key) "
            "DO UPDATE SET body = excluded.body WHERE body <> excluded.body",
            stream, read.key(), whole.empty() ? read.json() : std::string_view(whole));
    }

    std::mutex mutex_;
    detail::sqlite_connection db_;
    detail::local_leases leases_; // For a database in memory.
    std::int64_t audits_ = 0;
};

} // namespace pagewalk
