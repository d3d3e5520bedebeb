// A keyset loop over a program's own structs, by hand and as a range. The source only copies from memory.

#include <pagewalk/core.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <benchmark/benchmark.h>

namespace {

struct invoice {
    std::int64_t key;
    std::string customer;
    std::int64_t cents;
};

constexpr std::int64_t row_count = 200'000;
constexpr std::int64_t page_size = 100;

/// The rows after a key, as a database would give them.
std::vector<invoice> after(std::int64_t key) {
    static const std::vector<invoice> all = [] {
        std::vector<invoice> made;
        for (std::int64_t i = 1; i <= row_count; ++i)
            made.push_back({1000 + i, "customer " + std::to_string(i % 977), i});
        return made;
    }();
    const auto first = std::ranges::upper_bound(all, key, {}, &invoice::key);
    return {first, first + std::min<std::int64_t>(all.end() - first, page_size)};
}

std::int64_t by_hand() {
    std::int64_t cents = 0;
    for (std::vector<invoice> page = after(0); !page.empty(); page = after(page.back().key)) {
        for (const invoice& each : page)
            cents += each.cents;
    }
    return cents;
}

template <class Source>
std::int64_t cents_of(const Source& source) {
    std::int64_t cents = 0;
    for (const invoice& each : pagewalk::rows(source))
        cents += each.cents;
    return cents;
}

std::int64_t by_last_key() {
    const auto fetch = [](const pagewalk::position& at) {
        return after(at.token ? std::stoll(*at.token) : 0);
    };
    return cents_of(pagewalk::source(fetch, pagewalk::by_last_key()));
}

std::int64_t by_keyset() {
    const auto fetch = [](const std::optional<std::tuple<std::int64_t>>& last) {
        return after(last ? std::get<0>(*last) : 0);
    };
    return cents_of(pagewalk::source(fetch, pagewalk::by_keyset(&invoice::key)));
}

void own_structs(benchmark::State& state, std::int64_t (*sum)()) {
    while (state.KeepRunning()) {
        if (sum() != row_count * (row_count + 1) / 2)
            state.SkipWithError("the sum is wrong");
    }
    state.SetItemsProcessed(state.iterations() * row_count);
}

} // namespace

int main(int argc, char** argv) {
    benchmark::RegisterBenchmark("own_structs/by_hand", own_structs, by_hand);
    benchmark::RegisterBenchmark("own_structs/by_last_key", own_structs, by_last_key);
    benchmark::RegisterBenchmark("own_structs/by_keyset", own_structs, by_keyset);
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
