#include "support/paging.hpp"
#include "support/vendors.hpp"

// The guards that need no particular store. The rest are in support/store_suite.hpp.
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

TEST_CASE("rows outside a policy's bounds go only by force") {
    script http;
    http.then(rows_reply("A@1 B@5 C@6 D@9"), 5);
    const auto list = api_of(http).list({.rows = "/rows"}, pagewalk::single_page(), oldest_first(dated()));
    pagewalk::memory_store db;
    pagewalk::sync(list, db);
    const auto bounded = changes(list, pagewalk::newest_seen({.from = at(2), .until = at(7)}));
    const auto done = pagewalk::reconcile(bounded, db);
    CHECK(done.needs_force);
    CHECK(contains(done.kept_because, "`from`"));
    CHECK(held(db, list.stream()) == "ABCD");
    pagewalk::reconcile(bounded, db, {.force = true});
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

} // namespace
} // namespace reconcile_test
