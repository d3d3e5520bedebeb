#include "support/paging.hpp"
#include "support/vendors.hpp"

// The guards that need no particular store. The rest are in support/store_suite.hpp.
namespace reconcile_test {
struct numbered {
    int id;
};
} // namespace reconcile_test

template <>
struct pagewalk::row_traits<reconcile_test::numbered> {
    static constexpr auto key = &reconcile_test::numbered::id;
};

namespace reconcile_test {
namespace {

using namespace check;

TEST_CASE("a row that a server's token hid from one listing is not removed") {
    feed api;
    pagewalk::memory_store db;
    pagewalk::sync(api.last(items("abcdef")).list(), db);
    // The tokens are offsets, and `a` is deleted after the first page.
    api.more(items("ab")).more(items("de")).last(items("f"));
    api.more(items("bc")).more(items("de")).last(items("f"));
    CHECK(pagewalk::reconcile(api.list(), db).surplus == 0);
    CHECK(held(db, api.stream()) == "abcdef");

    api.more(items("bc")).last(items("def")).more(items("bc")).last(items("def"));
    CHECK(pagewalk::reconcile(api.list(), db).walk.removed == 1);
    CHECK(held(db, api.stream()) == "bcdef");
}

/// A user's own policy, which has only its name in common with ours.
struct namesake {
    static constexpr std::string_view name = "sync_token";
    static void start(const std::optional<std::string>& /*saved*/, pagewalk::position& /*at*/) {}
    static std::optional<std::string> advance(const pagewalk::page_info& /*page*/,
                                              const pagewalk::progress& now) {
        return now.caught_up ? std::optional<std::string>("t") : std::nullopt;
    }
};

struct vouching : namesake {
    static constexpr bool misses_no_change = true;
};

TEST_CASE("a policy lets an unordered list remove rows by what it declares, and not by its name") {
    const auto after_reconcile = [](auto policy) {
        std::string last_page = items("cd");
        const auto serve = [&last_page](const pagewalk::request& question) {
            return ok(contains(question.url, "cursor=") ? R"({"rows":[)" + last_page + "]}"
                                                        : R"({"rows":[)" + items("ab") + R"(],"next":"p"})");
        };
        const auto source = pagewalk::changes(
            api_of(serve).list({.rows = "/rows"}, pagewalk::by_token({.next = "/next", .param = "cursor"})),
            policy);
        pagewalk::memory_store db;
        pagewalk::sync(source, db);
        last_page = items("c");
        const auto done = pagewalk::reconcile(source, db, {.force = true}, on_virtual_time());
        CHECK(done.surplus == 1);
        return std::pair(held(db, source.stream()), done.kept_because);
    };
    const auto [kept, reason] = after_reconcile(namesake());
    CHECK(kept == "abcd");
    CHECK(contains(reason, "`stable_order`"));
    CHECK(after_reconcile(vouching()).first == "abc");
}

TEST_CASE("rows outside a policy's bounds go only by force") {
    script http;
    http.then(rows_reply("A@1 B@5 C@6 D@9"), 6);
    const auto list = api_of(http).list({.rows = "/rows"}, pagewalk::single_page(), oldest_first(dated()));
    pagewalk::memory_store db;
    pagewalk::sync(list, db);
    const auto bounded = changes(list, pagewalk::newest_seen({.from = at(2), .until = at(7)}));
    const auto done = pagewalk::reconcile(bounded, db);
    CHECK(done.needs_force);
    CHECK(contains(done.kept_because, "`from`"));
    CHECK(held(db, list.stream()) == "ABCD");
    pagewalk::reconcile(bounded, db, {.force = true}, on_virtual_time());
    CHECK(held(db, list.stream()) == "BC");
}

TEST_CASE("a reconcile whose catch-up is unproven says so, and removes nothing") {
    feed api;
    pagewalk::memory_store db;
    pagewalk::sync(api.last(items("abc")).list(), db);
    api.last(items("ab")).http.then(ok(R"({"rows":[],"total":3,"token":"t"})"));
    const auto done = pagewalk::reconcile(with_listing(api.changes({.total = "/total"}), api.list()), db);
    CHECK(done.walk.completeness == pagewalk::completeness::unproven);
    CHECK(held(db, api.stream()) == "abc");
}

TEST_CASE("a listing that an `until` filter has pinned removes no row that was edited past it") {
    std::size_t pinned = 0;
    for (const std::size_t inserts : {0U, 5U, 30U, 60U}) {
        paged_list list{paged_list::numbered(300), {.order = pagewalk::order::newest_first}};
        const auto source =
            api_of(list).list({.rows = "/rows", .total = "/total", .until = "until"},
                              pagewalk::by_offset({.size_param = "size", .size = 20}), newest_first(dated()));
        pagewalk::memory_store db;
        pagewalk::sync(source, db);
        std::int64_t now = 2000;
        list.before = [&](std::size_t request) {
            for (std::size_t i = 0; i < inserts && request < 80; ++i)
                list.put("new" + std::to_string(list.items.size()), ++now);
            for (std::size_t i = 0; i < 5 && request < 80; ++i)
                list.put(std::to_string(1 + (((request * 5) + i) * 37 % 300)), ++now);
        };
        const pagewalk::options settings{.runtime = pagewalk::testing::virtual_clock(1, at(now)).runtime()};
        const auto done = pagewalk::reconcile(source, db, {.force = true}, settings);
        CHECK(done.surplus > 0);
        CHECK(done.walk.removed == 0);
        pinned += contains(list.queries.back(), "until=") && contains(done.kept_because, "pinned") ? 1U : 0U;
    }
    CHECK(pinned > 0);
}

TEST_CASE("a listing overtakes writers that never pause, and gives up on faster ones") {
    for (const std::size_t edits : {3U, 6U, 40U}) {
        pagewalk::testing::server remote({.rows = 1500});
        const auto source = locco_at(remote, 20).changes("employees");
        pagewalk::memory_store db;
        pagewalk::sync(source, db, remote.options());
        remote.table().work({.deletes = 5});
        remote.set({.edits = edits}, {});
        const auto done = pagewalk::reconcile(source, db, {}, remote.options());
        CAPTURE(edits);
        CHECK(done.walk.removed == (edits < 20 ? 5 : 0));
        CHECK(contains(done.kept_because, "stopped before the end") == (edits > 20));
    }
}

TEST_CASE("edits between pages of a fixed size cost no live row") {
    paged_list list{paged_list::numbered(4),
                    {.order = pagewalk::order::oldest_first, .most = 2, .fixed = true}};
    const auto source = api_of(list).list({.rows = "/rows", .total = "/total"},
                                          pagewalk::by_page({.size = 2}), oldest_first(dated()));
    pagewalk::memory_store db;
    pagewalk::sync(source, db);
    list.queries.clear();
    list.before = [&list](std::size_t request) { // The first three replies are 1 2, 4 1 and 2 4.
        if (request == 2 || request == 3)
            list.put(request == 2 ? "1" : "3", static_cast<std::int64_t>(request) + 10);
    };
    CHECK(pagewalk::reconcile(source, db, {.force = true}, on_virtual_time()).walk.removed == 0);
    CHECK(list.queries.size() >= 3);
    CHECK(held(db, source.stream()) == "1234");
}

TEST_CASE("a new row that a lagging replica lacks is not removed, and a deleted one is") {
    const pagewalk::testing::virtual_clock clock(1, at(1000));
    pagewalk::instant caught_up = clock.now();
    const char* rows = "A@1 B@2 C@3 D@4";
    const auto replica = [&](const pagewalk::request&) {
        return rows_reply(std::string(rows) + (clock.now() >= caught_up ? " N@999" : ""));
    };
    pagewalk::endpoint where{.rows = "/rows"};
    pagewalk::duration lag = 8s;
    SUBCASE("by default") {}
    SUBCASE("as declared") {
        where.trust.replica_lag = lag = 2min;
    }
    const auto source = api_of(replica).list(where, pagewalk::single_page(), dated());
    pagewalk::memory_store db;
    pagewalk::sync(source, db);
    caught_up = caught_up + lag;
    rows = "A@1 C@3 D@4";
    const auto done = pagewalk::reconcile(source, db, {}, {.runtime = clock.runtime()});
    CHECK(held(db, source.stream()) == "ACDN");
    CHECK(done.walk.waited >= lag);
}

TEST_CASE("one surplus row that is alive by its id stops all removal") {
    server remote({.rows = 10});
    const auto source = locco_at(remote).list("employees");
    pagewalk::memory_store db;
    pagewalk::sync(source, db, remote.options());
    for (const std::uint64_t id : {1U, 2U, 3U})
        remote.table().remove(id);
    remote.before_request([](const pagewalk::request& question) {
        return question.url.ends_with(key_for(2))
                   ? std::optional(ok(R"({"id":")" + key_for(2) + R"(","updatedAt":"2026-01-01T00:00:00Z"})"))
                   : std::nullopt;
    });
    const auto done = pagewalk::reconcile(source, db, {.force = true}, remote.options());
    CHECK(contains(done.kept_because, key_for(2)));
    CHECK(db.size(source.stream()) == 10);

    remote.before_request({});
    const auto again = pagewalk::reconcile(source, db, {}, remote.options());
    CHECK(again.walk.removed == 3);
    CHECK(again.walk.requests == 5); // The listing and its end, and each row by its id.
}

TEST_CASE("a function source is reconciled with no wait") {
    std::vector<int> ids{1, 2, 3};
    const auto source = pagewalk::source(
        [&ids](const pagewalk::position&) {
            std::vector<numbered> rows;
            rows.reserve(ids.size());
            for (const int id : ids)
                rows.push_back({id});
            return rows;
        },
        pagewalk::single_page(), {.stream = {.api = "own", .resource = "numbers"}});
    pagewalk::memory_store<numbered> db;
    pagewalk::sync(source, db);
    ids.pop_back();
    const auto done = pagewalk::reconcile(source, db);
    CHECK(done.walk.removed == 1);
    CHECK(done.walk.waited == 0s);
}

} // namespace
} // namespace reconcile_test
