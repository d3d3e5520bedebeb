#include <support/paging.hpp>

namespace highest_seen_test {
namespace {
using namespace check;
using pagewalk::order;

const pagewalk::endpoint filtered{.rows = "/rows", .total = "/total", .since = "since"};
const pagewalk::by_offset threes({.size_param = "size", .size = 3});

pagewalk::http_source rising(paged_list& list, const pagewalk::highest_seen_settings& settings = {}) {
    list.habits.order = order::oldest_first;
    return changes(api_of(list).list(filtered, threes, oldest_first(pagewalk::sequence("/v"))),
                   pagewalk::highest_seen(settings));
}

TEST_CASE("a mark of zero is a value") {
    paged_list list{paged_list::parse("A@0")};
    const auto first = walk(rising(list));
    CHECK(first.trail == "A [0]");
    walk(rising(list), first.saved);
    CHECK(list.queries.back().starts_with("since=0&"));
}

TEST_CASE("an oldest-first list is saved after every page") {
    paged_list list{paged_list::numbered(5)};
    CHECK(walk(rising(list)).trail == "1 2 3 [2] 4 5 [4] [5]");
}

TEST_CASE("a slow commit within the margin arrives") {
    paged_list list{paged_list::parse("A@100")};
    const auto first = walk(rising(list, {.margin = 5}));
    CHECK(first.mark() == "95");
    list.put("X", 97);
    CHECK(walk(rising(list, {.margin = 5}), first.saved).has("X"));
}

TEST_CASE("a slow commit that lands behind the reader during a long walk arrives") {
    paged_list list{paged_list::parse("A@1 B@2 C@4 D@5")};
    list.before = [&](std::size_t n) {
        for (int i = 6; n == 2 && i < 20; ++i)
            list.put(std::to_string(i), i);
        if (n == 3)
            list.put("X", 3);
    };
    const auto first = walk(rising(list, {.margin = 2}));
    CHECK((first.has("X") || walk(rising(list, {.margin = 2}), first.saved).has("X")));
}

TEST_CASE("on an unsorted list, an edit behind the reader is not passed by one ahead of it") {
    paged_list list{paged_list::numbered(7)};
    list.before = [&](std::size_t n) {
        if (n == 2) {
            list.items[0].version = 8;
            list.items[6].version = 9;
        }
    };
    const auto source =
        changes(api_of(list).list(filtered, threes, pagewalk::sequence("/v")), pagewalk::highest_seen());
    const auto second = walk(source, walk(source).saved);
    CHECK(second.has("1"));
    CHECK(second.mark() == "9");
}

TEST_CASE("from and until bound a sync") {
    paged_list list{paged_list::numbered(20)};
    const auto seen = walk(rising(list, {.from = 4, .until = 9}));
    CHECK(seen.keys == run_of(4, 9));
    CHECK(seen.mark() == "9");
}

struct event {
    std::uint64_t key;
    std::uint64_t version;
};

TEST_CASE("writers that outrun the walk leave the rest to the next one") {
    const auto endless = pagewalk::source<order::oldest_first>(
        [](const pagewalk::position& from) {
            REQUIRE(from.offset < 50'000);
            pagewalk::page<event> made{.total = from.offset + 3000};
            for (std::uint64_t i = from.offset; i < from.offset + from.size; ++i)
                made.rows.push_back({i, i});
            return made;
        },
        pagewalk::by_offset({.size = 1000}), {.stream = {.resource = "events"}});
    const auto walked = pagewalk::batches(changes(endless, pagewalk::highest_seen()));
    std::string mark;
    for (const auto& batch : walked)
        mark = batch.checkpoint().value().mark();
    CHECK(walked.report().rows >= 3000);
    CHECK(mark.starts_with(std::to_string(walked.report().rows - 2) + ';'));
    CHECK_FALSE(walked.report().caught_up);
}

} // namespace
} // namespace highest_seen_test
