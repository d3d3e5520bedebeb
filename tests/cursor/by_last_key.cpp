#include <support/paging.hpp>

namespace by_last_key_test {
namespace {
using namespace check;
using pagewalk::by_last_key;

const pagewalk::endpoint bare{.rows = "/rows"};

TEST_CASE("a short page is not the end, and an empty one is") {
    script http{rows_reply("A B"), rows_reply("C"), rows_reply("")};
    CHECK(walk(api_of(http).list(bare, by_last_key({.param = "after"}))).keys == "A B C");
    CHECK(query_of(http.requests().at(2)) == "after=C");
}

TEST_CASE("an error for a deleted last row is never a normal end") {
    for (const int status : {400, 404}) {
        script http{rows_reply("A B"), {.status = status, .body = R"({"message":"no such row: B"})"}};
        fails(attempt(api_of(http).list(bare, by_last_key({.param = "after", .size_param = "limit"}))),
              error_kind::refused, "no such row");
    }
}

TEST_CASE("sort values keep their JSON type in a body") {
    script http{ok(R"({"rows":[{"id":1,"sort":[17,"x"]}]})"), rows_reply("")};
    walk(api_of(http).list({.body = "{}", .rows = "/rows"},
                           by_last_key({.param = pagewalk::param::body("/search_after"), .last = "/sort"})));
    CHECK(http.requests().at(1).body == R"({"search_after":[17,"x"]})");
}

TEST_CASE("a server that ignores the key is an error") {
    script http;
    http.then(rows_reply("A B"), 2);
    fails(attempt(api_of(http).list(bare, by_last_key({.param = "after"}))), error_kind::no_progress,
          "loops");
}

TEST_CASE("a function source is given the last key") {
    const auto source = pagewalk::source(
        [](const pagewalk::position& from) {
            const int last = std::stoi(from.token.value_or("0"));
            return last < 4 ? std::vector{last + 1, last + 2} : std::vector<int>();
        },
        by_last_key());
    CHECK(keys(pagewalk::rows(source)) == "1 2 3 4");
}

} // namespace
} // namespace by_last_key_test
