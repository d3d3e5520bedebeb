#include "support/replies.hpp"

namespace origins_test {
namespace {

using namespace check;

pagewalk::response moved(int code, const std::string& to) {
    return status(code, {{"Location", to}});
}

pagewalk::api_settings signed_in(pagewalk::origin_rules rules = {}) {
    return {.auth = pagewalk::bearer("s3cret-token"),
            .headers = {{"X-Tenant", "7"}},
            .traffic = {.origins = std::move(rules)}};
}

TEST_CASE("a link or redirect to another origin is refused and never asked") {
    for (const std::string url :
         {"https://other.example/r", "http://api.example/r", "https://api.example:8443/r",
          "//other.example/r", "https://api.example@other.example/r", "https://api.example.other.example/r",
          "ftp://api.example/r"}) {
        for (const pagewalk::response& first : {one_row(1, url), moved(302, url)}) {
            script http{first};
            is_error(walk_failure(link_list(http, signed_in())), error_kind::foreign_origin,
                     "`origins.allowed`");
            CHECK(http.requests().size() == 1);
        }
    }
}

TEST_CASE("an allowed origin gets no credentials, and home gets them again") {
    script http{moved(307, "https://cdn.example/a"), one_row(1, "b"), one_row(2, base_url + "/c"),
                one_row(3)};
    CHECK(walk_keys(link_list(http, signed_in({.allowed = {"https://cdn.example"}}))) == "1 2 3");
    CHECK(http.requests().at(2).url == "https://cdn.example/b");
    for (const pagewalk::request& sent : http.requests()) {
        CHECK(sent.headers.find("Authorization").has_value() == sent.url.starts_with(base_url));
        CHECK(sent.headers.find("X-Tenant").has_value() == sent.url.starts_with(base_url));
    }
}

TEST_CASE("a key that the server copies into a link does not follow it away") {
    for (const pagewalk::auth& how :
         {pagewalk::api_key("k", "s3cret-token"), pagewalk::bearer("s3cret-token")}) {
        const std::string url = "https://cdn.example/a?k=s3cret-token&p=b";
        for (const pagewalk::response& first : {one_row(1, url), moved(302, url)}) {
            script http{first, one_row(2)};
            walk_keys(
                link_list(http, {.auth = how, .traffic = {.origins = {.allowed = {"https://cdn.example"}}}}));
            CHECK(http.requests().at(1).url == "https://cdn.example/a?p=b");
        }
    }
}

TEST_CASE("a 401 from another origin refreshes nothing") {
    script http{moved(302, "https://cdn.example/a"), status(401)};
    is_error(walk_failure(link_list(http, {.auth = pagewalk::refreshing_bearer([] { return "token"; }),
                                           .traffic = {.origins = {.allowed = {"https://cdn.example"}}}})),
             error_kind::denied);
}

TEST_CASE("rebase asks home for a foreign link's path and query") {
    script http{one_row(1, "http://backend.example:8000/v9/r?p=b"), one_row(2)};
    CHECK(walk_keys(link_list(http, signed_in({.rebase = true}))) == "1 2");
    CHECK(http.requests().at(1).url == base_url + "/r?p=b");
    CHECK(http.requests().at(1).headers.find("Authorization") == "Bearer s3cret-token");
}

TEST_CASE("a redirect at home is followed with the credentials") {
    for (const int code : {301, 302, 303, 307, 308}) {
        script http{moved(code, "HTTPS://API.example:443/v10/r"), one_row(1)};
        CHECK(walk_keys(link_list(http, signed_in())) == "1");
        CHECK(http.requests().at(1).headers.find("Authorization") == "Bearer s3cret-token");
    }
}

TEST_CASE("a redirect never drops a POST's body, unless it is a 303") {
    const auto post = [](script& http) {
        return pagewalk::api(http, {.base_url = base_url})
            .list({.body = R"({"q":1})"}, pagewalk::single_page());
    };
    script kept{moved(308, "/b"), moved(303, "/c"), ok("[]")};
    walk_keys(post(kept));
    CHECK(kept.requests().at(1).method + kept.requests().at(1).body == R"(POST{"q":1})");
    CHECK(kept.requests().at(2).method + kept.requests().at(2).body == "GET");
    script refused{moved(302, "/b")};
    is_error(walk_failure(post(refused)), error_kind::refused, "302");
}

} // namespace
} // namespace origins_test
