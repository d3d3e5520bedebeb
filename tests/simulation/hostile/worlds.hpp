#pragma once

#include "history.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <string>

namespace hostile {

using tracer = std::function<void(const std::string&)>;

/// A list of up to six rows with at most one habit, or a habit and a signal, and a few writes. Under
/// `choices()` every such history is made: each write is any insert, edit or delete before any early request.
inline void tiny_world(choices& choose, tally& counts, std::string& about, const tracer& trace,
                       unsigned writes, bool with_habits) {
    habits bent;
    bent.choose_list(choose);
    if (const std::size_t kind = with_habits ? choose.below(bent.quirks.size()) : 1; kind != 1) {
        bent.quirks[kind] = 1 + choose.below(habits::names[kind].size() - 1);
        bent.quirks[1] = choose.below(2);
    } else {
        bent.quirks[1] = choose.below(with_habits ? habits::names[1].size() : 3);
    }
    bent.size = 3 + choose.below(2);
    bent.limit = bent.size - 1;
    bent.cap = bent.size;
    bent.settle();
    const std::uint64_t length = 2 + choose.below(5);
    about = cat({bent.to_string(), " rows=", length});

    history world(bent, choose, counts, 1);
    world.trace = trace;
    for (std::int64_t i = 0; std::cmp_less(i, length); ++i)
        world.rows.add_old(world.clock.now() - 1h + (i / 2 * 1600ms) +
                           (bent.is(stamping::rounded) ? i * 200ms : 0ms));
    world.open(true);
    unsigned requests = 0;
    world.write = [&] {
        auto& rows = world.rows;
        for (++requests; writes > 0 && requests > 1 && requests < 6; --writes) {
            const std::uint64_t what = choose.below(4);
            if (what == 0 || rows.rows.empty())
                return;
            if (what == 1)
                rows.insert(1);
            else if (what == 2)
                rows.edit(choose.below(rows.rows.size()), 100'000);
            else
                rows.remove(choose.below(rows.rows.size()));
        }
    };
    world.sync();
    world.settle();
    world.sync();
}

/// A longer list with any mix of habits, writers, crashes, resumes and requests in flight.
inline void large_world(std::uint64_t seed, tally& counts, std::string& about, const tracer& trace) {
    choices choose(seed);
    const auto among = [&choose](std::initializer_list<std::uint64_t> all) {
        return std::data(all)[choose.below(all.size())];
    };
    habits bent;
    bent.choose_list(choose);
    const std::uint64_t rarity = among({2, 4, 8});
    for (std::size_t kind = 0; kind < bent.quirks.size(); ++kind) {
        const std::size_t count = habits::names[kind].size();
        const bool likely = kind == 1 || kind == 2;
        bent.quirks[kind] =
            choose.one_in(likely ? 2 : rarity * (kind == 4 ? 2 : 1)) ? 1 + choose.below(count - 1) : 0;
    }
    bent.size = among({3, 5, 8, 12, 20, 20});
    bent.limit = bent.size == 20 ? 10 : 2 + choose.below(bent.size - 2);
    bent.cap = among({20, 30, 50});
    bent.settle();

    history world(bent, choose, counts, seed);
    world.trace = trace;
    world.width = among({1, 1, 2, 6});
    world.latency = std::chrono::milliseconds(among({20, 300, 300, 9000}));
    const std::uint64_t length = choose.below(bent.size * 6);
    const std::uint64_t tie = among({1, 1, 3, 30});
    const std::chrono::milliseconds step(among({400, 7000, 900'000}));
    for (std::uint64_t i = 0; i < length; ++i)
        world.rows.add_old(world.clock.now() - 1min - (static_cast<std::int64_t>((length - i) / tie) * step));
    world.open(choose.one_in(2));

    const std::uint64_t pace = among({1, 2, 6, 1'000'000});
    const std::array<std::uint64_t, 3> weights{among({0, 1, 2}), among({0, 1, 3}), among({0, 1, 1})};
    std::uint64_t budget = 40; // Writers that never tired could outrun any reader.
    world.write = [&] {
        auto& rows = world.rows;
        for (std::uint64_t n = choose.one_in(pace) ? among({1, 1, 1, 2, 3, 12}) : 0; n > 0 && budget > 0;
             --n, --budget) {
            const std::uint64_t what = choose.below(weights[0] + weights[1] + weights[2] + 1);
            const std::uint64_t name = choose.below((length + 1) * 1000);
            if (what < weights[0] || rows.rows.empty())
                rows.insert(name);
            else if (what <= weights[0] + weights[1])
                rows.edit(choose.below(rows.rows.size()), name);
            else
                rows.remove(choose.below(rows.rows.size()));
        }
    };
    const std::uint64_t reader = choose.below(4);
    about = cat({bent.to_string(), " rows=", length, " width=", world.width, " reader=", reader});
    if (reader == 0) {
        world.list(among({2, 7, 25, 1'000'000}));
    } else if (reader == 1) {
        world.reconcile();
    } else {
        for (int run = 0; run < 2; ++run) {
            world.sync(among({1, 2, 4, 1'000'000, 1'000'000}));
            world.clock.advance(std::chrono::seconds(among({1, 30, 600})));
            budget = 20;
        }
        world.settle();
        world.sync();
    }
}

} // namespace hostile
