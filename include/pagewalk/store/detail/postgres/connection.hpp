#pragma once

#include <pagewalk/core/error.hpp>
#include <pagewalk/store/detail/postgres/takeover.hpp>
#include <pagewalk/store/detail/postgres/values.hpp>
#include <pagewalk/store/detail/postgres/wire.hpp>

#include <chrono>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <libpq-fe.h>

namespace pagewalk::detail {

/// Refuses a URL whose password libpq would quote in a message, whole or in part.
inline void require_postgres_url(const std::string& url) {
    PQconninfoOption* parsed = PQconninfoParse(url.c_str(), nullptr);
    const bool readable = parsed != nullptr;
    PQconninfoFree(parsed);
    const std::size_t at = url.rfind('@');
    const bool ambiguous = (url.starts_with("postgresql://") || url.starts_with("postgres://")) &&
                           at != std::string::npos && url.find_first_of("@/", url.find("//") + 2) != at;
    if (!readable || ambiguous) {
        fail(error_kind::bad_setting, {"the PostgreSQL URL is malformed, or has an unknown parameter; "
                                       "percent-encode any @, / or % in a password or a value"});
    }
}

/// One libpq connection with its prepared statements.
class postgres_connection {
public:
    /// A call fails, and closes it, once the server has been silent for `patience`.
    postgres_connection(const std::string& url, duration patience, const cancellation& cancel = {})
        : patience_(patience), cancel_(cancel) {
        require_postgres_url(url);
        db_ = connect_to_postgres(url, patience, cancel);
        if (!is_open() || PQsetnonblocking(db_.get(), 1) != 0)
            raise(nullptr);
        PQsetNoticeProcessor(db_.get(), [](void*, const char*) {}, nullptr);
    }

    [[nodiscard]] bool is_open() const { return PQstatus(db_.get()) == CONNECTION_OK; }
    void close() { db_.reset(); }

    void run_script(const char* sql) { finish(PQsendQuery(db_.get(), sql)); }

    /// For what we can do without, outside a transaction. Returns how many rows it gave.
    int run_unless_refused(const char* sql) {
        try {
            return finish(PQsendQuery(db_.get(), sql)).size();
        } catch (const error&) {
            if (!is_open())
                throw;
            return 0;
        }
    }

    /// Each `sql` is prepared once, and kept. The values are integers, durations, text and arrays.
    template <class... Values>
    postgres_result run(const char* sql, const Values&... values) {
        return outlasting_locks(
            [&] { return execute(sql, {&static_cast<const postgres_value&>(as_value(values))...}); });
    }

    /// `sql` is a `COPY ... FROM STDIN (FORMAT binary)`.
    void copy(const char* sql, const postgres_tuples& rows) {
        const std::string_view bytes = rows.bytes();
        require_sendable(bytes);
        run_script(sql);
        const bool queued = PQputCopyData(db_.get(), bytes.data(), static_cast<int>(bytes.size())) == 1 &&
                            PQputCopyEnd(db_.get(), nullptr) == 1;
        finish(queued ? 1 : 0);
    }

    /// Commits what `work` does, or rolls all of it back. After a long wait for a lock, `work` is run again.
    template <class Work>
    auto transaction(Work work) {
        return outlasting_locks([&] {
            run_script("BEGIN");
            try {
                auto result = work();
                run_script("COMMIT");
                return result;
            } catch (...) {
                roll_back();
                throw;
            }
        });
    }

    /// Ends the sessions of workers that are paused or cut off. Returns whether there were any. It looks only
    /// now and then, since that reads all of the server's locks.
    bool take_over() {
        const auto now = std::chrono::steady_clock::now();
        if (now < next_takeover_)
            return false;
        next_takeover_ = now + std::chrono::milliseconds(250);
        return run_unless_refused(end_silent_sessions) > 0;
    }

private:
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): used within the expression that made it
    static const postgres_array& as_value(const postgres_array& array) { return array; }
    template <class Value>
    static postgres_value as_value(const Value& value) {
        return postgres_value(value);
    }

    /// Tries again after the session's `lock_timeout`, for long enough to outlast a holder that is paused.
    template <class Work>
    std::invoke_result_t<Work> outlasting_locks(Work work) {
        for (const auto start = std::chrono::steady_clock::now();; take_over()) {
            try {
                return work();
            } catch (const error& problem) {
                if (problem.details().code != "55P03" || PQtransactionStatus(db_.get()) != PQTRANS_IDLE ||
                    std::chrono::steady_clock::now() - start >= 3 * patience_)
                    throw;
                if (call_scope::cancelled(cancel_))
                    fail(error_kind::cancelled, {"cancelled"});
            }
        }
    }

    static void require_sendable(std::string_view bytes) {
        if (bytes.size() >= std::size_t{1} << 30U)
            fail(error_kind::store, {"PostgreSQL takes less than 1 GiB in a row"});
    }

    void roll_back() noexcept {
        try {
            if (is_open())
                run_script("ROLLBACK");
        } catch (...) {
            close();
        }
    }

    postgres_result execute(const char* sql, std::initializer_list<const postgres_value*> values) {
        std::vector<Oid> types;
        std::vector<const char*> bytes;
        std::vector<int> sizes;
        for (const postgres_value* each : values) {
            require_sendable(each->bytes);
            types.push_back(each->type);
            bytes.push_back(each->bytes.data());
            sizes.push_back(static_cast<int>(each->bytes.size()));
        }
        const int count = static_cast<int>(values.size());
        auto statement = statements_.find(std::string_view(sql));
        if (statement == statements_.end()) {
            const std::string name = cat({"pagewalk_", statements_.size()});
            finish(PQsendPrepare(db_.get(), name.c_str(), sql, count, types.data()));
            statement = statements_.emplace(sql, name).first;
        }
        const std::vector<int> binary(values.size(), 1);
        return finish(PQsendQueryPrepared(db_.get(), statement->second.c_str(), count, bytes.data(),
                                          sizes.data(), binary.data(), 1));
    }

    /// `queued` is what libpq said to the statement.
    postgres_result finish(int queued) {
        postgres_result result(nullptr);
        try {
            if (queued != 0)
                result = await_result(db_.get(), patience_, cancel_);
        } catch (...) {
            close();
            throw;
        }
        if (const auto status = PQresultStatus(result.handle());
            status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK && status != PGRES_COPY_IN)
            raise(result.handle());
        return result;
    }

    [[noreturn]] PAGEWALK_COLD void raise(const PGresult* result) {
        const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY); // The rest quotes rows.
        const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
        error_details fault{
            .kind = error_kind::store,
            .cause = cat({"PostgreSQL: ",
                          excerpt(trimmed(primary != nullptr ? primary : PQerrorMessage(db_.get())), 400)})};
        const std::string_view code = state != nullptr ? state : "";
        fault.code = code;
        // A server that has become read-only was failed over, and a new connection may find its successor.
        if (code.empty() || code == "25006")
            close();
        // The classes are: rolled back, out of resources, a lock not to be had, and shut down or cancelled.
        fault.transient = !is_open() || code.starts_with("40") || code.starts_with("53") || code == "55P03" ||
                          code.starts_with("57");
        throw error(std::move(fault));
    }

    duration patience_;
    cancellation cancel_;
    postgres_handle db_{nullptr, PQfinish};
    std::map<std::string, std::string, std::less<>> statements_; // Their names, by their text.
    std::chrono::steady_clock::time_point next_takeover_;
};

} // namespace pagewalk::detail
