// Seeded runs against a model. PAGEWALK_SEEDS and PAGEWALK_FIRST_SEED choose the seeds, and a single
// one is traced.

#include "readers.hpp"

#include <pagewalk/apis/afflux.hpp>
#include <pagewalk/apis/earhiva.hpp>
#include <pagewalk/apis/locco.hpp>
#include <pagewalk/watermark/highest_seen.hpp>

#include <support/paged_list.hpp>

#include <algorithm>
#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include <doctest/doctest.h>

namespace simulation {
namespace {

using check::from_environment;
using pagewalk::order;
using pagewalk::testing::vendor;

const std::string base_url = "https://api.example"; // Only in-process transports are given it.

void for_each_seed(void (*run)(std::uint64_t, dice&, tally&)) {
    const std::uint64_t first = from_environment("PAGEWALK_FIRST_SEED", 1);
    const std::uint64_t count = from_environment("PAGEWALK_SEEDS", 300);
    tally seen;
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        dice roll(seed);
        try {
            run(seed, roll, seen);
        } catch (const std::exception& problem) {
            FAIL_CHECK(roll.notes() << "\n" << std::string(problem.what()));
        }
    }
    MESSAGE(seen.walks << " busy walks: " << seen.unproven << " unproven (" << seen.owned_up
                       << " passed a row), " << seen.outpaced << " outpaced, " << seen.interrupted
                       << " interrupted; " << seen.checkpoints << " checkpoints");
    if (count >= 100) {
        CHECK(seen.unproven * 2 < seen.walks);
        CHECK(seen.owned_up * 100 <= seen.unproven);
        CHECK(seen.outpaced * 20 < seen.walks);
        CHECK(seen.refused * 50 < count);
    }
}

void run_locco(std::uint64_t seed, dice& roll, tally& seen) {
    world place(roll, {.vendor = vendor::locco, .seed = seed, .max_page_size = roll.between("most", 3, 12)});
    const pagewalk::apis::locco api(
        place.server,
        {.token = "t", .company_id = "c", .base_url = base_url, .page_size = roll.between("size", 3, 14)});
    if (roll.one_in("listing", 4))
        read_listing(place, api.list("employees"), roll.one_in("pauses", 2), seen);
    else
        mirror_reader(place, api.changes("employees")).run(seen);
}

void run_earhiva(std::uint64_t seed, dice& roll, tally& seen) {
    world place(roll, {.vendor = vendor::earhiva,
                       .seed = seed,
                       .max_page_size = roll.between("most", 5, 20),
                       .sorts_by_creation = roll.one_in("by_creation", 2)});
    const pagewalk::apis::earhiva api(
        place.server, {.token = "t", .base_url = base_url, .page_size = roll.between("size", 5, 24)});
    if (roll.one_in("listing", 4))
        read_listing(place, api.list("inbound"), roll.one_in("pauses", 2), seen);
    else
        mirror_reader(place, api.changes("inbound")).run(seen);
}

void run_afflux(std::uint64_t seed, dice& roll, tally& seen) {
    world place(roll, {.vendor = vendor::afflux, .seed = seed, .max_page_size = roll.between("most", 2, 12)});
    const pagewalk::apis::afflux api(
        place.server, {.token = "t", .base_url = base_url, .page_size = roll.between("size", 1, 14)});
    mirror_reader(place, api.changes("fornecedores"), 2min + 1ms).run(seen);
}

/// Reads a list of any habits with `steer`, in one of the ways that it can be described.
template <class Cursor>
void read_described(world& place, dice& roll, pagewalk::endpoint where, order sorted, const Cursor& steer,
                    tally& seen) {
    const pagewalk::api api(place.server, {.base_url = base_url});
    const auto mirror = [&](const auto& versions, const auto& policy) {
        if (roll.one_in("no_since", 4))
            where.since = {};
        const auto keep = [&](const auto& list) {
            mirror_reader(place, pagewalk::changes(list, policy)).run(seen);
        };
        if (sorted == order::other || roll.one_in("undeclared", 4))
            keep(api.list(where, steer, versions));
        else if (sorted == order::newest_first)
            keep(api.list(where, steer, pagewalk::newest_first(versions)));
        else if (where.since && roll.one_in("reanchor", 2))
            keep(api.list(where, pagewalk::reanchor(steer), pagewalk::oldest_first(versions)));
        else
            keep(api.list(where, steer, pagewalk::oldest_first(versions)));
    };
    const auto dated = pagewalk::timestamp("/v", {.unit = pagewalk::time_unit::epoch_millis});
    if (roll.one_in("listing", 3)) {
        const bool pauses = roll.one_in("pauses", 2);
        if (roll.one_in("no_version", 2)) {
            where.until = {};
            read_listing(place, api.list(where, steer), pauses, seen);
        } else {
            read_listing(place, api.list(where, steer, dated), pauses, seen);
        }
    } else if (where.bounds.resolution == 0s && roll.one_in("integers", 4)) {
        place.future_dates = false; // A counter does not run ahead.
        mirror(pagewalk::sequence("/v"), pagewalk::highest_seen({.margin = 300'000}));
    } else {
        mirror(dated, pagewalk::newest_seen());
    }
}

void run_positional(std::uint64_t seed, dice& roll, tally& seen) {
    world place(roll, {.seed = seed});
    const bool numbered = roll.one_in("by_page", 2);
    const bool by_creation_falling = roll.one_in("falling", 2);
    check::paged_list list{.habits = {.order = static_cast<order>(roll.between("order", 0, 2))}};
    pagewalk::position_settings paging{.size_param = "size", .size = roll.between("size", 2, 10)};
    if (roll.one_in("limited", 3)) {
        list.habits.most = roll.between("most", 2, 8);
        list.habits.refuses = roll.one_in("refuses", 3);
        list.habits.fixed = !list.habits.refuses && roll.one_in("fixed", 3);
    }
    if (list.habits.fixed && roll.one_in("no_size_param", 2))
        paging.size_param = {};
    if (roll.one_in("echo", 3))
        paging.size_echo = "/size";
    if (roll.one_in("404", 4))
        list.habits.past_end = check::past_end::not_found;

    pagewalk::endpoint where{.rows = "/rows", .since = "since"};
    switch (roll.between("signal", 0, 6)) {
    case 0: where.more = "/more"; break;
    case 1: where.pages = "/pages"; break;
    case 2: where.remaining = "/remaining"; break;
    case 3:
    case 4: where.total = "/total"; break;
    default: break;
    }
    if ((where.total || where.more || where.remaining) && roll.one_in("repeats_last_page", 5))
        list.habits.past_end = check::past_end::last_page;
    if (roll.one_in("until", 2))
        where.until = "until";
    if (roll.one_in("exclusive", 5)) {
        list.habits.exclusive = true;
        where.bounds.inclusive = false;
    } else if (roll.one_in("coarse", 5)) {
        list.habits.since_step = 1000;
        where.bounds.resolution = 1s;
    }

    std::vector<std::string> keys; // By id, since they are slow to spell.
    place.serve = [&](const pagewalk::request& question) {
        const auto& table = place.server.table();
        list.items.clear();
        for (const std::uint64_t id : table.by_creation()) {
            const record& row = table.at(id);
            while (keys.size() <= id)
                keys.push_back(record{keys.size()}.key());
            list.items.push_back({keys[id], (row.updated - instant()) / 1ms, row.revision});
        }
        if (by_creation_falling)
            std::reverse(list.items.begin(), list.items.end());
        return list(question);
    };
    try {
        if (numbered)
            read_described(place, roll, where, list.habits.order, pagewalk::by_page(paging), seen);
        else
            read_described(place, roll, where, list.habits.order, pagewalk::by_offset(paging), seen);
    } catch (const pagewalk::error& problem) {
        // Where no page can overlap the end, a 404 after full pages may be a cap on results. And a last page
        // that is repeated with new rows in it disproves the total.
        const bool has_signal = where.more || where.pages || where.remaining || where.total;
        const bool repeats = list.habits.past_end == check::past_end::last_page && where.total &&
                             problem.kind() == pagewalk::error_kind::broken_contract;
        if (!repeats && (has_signal || problem.details().status != 404))
            throw;
        ++seen.refused;
    }
}

/// What most guides show: the next page number, until the total is reached.
struct plain_pages {
    static pagewalk::step advance(pagewalk::position& at, const pagewalk::page_info& page) {
        return {.last = at.page++ * 5 >= page.total};
    }
    static void write(const pagewalk::position& at, pagewalk::request& into) {
        pagewalk::param("page").write(into, at.page);
        pagewalk::param("pageSize").write(into, 5);
    }
};

TEST_CASE("locco keeps the promise") {
    for_each_seed(run_locco);
}

TEST_CASE("eArhiva keeps the promise") {
    for_each_seed(run_earhiva);
}

TEST_CASE("Afflux keeps the promise") {
    for_each_seed(run_afflux);
}

TEST_CASE("pages and offsets keep the promise, whatever the server's habits") {
    for_each_seed(run_positional);
}

TEST_CASE("the model catches a plain page loop") {
    int caught = 0;
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
        dice roll(seed);
        world place(roll, {.seed = seed});
        const auto list = pagewalk::api(place.server, {.base_url = base_url})
                              .list({.rows = "/items",
                                     .total = "/total",
                                     .since = "modifiedSince",
                                     .bounds = {.earliest = instant::min()}},
                                    plain_pages(), pagewalk::timestamp("/updatedAt"));
        try {
            tally seen;
            mirror_reader(place, pagewalk::changes(list, pagewalk::newest_seen())).run(seen);
        } catch (const broken_promise&) {
            ++caught;
        }
    }
    MESSAGE("it loses rows on " << caught << " of 40 seeds");
    CHECK(caught >= 10);
}

} // namespace
} // namespace simulation
