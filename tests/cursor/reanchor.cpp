#include <support/paging.hpp>

namespace reanchor_test {
namespace {
using namespace check;
using pagewalk::by_offset;
using pagewalk::by_page;
using pagewalk::order;

template <class Cursor = by_page, class Transport>
pagewalk::http_source feed(Transport& list, std::uint64_t size, const pagewalk::bound_rules& bounds = {}) {
    return pagewalk::changes(
        api_of(list).list({.rows = "/rows", .total = "/total", .since = "since", .bounds = bounds},
                          pagewalk::reanchor(Cursor({.size_param = "size", .size = size})),
                          oldest_first(dated())),
        pagewalk::newest_seen());
}

TEST_CASE("each page is the first from the last version seen") {
    paged_list list{paged_list::numbered(7), {.order = order::oldest_first}};
    const auto seen = walk(feed(list, 3));
    CHECK(seen.trail == "1 2 3 [2] 4 5 [4] 6 7 [6] [8]");
    for (const char* query : {"since=3&page=1&size=3", "since=5&page=1&size=3", "since=7&page=1&size=3"})
        CHECK(std::count(list.queries.begin(), list.queries.end(), query) > 0);
    CHECK(seen.proven());
}

TEST_CASE("an edit to a row already read hides no other") {
    paged_list list{paged_list::parse("A@1 B@2 C@3 D@4"), {.order = order::oldest_first}};
    list.before = [&](std::size_t n) {
        if (n == 2)
            list.put("A", 5);
    };
    CHECK(walk(feed(list, 2)).trail == "A B [1] C [2] D [3] A [4] [6]");
}

TEST_CASE_TEMPLATE("a tie longer than a page is paged through", Cursor, by_offset, by_page) {
    paged_list list{paged_list::parse("A@10 B@10 C@10 D@11"), {.order = order::oldest_first}};
    const auto seen = walk(feed<Cursor>(list, 2));
    CHECK(seen.keys == "A B C D");
    CHECK(seen.mark() == "12");
}

TEST_CASE("the row anchored on may be edited or deleted") {
    paged_list list{paged_list::numbered(7), {.order = order::oldest_first}};
    list.before = [&](std::size_t n) { list.remove(n == 2 ? "3" : ""); };
    const auto seen = walk(feed(list, 3));
    CHECK(seen.keys == run_of(1, 7));
    CHECK(seen.proven());
}

TEST_CASE("an exclusive filter that is declared loses no tied row") {
    paged_list list{paged_list::parse("A@1 B@5 C@5 D@5 E@5 F@6 G@7 H@8 I@9"),
                    {.order = order::oldest_first, .exclusive = true}};
    CHECK(walk(feed(list, 3, {.inclusive = false})).keys == "A B C D E F G H I");
}

TEST_CASE("an exclusive filter that is not declared is found out, and loses none either") {
    paged_list list{paged_list::parse("A@1 B@5 C@5 D@5 E@6"),
                    {.order = order::oldest_first, .exclusive = true}};
    const auto first = walk(feed(list, 3));
    CHECK(first.keys == "A B C D E");
    list.put("F", 7);
    CHECK(first.mark() == "7");
    CHECK(walk(feed(list, 3), first.saved).has("F"));
}

TEST_CASE("a coarse filter costs a bounded number of requests") {
    paged_list list{paged_list::numbered(300), {.order = order::oldest_first, .since_step = 60}};
    const auto seen = walk(feed<by_offset>(list, 10, {.resolution = 60s}));
    CHECK(seen.keys == run_of(1, 300));
    CHECK(seen.report.requests <= 80);
}

TEST_CASE_TEMPLATE("a server that ignores the since filter is paged through by position", Cursor, by_offset,
                   by_page) {
    paged_list list{paged_list::numbered(101), {.order = order::oldest_first, .since_step = 1'000'000}};
    const auto seen = walk(feed<Cursor>(list, 20));
    CHECK(seen.keys == run_of(1, 101));
    CHECK(seen.proven());
    CHECK(seen.report.requests < 25);
}

TEST_CASE("a tie in an unstable order holds the checkpoint back") {
    for (std::uint64_t seed = 1; seed <= 60; ++seed) {
        const pagewalk::testing::virtual_clock random(seed);
        paged_list list{paged_list::numbered(20), {.order = order::oldest_first}};
        for (item& each : list.items)
            each.version = std::max<std::int64_t>(each.version, 9);
        list.before = [&](std::size_t) {
            for (std::size_t i = list.items.size(); i > 1; --i)
                std::swap(list.items[i - 1], list.items[random.below(i)]);
        };
        const auto seen = attempt(feed<by_offset>(list, 5));
        INFO("seed ", seed, ": ", seen.trail);
        CHECK((seen.report.rows == 20 || (!seen.proven() && (seen.mark().empty() || seen.mark() == "9"))));
    }
}

TEST_CASE("writers that outrun the walk leave the rest to the next one") {
    paged_list list{paged_list::numbered(10), {.order = order::oldest_first}};
    std::int64_t next = 1002;
    list.before = [&](std::size_t) {
        for (int i = 0; i < 6; ++i, ++next)
            list.put(std::to_string(next), next);
    };
    const auto seen = walk(feed(list, 4), {}, 1000);
    CHECK(seen.keys.starts_with(run_of(1, 10)));
    CHECK_FALSE(seen.report.caught_up);
    CHECK(seen.report.requests < 30);
    CHECK(seen.mark() == "700");
}

TEST_CASE("reanchor needs a since filter") {
    script http;
    is_error(
        failure([&] { return api_of(http).list({}, pagewalk::reanchor(by_page()), oldest_first(dated())); }),
        error_kind::bad_setting, "`since`");
}

} // namespace
} // namespace reanchor_test
