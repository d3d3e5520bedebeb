#pragma once

#include <pagewalk/core/detail/files.hpp>
#include <pagewalk/store/detail/group_access.hpp>
#include <pagewalk/store/detail/sqlite/audit.hpp>
#include <pagewalk/store/detail/sqlite/links.hpp>
#include <pagewalk/store/detail/sqlite/log.hpp>
#include <pagewalk/store/detail/sqlite/rows.hpp>
#include <pagewalk/store/detail/sqlite/schema.hpp>
#include <pagewalk/store/detail/sqlite/views.hpp>
#include <pagewalk/store/detail/stream_admin.hpp>
#include <pagewalk/store/detail/struct_rows.hpp>
#include <pagewalk/store/store.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace pagewalk {

struct sqlite_settings {
    duration busy_timeout = std::chrono::seconds(30); ///< How long to wait for another writer of the file.
    /// Sync every commit to disk. Without it a power cut may undo the last commits, rows and checkpoint
    /// together, and the next run fetches them again.
    bool sync_every_commit = false;
    /// Ends the waits of opening and of your own calls. Those of a sync also heed its `options::cancel`.
    cancellation cancel{};
};

/// A mirror in the table `pagewalk_rows` of a SQLite file, which it puts in WAL mode. Rows and checkpoint
/// commit in one transaction, and an unchanged row is not rewritten. Any number of streams, threads and
/// processes may share the file. Link with SQLite 3.24 or later.
class sqlite_store {
public:
    explicit sqlite_store(std::string path, const sqlite_settings& settings = {})
        : mutex_(settings.cancel),
          db_(std::move(path), settings.busy_timeout, settings.cancel),
          log_(db_, settings.busy_timeout, settings.cancel) {
        detail::prepare_sqlite(db_);
        detail::define_same_body(db_);
        db_.run_script("PRAGMA cache_size = -16000");
        db_.run_script(settings.sync_every_commit ? "PRAGMA synchronous = FULL"
                                                  : "PRAGMA synchronous = NORMAL");
    }

    /// A copy of the stream's rows, by key. For a large mirror, query the table instead.
    [[nodiscard]] std::map<std::string, std::string, std::less<>> snapshot(const stream_id& stream) {
        const std::scoped_lock lock(mutex_);
        std::map<std::string, std::string, std::less<>> all;
        for (auto found =
                 db_.select("SELECT key, body FROM pagewalk_rows WHERE stream = ?", entry_of(stream).id);
             found.next();)
            all.emplace(found.text(0), found.text(1));
        return all;
    }

    [[nodiscard]] std::optional<std::string> find(const stream_id& stream, std::string_view key) {
        const std::scoped_lock lock(mutex_);
        return detail::stored_body(db_, entry_of(stream).id, key);
    }

    /// The same two as your structs: `find<issue>(stream, key)`. A row that does not fit throws
    /// `error_kind::bad_row`.
    template <detail::mappable Struct>
    [[nodiscard]] std::map<std::string, Struct, std::less<>>
    snapshot(const stream_id& stream, const mapping<Struct>& map = detail::mapping_of<Struct>()) {
        return detail::stored_structs(snapshot(stream), map);
    }
    template <detail::mappable Struct>
    [[nodiscard]] std::optional<Struct> find(const stream_id& stream, std::string_view key,
                                             const mapping<Struct>& map = detail::mapping_of<Struct>()) {
        return detail::stored_struct(key, find(stream, key), map);
    }

    [[nodiscard]] std::size_t size(const stream_id& stream) {
        const std::scoped_lock lock(mutex_);
        auto found = db_.select("SELECT count(*) FROM pagewalk_rows WHERE stream = ?", entry_of(stream).id);
        return found.next() ? static_cast<std::size_t>(found.number(0)) : 0;
    }

    [[nodiscard]] std::optional<checkpoint> load(const stream_id& stream) {
        const std::scoped_lock lock(mutex_);
        return detail::read_saved(entry_of(stream).saved, stream, db_.path());
    }

    applied commit(const batch<row>& changes, const std::optional<checkpoint>& expected) {
        return commit_all({&changes, 1}, expected).front();
    }

    /// A source of your structs is kept as the JSON that their mapping reads.
    template <detail::storable_struct Struct>
    applied commit(const batch<Struct>& changes, const std::optional<checkpoint>& expected) {
        return commit(detail::json_batch(changes), expected);
    }

    /// Makes the next run start from the beginning. The rows stay.
    void forget_checkpoint(const stream_id& stream) {
        write([&] {
            return db_.change("UPDATE pagewalk_streams SET checkpoint = NULL WHERE id = ?",
                              entry_of(stream).id);
        });
    }

    /// Every stream in the file, by name.
    [[nodiscard]] std::vector<stored_stream> streams() {
        const std::scoped_lock lock(mutex_);
        std::vector<stored_stream> all;
        for (auto found = db_.select("SELECT api, scope, resource, filter, checkpoint, (SELECT count(*) FROM "
                                     "pagewalk_rows WHERE stream = id), id FROM pagewalk_streams");
             found.next();) {
            const auto part = [&found](int column) { return std::string(found.text(column)); };
            all.push_back(detail::describe_stream({part(0), part(1), part(2), part(3)},
                                                  static_cast<std::uint64_t>(found.number(5)),
                                                  found.text_or_null(4)));
            all.back().last_run = detail::last_run(db_, found.number(6));
        }
        return detail::by_name(std::move(all));
    }

    /// Removes the stream's rows and checkpoint. Returns whether there was such a stream.
    bool drop(const stream_id& stream) {
        const auto held = detail::require_lease(try_lease(stream), stream);
        return write([&] { return erase(entry_of(stream).id); });
    }

    /// Gives the rows and checkpoint of `from` to `to`, which must have neither.
    void rename(const stream_id& from, const stream_id& to) {
        detail::require_new_name(from, to);
        const auto held = detail::require_lease(try_lease(from), from);
        const auto also_held = detail::require_lease(try_lease(to), to);
        write([&] {
            const detail::sqlite_stream old = entry_of(from);
            const detail::sqlite_stream target = entry_of(to);
            const bool has_rows =
                db_.select("SELECT 1 FROM pagewalk_rows WHERE stream = ?", target.id).next();
            detail::require_renamable(from, old.id != 0, to, target.saved || has_rows);
            erase(target.id);
            if (const auto saved = detail::read_saved(old.saved, from, db_.path()))
                save(old.id, detail::renamed(*saved, to));
            return db_.change(
                "UPDATE pagewalk_streams SET api = ?, scope = ?, resource = ?, filter = ? WHERE id = ?",
                to.api, to.scope, to.resource, to.filter, old.id);
        });
    }

    // As `tree_store` describes them.
    void link(const stream_link& link) {
        write([&] { return detail::add_link(db_, link); });
    }
    void unlink(const stream_link& link) {
        write([&] { return detail::remove_link(db_, link); });
    }
    [[nodiscard]] std::vector<stream_link> links_to(const stream_id& stream) {
        const std::scoped_lock lock(mutex_);
        return detail::links_to(db_, stream);
    }
    [[nodiscard]] std::vector<stream_link> links_under(const stream_id& parent,
                                                       const std::optional<std::string>& key = {}) {
        const std::scoped_lock lock(mutex_);
        return detail::links_under(db_, parent, key);
    }
    void note_run(const stream_id& stream, const stream_run& run) {
        write([&] { return detail::save_run(db_, stream, run); });
    }

    /// Makes a view of what `description::select` gave, or brings it up to date, and returns whether there
    /// was a need. What you have built on it stays. A table or view of your own is never replaced: that
    /// throws `error_kind::store`.
    bool define_view(std::string_view name, std::string_view select) {
        const detail::sql_view view(name, select);
        const std::scoped_lock lock(mutex_);
        return detail::is_view_due(db_, name, view) && log_.write([&] {
            const bool is_due = detail::is_view_due(db_, name, view); // Another writer may have come first.
            if (is_due)
                detail::replace_view(db_, name, view);
            return is_due;
        });
    }

    /// Runs what `description::select_misfits` gave, and returns the counts above 0 by column.
    [[nodiscard]] std::map<std::string, std::uint64_t> count_misfits(const std::string& select) {
        const std::scoped_lock lock(mutex_);
        return db_.interruptibly([&] {
            std::map<std::string, std::uint64_t> counts;
            auto found = db_.select_once(select);
            for (int i = found.next() ? found.columns() : 0; i-- > 0;) {
                if (found.number(i) > 0)
                    counts[found.name(i)] = static_cast<std::uint64_t>(found.number(i));
            }
            return counts;
        });
    }

    /// The lease is a lock on a file beside the database, so it ends with the process that holds it.
    [[nodiscard]] detail::lease try_lease(const stream_id& stream) {
        if (db_.file().empty())
            return leases_.try_take(stream);
        return detail::try_lock_file(
            detail::cat({db_.file(), "-lease-", detail::to_hex(detail::hash_of(stream))}));
    }

    [[nodiscard]] detail::sqlite_audit audit(const stream_id& stream) {
        return {db_, mutex_, stream, ++audits_};
    }

private:
    friend detail::group_access;

    template <class Struct>
    std::vector<applied> commit_all(std::span<const batch<Struct>> batches,
                                    const std::optional<checkpoint>& expected,
                                    detail::sqlite_audit* audit = nullptr) {
        return commit_all(detail::json_batches(batches), expected, audit);
    }

    std::vector<applied> commit_all(std::span<const batch<row>> batches,
                                    const std::optional<checkpoint>& expected,
                                    detail::sqlite_audit* audit = nullptr) {
        detail::change_set set(batches);
        const auto commit = [&](const std::function<void(std::int64_t)>& apply) {
            return log_.write([&] {
                const detail::sqlite_stream stream = detail::find_or_add_stream(db_, set.stream());
                detail::require_unmoved(set.stream(),
                                        detail::read_saved(stream.saved, set.stream(), db_.path()), expected);
                apply(stream.id);
                if (const auto next = set.checkpoint(); next && next->to_string() != stream.saved)
                    save(stream.id, *next);
                return set.results();
            });
        };
        const std::scoped_lock lock(mutex_);
        if (audit != nullptr)
            return audit->watch(set, commit);
        return commit([&](std::int64_t stream) {
            for (const detail::row_change& each : set.changes())
                set.note(each, detail::apply_change(db_, stream, each));
        });
    }

    template <class Work>
    std::invoke_result_t<Work> write(Work work) {
        const std::scoped_lock lock(mutex_);
        return log_.write(work);
    }

    detail::sqlite_stream entry_of(const stream_id& stream) { return detail::find_stream(db_, stream); }

    void save(std::int64_t stream, const checkpoint& next) {
        db_.change("UPDATE pagewalk_streams SET checkpoint = ? WHERE id = ?", next.to_string(), stream);
    }

    bool erase(std::int64_t stream) {
        if (stream == 0)
            return false;
        db_.change("DELETE FROM pagewalk_links WHERE stream = ?1 OR parent = ?1", stream);
        db_.change("DELETE FROM pagewalk_runs WHERE stream = ?", stream);
        db_.change("DELETE FROM pagewalk_rows WHERE stream = ?", stream);
        return db_.change("DELETE FROM pagewalk_streams WHERE id = ?", stream);
    }

    detail::connection_mutex mutex_;
    detail::sqlite_connection db_;
    detail::sqlite_log log_;
    detail::local_leases leases_; // For a database in memory.
    std::atomic<std::int64_t> audits_ = 0;
};

template <>
inline constexpr bool detail::commits_groups<sqlite_store> = true;

} // namespace pagewalk
