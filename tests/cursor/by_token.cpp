#include <support/paging.hpp>

namespace by_token_test {
namespace {
using namespace check;
using pagewalk::by_token;
using pagewalk::endpoint;
using pagewalk::param;

const endpoint bare{.rows = "/rows"};
const endpoint flagged{.rows = "/rows", .more = "/more"};
const by_token usual({.next = "/next", .param = "cursor"});

TEST_CASE("an empty, null, false or missing token is the end") {
    for (const char* end : {R"("next":"")", R"("next":null)", R"("next":false)", ""}) {
        script http{rows_reply("A", R"("next":"p")"), rows_reply("B", end)};
        const auto seen = walk(api_of(http).list(bare, usual));
        CHECK(seen.keys == "A B");
        CHECK(seen.report.completeness == pagewalk::completeness::server_cursor);
    }
}

TEST_CASE("an empty page with a token goes on") {
    script http{rows_reply("", R"("next":"p")"), rows_reply("", R"("next":"q")"), rows_reply("A")};
    CHECK(walk(api_of(http).list(bare, usual)).keys == "A");
}

TEST_CASE("a flag ends the walk though there is a token") {
    script http{rows_reply("A", R"("next":"z","more":false)")};
    CHECK(walk(api_of(http).list(flagged, usual)).keys == "A");
}

TEST_CASE("a flag that promises more without a token is an error") {
    script http{rows_reply("A", R"("more":true)")};
    fails(attempt(api_of(http).list(flagged, usual)), error_kind::bad_reply, "no token");
}

TEST_CASE("tokens that cycle are an error") {
    script http{rows_reply("A", R"("next":"p")"), rows_reply("B", R"("next":"q")"),
                rows_reply("C", R"("next":"p")")};
    fails(attempt(api_of(http).list(bare, usual)), error_kind::no_progress, "loops");
}

TEST_CASE("a cycle longer than the memory of tokens is found too") {
    const auto source = pagewalk::source(
        [](const pagewalk::position& from) {
            return pagewalk::page<std::uint64_t>{{from.page}, std::to_string(from.page % 5000)};
        },
        by_token());
    is_error(failure([&] { return keys(pagewalk::rows(source)); }), error_kind::no_progress, "loops");
}

TEST_CASE("fresh tokens that all give the same rows are an error") {
    auto http = [n = 0](const pagewalk::request&) mutable {
        return rows_reply("A B", R"("next":)" + std::to_string(++n));
    };
    fails(attempt(api_of(http).list(bare, usual)), error_kind::broken_contract, "ignores the position");
}

TEST_CASE("endless empty pages are an error") {
    auto http = [n = 0](const pagewalk::request&) mutable {
        return rows_reply("", R"("next":)" + std::to_string(++n));
    };
    is_error(
        failure([&] { return keys(pagewalk::rows(api_of(http).list(bare, usual), {.max_idle_pages = 9})); }),
        error_kind::no_progress, "max_idle_pages");
}

TEST_CASE("a filter that drops a whole page does not end the walk") {
    script http{rows_reply("A B", R"("next":"p")"), rows_reply("C")};
    CHECK(keys(pagewalk::rows(api_of(http).list(bare, usual)) |
               std::views::filter([](const pagewalk::row& row) { return row.key() == "C"; })) == "C");
}

TEST_CASE("an empty first token differs from none") {
    script http{rows_reply("A"), rows_reply("A")};
    walk(api_of(http).list(bare, by_token({.next = "/next", .param = "cursor", .first = ""})));
    walk(api_of(http).list(bare, usual));
    CHECK(query_of(http.requests().at(0)) == "cursor=");
    CHECK(query_of(http.requests().at(1)).empty());
}

TEST_CASE("a token goes back exactly, in a query, a header or a body") {
    script http{rows_reply("A", R"("next":"q+w/e=")", {{"X-Next", "hx"}}), rows_reply("B")};
    SUBCASE("query") {
        walk(api_of(http).list(bare, usual));
        CHECK(query_of(http.requests().at(1)) == "cursor=q%2Bw%2Fe%3D");
    }
    SUBCASE("header") {
        walk(api_of(http).list(
            bare, by_token({.next = pagewalk::field::header("X-Next"), .param = param::header("X-From")})));
        CHECK_FALSE(http.requests().at(0).headers.find("X-From"));
        CHECK(http.requests().at(1).headers.find("X-From") == "hx");
    }
    SUBCASE("body") {
        walk(api_of(http).list({.body = R"({"variables":{"after":null}})", .rows = "/rows"},
                               by_token({.next = "/next", .param = param::body("/variables/after")})));
        CHECK(http.requests().at(1).method == "POST");
        CHECK(http.requests().at(1).body == R"({"variables":{"after":"q+w/e="}})");
    }
}

TEST_CASE("a token that is a very large integer is exact") {
    script http{rows_reply("A", R"("next":123456789012345678901234567890)"), rows_reply("B")};
    walk(api_of(http).list(bare, usual));
    CHECK(query_of(http.requests().at(1)) == "cursor=123456789012345678901234567890");
}

TEST_CASE("with until_empty, only an empty page ends") {
    script http{rows_reply("A", R"("next":"p")"), rows_reply("", R"("next":"q")")};
    CHECK(
        walk(api_of(http).list(bare, by_token({.next = "/next", .param = "c", .until_empty = true}))).keys ==
        "A");
}

TEST_CASE("a refused size is lowered") {
    script http{{.status = 400, .body = R"({"message":"limit must be 1-25"})"}, rows_reply("A")};
    walk(api_of(http).list(bare, by_token({.next = "/next", .param = "c", .size_param = "limit"})));
    CHECK(query_of(http.requests().at(1)) == "limit=25");
}

} // namespace
} // namespace by_token_test
