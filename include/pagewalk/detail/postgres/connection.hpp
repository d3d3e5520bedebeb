#pragma once

#include <pagewalk/core/error.hpp>
#include <pagewalk/detail/postgres/values.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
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
    /// It gives up on a server that is unreachable for about `timeout`, unless the URL says otherwise.
    postgres_connection(const std::string& url, duration timeout) {
        require_postgres_url(url);
        const auto whole =
            std::max(std::chrono::ceil<std::chrono::seconds>(timeout), std::chrono::seconds(5));
        const std::string seconds = cat({whole.count()});
        const std::string milliseconds = seconds + "000";
        const std::array<const char*, 8> names{
            "connect_timeout",           "keepalives_idle", "keepalives_interval", "tcp_user_timeout",
            "fallback_application_name", "dbname",          "client_encoding"};
        const std::array<const char*, 8> values{seconds.c_str(), seconds.c_str(), "1",   milliseconds.c_str(),
                                                "pagewalk",      url.c_str(),     "UTF8"};
        db_.reset(PQconnectdbParams(names.data(), values.data(), 1));
        if (!is_open())
            raise(nullptr);
        PQsetNoticeProcessor(db_.get(), [](void*, const char*) {}, nullptr);
    }

    [[nodiscard]] bool is_open() const { return PQstatus(db_.get()) == CONNECTION_OK; }
    void close() { db_.reset(); }

    void run_script(const char* sql) { checked(PQexec(db_.get(), sql)); }

    /// `sql` is a literal, prepared once. The values are integers, durations, text and arrays.
    template <class... Values>
    postgres_result run(const char* sql, const Values&... values) {
        return execute(sql, {&static_cast<const postgres_value&>(as_value(values))...});
    }

    /// Commits what `work` does, or rolls all of it back.
    template <class Work>
    auto transaction(Work work) {
        run_script("BEGIN");
        try {
            auto result = work();
            run_script("COMMIT");
            return result;
        } catch (...) {
            PQclear(PQexec(db_.get(), "ROLLBACK")); // Fails only with the connection.
            throw;
        }
    }

private:
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): used within the expression that made it
    static const postgres_array& as_value(const postgres_array& array) { return array; }
    template <class Value>
    static postgres_value as_value(const Value& value) {
        return postgres_value(value);
    }

    postgres_result execute(const char* sql, std::initializer_list<const postgres_value*> values) {
        std::vector<Oid> types;
        std::vector<const char*> bytes;
        std::vector<int> sizes;
        for (const postgres_value* each : values) {
            if (each->bytes.size() >= std::size_t{1} << 30U)
                fail(error_kind::store,
                     {"PostgreSQL takes less than 1 GiB in a batch; ask for smaller pages"});
            types.push_back(each->type);
            bytes.push_back(each->bytes.data());
            sizes.push_back(static_cast<int>(each->bytes.size()));
        }
        const int count = static_cast<int>(values.size());
        if (!statements_.contains(sql)) {
            const std::string name = cat({"pagewalk_", statements_.size()});
            checked(PQprepare(db_.get(), name.c_str(), sql, count, types.data()));
            statements_.emplace(sql, name);
        }
        const std::vector<int> binary(values.size(), 1);
        return checked(PQexecPrepared(db_.get(), statements_.at(sql).c_str(), count, bytes.data(),
                                      sizes.data(), binary.data(), 1));
    }

    postgres_result checked(PGresult* given) {
        postgres_result result(given);
        if (PQresultStatus(given) != PGRES_COMMAND_OK && PQresultStatus(given) != PGRES_TUPLES_OK)
            raise(given);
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

    std::unique_ptr<PGconn, void (*)(PGconn*)> db_{nullptr, PQfinish};
    std::map<const char*, std::string> statements_;
};

} // namespace pagewalk::detail
