#pragma once

// A poller's round over streams in which nothing has changed, at 1,000 streams and at 10,000.

#include "timing.hpp"

#include <pagewalk/pagewalk.hpp>

#include <chrono>
#include <iostream>
#include <stdexcept>
#include <string>

namespace stores {

/// The cheapest of the rounds after the first, which loads each stream's one row. The API answers in process.
template <class Store>
cost idle_round(Store& store, int streams, int rounds) {
    const pagewalk::options settings;
    pagewalk::poller polls(settings);
    const auto http = [](const pagewalk::request& question) {
        const bool first = question.url.find("since=") == std::string::npos;
        return pagewalk::response{.body = first ? R"({"rows":[{"id":1}],"token":"t"})"
                                                : R"({"rows":[],"token":"t"})"};
    };
    for (int i = 0; i < streams; ++i) {
        const pagewalk::api api(http,
                                {.base_url = "https://api.example", .scope = std::to_string(streams + i)});
        polls.add(pagewalk::changes(api.list({.rows = "/rows"}, pagewalk::single_page()),
                                    pagewalk::sync_token({.at = "/token", .param = "since"})),
                  store, {.every = std::chrono::milliseconds(1)});
    }
    cost least;
    int turns = 0;
    auto start = std::chrono::steady_clock::now();
    rusage before{};
    polls.run([&](const pagewalk::poll_result& result) {
        if (result.failure)
            throw std::runtime_error(result.failure->what());
        if (++turns % streams != 0)
            return;
        rusage now{};
        ::getrusage(RUSAGE_SELF, &now);
        if (turns > streams)
            least.include({seconds_since(start), cpu_seconds(now) - cpu_seconds(before), 0});
        before = now;
        start = std::chrono::steady_clock::now();
        if (turns > rounds * streams)
            settings.cancel.cancel();
    });
    return least;
}

/// Returns whether ten times the streams cost at most twelve times the CPU and the time. Only the
/// time shows a database server's share.
template <class Store>
bool compare_rounds(Store&& store) {
    const cost small = idle_round(store, 1'000, 3);
    const cost large = idle_round(store, 10'000, 3);
    std::cout << "idle round: 1,000 streams " << small.seconds << " s (" << small.cpu_seconds
              << " s of CPU), 10,000 streams " << large.seconds << " s (" << large.cpu_seconds
              << " s of CPU): " << large.cpu_seconds / small.cpu_seconds << " times the CPU, "
              << large.seconds / small.seconds << " times the time\n";
    return large.cpu_seconds <= 12 * small.cpu_seconds && large.seconds <= 12 * small.seconds;
}

} // namespace stores
