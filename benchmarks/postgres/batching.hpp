#pragma once

#include <pagewalk/apis/earhiva.hpp>
#include <pagewalk/pagewalk.hpp>
#include <pagewalk/store/postgres.hpp>
#include <pagewalk/testing/server.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

// The store's commit against one prepared upsert a row: the same pages, tables and one transaction a page.
namespace batching {

using page = pagewalk::batch<pagewalk::row>;

inline void row_by_row(pagewalk::detail::postgres_connection& db, const page& changes) {
    db.transaction([&] {
        for (const pagewalk::row& each : changes.upserts()) {
            db.run("INSERT INTO pagewalk_rows AS old VALUES (1, $1, $2::json) ON CONFLICT (stream, key) "
                   "DO UPDATE SET body = excluded.body WHERE old.body::text <> excluded.body::text",
                   each.key(), each.json());
        }
        return true;
    });
}

/// Prints the median of five first loads each way, and returns the ratio.
inline double compare(const std::string& url, std::uint64_t page_size) {
    constexpr std::int64_t rows = 20'000;
    pagewalk::testing::server vendor({.vendor = pagewalk::testing::vendor::earhiva, .rows = rows});
    const pagewalk::apis::earhiva api(
        vendor, {.token = "t", .base_url = "https://api.example", .page_size = page_size});
    std::vector<page> pages;
    for (page& each : pagewalk::batches(api.list("inbound"), {}, vendor.options()))
        pages.push_back(std::move(each));

    pagewalk::postgres_store store(url);
    pagewalk::detail::postgres_connection plain(url, std::chrono::seconds(30));
    const auto rate = [&](const auto& commit) {
        plain.run_script("TRUNCATE pagewalk_rows");
        const auto start = std::chrono::steady_clock::now();
        std::ranges::for_each(pages, commit);
        const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
        if (plain.run("SELECT count(*) FROM pagewalk_rows").number(0, 0) != rows)
            throw std::runtime_error("rows are missing");
        return rows / took.count();
    };
    std::vector<double> batched;
    std::vector<double> single;
    for (int round = 0; round < 5; ++round) {
        batched.push_back(rate([&](const page& each) { store.commit(each, std::nullopt); }));
        single.push_back(rate([&](const page& each) { row_by_row(plain, each); }));
    }
    std::ranges::sort(batched);
    std::ranges::sort(single);
    std::cout << "pages of " << page_size << ": " << batched[2] << " rows/s by batch, " << single[2]
              << " by one upsert a row: " << batched[2] / single[2] << " times\n";
    return batched[2] / single[2];
}

} // namespace batching
