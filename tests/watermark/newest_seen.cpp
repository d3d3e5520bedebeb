#include <support/paging.hpp>

namespace newest_seen_test {
namespace {
using namespace check;
using pagewalk::newest_seen;
using pagewalk::order;

const pagewalk::endpoint filtered{.rows = "/rows", .total = "/total", .since = "since"};
/// For scripted replies, which cannot answer a test of the filter.
const pagewalk::endpoint trusted{
    .rows = "/rows", .total = "/total", .since = "since", .trust = {.since = true}};
const pagewalk::endpoint unfiltered{.rows = "/rows", .total = "/total"};
const pagewalk::by_offset threes({.size_param = "size", .size = 3});

template <class Transport>
pagewalk::http_source rising(Transport& list, const pagewalk::newest_seen_settings& settings = {.margin = 5s},
                             const pagewalk::endpoint& where = filtered) {
    return changes(api_of(list).list(where, threes, oldest_first(dated())), newest_seen(settings));
}

template <class Transport>
pagewalk::http_source falling(Transport& list, const pagewalk::endpoint& where = filtered) {
    return changes(api_of(list).list(where, threes, newest_first(dated())), newest_seen({.margin = 5s}));
}

pagewalk::checkpoint mark_at(const pagewalk::http_source& source, std::int64_t seconds) {
    return {source.stream(), "newest_seen", at(seconds).to_string()};
}

TEST_CASE("a row that joins a tie after a run is the only one that the next writes") {
    paged_list list{paged_list::parse("A@10"), {.order = order::oldest_first}};
    pagewalk::memory_store store;
    const pagewalk::options settings{.runtime = pagewalk::testing::virtual_clock(1, at(10)).runtime()};
    CHECK(sync(rising(list), store, settings).written == 1);
    list.put("B", 10);
    CHECK(sync(rising(list), store, settings).written == 1);
    CHECK(store.snapshot(rising(list).stream()).contains("B"));
}

TEST_CASE("a slow commit within the margin arrives") {
    paged_list list{paged_list::parse("A@100"), {.order = order::oldest_first}};
    const auto first = walk(rising(list), {}, 100);
    CHECK(first.mark() == "95");
    list.put("X", 97);
    CHECK(walk(rising(list), first.saved, 103).has("X"));
}

TEST_CASE("the margin is counted from the server's Date, not from the reader's clock") {
    script http{rows_reply("A@100", R"("total":1)", {{"Date", "Thu, 01 Jan 1970 00:01:40 GMT"}}),
                rows_reply("")};
    CHECK(walk(rising(http, {.margin = 5s}, trusted), {}, 5000).mark() == "95");
}

TEST_CASE("only the true end steps past the newest version") {
    paged_list list{paged_list::numbered(5), {.order = order::oldest_first}};
    const auto first = walk(rising(list));
    CHECK(first.trail == "1 2 3 [2] 4 5 [4] [6]");
    const auto idle = walk(rising(list), first.saved);
    CHECK(idle.trail.empty());
    CHECK(idle.report.requests == 1);
}

TEST_CASE("a newest-first list is saved only at its end") {
    paged_list list{paged_list::numbered(5), {.order = order::newest_first}};
    CHECK(walk(falling(list)).trail == "5 4 3 2 1 [6]");
}

TEST_CASE("a newest-first walk that fails leaves the mark") {
    script http{rows_reply("A@30 B@20 C@15", R"("total":5)")};
    http.then({.status = 500}, 6);
    const auto seen = attempt(falling(http), mark_at(falling(http), 10));
    fails(seen, error_kind::refused);
    CHECK(seen.mark() == "10");
}

TEST_CASE("a newest-first list with no filter is read only until it passes the mark") {
    paged_list list{paged_list::numbered(100), {.order = order::newest_first}};
    const auto source = falling(list, unfiltered);
    const auto seen = walk(source, mark_at(source, 97));
    CHECK(seen.keys == "100 99 98 97");
    CHECK(seen.mark() == "101");
    CHECK(seen.report.requests == 2);
    CHECK(seen.report.caught_up);
}

TEST_CASE("a process that dies in a batch gets the rest at its restart") {
    paged_list list{paged_list::parse("A@1 B@2 C@3"), {.order = order::oldest_first}};
    struct dying_store : pagewalk::memory_store<> {
        [[noreturn]] static void commit(const pagewalk::batch<>& /*changes*/,
                                        const std::optional<pagewalk::checkpoint>& /*expected*/) {
            throw pagewalk::testing::crash();
        }
    } store;
    CHECK_THROWS_AS(sync(rising(list), store), pagewalk::testing::crash);
    CHECK(walk(rising(list), store.load(rising(list).stream())).keys == "A B C");
}

TEST_CASE("a date in the future neither moves the mark nor outranks its correction") {
    paged_list list{paged_list::parse("A@900"), {.order = order::oldest_first}};
    pagewalk::memory_store store;
    const pagewalk::testing::virtual_clock clock(1, at(105));
    sync(rising(list), store, {.runtime = clock.runtime()});
    list.put("A", 106);
    clock.advance(5s);
    sync(rising(list), store, {.runtime = clock.runtime()});
    CHECK(contains(store.snapshot(rising(list).stream()).at("A"), R"("v":106)"));
}

TEST_CASE("a mark never moves back") {
    paged_list list{paged_list::parse("A@200"), {.order = order::oldest_first}};
    CHECK(walk(rising(list), mark_at(rising(list), 150), 100).mark() == "150");
}

TEST_CASE("a missing version never becomes the mark") {
    script http{ok(R"({"rows":[{"id":"A","v":7},{"id":"B","v":null}],"total":2})"), rows_reply("")};
    const auto versions =
        pagewalk::timestamp("/v", {.unit = pagewalk::time_unit::epoch_seconds, .keep_missing = true});
    CHECK(walk(changes(api_of(http).list(trusted, threes, versions), newest_seen())).trail == "A B [8]");
}

TEST_CASE("a tie far larger than the memory of keys loses nothing, and the checkpoint stays short") {
    pagewalk::testing::server vendor;
    vendor.table().fill(5000, vendor.clock().now() - 1min);
    const auto source =
        changes(api_of(vendor).list({.rows = "/items", .total = "/total", .since = "modifiedSince"},
                                    pagewalk::reanchor(pagewalk::by_page({.size_param = "pageSize"})),
                                    oldest_first(pagewalk::timestamp("/updatedAt"))),
                newest_seen());
    pagewalk::memory_store store;
    pagewalk::options settings = vendor.options();
    settings.remember = 100;
    sync(source, store, settings);
    CHECK(vendor.lost(store.snapshot(source.stream())) == 0);
    CHECK(store.load(source.stream()).value().to_string().size() < 1000);
}

TEST_CASE("from and until bound a sync, with or without the server's help") {
    pagewalk::endpoint both = filtered;
    both.until = "until";
    for (const auto& where : {both, filtered, unfiltered}) {
        paged_list list{paged_list::numbered(40), {.order = order::oldest_first}};
        const auto seen = walk(rising(list, {.from = at(4), .until = at(8)}, where));
        CHECK(seen.keys == run_of(4, 8));
        CHECK(seen.mark() == "8");
        CHECK(seen.report.requests <= 5);
        CHECK(walk(rising(list, {.from = at(4), .until = at(11)}, where), seen.saved).keys == run_of(8, 11));
    }
}

TEST_CASE("moving from back reads the rows that were left out") {
    paged_list list{paged_list::numbered(6), {.order = order::oldest_first}};
    const auto first = walk(rising(list, {.from = at(4)}));
    CHECK(walk(rising(list, {.from = at(2)}), first.saved).keys == run_of(2, 6));
    CHECK(walk(rising(list), first.saved).keys == run_of(1, 6));
}

TEST_CASE("moving from past the mark and back again leaves no hole") {
    paged_list list{paged_list::numbered(9), {.order = order::oldest_first}};
    const auto later = walk(rising(list, {.from = at(7)}), mark_at(rising(list), 3));
    CHECK(later.keys == "7 8 9");
    CHECK(walk(rising(list), later.saved).has("4"));
}

TEST_CASE("the bound is spelled in the rows' unit") {
    script http{ok(R"({"rows":[{"id":"A","v":"12500"}],"total":1})")};
    const auto source =
        changes(api_of(http).list(trusted, threes,
                                  pagewalk::timestamp("/v", {.unit = pagewalk::time_unit::epoch_millis})),
                newest_seen());
    CHECK(walk(source, mark_at(source, 12)).saved.value().mark() == (at(13) + 500ms).to_string());
    CHECK(query_of(http.requests().at(0)).starts_with("since=12000&"));
}

TEST_CASE("a negative margin is refused") {
    is_error(failure([] { return newest_seen({.margin = -1s}); }), error_kind::bad_setting, "margin");
}

TEST_CASE("a bound is spelled in the zone of versions that name none") {
    for (const auto& [zone, bound] : {std::pair{-330min, "2026-04-29T09:00:01-05:30"},
                                      {600min, "2026-04-29T09:00:01+10:00"},
                                      {0min, "2026-04-29T09:00:01Z"}}) {
        script http{ok(R"([{"id":1,"t":"2026-04-29 09:00:00"}])"), ok("[]")};
        const auto list =
            api_of(http).list({.since = "since", .trust = {.since = true}}, pagewalk::single_page(),
                              pagewalk::timestamp("/t", {.zone = zone}));
        const auto source = changes(list, pagewalk::newest_seen());
        walk(source, walk(source, {}, 2'000'000'000).saved);
        CHECK(pagewalk::testing::query_value(http.requests().back(), "since") == bound);
    }
}

} // namespace
} // namespace newest_seen_test
