#include "support/check.hpp"

#include <recipes/datasette.hpp>
#include <recipes/elasticsearch.hpp>
#include <recipes/github.hpp>
#include <recipes/json_api.hpp>
#include <recipes/json_server.hpp>
#include <recipes/relay.hpp>
#include <recipes/slack.hpp>
#include <recipes/stripe.hpp>

// The recipes that only list.
namespace recipe_lists_test {
namespace {

using namespace check;

std::string all_keys(const pagewalk::http_source& source) {
    return keys(pagewalk::rows(source, on_virtual_time()));
}

TEST_CASE("recipe: GitHub follows a link whose path differs from the first") {
    const std::string moved = base_url + "/repositories/42/issues?per_page=100&page=2";
    script http{ok(R"([{"id":9},{"id":8}])", {{"link", '<' + moved + R"(>; rel="next")"}}),
                ok(R"([{"id":7}])", {{"link", R"(</v9/repositories/42/issues?page=1>; rel="prev")"}})};
    CHECK(all_keys(recipes::github_list(http, base_url, "sesame", "repos/a/b/issues")) == "9 8 7");
    CHECK(http.requests().at(0).url == base_url + "/repos/a/b/issues?per_page=100");
    CHECK(http.requests().at(1).url == moved);
    CHECK(http.requests().at(1).headers.find("Authorization") == "Bearer sesame");
    CHECK(http.requests().at(1).headers.find("User-Agent").has_value());
}

TEST_CASE("recipe: Stripe goes on after the last id until has_more is false") {
    script http{ok(R"({"data":[{"id":"cus_c"},{"id":"cus_b"}],"has_more":true})"),
                ok(R"({"data":[{"id":"cus_a"}],"has_more":false})")};
    CHECK(all_keys(recipes::stripe_list(http, base_url, "sesame", "v1/customers")) == "cus_c cus_b cus_a");
    CHECK(http.requests().at(1).url == base_url + "/v1/customers?limit=100&starting_after=cus_b");
}

TEST_CASE("recipe: Stripe-Should-Retry overrides the status") {
    script http;
    const auto customers = recipes::stripe_list(http, base_url, "sesame", "v1/customers");
    const std::string body = R"({"error":{"code":"lock_timeout","message":"Busy."}})";
    SUBCASE("for another try") {
        http.then({409, {{"Stripe-Should-Retry", "true"}}, body})
            .then(ok(R"({"data":[{"id":"a"}],"has_more":false})"));
        CHECK(all_keys(customers) == "a");
    }
    SUBCASE("against one") {
        http.then({500, {{"Stripe-Should-Retry", "false"}}, body});
        is_error(failure([&] { return all_keys(customers); }), error_kind::refused, "lock_timeout");
    }
    SUBCASE("and without it the status decides") {
        http.then({500, {}, body}).then({409, {}, body});
        CHECK(failure([&] { return all_keys(customers); }).details().status == 409);
    }
}

TEST_CASE("recipe: Slack goes on past a short page, and ends at a missing, null or empty cursor") {
    for (const std::string end :
         {"", R"(,"response_metadata":{"next_cursor":null})", R"(,"response_metadata":{"next_cursor":""})"}) {
        script http{ok(R"({"ok":true,"channels":[{"id":"C1"}],"response_metadata":{"next_cursor":"dG8+="}})"),
                    ok(R"({"ok":true,"channels":[{"id":"C2"}])" + end + '}')};
        CHECK(all_keys(recipes::slack_channels(http, base_url, "sesame")) == "C1 C2");
        CHECK(http.requests().at(1).url.ends_with("cursor=dG8%2B%3D"));
    }
}

TEST_CASE("recipe: Slack's error inside a 200 is retried only if it may pass") {
    script http{ok(R"({"ok":false,"error":"internal_error"})"), ok(R"({"ok":false,"error":"invalid_auth"})")};
    const auto problem = failure([&] { return all_keys(recipes::slack_channels(http, base_url, "sesame")); });
    CHECK(problem.details().code == "invalid_auth");
    CHECK(http.requests().size() == 2);
}

TEST_CASE("recipe: Relay posts the end cursor among the variables") {
    script http{ok(R"({"data":{"products":{"edges":[{"node":{"id":"p1"}}],)"
                   R"("pageInfo":{"endCursor":"a\"b","hasNextPage":true}}}})"),
                ok(R"({"data":{"products":{"edges":[{"node":{"id":"p2"}}],)"
                   R"("pageInfo":{"endCursor":"c","hasNextPage":false}}}})")};
    CHECK(all_keys(recipes::relay_products(http, base_url, "sesame")) == "p1 p2");
    CHECK(http.requests().at(0).method == "POST");
    CHECK(contains(http.requests().at(0).body, R"("variables":{"n":100})"));
    CHECK(contains(http.requests().at(1).body, R"("at":"a\"b")"));
    CHECK(contains(http.requests().at(1).body, "products(first: $n, after: $at)"));
}

TEST_CASE("recipe: GraphQL errors inside a 200 fail the walk, even beside rows") {
    for (const std::string data :
         {"null", R"({"products":{"edges":[{"node":{"id":"p1"}}],"pageInfo":{"hasNextPage":false}}})",
          R"({"products":{"edges":[{"node":null}],"pageInfo":{"hasNextPage":false}}})"}) {
        script http;
        http.then(ok(R"({"errors":[{"message":"too costly"}],"data":)" + data + '}'), 3);
        is_error(failure([&] { return all_keys(recipes::relay_products(http, base_url, "sesame")); }),
                 error_kind::refused, "too costly");
    }
}

TEST_CASE("recipe: JSON:API follows absolute, relative and href links, through an empty page") {
    script http{ok(R"({"data":[{"type":"cat","id":"1"}],"links":{"next":")" + base_url + R"(/pets?p=2"}})"),
                ok(R"({"data":[],"links":{"next":"?p=3"}})"),
                ok(R"({"data":[{"type":"dog","id":"1"}],"links":{"next":{"href":"/v9/pets?p=4"}}})"),
                ok(R"({"data":[],"links":{"next":null}})")};
    CHECK(all_keys(recipes::json_api_list(http, base_url, "pets")) == "cat/1 dog/1");
    CHECK(http.requests().at(0).headers.find("Accept") == "application/vnd.api+json");
    CHECK(http.requests().at(2).url == base_url + "/pets?p=3");
    CHECK(http.requests().at(3).url == base_url + "/pets?p=4");
}

TEST_CASE("recipe: Elasticsearch gets its 64-bit sort values back exactly") {
    script http{
        ok(R"({"timed_out":false,"hits":{"hits":[{"_index":"x","_id":"a","sort":[9007199254740993]}]}})"),
        ok(R"({"timed_out":false,"hits":{"hits":[{"_index":"y","_id":"a","sort":[18446744073709551615]}]}})"),
        ok(R"({"timed_out":false,"hits":{"hits":[]}})")};
    CHECK(all_keys(recipes::elasticsearch_hits(http, base_url, "logs")) == "x/a y/a");
    CHECK(http.requests().at(0).url == base_url + "/logs/_search?allow_partial_search_results=false");
    CHECK_FALSE(contains(http.requests().at(0).body, "search_after"));
    CHECK(contains(http.requests().at(1).body, R"("search_after":[9007199254740993])"));
    CHECK(contains(http.requests().at(2).body, R"("search_after":[18446744073709551615])"));
}

TEST_CASE("recipe: an Elasticsearch page that timed out is not the end") {
    script http{ok(R"({"timed_out":true,"hits":{"hits":[]}})"),
                ok(R"({"timed_out":false,"hits":{"hits":[{"_index":"x","_id":"a","sort":[1]}]}})"),
                ok(R"({"timed_out":false,"hits":{"hits":[]}})")};
    CHECK(all_keys(recipes::elasticsearch_hits(http, base_url, "logs")) == "x/a");
}

TEST_CASE("recipe: Datasette sends its keyset token back") {
    script http{ok(R"({"rows":[{"id":1},{"id":2}],"next":"2"})"), ok(R"({"rows":[{"id":5}],"next":null})")};
    CHECK(all_keys(recipes::datasette_table(http, base_url, "zoo", "pets")) == "1 2 5");
    CHECK(http.requests().at(1).url == base_url + "/zoo/pets.json?_shape=objects&_size=100&_next=2");
}

TEST_CASE("recipe: json-server's single page, whose Link is empty, takes one request") {
    script http{ok(R"([{"id":1},{"id":2}])", {{"Link", ""}, {"X-Total-Count", "2"}})};
    CHECK(all_keys(recipes::json_server_list(http, base_url, "posts")) == "1 2");
    CHECK(http.requests().at(0).url == base_url + "/posts?_page=1&_limit=100");
}

TEST_CASE("recipe: json-server's pages overlap, so a deletion hides no row") {
    const auto page = [](int first, int last, const char* total) {
        std::string rows;
        for (int id = first; id <= last; ++id)
            rows += (id == first ? R"([{"id":)" : R"(,{"id":)") + std::to_string(id) + '}';
        return ok(rows + ']', {{"X-Total-Count", total}});
    };
    // Row 1 of 120 goes after the first request.
    const auto serve = [&page](const pagewalk::request& question) {
        if (contains(question.url, "_page=1&"))
            return page(1, 100, "120");
        const int number = std::stoi(question.url.substr(question.url.find("_page=") + 6));
        const int size = std::stoi(question.url.substr(question.url.find("_limit=") + 7));
        return page(((number - 1) * size) + 2, std::min((number * size) + 1, 120), "119");
    };
    CHECK(std::ranges::distance(pagewalk::rows(recipes::json_server_list(serve, base_url, "posts"))) == 120);
}

} // namespace
} // namespace recipe_lists_test
