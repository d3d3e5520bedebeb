#pragma once

#include <pagewalk/store/detail/postgres/rows.hpp>
#include <pagewalk/store/detail/postgres/session.hpp>
#include <pagewalk/store/detail/struct_rows.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// Names for the temporary tables of one store's audits. Nothing vacuums such a table, so each audit has one
/// to itself and truncates it, and the next takes it over. Use it inside `postgres_session::use`.
class audit_tables {
public:
    std::shared_ptr<const std::string> take() {
        std::size_t place = 0;
        while (place < taken_.size() && !taken_[place].expired())
            ++place;
        auto name = std::make_shared<const std::string>(cat({"pg_temp.pagewalk_seen_", place}));
        (place < taken_.size() ? taken_[place] : taken_.emplace_back()) = name;
        return name;
    }

private:
    std::vector<std::weak_ptr<const std::string>> taken_;
};

/// What `postgres_store::audit` returns. The keys seen lie in a temporary table, so memory stays flat.
class postgres_audit {
public:
    postgres_audit(postgres_session& session, audit_tables& tables, stream_id stream)
        : session_(&session), stream_(std::move(stream)) {
        session.use([&](postgres_connection& db) {
            table_ = tables.take();
            db.run_script(
                cat({"CREATE TEMP TABLE IF NOT EXISTS ", *table_, " (key text COLLATE \"C\" PRIMARY KEY)"})
                    .c_str());
            connection_ = session_->number();
        });
    }
    postgres_audit(const postgres_audit&) = delete;
    postgres_audit& operator=(const postgres_audit&) = delete;
    ~postgres_audit() {
        const call_scope scope(cancel_);
        session_->give_up(connection_, cat({"TRUNCATE ", *table_}));
    }

    template <storable_struct Struct>
    differences see(const batch<Struct>& listed) {
        return see(detail::json_batch(listed));
    }

    differences see(const batch<row>& listed) {
        const std::span<const row> given = all_rows(listed);
        differences found;
        session_->use([&](postgres_connection& db) {
            constexpr std::size_t step = 4096;
            const std::int64_t stream = resume(db);
            for (std::size_t at = 0; at < given.size(); at += step)
                see(db, stream, given.subspan(at, std::min(step, given.size() - at)), found);
        });
        return found;
    }

    // A temporary table has no statistics, so these two look keys up one by one instead of joining.
    [[nodiscard]] audit_totals totals() const {
        const std::string sql =
            cat({"SELECT count(*), max(key), count((SELECT 1 FROM ", *table_,
                 " s WHERE s.key = r.key)) FROM "
                 "(SELECT key FROM pagewalk_rows WHERE stream = $1 AND key > $2 ORDER BY key LIMIT $3) r"});
        audit_totals sums;
        session_->use([&](postgres_connection& db) {
            scan_rows(db, sql.c_str(), resume(db), [&sums](const postgres_result& step) {
                sums.stored += static_cast<std::uint64_t>(step.number(0, 0));
                sums.unseen += static_cast<std::uint64_t>(step.number(0, 0) - step.number(0, 2));
            });
        });
        return sums;
    }

    [[nodiscard]] std::vector<std::string> unseen(const std::string& after, std::size_t most) const {
        // The last row of a step comes too, so that the next step knows where to start.
        const std::string sql = cat({"SELECT * FROM (SELECT key, raw_key, (SELECT 1 FROM ", *table_,
                                     " s WHERE s.key = r.key) IS NULL, "
                                     "row_number() OVER (ORDER BY key) = $3 FROM (SELECT key, raw_key FROM "
                                     "pagewalk_rows WHERE stream = $1 AND key > $2 "
                                     "ORDER BY key LIMIT $3) r) step (key, raw_key, unseen, last) WHERE "
                                     "unseen OR last ORDER BY key LIMIT $4"});
        return session_->use([&](postgres_connection& db) {
            const std::int64_t stream = resume(db);
            std::vector<std::string> keys;
            for (std::optional<std::string> from = postgres_name(after); from && keys.size() < most;) {
                const auto found =
                    db.run(sql.c_str(), stream, *std::exchange(from, std::nullopt), rows_per_scan,
                           static_cast<std::int64_t>(std::min<std::size_t>(most - keys.size(), INT32_MAX)));
                for (int i = 0; i < found.size(); ++i) {
                    if (found.number(i, 2) != 0)
                        keys.push_back(key_in(found, i));
                    if (found.number(i, 3) != 0)
                        from = found.text(i, 0);
                }
            }
            return keys;
        });
    }

private:
    void see(postgres_connection& db, std::int64_t stream, std::span<const row> given,
             differences& found) const {
        postgres_array names;
        for (const row& each : given)
            names.add(postgres_name(each.key()));
        const stored_bodies old(db, stream, names);
        const auto noted = db.run(
            cat({"INSERT INTO ", *table_, " SELECT unnest($1) ON CONFLICT DO NOTHING RETURNING key"}).c_str(),
            names);
        std::unordered_set<std::string_view> first_seen;
        for (int i = 0; i < noted.size(); ++i)
            first_seen.insert(noted.text(i, 0));
        for (std::size_t i = 0; i < given.size(); ++i) {
            if (first_seen.erase(postgres_name(given[i].key())) == 0)
                continue;
            if (old[i].empty())
                ++found.missing;
            else if (!same_body(old[i], body_after(old[i], given[i])))
                ++found.differing;
        }
    }

    /// The stream's id. On another connection, every row would seem unlisted.
    std::int64_t resume(postgres_connection& db) const {
        if (session_->number() != connection_) {
            throw error({.kind = error_kind::store,
                         .cause = "PostgreSQL: the connection was lost, and with it the keys listed so far",
                         .transient = true});
        }
        return find_stream(db, stream_).id;
    }

    postgres_session* session_;
    stream_id stream_;
    std::shared_ptr<const std::string> table_;
    std::uint64_t connection_ = 0;
    std::optional<cancellation> cancel_ = call_scope::current();
};

} // namespace pagewalk::detail
