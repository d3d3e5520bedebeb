#include <support/paging.hpp>

namespace by_link_test {
namespace {
using namespace check;
using pagewalk::by_link;

const pagewalk::endpoint listed{.path = "r", .query = {{"n", "2"}}, .rows = "/rows"};

TEST_CASE("a Link header is followed unchanged") {
    script http{rows_reply("A", "", {{"Link", R"(</r?ids=4,5&p=b>; rel="next", </r?p=9>; rel="last")"}}),
                rows_reply("B", "", {{"Link", R"(</r?p=1>; rel="prev")"}})};
    CHECK(walk(api_of(http).list(listed, by_link({.size_param = "per_page"}))).keys == "A B");
    CHECK(http.requests().at(0).url == base_url + "/r?n=2&per_page=100");
    CHECK(http.requests().at(1).url == "https://api.example/r?ids=4,5&p=b");
}

TEST_CASE("a link in the body is a string or has an href") {
    script http{rows_reply("A", R"("next":"?n=2&p=2")"), rows_reply("B", R"("next":{"href":"r?p=3"})"),
                rows_reply("C", R"("next":{"href":null})")};
    CHECK(walk(api_of(http).list(listed, by_link({.next = "/next"}))).keys == "A B C");
    CHECK(http.requests().at(1).url == base_url + "/r?n=2&p=2");
    CHECK(http.requests().at(2).url == base_url + "/r?p=3");
}

TEST_CASE("a next object without an href is an error, not the end") {
    script http;
    http.then(rows_reply("A", R"("next":{"url":"?p=2"})"), 3);
    fails(attempt(api_of(http).list(listed, by_link({.next = "/next"}))), error_kind::bad_reply, "href");
}

TEST_CASE("a link to its own page is an error") {
    script http;
    http.then(rows_reply("A", R"("next":"?p=2")"), 2);
    fails(attempt(api_of(http).list(listed, by_link({.next = "/next"}))), error_kind::no_progress, "loops");
}

} // namespace
} // namespace by_link_test
