#pragma once

#include <pagewalk/store/detail/local_leases.hpp>
#include <pagewalk/store/detail/postgres/session.hpp>
#include <pagewalk/store/store.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>

namespace pagewalk::detail {

/// Leases as advisory locks of the connection that also commits, so a commit cannot outlive its lease.
/// Call the members inside `postgres_session::use`.
class postgres_leases {
public:
    explicit postgres_leases(std::shared_ptr<postgres_session> session) : session_(std::move(session)) {}

    lease try_take(postgres_connection& db, const stream_id& stream) {
        std::erase_if(held_, [](const auto& each) { return each.second.holder.expired(); });
        if (held_.contains(stream)) // The server would give a connection its own lock again.
            return nullptr;
        // The table's identity keeps the mirrors in different schemas apart.
        const auto try_lock = [&] {
            return db.run("SELECT name FROM (SELECT $1 # 'pagewalk_streams'::regclass::oid::bigint) "
                          "wanted (name) WHERE pg_try_advisory_lock(name)",
                          static_cast<std::int64_t>(hash_of(stream)));
        };
        postgres_result locked = try_lock();
        if (locked.empty() && db.take_over())
            locked = try_lock();
        if (locked.empty())
            return nullptr;
        entry& place = held_[stream];
        auto taken = std::make_shared<const lock>(session_, session_->number(), locked.number(0, 0));
        place = {taken, session_->number()};
        return taken;
    }

    /// Throws if the stream was leased on an earlier connection: another worker may have had it since.
    void require_kept(const stream_id& stream) const {
        const auto found = held_.find(stream);
        if (found != held_.end() && !found->second.holder.expired() &&
            found->second.connection != session_->number()) {
            throw error({.kind = error_kind::conflict,
                         .cause = cat({"the lease of \"", stream.to_string(),
                                       "\" was lost with its connection to PostgreSQL"}),
                         .transient = true});
        }
    }

private:
    class lock {
    public:
        lock(std::shared_ptr<postgres_session> session, std::uint64_t connection, std::int64_t name)
            : session_(std::move(session)), connection_(connection), name_(name) {}
        lock(const lock&) = delete;
        lock& operator=(const lock&) = delete;
        ~lock() {
            const call_scope scope(cancel_);
            session_->give_up(connection_, cat({"SELECT pg_advisory_unlock('", name_, "'::bigint)"}));
        }

    private:
        std::shared_ptr<postgres_session> session_;
        std::uint64_t connection_;
        std::int64_t name_;
        std::optional<cancellation> cancel_ = call_scope::current();
    };

    struct entry {
        std::weak_ptr<const lock> holder;
        std::uint64_t connection = 0;
    };

    std::shared_ptr<postgres_session> session_;
    std::map<stream_id, entry> held_;
};

} // namespace pagewalk::detail
