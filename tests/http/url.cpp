#include "support/replies.hpp"

namespace url_test {
namespace {

using namespace check;

using pagewalk::detail::origin_of;

TEST_CASE("references resolve against the request's URL") {
    const auto resolve = [](const char* reference) {
        return pagewalk::detail::resolve_url("https://h/a/b?q=1", reference);
    };
    CHECK(resolve("c") == "https://h/a/c");
    CHECK(resolve("?p=2") == "https://h/a/b?p=2");
    CHECK(resolve("../../../c/./d/..") == "https://h/c/");
    CHECK(resolve("//g/x#part") == "https://g/x");
    CHECK(resolve(" /x y?t=a%2Bb&u=é/../ ") == "https://h/x%20y?t=a%2Bb&u=%C3%A9/../");
    CHECK(resolve("?t=10:30") == "https://h/a/b?t=10:30");
}

TEST_CASE("an origin ignores case and the default port, and nothing else") {
    CHECK(origin_of("HTTPS://Api.Example:443/x") == origin_of("https://api.example"));
    CHECK(origin_of("http://[::1]:81?x") == "http://[::1]:81");
    for (const char* url :
         {"ftp://h", "https:///x", "https://u@h", "https://h:99999", "https://h%2Eg", "h/x"})
        CHECK(origin_of(url).empty());
}

TEST_CASE("the base URL's path is kept, with or without a last slash") {
    for (const std::string& base : {base_url, base_url + "/"}) {
        script http{one_row(1)};
        walk_keys(token_list(http, {.base_url = base}));
        CHECK(http.requests().at(0).url == "https://api.example/v9/r");
    }
    CHECK(pagewalk::detail::join_url("https://h/v9?k=1", "/r?c=#2") == "https://h/v9/r?k=1&c=%232");
}

TEST_CASE("a base URL that is no web address is refused without its password") {
    for (const char* base : {"https://me:hunter22@h/v9", "https://me:hun/ter22@h", "me:hunter22@h"}) {
        const pagewalk::error problem = failure([&] { return token_list(script(), {.base_url = base}); });
        is_error(problem, error_kind::bad_setting, "base URL");
        CHECK(!contains(problem.what(), "ter22"));
    }
}

TEST_CASE("a next link is requested as it is, with nothing appended") {
    script http{ok(R"([{"id":1}])", {{"Link", R"(</r?ids=7,8&n=2&&p=b>; rel="next")"}}), ok("[]")};
    walk_keys(
        pagewalk::api(http, {.base_url = base_url})
            .list({.path = "r", .query = {{"f", "x"}}}, pagewalk::by_link({.size_param = "n", .size = 2})));
    CHECK(http.requests().at(0).url == base_url + "/r?f=x&n=2");
    CHECK(http.requests().at(1).url == "https://api.example/r?ids=7,8&n=2&&p=b");
}

TEST_CASE("a token is sent back exactly") {
    script http{one_row(1, R"(a+b\/c=\u0026)"), ok(R"({"rows":[],"next":123456789012345678901234567890})"),
                one_row(2)};
    CHECK(walk_keys(token_list(http)) == "1 2");
    CHECK(http.requests().at(1).url == base_url + "/r?cursor=a%2Bb%2Fc%3D%26");
    CHECK(http.requests().at(2).url == base_url + "/r?cursor=123456789012345678901234567890");
}

TEST_CASE("an id stays one path segment") {
    CHECK(pagewalk::path("users", "a/b?c#d", 7) == "users/a%2Fb%3Fc%23d/7");
    CHECK(pagewalk::path("users", "..", ".") == "users/%2E%2E/%2E");
    is_error(failure([] { return pagewalk::path("users", ""); }), error_kind::bad_setting, "empty");
}

} // namespace
} // namespace url_test
