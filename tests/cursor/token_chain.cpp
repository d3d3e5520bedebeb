#include <support/paging.hpp>

// End signals, with each cursor that follows what the server hands out.
namespace token_chain_test {
namespace {
using namespace check;
using pagewalk::endpoint;

std::vector<pagewalk::http_source> with_each_cursor(script& http, const endpoint& where) {
    const auto api = api_of(http);
    return {api.list(where, pagewalk::by_token({.next = "/next", .param = "c"})),
            api.list(where, pagewalk::by_durable_token({.next = "/next", .param = "c"})),
            api.list(where, pagewalk::by_link({.next = "/next"})),
            api.list(where, pagewalk::by_last_key({.param = "after"}))};
}

TEST_CASE("a flag ends every chain without a further request") {
    for (const endpoint& where :
         {endpoint{.rows = "/rows", .more = "/more"}, endpoint{.rows = "/rows", .remaining = "/left"}}) {
        script http;
        for (const auto& source : with_each_cursor(http, where)) {
            http.then(rows_reply("A B", R"("next":"p","more":true,"left":1)"));
            http.then(rows_reply("C", R"("next":"q","more":false,"left":0)"));
            const auto seen = walk(source);
            CHECK(seen.keys == "A B C");
            CHECK(seen.report.requests == 2);
        }
    }
}

TEST_CASE("a full page that meets the total ends no chain") {
    for (const endpoint& where :
         {endpoint{.rows = "/rows", .total = "/total"}, endpoint{.rows = "/rows", .pages = "/pages"}}) {
        script http;
        for (const auto& source : with_each_cursor(http, where)) {
            http.then(rows_reply("A B", R"("next":"p","total":4,"pages":2)"));
            http.then(rows_reply("C D", R"("next":"q","total":4,"pages":2)"));
            http.then(rows_reply("E F", R"("next":"r","total":4,"pages":2)"));
            http.then(rows_reply("", R"("total":4,"pages":2)"));
            CHECK(walk(source).keys == "A B C D E F");
        }
    }
}

TEST_CASE("a total that moves does not end a chain early") {
    script http;
    for (const auto& source : with_each_cursor(http, {.rows = "/rows", .total = "/total"})) {
        http.then(rows_reply("A B", R"("next":"p","total":5)"))
            .then(rows_reply("C D", R"("next":"q","total":3)"));
        http.then(rows_reply("E", R"("next":"r","total":3)")).then(rows_reply("", R"("total":3)"));
        CHECK(walk(source).keys == "A B C D E");
    }
}

TEST_CASE("a total reached by reading a row twice does not end a chain") {
    script http{rows_reply("A B", R"("next":"p","total":3)"), rows_reply("A@1", R"("next":"q","total":3)"),
                rows_reply("C", R"("total":3)")};
    CHECK(walk(with_each_cursor(http, {.rows = "/rows", .total = "/total"}).front()).has("C"));
}

TEST_CASE("a total that stays the same while rows come and go does not end a chain early") {
    // A is deleted and B2 is inserted ahead of the reader, so that four rows are read and E is still to come.
    script http{rows_reply("A B", R"("next":"p","total":4)"), rows_reply("B2 C", R"("next":"q","total":4)"),
                rows_reply("E", R"("total":4)")};
    CHECK(walk(with_each_cursor(http, {.rows = "/rows", .total = "/total"}).front()).has("E"));
}

TEST_CASE("tokens that end short of the total leave the walk unproven") {
    script http{rows_reply("A B", R"("next":"p","total":9)"), rows_reply("C")};
    const auto seen = walk(with_each_cursor(http, {.rows = "/rows", .total = "/total"}).front());
    CHECK(seen.unproven());
    CHECK(contains(seen.report.reason, "total"));
}

TEST_CASE("tokens that end short of the count of pages leave the walk unproven") {
    script http{rows_reply("A B", R"("next":"p","pages":5)"), rows_reply("C", R"("pages":5)")};
    CHECK(walk(with_each_cursor(http, {.rows = "/rows", .pages = "/pages"}).front()).unproven());
}

TEST_CASE("a reply without its declared signal is an error") {
    script http;
    http.then(rows_reply("A"), 3);
    fails(attempt(with_each_cursor(http, {.rows = "/rows", .more = "/more"}).front()), error_kind::bad_reply,
          "/more");
}

TEST_CASE("a flag does not outweigh a total that was not reached") {
    script http;
    for (const auto& source : with_each_cursor(http, {.rows = "/rows", .more = "/more", .total = "/total"})) {
        http.then(rows_reply("A B C", R"("more":false,"total":4)"));
        CHECK(walk(source).unproven());
    }
}

TEST_CASE("a row that comes twice counts once towards the total") {
    script http{rows_reply("A B", R"("next":"p","total":3)"), rows_reply("A", R"("total":3)")};
    CHECK(walk(with_each_cursor(http, {.rows = "/rows", .total = "/total"}).front()).unproven());
}

TEST_CASE("a full first page with no next one is read again with half the size, unless that is trusted") {
    script http;
    const auto api = api_of(http);
    const pagewalk::by_token tokens({.next = "/next", .param = "c", .size_param = "n", .size = 2});
    const std::vector<pagewalk::http_source> lists{
        api.list({.rows = "/rows"}, tokens),
        api.list({.rows = "/rows"}, pagewalk::by_link({.next = "/next", .size_param = "n", .size = 2}))};
    for (const auto& list : lists) {
        http.then(rows_reply("A B", R"("nextCursor":"p")")).then(rows_reply("A", R"("nextCursor":"q")"));
        fails(attempt(list), error_kind::broken_contract, "`next`");
        CHECK(query_of(http.requests().back()) == "n=1");
        http.then(rows_reply("A B")).then(rows_reply("A", R"("next":"q")")).then(rows_reply("A"));
        const auto tested = walk(list);
        CHECK(tested.keys == "A B");
        CHECK_FALSE(tested.unproven());
        CHECK(walk(list).report.requests == 1);
    }
    http.then(rows_reply("A B"));
    CHECK_FALSE(walk(api.list({.rows = "/rows", .trust = {.missing_next = true}}, tokens)).unproven());
}

} // namespace
} // namespace token_chain_test
