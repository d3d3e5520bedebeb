#pragma once

#include <pagewalk/store/detail/connection_mutex.hpp>
#include <pagewalk/store/detail/sqlite/rows.hpp>
#include <pagewalk/store/detail/sqlite/seen_keys.hpp>
#include <pagewalk/store/detail/struct_rows.hpp>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// What `sqlite_store::audit` returns.
class sqlite_audit {
public:
    sqlite_audit(sqlite_connection& db, connection_mutex& mutex, stream_id stream, std::int64_t number)
        : db_(&db), mutex_(&mutex), stream_(std::move(stream)), number_(number), seen_(db, number) {
        const std::scoped_lock lock(mutex);
        db.run_script(key_run_table);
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
        seen_.write_if_full();
        return db_->transaction("BEGIN", [&] {
            const std::int64_t stream = find_stream(*db_, stream_).id;
            differences found;
            for (const row& each : all_rows(listed)) {
                compare(stream, each.key(), each, found);
                seen_.add(each.key());
            }
            return found;
        });
    }

    [[nodiscard]] audit_totals totals() const {
        audit_totals sums;
        each_stored_key({}, [&sums](std::string_view /*key*/, bool is_seen) {
            ++sums.stored;
            sums.unseen += is_seen ? 0U : 1U;
            return true;
        });
        return sums;
    }

    [[nodiscard]] std::vector<std::string> unseen(const std::string& after, std::size_t most) const {
        std::vector<std::string> keys;
        each_stored_key(after, [&](std::string_view key, bool is_seen) {
            if (!is_seen && keys.size() < most)
                keys.emplace_back(key);
            return keys.size() < most;
        });
        return keys;
    }

    /// For pagewalk alone: what the commits that it has watched have found.
    [[nodiscard]] differences found_in_commits() const {
        const std::scoped_lock lock(*mutex_);
        return in_commits_;
    }

    /// For the store alone, which holds its mutex. Does what `see` does during a commit, which meets many
    /// pages' rows in the order of their keys. `commit(apply)` calls `apply(stream)` in its transaction, and
    /// again in another if that one fails.
    template <class Commit>
    auto watch(change_set& set, Commit commit) {
        seen_.write_if_full();
        differences found;
        auto result = commit([&](std::int64_t stream) {
            found = in_commits_;
            differences repeated;
            std::string_view before; // The key of the last row. None is empty.
            for (const row_change& each : set.changes()) {
                const bool is_due = each.read == nullptr || compare(stream, each.key, *each.read,
                                                                    before == each.key ? repeated : found);
                set.note(each, is_due && apply_change(*db_, stream, each));
                before = each.read != nullptr ? each.key : before;
            }
        });
        in_commits_ = found;
        for (const row_change& each : set.changes()) {
            if (each.read != nullptr)
                seen_.add(each.key);
        }
        return result;
    }

private:
    /// Returns whether the row would change the mirror, and counts it if its key was not seen before.
    bool compare(std::int64_t stream, std::string_view key, const row& read, differences& found) {
        auto old = db_->select("SELECT body FROM pagewalk_rows WHERE stream = ? AND key = ?", stream, key);
        const bool is_held = old.next();
        if (is_held && is_unchanged(old.text(0), read))
            return false;
        if (!seen_.contains(key))
            ++(is_held ? found.differing : found.missing);
        return true;
    }

    /// Calls `take(key, is_seen)` in the order of the keys, while it returns true.
    template <class Take>
    void each_stored_key(std::string_view after, Take take) const {
        const std::scoped_lock lock(*mutex_);
        seen_.write();
        auto found = db_->select("SELECT key FROM pagewalk_rows WHERE stream = ? AND key > ? ORDER BY key",
                                 find_stream(*db_, stream_).id, after);
        while (found.next() && take(found.text(0), seen_.contains(found.text(0)))) {
        }
    }

    sqlite_connection* db_;
    connection_mutex* mutex_;
    stream_id stream_;
    std::int64_t number_;
    mutable seen_keys seen_;
    differences in_commits_;
    std::optional<cancellation> cancel_ = call_scope::current();
};

} // namespace pagewalk::detail
