#pragma once

#include "support/check.hpp"
#include "support/variable.hpp"

#include <pagewalk/store/postgres.hpp>
#include <pagewalk/store/postgres_quota.hpp>

#include <chrono>
#include <string>
#include <thread>

namespace check {

/// Whether `done` comes true within a time that even a very busy machine does not need.
template <class Condition>
bool eventually(Condition done) {
    const auto deadline = std::chrono::steady_clock::now() + 90s;
    while (!done()) {
        if (std::chrono::steady_clock::now() > deadline)
            return false;
        std::this_thread::sleep_for(25ms);
    }
    return true;
}

/// A new schema in the server that scripts/with-postgres has started.
struct database {
    std::string server = variable("PAGEWALK_POSTGRES");
    std::string schema = "test_" + pagewalk::detail::to_hex(pagewalk::detail::unpredictable());
    /// Its connections can be told from others by their application name.
    std::string url = server + "?options=-csearch_path%3D" + schema + "&application_name=" + schema;

    database() { run("CREATE SCHEMA " + schema); }

    [[nodiscard]] pagewalk::detail::postgres_connection connect() const {
        return {server + "?options=-csearch_path%3D" + schema, 30s};
    }

    void run(const std::string& sql) const { connect().run_script(sql.c_str()); }

    /// The one value that a query gives.
    [[nodiscard]] std::string ask(const std::string& sql) const {
        return std::string(connect().run(("SELECT (" + sql + ")::text").c_str()).text(0, 0));
    }

    /// Ends every connection that was made with `url`.
    void disconnect() const {
        run("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = '" +
            schema + "'");
    }
};

} // namespace check
