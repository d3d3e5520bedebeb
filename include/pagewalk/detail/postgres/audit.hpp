#pragma once

#include <pagewalk/detail/postgres/rows.hpp>
#include <pagewalk/detail/postgres/session.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// What `postgres_store::audit` returns. The keys seen lie in a temporary table, so memory stays flat.
class postgres_audit {
public:
    postgres_audit(postgres_session& session, stream_id stream, std::int64_t number)
        : session_(&session), stream_(std::move(stream)), number_(number) {
        session.use([this](postgres_connection& db) {
            db.run_script("CREATE TEMP TABLE IF NOT EXISTS pagewalk_seen "
                          "(audit bigint, key text COLLATE \"C\", PRIMARY KEY (audit, key))");
            connection_ = session_->number();
        });
    }
    postgres_audit(const postgres_audit&) = delete;
    postgres_audit& operator=(const postgres_audit&) = delete;
    ~postgres_audit() {
        session_->give_up(connection_, "DELETE FROM pagewalk_seen WHERE audit = $1", number_);
    }

    differences see(const batch<row>& listed) {
        return session_->use([&](postgres_connection& db) {
            const auto bodies = stored_bodies(db, resume(db), all_rows(listed));
            postgres_array names;
            for (const row& each : all_rows(listed))
                names.add(postgres_name(each.key()));
            const auto noted =
                db.run("INSERT INTO pagewalk_seen SELECT $1, unnest($2) ON CONFLICT DO NOTHING RETURNING key",
                       number_, names);
            std::unordered_set<std::string_view> first_seen;
            for (int i = 0; i < noted.size(); ++i)
                first_seen.insert(noted.text(i, 0));
            differences found;
            for (const row& each : all_rows(listed)) {
                const std::string name = postgres_name(each.key());
                if (first_seen.erase(name) == 0)
                    continue;
                if (const auto old = bodies.find(name); old == bodies.end())
                    ++found.missing;
                else if (old->second != body_after(old->second, each))
                    ++found.differing;
            }
            return found;
        });
    }

    // A temporary table has no statistics, so these two look keys up one by one instead of joining.
    [[nodiscard]] audit_totals totals() const {
        return session_->use([this](postgres_connection& db) {
            const auto found =
                db.run("SELECT count(*), count(*) - count((SELECT 1 FROM pagewalk_seen s WHERE "
                       "s.audit = $2 AND s.key = r.key)) FROM pagewalk_rows r WHERE stream = $1",
                       resume(db), number_);
            return audit_totals{static_cast<std::uint64_t>(found.number(0, 0)),
                                static_cast<std::uint64_t>(found.number(0, 1))};
        });
    }

    [[nodiscard]] std::vector<std::string> unseen(const std::string& after, std::size_t most) const {
        return session_->use([&](postgres_connection& db) {
            const auto found = db.run(
                "SELECT key, raw_key FROM pagewalk_rows r WHERE stream = $1 AND key > $3 AND (SELECT 1 FROM "
                "pagewalk_seen s WHERE s.audit = $2 AND s.key = r.key) IS NULL ORDER BY key LIMIT $4",
                resume(db), number_, postgres_name(after),
                static_cast<std::int64_t>(std::min<std::size_t>(most, INT32_MAX)));
            std::vector<std::string> keys;
            keys.reserve(static_cast<std::size_t>(found.size()));
            for (int i = 0; i < found.size(); ++i)
                keys.push_back(key_in(found, i));
            return keys;
        });
    }

private:
    /// The stream's id. On another connection, every row would seem unlisted.
    std::int64_t resume(postgres_connection& db) const {
        if (session_->number() != connection_) {
            throw error({.kind = error_kind::store,
                         .cause = "PostgreSQL: the connection was lost, and with it the keys listed so far",
                         .transient = true});
        }
        return find_stream(db, stream_);
    }

    postgres_session* session_;
    stream_id stream_;
    std::int64_t number_;
    std::uint64_t connection_ = 0;
};

} // namespace pagewalk::detail
