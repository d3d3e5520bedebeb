// 16 requests in flight against 1, over loopback, among writers. It fails if a row is lost.
// Arguments name the cases to run.

#include "support/crowded_api.hpp"
#include "support/distant.hpp"

#include <pagewalk/apis/locco.hpp>
#include <pagewalk/http/curl.hpp>
#include <pagewalk/store/sqlite.hpp>
#include <pagewalk/sync/children.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <functional>
#include <future>
#include <iostream>
#include <set>
#include <string>
#include <vector>

namespace {

using namespace std::chrono_literals;
using key_set = std::set<std::string>;
using pagewalk::options;

/// Reads a list into `keys`.
using reader = std::function<pagewalk::report(const std::string& url, const options&, key_set& keys)>;

struct outcome {
    double seconds;
    std::uint64_t requests;
    std::size_t lost;
    pagewalk::completeness known;
};

check::crowded_lists lists_at(const std::string& url) {
    return {{pagewalk::curl_transport(), {.base_url = url}}};
}

template <class Range>
pagewalk::report collect(const Range& all, key_set& keys) {
    for (const pagewalk::row& each : all)
        keys.emplace(each.key());
    return all.report();
}

reader by_position(pagewalk::http_source (check::crowded_lists::*list)() const) {
    return [list](const std::string& url, const options& settings, key_set& keys) {
        return collect(pagewalk::rows((lists_at(url).*list)(), settings), keys);
    };
}

reader by_token(const std::string& sort) {
    return [sort](const std::string& url, const options& settings, key_set& keys) {
        return collect(pagewalk::rows(lists_at(url).changes(sort), settings), keys);
    };
}

pagewalk::report load_locco(const std::string& url, const options& settings, key_set& keys) {
    const auto folder =
        std::filesystem::temp_directory_path() / ("pagewalk-bench-" + url.substr(url.rfind(':') + 1));
    std::filesystem::create_directory(folder);
    const pagewalk::apis::locco locco(pagewalk::curl_transport(), {.company_id = "bench", .base_url = url});
    const auto employees = locco.changes("employees");
    pagewalk::sqlite_store db(folder / "mirror.db");
    pagewalk::report done = pagewalk::sync(employees, db, settings);
    for (const auto& [key, body] : db.snapshot(employees.stream()))
        keys.insert(key);
    std::filesystem::remove_all(folder);
    return done;
}

pagewalk::report read_children(const std::string& url, const options& settings, key_set& keys) {
    const check::crowded_lists lists = lists_at(url);
    const auto parents = pagewalk::rows(lists.parents(), settings);
    for (const pagewalk::row& each : pagewalk::children(parents, lists.of_parent(), settings))
        keys.emplace(each.key());
    return parents.report();
}

outcome run(const reader& read, std::size_t concurrency) {
    check::crowded_api shop({.rows = 40'000, .parents = 1'000, .busy = true});
    const support::distant server(shop.remote, 100ms);
    key_set keys;
    const auto began = std::chrono::steady_clock::now();
    const pagewalk::report done = read(server.url(), {.concurrency = concurrency}, keys);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
    return {took.count(), shop.remote.requests(), shop.missed(keys), done.completeness};
}

} // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> named(argv + 1, argv + argc);
    std::vector<std::pair<std::string, reader>> cases{
        {"by_offset", by_position(&check::crowded_lists::offsets)},
        {"by_page", by_position(&check::crowded_lists::pages)},
        {"by_link", by_position(&check::crowded_lists::links)},
        {"locco_into_sqlite", load_locco},
        {"tokens_oldest_first", by_token("oldest")},
        {"tokens_newest_first", by_token("newest")},
        {"tokens_by_creation", by_token("created")},
        {"child_lists", read_children}};
    std::erase_if(cases, [&](const auto& each) {
        return !named.empty() && std::ranges::find(named, each.first) == named.end();
    });

    // The serial walks do little but wait, so they run side by side.
    std::vector<std::future<outcome>> serial;
    serial.reserve(cases.size());
    for (const auto& [name, read] : cases)
        serial.push_back(std::async(std::launch::async, run, read, 1));
    for (const auto& each : serial)
        each.wait();

    std::puts(
        "| Case | 1 in flight | 16 | Times as fast | Requests at 1 | At 16 | Ratio | Lost | Completeness |\n"
        "|---|---|---|---|---|---|---|---|---|");
    std::size_t lost = 0;
    for (std::size_t i = 0; i < cases.size(); ++i) {
        const outcome one = serial[i].get();
        const outcome many = run(cases[i].second, 16);
        lost += one.lost + many.lost;
        std::printf("| `%s` | %.1f s | %.2f s | %.1f | %.0f | %.0f | %.2f | %zu | %s |\n",
                    cases[i].first.c_str(), one.seconds, many.seconds, one.seconds / many.seconds,
                    static_cast<double>(one.requests), static_cast<double>(many.requests),
                    static_cast<double>(many.requests) / static_cast<double>(one.requests),
                    one.lost + many.lost, std::string(to_string(many.known)).c_str());
    }
    return lost == 0 && !cases.empty() ? 0 : 1;
} catch (const std::exception& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
}
