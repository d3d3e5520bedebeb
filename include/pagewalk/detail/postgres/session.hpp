#pragma once

#include <pagewalk/core/cancellation.hpp>
#include <pagewalk/detail/postgres/schema.hpp>

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>

namespace pagewalk {

struct postgres_settings {
    /// Holds the tables, and is made if it is missing. By default the connection's search path decides.
    std::string schema{};
    /// How long a worker may be paused or cut off before the server ends its session, which frees its
    /// streams. A thread keeps the session of a running worker alive, however long it waits for an API.
    duration takeover_after = std::chrono::seconds(30);
};

namespace detail {

/// A connection that threads take turns on. The server ends it if this process falls silent, and the next
/// use makes another.
class postgres_session {
public:
    postgres_session(std::string url, postgres_settings settings)
        : url_(std::move(url)), settings_(std::move(settings)) {
        if (settings_.takeover_after < std::chrono::milliseconds(100) ||
            settings_.takeover_after > std::chrono::hours(1))
            fail(error_kind::bad_setting, {"`takeover_after` must be from 100 ms to an hour"});
        connect();
        heart_ = std::thread([this] { beat(); });
    }
    postgres_session(const postgres_session&) = delete;
    postgres_session& operator=(const postgres_session&) = delete;
    ~postgres_session() {
        closing_.cancel();
        heart_.join();
    }

    /// Calls `work(connection)`, which has it to itself.
    template <class Work>
    auto use(Work work) {
        const std::scoped_lock lock(mutex_);
        if (!db_->is_open())
            connect();
        return work(*db_);
    }

    /// Counts connections; read it inside `use`. Locks and temporary tables last only while it stays the
    /// same.
    [[nodiscard]] std::uint64_t number() const { return number_; }

    /// Gives up something that connection `number` holds. If `sql` fails, closing the connection does it.
    void give_up(std::uint64_t number, const char* sql, std::int64_t what) noexcept {
        const std::scoped_lock lock(mutex_);
        try {
            if (number == number_ && db_->is_open())
                db_->run(sql, what);
        } catch (...) {
            db_->close();
        }
    }

private:
    void connect() {
        postgres_connection fresh(url_, settings_.takeover_after);
        // A wait for a lock outlasts a paused holder. Every query has an index, which a plan that is made
        // while the tables are small would otherwise go on ignoring.
        fresh.run("SELECT set_config(name, value, false) FROM (VALUES ('idle_session_timeout', $1::text), "
                  "('idle_in_transaction_session_timeout', $1::text), ('tcp_user_timeout', $1::text), "
                  "('lock_timeout', (3 * $1)::text), ('default_transaction_isolation', 'read committed'), "
                  "('enable_seqscan', 'off'), ('jit', 'off')) wanted (name, value)",
                  std::chrono::ceil<std::chrono::milliseconds>(settings_.takeover_after).count());
        prepare_postgres(fresh, settings_.schema);
        db_ = std::move(fresh);
        ++number_;
    }

    void beat() {
        while (!closing_.cancelled()) {
            closing_.wait_for(settings_.takeover_after / 4);
            const std::scoped_lock lock(mutex_);
            try {
                if (db_->is_open() && !closing_.cancelled())
                    db_->run_script("SELECT");
            } catch (...) {
                db_->close();
            }
        }
    }

    std::string url_;
    postgres_settings settings_;
    std::mutex mutex_;
    std::optional<postgres_connection> db_;
    std::uint64_t number_ = 0;
    cancellation closing_;
    std::thread heart_;
};

} // namespace detail
} // namespace pagewalk
