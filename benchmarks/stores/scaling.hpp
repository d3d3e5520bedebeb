#pragma once

#include "support/loopback.hpp"
#include "support/process.hpp"

#include <pagewalk/apis/locco.hpp>
#include <pagewalk/http/curl.hpp>
#include <pagewalk/pagewalk.hpp>
#include <pagewalk/store/postgres.hpp>
#include <pagewalk/testing/server.hpp>

#include <chrono>
#include <deque>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

// Four worker processes against one, over 50 streams, with 50 ms of latency and no quota.
namespace scaling {

constexpr int streams = 50;
constexpr std::size_t rows_each = 250;

/// One round of a worker: it syncs each stream whose turn it gets, as `poller` does.
inline void work(const std::string& url, const std::string& address, const std::string& schema) {
    pagewalk::postgres_store store(url, {.schema = schema});
    const pagewalk::curl_transport http;
    for (int i = 0; i < streams; ++i) {
        const pagewalk::apis::locco api(http,
                                        {.token = "t", .company_id = std::to_string(i), .base_url = address});
        if (const auto source = api.changes("employees");
            store.claim_turn(source.stream(), std::chrono::hours(1)))
            pagewalk::sync(source, store);
    }
}

/// From the start of the first process to the end of the last.
inline double seconds_with(const std::string& url, int count) {
    pagewalk::testing::server vendor({.rows = rows_each});
    const support::loopback api([&vendor](const pagewalk::request& question) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        return vendor(question);
    });
    const std::string schema = "workers_" + std::to_string(count);
    const auto start = std::chrono::steady_clock::now();
    std::deque<check::process> workers;
    for (int i = 0; i < count; ++i)
        workers.emplace_back(std::vector<std::string>{"/proc/self/exe", api.url(), schema});
    for (check::process& each : workers) {
        if (!each.succeeds())
            throw std::runtime_error("a worker failed");
    }
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    pagewalk::detail::postgres_connection db(url, std::chrono::seconds(30));
    if (db.run(("SELECT count(*) FROM " + schema + ".pagewalk_rows").c_str()).number(0, 0) !=
        streams * rows_each)
        throw std::runtime_error("rows are missing");
    return took.count();
}

inline double compare(const std::string& url) {
    const double one = seconds_with(url, 1);
    const double four = seconds_with(url, 4);
    std::cout << "1 worker: " << one << " s, 4 workers: " << four << " s: " << one / four << " times\n";
    return one / four;
}

} // namespace scaling
