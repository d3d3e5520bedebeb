#include "support/replies.hpp"

namespace auth_test {
namespace {

using namespace check;

pagewalk::request first_request(const pagewalk::auth& how) {
    script http{one_row(1)};
    walk_keys(token_list(http, {.auth = how}));
    return http.requests().at(0);
}

TEST_CASE("each kind of credential goes to its place") {
    CHECK(first_request(pagewalk::bearer("t0ken\n")).headers.find("Authorization") == "Bearer t0ken");
    CHECK(!first_request(pagewalk::bearer("")).headers.find("Authorization"));
    CHECK(first_request(pagewalk::basic("a", "b")).headers.find("Authorization") == "Basic YTpi");
    CHECK(first_request(pagewalk::basic("ab", "c")).headers.find("Authorization") == "Basic YWI6Yw==");
    CHECK(first_request(pagewalk::basic("ab", "é")).headers.find("Authorization") == "Basic YWI6w6k=");
    CHECK(first_request(pagewalk::api_key(pagewalk::param::header("X-Key"), "k")).headers.find("x-key") ==
          "k");
    CHECK(first_request(pagewalk::api_key("k", "a+b")).url == base_url + "/r?k=a%2Bb");
}

TEST_CASE("a key that goes in the body needs a POST") {
    const pagewalk::auth how = pagewalk::api_key(pagewalk::param::body("/key"), "k");
    script http{ok("[]")};
    walk_keys(pagewalk::api(http, {.base_url = base_url, .auth = how})
                  .list({.body = "{}"}, pagewalk::single_page()));
    CHECK(http.requests().at(0).body == R"({"key":"k"})");
    is_error(failure([&] { return first_request(how); }), error_kind::bad_setting, "GET");
}

TEST_CASE("a line break in a header is refused before anything is sent") {
    script http;
    is_error(walk_failure(token_list(http, {.headers = {{"X-A", "1\r\nX-B: 2"}}})), error_kind::bad_setting,
             "line break");
    is_error(walk_failure(token_list(http, {.headers = {{"X-A: 1\n", "2"}}})), error_kind::bad_setting,
             "name");
    is_error(walk_failure(token_list(http, {.auth = pagewalk::bearer("a\nb")})), error_kind::bad_setting,
             "line break");
}

pagewalk::auth counting_tokens() {
    return pagewalk::refreshing_bearer([made = 0]() mutable { return "token-" + std::to_string(++made); });
}

TEST_CASE("a 401 refreshes the token and repeats the page") {
    script http{one_row(1, "t"), status(401), one_row(2, "u"), status(401), one_row(3)};
    CHECK(walk_keys(token_list(http, {.auth = counting_tokens()})) == "1 2 3");
    CHECK(http.requests().at(1).headers.find("Authorization") == "Bearer token-1");
    CHECK(http.requests().at(2).headers.find("Authorization") == "Bearer token-2");
    CHECK(http.requests().at(2).url == http.requests().at(1).url);
    CHECK(http.requests().at(4).headers.find("Authorization") == "Bearer token-3");
}

TEST_CASE("a second 401 for one page fails") {
    script http{one_row(1, "t"), status(401), status(401)};
    is_error(walk_failure(token_list(http, {.auth = counting_tokens()})), error_kind::denied, "401");
    CHECK(http.requests().size() == 3);
}

TEST_CASE("what the refresh hook throws reaches the caller") {
    const auto list = token_list(script(), {.auth = pagewalk::refreshing_bearer(
                                                []() -> std::string { throw std::domain_error("no"); })});
    CHECK_THROWS_AS(walk_keys(list), std::domain_error);
}

} // namespace
} // namespace auth_test
