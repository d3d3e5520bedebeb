#include <support/paging.hpp>

namespace sync_token_test {
namespace {
using namespace check;

pagewalk::http_source in_param(script& http) {
    return changes(api_of(http).list({.rows = "/rows", .removed = {.at = "/gone"}},
                                     pagewalk::by_token({.next = "/next", .param = "page"})),
                   pagewalk::sync_token({.at = "/sync", .param = "sync"}));
}

TEST_CASE("the token on the last page starts the next run, and goes with each of its pages") {
    script http{rows_reply("A", R"("next":"p")"), rows_reply("B", R"("sync":"s1")"),
                rows_reply("", R"("next":"q")"), rows_reply("C", R"("sync":"s2")")};
    const auto first = walk(in_param(http));
    CHECK(first.trail == "A B [s1]");
    CHECK(walk(in_param(http), first.saved).trail == "C [s2]");
    CHECK(query_of(http.requests().at(2)) == "sync=s1");
    CHECK(query_of(http.requests().at(3)) == "sync=s1&page=q");
}

TEST_CASE("without a param the token is the URL that the next run starts at") {
    script http{rows_reply("A", R"("delta":"r?d=1")"), rows_reply("B", R"("next":"r?skip=b")"),
                rows_reply("", R"("delta":"r?d=2")")};
    const auto source = changes(api_of(http).list({.path = "r", .rows = "/rows"},
                                                  pagewalk::by_link({.next = "/next", .size_param = "top"})),
                                pagewalk::sync_token({.at = "/delta"}));
    CHECK(walk(source, walk(source).saved).mark() == base_url + "/r?d=2");
    CHECK(http.requests().at(1).url == base_url + "/r?d=1");
    CHECK(http.requests().at(2).url == base_url + "/r?skip=b");
}

TEST_CASE("of several tokens the first is saved, and only at the end") {
    script http{rows_reply("A", R"("next":"p","sync":"s1")"), rows_reply("B", R"("sync":"s2")")};
    CHECK(walk(in_param(http)).trail == "A B [s1]");
}

TEST_CASE("a last page without a token is an error") {
    script http{rows_reply("A")};
    fails(attempt(in_param(http)), error_kind::bad_reply, "no sync token");
}

TEST_CASE("tombstones delete, and the later of two changes to a key wins") {
    script http{rows_reply("A B", R"("sync":"s1")"),
                ok(R"({"rows":[{"id":"A","v":1},{"id":"A","gone":true},{"id":"B","gone":true},)"
                   R"({"id":"B","v":2}],"sync":"s2"})")};
    pagewalk::memory_store store;
    sync(in_param(http), store);
    sync(in_param(http), store);
    CHECK(store.snapshot(in_param(http).stream()) ==
          pagewalk::memory_store<>::table{{"B", R"({"id":"B","v":2})"}});
}

TEST_CASE("an expired token is an error, or on request a fresh start") {
    script http{rows_reply("A B C", R"("sync":"s1")"), {.status = 410}, {.status = 410}};
    http.then(rows_reply("B C", R"("sync":"s2")")).then(rows_reply("B C", R"("sync":"s2")"), 2);
    pagewalk::memory_store store;
    const auto source = in_param(http);
    sync(source, store);
    is_error(failure([&] { return sync(source, store); }), error_kind::expired);
    CHECK(sync(source, store, {.restart_when_expired = true, .runtime = on_virtual_time().runtime}).removed ==
          1);
    CHECK(store.load(source.stream()).value().mark() == "s2");
}

} // namespace
} // namespace sync_token_test
