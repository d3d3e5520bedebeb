// Measures PostgreSQL's store and quota. Run it as `scripts/with-postgres PROGRAM`; it fails if a ratio
// misses its bound.

#include "first_load.hpp"
#include "idle_rounds.hpp"
#include "scaling.hpp"
#include "support/variable.hpp"

#include <pagewalk/store/postgres_quota.hpp>

#include <exception>
#include <iomanip>
#include <iostream>
#include <string_view>

namespace {

using namespace std::chrono_literals;

void copy_in(const std::string& url) {
    const pagewalk::detail::postgres_handle db(PQconnectdb(url.c_str()), PQfinish);
    PQclear(PQexec(db.get(), "COPY pagewalk_rows (stream, key, body) FROM STDIN"));
    for (std::uint64_t i = 0; i < stores::load_rows; ++i) {
        const std::string key = stores::random_key(i);
        const std::string line = "1\t" + key + '\t' + stores::row_with(key) + '\n';
        PQputCopyData(db.get(), line.data(), static_cast<int>(line.size()));
    }
    PQputCopyEnd(db.get(), nullptr);
    PGresult* result = PQgetResult(db.get());
    const bool whole = PQcmdTuples(result) == std::to_string(stores::load_rows);
    PQclear(result);
    if (!whole)
        throw std::runtime_error("rows are missing");
}

/// What a grant costs early and late in 15,000, while another session holds a snapshot or does not.
void grants(const std::string& url, bool behind_a_snapshot) {
    // Without the wait for the disk, which would hide the server's work.
    const pagewalk::postgres_quota budget(url + "?options=-csynchronous_commit%3Doff",
                                          behind_a_snapshot ? "held" : "free", {{100, 1ms}});
    pagewalk::detail::postgres_connection dump(url, 30s);
    if (behind_a_snapshot)
        dump.run_script("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM pagewalk_quotas");
    std::cout << (behind_a_snapshot ? "behind a snapshot" : "with no snapshot")
              << ", a grant and its release:";
    for (int thousand = 1; thousand <= 15; ++thousand) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < 1000; ++i)
            budget.release(budget.acquire({}, 1min).ticket, {}, {});
        if (thousand == 1 || thousand == 15)
            std::cout << ' ' << stores::seconds_since(start) << " ms in thousand " << thousand
                      << (thousand == 1 ? ',' : '\n');
    }
}

} // namespace

int main(int argc, char** argv) try {
    const std::string url = check::variable("PAGEWALK_POSTGRES");
    if (argc == 3) {
        scaling::work(url, argv[1], argv[2]);
        return 0;
    }
    const auto wanted = [&](std::string_view part) { return argc == 1 || part == argv[1]; };
    std::cout << std::fixed << std::setprecision(2);
    const auto reset = [&url] {
        const pagewalk::postgres_store tables(url);
        pagewalk::detail::postgres_connection db(url, 5min);
        db.run_script("TRUNCATE pagewalk_rows");
        db.run_script("CHECKPOINT");
    };
    bool good = !wanted("load") || stores::compare_loads(
                                       "COPY", reset, [&url] { copy_in(url); },
                                       [&url] { stores::sync_all(pagewalk::postgres_store(url)); });
    good = (!wanted("rounds") || stores::compare_rounds(pagewalk::postgres_store(url, {.schema = "idle"}))) &&
           good;
    good = (!wanted("workers") || scaling::compare(url) >= 3) && good;
    if (wanted("grants")) {
        grants(url, false);
        grants(url, true);
    }
    return good ? 0 : 1;
} catch (const std::exception& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
}
