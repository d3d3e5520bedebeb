#pragma once

#include <pagewalk/detail/postgres/audit.hpp>
#include <pagewalk/detail/postgres/leases.hpp>
#include <pagewalk/detail/postgres/rows.hpp>
#include <pagewalk/detail/postgres/session.hpp>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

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
                                      detail::find_stream(db, stream));
            std::map<std::string, std::string, std::less<>> all;
            for (int i = 0; i < found.size(); ++i)
                all.emplace(detail::key_in(found, i), found.text(i, 2));
            return all;
        });
    }

    [[nodiscard]] std::optional<checkpoint> load(const stream_id& stream) {
        return session_->use([&](connection& db) {
            return parsed(db.run("SELECT checkpoint FROM pagewalk_streams WHERE id = $1",
                                 detail::find_stream(db, stream)),
                          stream);
        });
    }

    /// Also throws `error_kind::conflict` while this store holds a lease on the stream that it has lost.
    applied commit(const batch<row>& changes, const std::optional<checkpoint>& expected) {
        detail::require_keys(changes);
        const stream_id& stream = changes.stream();
        return session_->use([&](connection& db) {
            leases_.require_kept(stream);
            const std::int64_t id = detail::find_or_add_stream(db, stream);
            return db.transaction([&] {
                const auto locked =
                    db.run("SELECT checkpoint FROM pagewalk_streams WHERE id = $1 FOR NO KEY UPDATE", id);
                detail::require_unmoved(stream, parsed(locked, stream), expected);
                applied done;
                done.removed = detail::remove_rows(db, id, changes.removals());
                done.written = detail::write_rows(db, id, detail::all_rows(changes));
                if (const auto& next = changes.checkpoint(); next && next != expected)
                    db.run("UPDATE pagewalk_streams SET checkpoint = $2 WHERE id = $1", id,
                           next->to_string());
                return done;
            });
        });
    }

    /// Makes the next run start from the beginning. The rows stay.
    void forget_checkpoint(const stream_id& stream) {
        session_->use([&](connection& db) {
            db.run("UPDATE pagewalk_streams SET checkpoint = NULL WHERE id = $1",
                   detail::find_stream(db, stream));
        });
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
            // A claim that is far ahead was made before the clock was set back.
            return !db.run("INSERT INTO pagewalk_turns AS turn VALUES ($1, clock_timestamp()) ON CONFLICT "
                           "(stream) DO UPDATE SET claimed = clock_timestamp() "
                           "WHERE abs(extract(epoch FROM clock_timestamp() - turn.claimed)) * 1000000 >= $2 "
                           "RETURNING stream",
                           detail::find_or_add_stream(db, stream), gap)
                        .empty();
        });
    }

    [[nodiscard]] detail::postgres_audit audit(const stream_id& stream) {
        return {*session_, stream, ++audits_};
    }

private:
    using connection = detail::postgres_connection;

    static std::optional<checkpoint> parsed(const detail::postgres_result& found, const stream_id& stream) {
        return detail::read_saved(found.empty() ? std::nullopt : found.text_or_null(0, 0), stream,
                                  "PostgreSQL");
    }

    std::shared_ptr<detail::postgres_session>
        session_; // Shared with the leases, which may outlive the store.
    detail::postgres_leases leases_;
    std::atomic<std::int64_t> audits_ = 0;
};

} // namespace pagewalk
