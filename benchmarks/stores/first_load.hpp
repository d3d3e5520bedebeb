#pragma once

// A first sync of a million rows with random keys, in pages of 100, against the least that a database needs
// to take the same rows into the same table.

#include "timing.hpp"

#include <pagewalk/pagewalk.hpp>

#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>

namespace stores {

constexpr std::uint64_t load_rows = 1'000'000;
constexpr std::uint64_t page_rows = 100;

/// 36 characters, as a UUID has.
inline std::string random_key(std::uint64_t number) {
    using pagewalk::detail::combine, pagewalk::detail::to_hex;
    return to_hex(combine(number, 1)) + "-4c1-" + to_hex(combine(number, 2)).substr(1);
}

inline std::string row_with(const std::string& key) {
    return R"({"id":")" + key + R"(","updatedAt":"2026-03-01T10:00:01Z","name":"Ana Kovac","amount":1234.5})";
}

inline auto all_rows() {
    auto http = [next = std::uint64_t{0}](const pagewalk::request&, pagewalk::response& answer) mutable {
        answer.body += R"({"rows":[)";
        for (std::uint64_t i = 0; i < page_rows; ++i)
            answer.body.append(i > 0 ? "," : "").append(row_with(random_key(next++)));
        answer.body += R"(],"next":")" + (next < load_rows ? std::to_string(next) : "") + "\"}";
    };
    return pagewalk::api(http, {.base_url = "https://api.example"})
        .list({.rows = "/rows", .trust = {.tokens = true, .uncapped = true}},
              pagewalk::by_token({.next = "/next", .param = "after"}), pagewalk::timestamp("/updatedAt"));
}

template <class Store>
void sync_all(Store&& store) {
    if (pagewalk::sync(all_rows(), store).written != load_rows)
        throw std::runtime_error("rows are missing");
}

template <class Store>
void reconcile_all(Store&& store) {
    const pagewalk::reconcile_report found = pagewalk::reconcile(all_rows(), store);
    if (found.walk.rows != load_rows ||
        found.missing + found.differing + found.surplus + found.walk.written > 0)
        throw std::runtime_error("the mirror is not the list");
}

/// Returns whether a reconcile that finds no change takes no longer than the load did, and within 64 MB.
template <class Reset, class Open>
bool compare_reconcile(Reset reset, Open open) {
    cost loaded;
    cost checked;
    for (int round = 0; round < 2; ++round) {
        measure(reset);
        loaded.include(measure([&open] { sync_all(open()); }));
        checked.include(measure([&open] { reconcile_all(open()); }));
    }
    std::cout << "reconcile: " << checked.seconds << " s (" << checked.cpu_seconds << " s of CPU, "
              << checked.megabytes << " MB), the load " << loaded.seconds << " s (" << loaded.cpu_seconds
              << " s of CPU): " << checked.seconds / loaded.seconds << " times"
              << std::endl; // NOLINT(performance-avoid-endl): a fork follows
    return checked.seconds <= loaded.seconds && checked.megabytes < 64;
}

/// The two take turns, each on what `reset` leaves. Returns whether the sync is within 1.5 times and 64 MB.
template <class Reset, class Bare, class Ours>
bool compare_loads(const char* bare_name, Reset reset, Bare bare, Ours ours) {
    cost least;
    cost synced;
    for (int round = 0; round < 2; ++round) {
        measure(reset);
        least.include(measure(bare));
        measure(reset);
        synced.include(measure(ours));
    }
    std::cout << "first load: sync " << synced.seconds << " s (" << synced.cpu_seconds << " s of CPU, "
              << synced.megabytes << " MB), " << bare_name << ' ' << least.seconds << " s ("
              << least.cpu_seconds << " s of CPU): " << synced.seconds / least.seconds << " times"
              << std::endl; // NOLINT(performance-avoid-endl): a fork follows
    return synced.seconds <= 1.5 * least.seconds && synced.megabytes < 64;
}

} // namespace stores
