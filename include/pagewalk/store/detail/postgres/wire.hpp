#pragma once

// All waiting for a PostgreSQL server. libpq's own calls wait for ever on a peer that acknowledges and never
// answers, such as a proxy or a frozen backend. Here each wait has a deadline and can be cancelled.

#include <pagewalk/store/detail/connection_mutex.hpp>
#include <pagewalk/store/detail/postgres/values.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <future>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include <libpq-fe.h>
#include <poll.h>

namespace pagewalk::detail {

using postgres_handle = std::unique_ptr<PGconn, void (*)(PGconn*)>;

/// A connection, which may have failed. libpq's blocking call is the one that goes on to the next host after
/// a time-out, so it runs on a thread, which a cancellation leaves to end by itself.
inline postgres_handle connect_to_postgres(const std::string& url, duration patience,
                                           const cancellation& cancel) {
    if (call_scope::cancelled(cancel))
        fail(error_kind::cancelled, {"cancelled"});
    std::packaged_task<postgres_handle()> task([url, patience] {
        const auto whole =
            std::max(std::chrono::ceil<std::chrono::seconds>(patience), std::chrono::seconds(2));
        const std::string seconds = cat({whole.count()});
        const std::string milliseconds = seconds + "000";
        const std::array<const char*, 8> names{
            "connect_timeout",           "keepalives_idle", "keepalives_interval", "tcp_user_timeout",
            "fallback_application_name", "dbname",          "client_encoding"};
        const std::array<const char*, 8> values{seconds.c_str(), seconds.c_str(), "1",   milliseconds.c_str(),
                                                "pagewalk",      url.c_str(),     "UTF8"};
        return postgres_handle(PQconnectdbParams(names.data(), values.data(), 1), PQfinish);
    });
    std::future<postgres_handle> made = task.get_future();
    std::thread connecting(std::move(task));
    for (cancellable_wait wait(cancel); made.wait_for(cancellation_check) != std::future_status::ready;) {
        if (wait.is_over()) {
            connecting.detach();
            fail(error_kind::cancelled, {"cancelled"});
        }
    }
    connecting.join();
    return made.get();
}

/// Sends what libpq has queued on a non-blocking connection, and gives the last result, or null if the
/// connection failed. If it throws, the connection is in mid-statement and must be closed.
inline postgres_result await_result(PGconn* db, duration patience, const cancellation& cancel) {
    cancellable_wait wait(cancel);
    auto last_heard = std::chrono::steady_clock::now();
    postgres_result last(nullptr);
    for (;;) {
        const int unsent = PQflush(db);
        while (unsent == 0 && PQisBusy(db) == 0) {
            PGresult* next = PQgetResult(db);
            if (next == nullptr)
                return last;
            if (PQresultStatus(next) == PGRES_COPY_IN) // It is the caller's turn.
                return postgres_result(next);
            if (postgres_result given(next);
                PQresultStatus(last.handle()) != PGRES_FATAL_ERROR || last.handle() == nullptr)
                last = std::move(given); // The first error is the one that says why.
        }
        if (wait.is_over())
            fail(error_kind::cancelled, {"cancelled"});
        pollfd socket{.fd = PQsocket(db),
                      .events = static_cast<short>(unsent > 0 ? POLLIN | POLLOUT : POLLIN),
                      .revents = 0};
        const bool heard = unsent >= 0 && ::poll(&socket, 1, cancellation_check.count()) > 0;
        if (unsent < 0 || PQconsumeInput(db) == 0) {
            if (last.handle() == nullptr && PQisBusy(db) == 0)
                return postgres_result(PQgetResult(db));
            return last;
        }
        if (const auto now = std::chrono::steady_clock::now(); heard) {
            last_heard = now;
        } else if (now - last_heard >= patience && PQisBusy(db) != 0) {
            throw error({.kind = error_kind::store,
                         .cause = cat({"PostgreSQL: the server has been silent for ", patience.count() / 1000,
                                       " ms (`takeover_after`)"}),
                         .transient = true});
        }
    }
}

} // namespace pagewalk::detail
