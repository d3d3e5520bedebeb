// Commits batches and checkpoints in a program's own PostgreSQL transaction and tables, with plain libpq.
// Run it as `scripts/with-postgres PROGRAM`.

#include <pagewalk/apis/locco.hpp>
#include <pagewalk/pagewalk.hpp>
#include <pagewalk/testing/server.hpp>

#include <cstdlib>
#include <iostream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <libpq-fe.h>

namespace {

/// Runs a statement, and returns its first value, if it has one.
std::optional<std::string> run(PGconn* db, const char* sql, const std::vector<std::string>& values = {}) {
    std::vector<const char*> texts;
    texts.reserve(values.size());
    for (const std::string& each : values)
        texts.push_back(each.c_str());
    const std::unique_ptr<PGresult, void (*)(PGresult*)> result(
        PQexecParams(db, sql, static_cast<int>(texts.size()), nullptr, texts.data(), nullptr, nullptr, 0),
        PQclear);
    if (PQresultStatus(result.get()) != PGRES_COMMAND_OK && PQresultStatus(result.get()) != PGRES_TUPLES_OK)
        throw std::runtime_error(PQerrorMessage(db));
    if (PQntuples(result.get()) == 0)
        return std::nullopt;
    return PQgetvalue(result.get(), 0, 0);
}

void import(PGconn* db, const pagewalk::http_source& employees, pagewalk::testing::server& vendor) {
    std::optional<pagewalk::checkpoint> saved;
    if (const auto text = run(db, "SELECT checkpoint FROM imports WHERE name = 'employees'"))
        saved = pagewalk::checkpoint::parse(*text);

    for (const auto& batch : pagewalk::batches(employees, saved, vendor.options())) {
        run(db, "BEGIN");
        for (const std::string& key : batch.removals())
            run(db, "DELETE FROM employees WHERE id = $1", {key});
        for (const pagewalk::row& row : batch.upserts()) {
            run(db, "INSERT INTO employees VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET changed = $2",
                {std::string(row.key()), row.version().to_string()});
        }
        if (const auto& next = batch.checkpoint()) {
            run(db,
                "INSERT INTO imports VALUES ('employees', $1) ON CONFLICT (name) DO UPDATE SET checkpoint = "
                "$1",
                {next->to_string()});
        }
        vendor.maybe_crash();
        run(db, "COMMIT");
    }
}

} // namespace

int main() try {
    const char* url = std::getenv("PAGEWALK_POSTGRES"); // NOLINT(concurrency-mt-unsafe): there is one thread.
    if (url == nullptr)
        throw std::runtime_error("PAGEWALK_POSTGRES is not set");
    const std::unique_ptr<PGconn, void (*)(PGconn*)> db(PQconnectdb(url), PQfinish);
    run(db.get(), "CREATE TEMP TABLE employees (id text PRIMARY KEY, changed timestamptz NOT NULL)");
    run(db.get(), "CREATE TEMP TABLE imports (name text PRIMARY KEY, checkpoint text NOT NULL)");

    pagewalk::testing::server vendor({.rows = 1000, .faults = {.crash = 0.3}});
    const pagewalk::apis::locco api(vendor,
                                    {.token = "t", .company_id = "7", .base_url = "https://api.example"});
    int crashes = 0;
    for (;; ++crashes) {
        try {
            import(db.get(), api.changes("employees"), vendor);
            break;
        } catch (const pagewalk::testing::crash&) {
            if (PQtransactionStatus(db.get()) != PQTRANS_IDLE)
                run(db.get(), "ROLLBACK"); // As the server does when a process dies.
        }
    }
    const std::string count = *run(db.get(), "SELECT count(*) FROM employees");
    std::cout << count << " employees after " << crashes << " crashes and " << vendor.requests()
              << " requests\n";
    // Each run went on from the last commit. The pages and the test of the filter take 13 requests, and a
    // crash costs one more.
    const bool resumed = crashes > 0 && vendor.requests() <= 13U + static_cast<unsigned>(crashes);
    return count == "1000" && resumed ? 0 : 1;
} catch (const std::exception& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
}
