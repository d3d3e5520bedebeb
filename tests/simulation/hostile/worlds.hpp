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
    world.open();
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
}

/// Any mix of habits. One world in forty has pages of the usual sizes, and a few of those a very long list.
inline habits any_habits(choices& choose) {
    habits bent;
    bent.choose_list(choose);
    const std::uint64_t rarity = choose.among({2, 4, 8});
    for (std::size_t kind = 0; kind < bent.quirks.size(); ++kind) {
        const std::size_t count = habits::names[kind].size();
        const bool likely = kind == 1 || kind == 2;
        bent.quirks[kind] =
            choose.one_in(likely ? 2 : rarity * (kind == 4 ? 2 : 1)) ? 1 + choose.below(count - 1) : 0;
    }
    if (choose.one_in(40)) {
        bent.size = choose.among({20, 50, 100, 100, 250, 1000});
        bent.limit = choose.among({bent.size / 2, bent.size / 2, bent.size * 3 / 10});
        bent.cap = std::max(choose.among({100, 300, 730, 1000}), 2 * bent.size);
    } else {
        bent.size = choose.among({3, 5, 8, 12, 20, 20});
        bent.limit = bent.size == 20 ? 10 : 2 + choose.below(bent.size - 2);
        bent.cap = choose.among({20, 30, 50});
    }
    bent.with_until = choose.one_in(2);
    return bent;
}

inline auto searched_rule = pagewalk::detail::rule::none;

/// Some rules matter only to a rare server, which a search for their faults had better meet every time.
inline void favour_searched_rule(habits& bent) {
    using pagewalk::detail::rule;
    const auto number = [](auto habit) { return static_cast<std::uint64_t>(habit); };
    switch (searched_rule) {
    case rule::unmoved_row: bent.quirks[6] = number(stamping::none); break;
    case rule::settled_row: bent.sorting = sorting::oldest_first; [[fallthrough]];
    case rule::settled_mark: bent.quirks[6] = number(stamping::stale_index); break;
    case rule::complete_listing: bent.quirks[9] = number(replicas::cached); break;
    case rule::test_cap:
        bent.quirks[4] = number(capping::silent);
        bent.cap = 100;
        break;
    default: break;
    }
}

enum class variety : std::uint8_t {
    usual,
    random_planner,
    counter, ///< Versions are a counter's.
    fickle,  ///< One request is refused for no reason.
    busy,    ///< The server is honest, and its writers never tire. No walk may fail.
};

/// Its writers will change up to a tenth of a page between two requests.
inline void make_busy(habits& bent, choices& choose) {
    bent.make_honest();
    bent.size = choose.among({10, 10, 20, 25, 100});
    bent.limit = std::max<std::uint64_t>(bent.size / 2, 10);
    if (choose.one_in(2))
        bent.count_versions(choose.one_in(2));
}

/// As if the rows had been edited long ago, in no order.
inline void scramble(table& rows, choices& choose) {
    for (item& row : rows.rows) {
        item& other = rows.rows[choose.below(rows.rows.size())];
        std::swap(row.stamp, other.stamp);
        std::swap(row.indexed, other.indexed);
        std::swap(row.written, other.written);
    }
}

/// A longer list with writers, crashes, resumes, requests in flight and a credential that changes.
inline void large_world(std::uint64_t seed, tally& counts, std::string& about, const tracer& trace,
                        variety kind = variety::usual) {
    const bool plans_at_random = kind == variety::random_planner;
    const bool is_busy = kind == variety::busy;
    choices choose(seed);
    choices network = choose.stream(2);
    choices writers = choose.stream(3);
    choices twists = choose.stream(4);
    habits bent = any_habits(choose);
    if (is_busy)
        make_busy(bent, twists);
    if (kind == variety::counter)
        bent.count_versions(twists.one_in(3));
    if (plans_at_random) {
        bent.plans_at_random = true;
        bent.paging = choose.one_in(2) ? paging::offset : paging::page;
        bent.quirks[4] = bent.declares_cap() ? 0 : bent.quirks[4];
    }
    favour_searched_rule(bent);
    bent.settle();

    history world(bent, network, counts, seed);
    world.trace = trace;
    world.may_fail = !is_busy;
    if (kind == variety::fickle)
        world.whim = {2 + twists.below(12), static_cast<int>(twists.among({400, 404}))};
    world.width = choose.among({1, 1, 2, 6});
    world.latency = std::chrono::milliseconds(choose.among({20, 300, 300, 9000}));
    world.remember = bent.cap >= 100 && choose.one_in(3) ? 256 : world.remember;
    std::uint64_t length =
        bent.size == 1000 && choose.one_in(20)
            ? 20'000
            : choose.below(std::min<std::uint64_t>(bent.size * (bent.cap >= 100 ? 12 : 6), 2500));
    if (is_busy && twists.one_in(2)) // Near a length that a cap might have.
        length = twists.among({100, 100, 120, 200}) - 8 + twists.below(12);
    const std::uint64_t tie = choose.among({1, 1, 3, 30});
    std::chrono::milliseconds step(choose.among({400, 7000, length < 150 ? 900'000U : 60'000U}) /
                                   (length > 2500 ? 10 : 1));
    if (bent.is(capping::declared_span)) // No row is older than `bounds.earliest`.
        step = std::min<std::chrono::milliseconds>(step, std::chrono::milliseconds(30h) /
                                                             static_cast<std::int64_t>(length + 1));
    for (std::uint64_t i = 0; i < length; ++i)
        world.rows.add_old(world.clock.now() - 1min - (static_cast<std::int64_t>((length - i) / tie) * step));
    if (kind >= variety::counter && twists.one_in(2))
        scramble(world.rows, twists);
    const std::uint64_t reader = choose.below(plans_at_random ? 2 : 8);
    // Nothing shows that a row is old unless it is dated well before the first run.
    world.rows.is_narrow = reader == 7 && kind == variety::usual && step >= 1min && length >= 10 * tie &&
                           bent.sorting <= sorting::oldest_first && bent.is(dating::right) &&
                           bent.is(hiding::none) && bent.is(capping::none) && bent.is(ties::stable) &&
                           bent.limit >= 4;
    world.open();

    // An edge that no page overlaps is bridged only between two writes.
    const std::uint64_t pace =
        std::max<std::uint64_t>(choose.among({1, 2, 6, 1'000'000}), is_busy && bent.fixes_size() ? 2 : 1);
    const std::array<std::uint64_t, 3> weights{choose.among({0, 1, 2}), choose.among({0, 1, 3}),
                                               choose.among({0, 1, 1})};
    std::uint64_t budget = world.rows.is_narrow ? 0 : 40; // Tireless writers could outrun small pages.
    world.write = [&] {
        auto& rows = world.rows;
        const std::uint64_t wanted = writers.one_in(pace) ? writers.among({1, 1, 1, 2, 3, 12}) : 0;
        budget = is_busy ? std::min<std::uint64_t>(bent.limit / 10, 3) : budget;
        for (std::uint64_t n = wanted; n > 0 && budget > 0; --n, --budget) {
            const std::uint64_t what = writers.below(weights[0] + weights[1] + weights[2] + 1);
            const std::uint64_t name = writers.below((length + 1) * 1000);
            if (what < weights[0] || rows.rows.empty())
                rows.insert(name);
            else if (what <= weights[0] + weights[1])
                rows.edit(writers.below(rows.rows.size()), name);
            else
                rows.remove(writers.below(rows.rows.size()));
        }
    };
    about = cat({bent.to_string(), " rows=", length, " width=", world.width, " reader=", reader});
    if (plans_at_random) {
        reader == 0 ? world.list(1'000'000) : static_cast<void>(world.sync());
    } else if (reader < 2) {
        world.list(choose.among({2, 7, 25, 1'000'000}) * (1 + (length / 150)));
    } else if (reader < 4) {
        world.reconcile();
    } else {
        for (int run = 0; run < 2; ++run) {
            world.sync(choose.among({1, 2, 4, 1'000'000, 1'000'000}));
            world.clock.advance(std::chrono::seconds(choose.among({1, 30, 600})));
            if (reader == 7 && run == 0) {
                world.has_widened = std::exchange(world.rows.is_narrow, false);
                world.sign_in("second token");
            }
            budget = world.has_widened ? 0 : 20;
        }
        world.settle();
    }
}

} // namespace hostile
