// What a whole run costs: prefetch against none, and pagewalk-mirror at 100,000 and 1M rows.

#include "support/loopback.hpp"

#include <pagewalk/apis/locco.hpp>
#include <pagewalk/testing/server.hpp>
#include <pagewalk/views/pages.hpp>
#include <pagewalk/views/prefetch.hpp>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <benchmark/benchmark.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using namespace std::chrono_literals;
namespace testing = pagewalk::testing;

/// 20 ms of latency and 20 ms of work for each of 51 pages.
void walk(benchmark::State& state, bool ahead) {
    testing::server server({.rows = 5'000});
    const pagewalk::apis::locco locco(
        [&server](const pagewalk::request& question) {
            std::this_thread::sleep_for(20ms);
            return server(question);
        },
        {.company_id = "bench", .base_url = "https://bench.example"});
    const pagewalk::any_source<> plain = locco.changes("employees");
    for ([[maybe_unused]] auto run : state) {
        std::size_t rows = 0;
        for (const auto page : pagewalk::pages(ahead ? plain | pagewalk::prefetch() : plain)) {
            std::this_thread::sleep_for(20ms);
            rows += page.size();
        }
        if (rows != 5'000)
            throw std::runtime_error("the walk lost rows");
    }
}

/// Runs a program, and returns its peak resident memory in MB. `rusage` would include ours, from before
/// `exec`.
double peak_megabytes(std::vector<std::string> words) {
    std::vector<char*> argv;
    argv.reserve(words.size() + 1);
    for (std::string& word : words)
        argv.push_back(word.data());
    argv.push_back(nullptr);
    pid_t child = 0;
    if (posix_spawn(&child, argv.front(), nullptr, nullptr, argv.data(), environ) != 0)
        throw std::runtime_error("cannot start " + words.front());
    double kilobytes = 0;
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        std::this_thread::sleep_for(10ms);
        std::ifstream facts("/proc/" + std::to_string(child) + "/status");
        for (std::string word; facts >> word;) {
            if (word == "VmHWM:")
                facts >> kilobytes;
        }
    }
    if (status != 0)
        throw std::runtime_error(words.front() + " failed");
    return kilobytes / 1024;
}

enum class versions : std::uint8_t { spread, inside_margin, all_equal };

/// Times `verb`, on a mirror that is full already if that is `reconcile`.
void mirror(benchmark::State& state, const std::string& verb, versions kind) {
    const auto count = static_cast<std::size_t>(state.range(0));
    testing::server server({.rows = kind == versions::spread ? count : 0, .latency = 0s});
    if (kind == versions::all_equal)
        server.table().fill(count, server.clock().now() - 24h);
    for (std::size_t i = 0; kind == versions::inside_margin && i < count; ++i) {
        server.table().insert();
        server.clock().advance(200us);
    }
    const support::loopback http(std::ref(server));
    const auto folder =
        std::filesystem::temp_directory_path() / ("pagewalk-bench-" + std::to_string(getpid()));
    const auto run_mirror = [&](const std::string& which) {
        return peak_megabytes({MIRROR_PROGRAM, which, "--api", "locco", "--base-url", http.url(),
                               "--resource", "employees", "--header", "X-Company-Id: bench", "--db",
                               folder / "mirror.db"});
    };
    for ([[maybe_unused]] auto run : state) {
        std::filesystem::create_directory(folder);
        if (verb == "reconcile")
            run_mirror("sync");
        const auto began = std::chrono::steady_clock::now();
        state.counters["peak_mb"] = run_mirror(verb);
        state.SetIterationTime(
            std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
        std::filesystem::remove_all(folder);
    }
}

void both_sizes(benchmark::internal::Benchmark* cases) {
    cases->Arg(100'000)->Arg(1'000'000)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(walk, plain, false)->Iterations(1)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(walk, prefetch, true)->Iterations(1)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(mirror, spread, "sync", versions::spread)->Apply(both_sizes);
BENCHMARK_CAPTURE(mirror, inside_margin, "sync", versions::inside_margin)->Apply(both_sizes);
BENCHMARK_CAPTURE(mirror, one_version, "sync", versions::all_equal)->Apply(both_sizes);
BENCHMARK_CAPTURE(mirror, reconcile, "reconcile", versions::spread)->Apply(both_sizes);

} // namespace

BENCHMARK_MAIN();
