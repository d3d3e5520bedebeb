// A described tree of lists into SQLite, in the current folder: what ten times the size costs in CPU, and
// what 32 requests in flight gain at 100 ms of latency. It fails if a ratio misses its bound.

#include "stores/timing.hpp"
#include "support/loopback.hpp"

#include <pagewalk/describe/check.hpp>
#include <pagewalk/http/curl.hpp>
#include <pagewalk/pagewalk.hpp>
#include <pagewalk/store/sqlite.hpp>

#include <chrono>
#include <cstdio>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>

namespace {

using namespace std::chrono_literals;
using pagewalk::detail::cat;

/// So many lists of repositories, and so many rows in each stream of each level.
struct shape {
    std::size_t lists = 1;
    std::size_t repos = 1;
    std::size_t issues = 1;
    std::size_t comments = 1;

    [[nodiscard]] std::size_t rows() const { return lists * repos * (1 + (issues * (1 + comments))); }

    pagewalk::response operator()(const pagewalk::request& question) const {
        std::size_t count = question.url.ends_with("issues") ? issues : repos;
        count = question.url.ends_with("comments") ? comments : count;
        std::string body = "[";
        for (std::size_t id = 0; id < count; ++id)
            body += cat({id == 0 ? "" : ",", R"({"id":)", id, R"(,"text":"Some words about it"})"});
        return {.body = body + ']'};
    }

    [[nodiscard]] pagewalk::description described(const std::string& url,
                                                  pagewalk::any_transport http) const {
        std::string text;
        const auto add = [&text](const std::string& name, const std::string& parent,
                                 const std::string& path) {
            text += cat({text.empty() ? "\"" : ",\"", name, R"(": {"parent": ")", parent,
                         R"(", "endpoint": {"path": ")", path, R"("}, "cursor": {"single_page": {}}})"});
        };
        for (std::size_t i = 0; i < lists; ++i) {
            add(cat({"repos", i}), "", cat({i, "/repos"}));
            add(cat({"issues", i}), cat({"repos", i}), cat({i, "/{/id}/issues"}));
            add(cat({"comments", i}), cat({"issues", i}), cat({i, "/{repos", i, ":/id}/{/id}/comments"}));
        }
        return {cat({R"({"api": {"base_url": ")", url, R"("}, "lists": {)", text, "}}"}), std::move(http)};
    }
};

const std::string file = "pagewalk-benchmark.db";
const std::string nowhere = "https://api.example";

void remove_database() {
    for (const char* ending : {"", "-wal", "-shm"})
        static_cast<void>(std::remove((file + ending).c_str()));
}

void load(const shape& size, const pagewalk::description& described, std::size_t width) {
    remove_database();
    if (pagewalk::sync(described.lists(), pagewalk::sqlite_store(file), {.concurrency = width})
            .walk.written != size.rows())
        throw std::runtime_error("rows are missing");
}

void sync_once(const shape& size) {
    load(size, size.described(nowhere, size), 1);
}

/// Three turns of each tree, as `--every` takes them.
void poll_thrice(const shape& size) {
    remove_database();
    pagewalk::sqlite_store db(file);
    const pagewalk::cancellation stop;
    pagewalk::poller polls({.cancel = stop});
    polls.add(size.described(nowhere, size).lists(), db, {.every = 1ms});
    std::size_t left = 3 * size.lists;
    polls.run([&](const pagewalk::poll_result& result) {
        if (result.failure)
            throw pagewalk::error(*result.failure);
        if (--left == 0)
            stop.cancel();
    });
}

void check(const shape& size) {
    if (pagewalk::check(size.described(nowhere, size), "comments0").front().verdict !=
        pagewalk::verdict::holds)
        throw std::runtime_error("the check failed");
}

bool compare_sizes(const char* name, void (*work)(const shape&), shape size, std::size_t shape::* grown) {
    shape larger = size;
    larger.*grown *= 10;
    stores::cost once;
    stores::cost tenfold;
    for (int round = 0; round < 2; ++round) {
        once.include(stores::measure([&] { work(size); }));
        tenfold.include(stores::measure([&] { work(larger); }));
    }
    std::printf("| %s, from %zu | %.2f s | %.2f s | %.1f |\n", name, size.*grown, once.cpu_seconds,
                tenfold.cpu_seconds, tenfold.cpu_seconds / once.cpu_seconds);
    return tenfold.cpu_seconds <= 15 * once.cpu_seconds;
}

bool compare_widths() {
    const shape size{.repos = 32, .issues = 30, .comments = 5};
    const support::loopback server(
        [&size](const pagewalk::request& question) {
            std::this_thread::sleep_for(100ms);
            return size(question);
        },
        {.threads = 40});
    const auto seconds_at = [&](std::size_t width) {
        const auto start = std::chrono::steady_clock::now();
        load(size, size.described(server.url(), pagewalk::curl_transport()), width);
        return stores::seconds_since(start);
    };
    const double one = seconds_at(1);
    const double many = seconds_at(32);
    std::printf("\n993 streams at 100 ms: %.1f s with 1 in flight, %.2f s with 32: %.1f times as fast\n", one,
                many, one / many);
    return one >= 25 * many;
}

} // namespace

int main() try {
    std::puts("| Ten times the | CPU | Then | Ratio |\n|---|---|---|---|");
    bool holds = true;
    for (const auto& [verb, work] : {std::pair("sync", &sync_once), std::pair("poll", &poll_thrice)}) {
        holds &= compare_sizes(cat({"trees, in a ", verb}).c_str(), work, {.lists = 100}, &shape::lists);
        holds &= compare_sizes(cat({"parents, in a ", verb}).c_str(), work, {.repos = 300}, &shape::repos);
        holds &=
            compare_sizes(cat({"rows, in a ", verb}).c_str(), work, {.comments = 30'000}, &shape::comments);
    }
    holds &= compare_sizes("rows, in a check", check, {.comments = 10'000}, &shape::comments);
    holds &= compare_widths();
    remove_database();
    return holds ? 0 : 1;
} catch (const std::exception& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
}
