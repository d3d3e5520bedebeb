#pragma once

#include <pagewalk/core/detail/sha256.hpp>
#include <pagewalk/http/budget.hpp>
#include <pagewalk/http/quota_window.hpp>
#include <pagewalk/store/detail/postgres/session.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk {

/// A `quota` that is kept in PostgreSQL, and shared by every worker that names the same API key. Only the
/// key's SHA-256 leaves the process. Time is the database's, so the workers' clocks do not matter.
///
/// Copies share one connection. While the database is away, no request is granted: `acquire` throws a
/// transient `error_kind::store`. A request whose end it never hears of counts as in flight until its
/// time-out.
class postgres_quota {
public:
    static constexpr bool blocks = true;

    postgres_quota(std::string url, std::string_view api_key, std::vector<quota_window> windows,
                   postgres_settings settings = {})
        : windows_(std::move(windows)), hash_(detail::sha256(api_key)) {
        detail::require_windows(windows_);
        for (const quota_window& each : windows_) {
            sizes_.add(bounded(each.requests));
            spans_.add(each.per.count());
        }
        session_ = std::make_shared<detail::postgres_session>(std::move(url), std::move(settings));
    }

    [[nodiscard]] permit acquire(instant now, duration timeout) const {
        return session_->use([&](connection& db) {
            const auto answer = db.run("SELECT wait, ticket FROM pagewalk_acquire($1, $2, $3, $4)", hash_,
                                       sizes_, spans_, timeout);
            if (answer.number(0, 0) > 0)
                follow_clock_back(db);
            const permit given{duration(answer.number(0, 0)),
                               static_cast<std::uint64_t>(answer.number(0, 1))};
            std::erase_if(*grants_, [&](const grant& each) { return each.at + timeout < now; });
            if (given.wait == duration::zero())
                grants_->push_back({given.ticket, now});
            return given;
        });
    }

    void release(std::uint64_t ticket, instant now, const headers& lines) const {
        report([&](connection& db) {
            const auto used = db.run(
                "SELECT cardinality(q.in_flight) + coalesce((SELECT q.landed - number + 1 FROM "
                "pagewalk_landings WHERE quota = q.id AND at > 0 AND at >= q.latest - span - $5 "
                "ORDER BY at, number LIMIT 1), 1) "
                "FROM pagewalk_advance($1, $2, coalesce((SELECT max(deadline) FROM pagewalk_quotas, "
                "unnest(in_flight) deadline "
                "WHERE key_hash = $1 AND deadline <= $4 AND ($4 - deadline) % 1000000 = 0), $4), NULL) q "
                "LEFT JOIN unnest($3) WITH ORDINALITY w (span, place) ON true ORDER BY place",
                hash_, sizes_, spans_, static_cast<std::int64_t>(ticket), time_in_flight(ticket, now));
            note_allowances(db, used, now, lines);
        });
    }

    void pause(instant, duration time) const {
        report([&](connection& db) {
            db.run("SELECT FROM pagewalk_advance($1, $2, NULL, $3)", hash_, sizes_, time);
        });
    }

private:
    using connection = detail::postgres_connection;

    struct grant {
        std::uint64_t ticket;
        instant at;
    };

    /// A quota's time never runs back, so after the database's clock has, it would stand still. This moves
    /// all that is stored back to meet the clock. It moves by whole seconds, so that `release` can still tell
    /// a ticket, which is a deadline, by its fraction.
    void follow_clock_back(connection& db) const {
        constexpr const char* is_ahead = "SELECT FROM pagewalk_quotas WHERE key_hash = $1 AND latest > "
                                         "(extract(epoch FROM clock_timestamp()) + 1) * 1000000";
        if (db.run(is_ahead, hash_).empty())
            return;
        db.transaction([&] {
            // Locked first, so that the next statement sees every landing.
            db.run("SELECT FROM pagewalk_quotas WHERE key_hash = $1 FOR UPDATE", hash_);
            return db.run(R"(
WITH ahead AS MATERIALIZED (
    SELECT id, greatest(latest - (extract(epoch FROM clock_timestamp()) * 1000000)::bigint, 0)
               / 1000000 * 1000000 AS lead
    FROM pagewalk_quotas WHERE key_hash = $1),
landings AS (UPDATE pagewalk_landings SET at = at - lead FROM ahead WHERE quota = id),
allowances AS (UPDATE pagewalk_allowances SET until = until - lead FROM ahead WHERE quota = id)
UPDATE pagewalk_quotas q
    SET latest = latest - lead, paused_until = paused_until - lead,
        in_flight = ARRAY(SELECT deadline - lead FROM unnest(in_flight) deadline)
    FROM ahead WHERE q.id = ahead.id)",
                          hash_);
        });
    }

    /// The server counted at some moment since the grant, so our own count reaches back that much further.
    [[nodiscard]] duration time_in_flight(std::uint64_t ticket, instant now) const {
        const auto found = std::find_if(grants_->begin(), grants_->end(),
                                        [ticket](const grant& each) { return each.ticket == ticket; });
        if (found == grants_->end())
            return {};
        const duration time = std::max(now - found->at, duration::zero());
        grants_->erase(found);
        return time;
    }

    static std::int64_t bounded(std::uint64_t count) {
        return static_cast<std::int64_t>(std::min<std::uint64_t>(count, INT64_MAX / 2));
    }

    /// A reply that has cost a request is not thrown away because the database cannot be told of it.
    template <class Work>
    void report(Work work) const {
        try {
            session_->use(work);
        } catch (const error& problem) {
            if (!problem.details().transient && problem.kind() != error_kind::cancelled)
                throw;
        }
    }

    /// Saves what the reply says is left. `used` has our own count for each window.
    void note_allowances(connection& db, const detail::postgres_result& used, instant now,
                         const headers& lines) const {
        detail::postgres_array spans(detail::postgres_value::bigint);
        detail::postgres_array left = spans;
        detail::postgres_array lasts = spans;
        for (std::size_t i = 0; i < windows_.size(); ++i) {
            const auto counted = static_cast<std::uint64_t>(used.number(static_cast<int>(i), 0));
            if (const auto stated = detail::read_allowance(windows_[i], lines, counted, now)) {
                spans.add(windows_[i].per.count());
                left.add(bounded(stated->left));
                lasts.add(stated->lasts.count());
            }
        }
        if (spans.empty())
            return;
        db.run(
            "INSERT INTO pagewalk_allowances SELECT DISTINCT ON (per) q.id, per, "
            "greatest(stated - cardinality(q.in_flight), 0), q.latest + lasts "
            "FROM pagewalk_advance($1, $2, NULL, NULL) q, unnest($3, $4, $5) w (per, stated, lasts) "
            "ORDER BY per, stated "
            "ON CONFLICT (quota, per) DO UPDATE SET remaining = excluded.remaining, until = excluded.until",
            hash_, sizes_, spans, left, lasts);
    }

    std::vector<quota_window> windows_;
    std::string hash_;
    detail::postgres_array sizes_{detail::postgres_value::bigint};
    detail::postgres_array spans_{detail::postgres_value::bigint};
    std::shared_ptr<detail::postgres_session> session_;
    /// Those in flight. Only touched while the session is in use, which one thread is at a time.
    std::shared_ptr<std::vector<grant>> grants_ = std::make_shared<std::vector<grant>>();
};

} // namespace pagewalk
