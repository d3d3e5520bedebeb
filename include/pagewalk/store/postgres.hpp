#pragma once

#include <pagewalk/store/detail/group_access.hpp>
#include <pagewalk/store/detail/postgres/audit.hpp>
#include <pagewalk/store/detail/postgres/leases.hpp>
#include <pagewalk/store/detail/postgres/links.hpp>
#include <pagewalk/store/detail/postgres/rows.hpp>
#include <pagewalk/store/detail/postgres/session.hpp>
#include <pagewalk/store/detail/postgres/views.hpp>
#include <pagewalk/store/detail/struct_rows.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace pagewalk {

/// A mirror in the table `pagewalk_rows` of a PostgreSQL database, which workers on any number of machines
/// may share. Rows and checkpoint commit in one transaction, and an unchanged row is not rewritten.
///
/// It has one connection, on which threads take turns. Losing it is a transient `error_kind::store`, and the
/// next call connects again. Link with libpq; the server must be PostgreSQL 14 or later.
class postgres_store {
public:
    /// `url` is a `postgresql://` URL, or any other connection string of libpq.
    explicit postgres_store(std::string url, postgres_settings settings = {})
        : session_(std::make_shared<detail::postgres_session>(std::move(url), std::move(settings))),
          leases_(session_) {}

    /// A copy of the stream's rows, by key. For a large mirror, query the table instead.
    [[nodiscard]] std::map<std::string, std::string, std::less<>> snapshot(const stream_id& stream) {
        return session_->use([&](connection& db) {
            const auto found = db.run("SELECT key, raw_key, body FROM pagewalk_rows WHERE stream = $1",
                                      detail::find_stream(db, stream).id);
            std::map<std::string, std::string, std::less<>> all;
            for (int i = 0; i < found.size(); ++i)
                all.emplace(detail::key_in(found, i), found.text(i, 2));
            return all;
        });
    }

    [[nodiscard]] std::optional<std::string> find(const stream_id& stream, std::string_view key) {
        return session_->use([&](connection& db) {
            const auto found = db.run("SELECT body FROM pagewalk_rows WHERE stream = $1 AND key = $2",
                                      detail::find_stream(db, stream).id, detail::postgres_name(key));
            return found.empty() ? std::nullopt : found.text_or_null(0, 0);
        });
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
        return session_->use([&](connection& db) {
            return static_cast<std::size_t>(detail::count_rows(db, detail::find_stream(db, stream).id));
        });
    }

    [[nodiscard]] std::optional<checkpoint> load(const stream_id& stream) {
        return session_->use([&](connection& db) { return parsed(detail::find_stream(db, stream), stream); });
    }

    /// Also throws `error_kind::conflict` while this store holds a lease on the stream that it has lost.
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
        session_->use([&](connection& db) {
            db.run("UPDATE pagewalk_streams SET checkpoint = NULL WHERE id = $1",
                   detail::find_stream(db, stream).id);
        });
    }

    /// Every stream in the database, by name. Counting reads each one's rows.
    [[nodiscard]] std::vector<stored_stream> streams() { return session_->use(detail::list_streams); }

    /// Removes the stream's rows and checkpoint. Returns whether there was such a stream.
    bool drop(const stream_id& stream) {
        const auto held = detail::require_lease(try_lease(stream), stream);
        return write(stream, [&](connection& db) {
            const std::int64_t id = detail::lock_listed_stream(db, stream).id;
            detail::erase_stream(db, id);
            return id != 0;
        });
    }

    /// Gives the rows and checkpoint of `from` to `to`, which must have neither.
    void rename(const stream_id& from, const stream_id& to) {
        detail::require_new_name(from, to);
        const auto held = detail::require_lease(try_lease(from), from);
        const auto also_held = detail::require_lease(try_lease(to), to);
        write(from, [&](connection& db) {
            const detail::postgres_stream old = detail::lock_listed_stream(db, from);
            const detail::postgres_stream target = detail::lock_stream(db, to);
            const bool has_rows =
                !db.run("SELECT FROM pagewalk_rows WHERE stream = $1 LIMIT 1", target.id).empty();
            detail::require_renamable(from, old.id != 0, to, target.saved || has_rows);
            detail::erase_stream(db, target.id);
            if (const auto saved = parsed(old, from))
                detail::save_checkpoint(db, old.id, detail::renamed(*saved, to));
            detail::rename_links(db, old.id, to);
            return detail::run_on_stream(
                db,
                "UPDATE pagewalk_streams SET (api, scope, resource, filter) = ($1, $2, $3, $4) WHERE id = $5",
                to, old.id);
        });
    }

    // As `tree_store` describes them.
    void link(const stream_link& link) {
        session_->use([&](connection& db) { detail::add_link(db, link); });
    }
    void unlink(const stream_link& link) {
        session_->use([&](connection& db) { detail::remove_link(db, link); });
    }
    [[nodiscard]] std::vector<stream_link> links_to(const stream_id& stream) {
        return session_->use([&](connection& db) { return detail::links_to(db, stream); });
    }
    [[nodiscard]] std::vector<stream_link> links_under(const stream_id& parent,
                                                       const std::optional<std::string>& key = {}) {
        return session_->use([&](connection& db) { return detail::links_under(db, parent, key); });
    }
    void note_run(const stream_id& stream, const stream_run& run) {
        session_->use([&](connection& db) { detail::save_run(db, stream, run); });
    }

    /// Makes a view of what `description::select` gave, or brings it up to date, and returns whether there
    /// was a need. What you have built on it stays. A table or view of your own is never replaced: that
    /// throws `error_kind::store`.
    bool define_view(std::string_view name, std::string_view select) {
        const detail::sql_view view(name, select);
        return session_->use(
            [&](connection& db) { return db.transaction([&] { return detail::define_view(db, view); }); });
    }

    /// Runs what `description::select_misfits` gave, and returns the counts above 0 by column.
    [[nodiscard]] std::map<std::string, std::uint64_t> count_misfits(const std::string& select) {
        std::map<std::string, std::uint64_t> counts;
        const auto found = session_->for_long_query().run(select.c_str());
        for (int i = found.empty() ? 0 : PQnfields(found.handle()); i-- > 0;) {
            if (found.number(0, i) > 0)
                counts[PQfname(found.handle(), i)] = static_cast<std::uint64_t>(found.number(0, i));
        }
        return counts;
    }

    /// The lease ends with the connection: at once if the process dies, and after `takeover_after` if it is
    /// paused or cut off.
    [[nodiscard]] detail::lease try_lease(const stream_id& stream) {
        return session_->use([&](connection& db) { return leases_.try_take(db, stream); });
    }

    /// True for one caller among all workers, once `gap` has passed on the database's clock since it last
    /// was.
    [[nodiscard]] bool claim_turn(const stream_id& stream, duration gap) {
        return session_->use([&](connection& db) {
            // A claim that is far ahead was made before the clock was set back. One that a crash of the
            // server undoes costs only a poll, so it does not wait for the disk.
            return !db.run("INSERT INTO pagewalk_turns AS turn VALUES ($1, clock_timestamp()) ON CONFLICT "
                           "(stream) DO UPDATE SET claimed = clock_timestamp() "
                           "WHERE abs(extract(epoch FROM clock_timestamp() - turn.claimed)) * 1000000 >= $2 "
                           "RETURNING set_config('synchronous_commit', 'off', true)",
                           detail::find_or_add_stream(db, stream, detail::find_stream).id, gap)
                        .empty();
        });
    }

    [[nodiscard]] detail::postgres_audit audit(const stream_id& stream) {
        return {*session_, audit_tables_, stream};
    }

private:
    friend detail::group_access;
    using connection = detail::postgres_connection;

    static std::optional<checkpoint> parsed(const detail::postgres_stream& found, const stream_id& stream) {
        return detail::read_saved(found.saved, stream, "PostgreSQL");
    }

    /// A transaction that changes the stream.
    template <class Work>
    std::invoke_result_t<Work, connection&> write(const stream_id& stream, Work work) {
        return session_->use([&](connection& db) {
            leases_.require_kept(stream);
            return db.transaction([&] { return work(db); });
        });
    }

    template <class Struct>
    std::vector<applied> commit_all(std::span<const batch<Struct>> batches,
                                    const std::optional<checkpoint>& expected) {
        return commit_all(detail::json_batches(batches), expected);
    }

    std::vector<applied> commit_all(std::span<const batch<row>> batches,
                                    const std::optional<checkpoint>& expected) {
        detail::change_set set(batches);
        return write(set.stream(), [&](connection& db) {
            const detail::postgres_stream stream =
                detail::find_or_add_stream(db, set.stream(), detail::lock_stream);
            detail::require_unmoved(set.stream(), parsed(stream, set.stream()), expected);
            detail::row_writer(db, stream.id, set).run();
            if (const auto next = set.checkpoint(); next && next->to_string() != stream.saved)
                detail::save_checkpoint(db, stream.id, *next);
            return set.results();
        });
    }

    std::shared_ptr<detail::postgres_session>
        session_; // Shared with the leases, which may outlive the store.
    detail::postgres_leases leases_;
    detail::audit_tables audit_tables_;
};

template <>
inline constexpr bool detail::commits_groups<postgres_store> = true;

} // namespace pagewalk
