#pragma once

#include <pagewalk/core/cancellation.hpp>
#include <pagewalk/store/detail/connection_mutex.hpp>
#include <pagewalk/store/detail/postgres/schema.hpp>
#include <pagewalk/store/postgres_settings.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// A connection that threads take turns on. The server ends it if this process falls silent, and the next
/// use makes another.
class postgres_session {
public:
    postgres_session(std::string url, postgres_settings settings)
        : url_(std::move(url)), settings_(std::move(settings)), mutex_(settings_.cancel) {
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
        const std::uint64_t losses_before = losses_;
        const turn mine(*this);
        // Otherwise each thread in the queue would wait out a deadline of its own.
        if (!db_->is_open() && losses_ != losses_before)
            throw error({.kind = error_kind::store,
                         .cause = "PostgreSQL: the connection was lost",
                         .transient = true});
        if (!db_->is_open())
            connect();
        tidy_up();
        return work(*db_);
    }

    /// Another connection, which holds nothing, and so may be silent for longer than `takeover_after`.
    [[nodiscard]] postgres_connection for_long_query() const {
        postgres_connection other(url_, std::chrono::hours(1), settings_.cancel);
        other.run_unless_refused("SET client_connection_check_interval = 500");
        other.run_script("SET jit = off");
        prepare_postgres(other, settings_.schema);
        return other;
    }

    /// Counts connections; read it inside `use`. Locks and temporary tables last only while it stays the
    /// same.
    [[nodiscard]] std::uint64_t number() const { return number_; }

    /// Has `sql` give up something that connection `number` holds: now or, if the wait for the connection is
    /// cancelled, before its next use. If `sql` fails, closing the connection does it.
    void give_up(std::uint64_t number, std::string sql) noexcept {
        try {
            {
                const std::scoped_lock lock(leftovers_mutex_);
                leftovers_.emplace_back(number, std::move(sql));
            }
            const turn mine(*this);
            tidy_up();
        } catch (const error&) { // NOLINT(bugprone-empty-catch): it is left for later, or needless
        }
    }

private:
    /// Holds the connection, and counts a turn that ends without one.
    class turn {
    public:
        explicit turn(postgres_session& session) : session_(&session), lock_(session.mutex_) {}
        turn(const turn&) = delete;
        turn& operator=(const turn&) = delete;
        ~turn() { session_->losses_ += session_->db_->is_open() ? 0U : 1U; }

    private:
        postgres_session* session_;
        std::scoped_lock<connection_mutex> lock_;
    };

    void connect() {
        using std::chrono::milliseconds;
        // Any less, and a busy server would pass for a silent one.
        const duration patience = std::max<duration>(settings_.takeover_after, std::chrono::seconds(1));
        postgres_connection fresh(url_, patience, settings_.cancel);
        // A wait for a lock comes back before it could pass for silence. Every query has an index, which a
        // plan that is made while the tables are small would otherwise go on ignoring.
        fresh.run("SELECT set_config(name, value, false) FROM (VALUES ('idle_session_timeout', $1::text), "
                  "('idle_in_transaction_session_timeout', $1::text), ('tcp_user_timeout', $1::text), "
                  "('lock_timeout', ($2 / 3)::text), ('default_transaction_isolation', 'read committed'), "
                  "('enable_seqscan', 'off'), ('jit', 'off')) wanted (name, value)",
                  std::chrono::ceil<milliseconds>(settings_.takeover_after).count(),
                  std::chrono::ceil<milliseconds>(patience).count());
        // So that a statement which we have walked away from ends too. Not every server's system can do it.
        fresh.run_unless_refused("SET client_connection_check_interval = 500");
        fresh.run(state_takeover_after, std::chrono::ceil<milliseconds>(patience).count());
        prepare_postgres(fresh, settings_.schema);
        db_ = std::move(fresh);
        ++number_;
    }

    void tidy_up() {
        std::unique_lock lock(leftovers_mutex_);
        const auto due = std::exchange(leftovers_, {});
        lock.unlock();
        try {
            for (const auto& [number, sql] : due) {
                if (number == number_ && db_->is_open())
                    db_->run_script(sql.c_str());
            }
        } catch (...) {
            db_->close();
            throw;
        }
    }

    void beat() {
        const call_scope scope(closing_);
        while (!closing_.wait_for(settings_.takeover_after / 4)) {
            try {
                const std::scoped_lock lock(mutex_);
                if (db_->is_open())
                    ping();
            } catch (const error&) { // NOLINT(bugprone-empty-catch): the wait for a turn was cancelled
            }
        }
    }

    void ping() {
        try {
            tidy_up();
            db_->run_script("SELECT");
        } catch (...) {
            db_->close();
            ++losses_;
        }
    }

    std::string url_;
    postgres_settings settings_;
    connection_mutex mutex_;
    std::optional<postgres_connection> db_;
    std::uint64_t number_ = 0;
    std::atomic<std::uint64_t> losses_ = 0;
    std::mutex leftovers_mutex_;
    std::vector<std::pair<std::uint64_t, std::string>> leftovers_;
    cancellation closing_;
    std::thread heart_;
};

} // namespace pagewalk::detail
