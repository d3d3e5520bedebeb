#include <support/paging.hpp>

namespace durable_cursor_test {
namespace {
using namespace check;

pagewalk::http_source feed(script& http,
                           const pagewalk::endpoint& where = {.rows = "/rows", .more = "/more"}) {
    return changes(api_of(http).list(where, pagewalk::by_durable_token({.next = "/cursor", .param = "c"})),
                   pagewalk::durable_cursor());
}

pagewalk::checkpoint token(script& http, const char* text) {
    return {feed(http).stream(), "durable_cursor", text};
}

TEST_CASE("every page's token is saved, the last one's too") {
    script http{rows_reply("A", R"("cursor":"y","more":true)"),
                rows_reply("B", R"("cursor":"z","more":false)")};
    CHECK(walk(feed(http)).trail == "A [y] B [z]");
}

TEST_CASE("an empty page's token is saved") {
    script http{rows_reply("", R"("cursor":"t9","more":false)")};
    CHECK(walk(feed(http), token(http, "t1")).trail == "[t9]");
    CHECK(query_of(http.requests().at(0)) == "c=t1");
}

TEST_CASE("a missing token keeps the old one") {
    script http{rows_reply("A", R"("cursor":null,"more":false)")};
    CHECK(walk(feed(http), token(http, "t1")).mark() == "t1");
}

TEST_CASE("with no flag, an empty page that gives its token back is the end") {
    script http{rows_reply("", R"("cursor":"y")"), rows_reply("A", R"("cursor":"z")"),
                rows_reply("", R"("cursor":"z")")};
    CHECK(walk(feed(http, {.rows = "/rows"})).trail == "[y] A [z]");
}

TEST_CASE("a total that counts the whole list does not hold a later run's token back") {
    script http{rows_reply("C", R"("cursor":"z","total":3)"), rows_reply("", R"("cursor":"z","total":3)")};
    const auto seen = walk(feed(http, {.rows = "/rows", .total = "/total"}), token(http, "y"));
    CHECK(seen.trail == "C [z]");
    CHECK_FALSE(seen.unproven());
}

TEST_CASE("an expired token is an error of its own, and is not retried") {
    script http{{.status = 410}};
    fails(attempt(feed(http), token(http, "t1")), error_kind::expired);
}

} // namespace
} // namespace durable_cursor_test
