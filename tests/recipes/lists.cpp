#include "forms.hpp"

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

using namespace recipe_forms;

struct listed {
    site server;
    pagewalk::any_transport http = std::ref(server);

    pagewalk::http_source both(const pagewalk::http_source& in_code, const char* file,
                               const char* list) const {
        return either(in_code, described(file, http).source(list));
    }
    [[nodiscard]] pagewalk::http_source github() const {
        return both(recipes::github_list(http, base_url, "sesame", "repos/octocat/hello-world/issues"),
                    "github", "issues");
    }
    [[nodiscard]] pagewalk::http_source stripe() const {
        return both(recipes::stripe_list(http, base_url, "sesame", "v1/customers"), "stripe", "customers");
    }
    [[nodiscard]] pagewalk::http_source slack() const {
        return both(recipes::slack_channels(http, base_url, "sesame"), "slack", "channels");
    }
    [[nodiscard]] pagewalk::http_source relay() const {
        return both(recipes::relay_products(http, base_url, "sesame"), "relay", "products");
    }
    [[nodiscard]] pagewalk::http_source elasticsearch() const {
        return both(recipes::elasticsearch_hits(http, base_url, "logs"), "elasticsearch", "logs");
    }
};

std::string all_keys(const pagewalk::http_source& source) {
    return keys(pagewalk::rows(source, on_virtual_time()));
}

TEST_CASE_FIXTURE(listed, "recipe: GitHub follows a link whose path differs from the first") {
    const std::string moved = "/repositories/42/issues?per_page=100&page=2";
    server.on("", {ok(R"([{"id":9},{"id":8}])", {{"link", '<' + base_url + moved + R"(>; rel="next")"}})})
        .on("&page=2",
            {ok(R"([{"id":7}])", {{"link", R"(</v9/repositories/42/issues?page=1>; rel="prev")"}})});
    CHECK(all_keys(github()) == "9 8 7");
    CHECK(server.saw("/repos/octocat/hello-world/issues?per_page=100") !=
          server.saw("/repos/octocat/hello-world/issues?state=all&per_page=100"));
    CHECK(server.saw(moved));
    CHECK(server.requests.back().headers.find("Authorization") == "Bearer sesame");
    CHECK(server.requests.back().headers.find("User-Agent").has_value());
}

TEST_CASE_FIXTURE(listed, "recipe: GitHub's commits have no id, and an empty list may be a 204") {
    const auto source = github();
    server.on("", R"([{"sha":"9f"}])");
    CHECK(all_keys(source) == "9f");
    server.on("", R"([{"sha":"9f","filename":"a"},{"sha":"9f","filename":"b"},{"sha":"9f","path":"c"}])");
    CHECK(all_keys(source) == "a b c");
    server.on("", {pagewalk::response{204}});
    CHECK(all_keys(source).empty());
}

TEST_CASE_FIXTURE(listed,
                  "recipe: GitHub's description lists closed issues too, and waits out a rate limit") {
    const auto waited_after = [&](const pagewalk::response& refusal) {
        server.on("", {refusal, ok(R"([{"id":1}])")});
        auto all = pagewalk::rows(described("github", http).source("issues"), on_virtual_time());
        CHECK(keys(all) == "1");
        return all.report().waited;
    };
    CHECK(waited_after({403, {{"retry-after", "90"}}, "{}"}) >= 90s);
    CHECK(server.saw("/repos/octocat/hello-world/issues?state=all&per_page=100"));
    CHECK(waited_after({429, {}, "{}"}) >= 1min);
    CHECK(waited_after({403,
                        {{"Date", "Wed, 01 May 2024 12:00:00 GMT"},
                         {"x-ratelimit-remaining", "0"},
                         {"x-ratelimit-reset", "1714567200"}},
                        "{}"}) >= 40min);
    is_error(failure([&] { return waited_after({403, {{"x-ratelimit-remaining", "7"}}, "{}"}); }),
             error_kind::denied);
}

TEST_CASE_FIXTURE(listed, "recipe: Stripe goes on after the last id until has_more is false") {
    server.on("", R"({"data":[{"id":"cus_c"},{"id":"cus_b"}],"has_more":true})")
        .on("starting_after", R"({"data":[{"id":"cus_a"}],"has_more":false})");
    CHECK(all_keys(stripe()) == "cus_c cus_b cus_a");
    CHECK(server.saw("/v1/customers?limit=100&starting_after=cus_b"));
}

TEST_CASE_FIXTURE(listed, "recipe: Stripe-Should-Retry overrides the status, which decides without it") {
    const auto customers = stripe();
    const std::string body = R"({"error":{"code":"lock_timeout","message":"Busy."}})";
    const pagewalk::response fine = ok(R"({"data":[{"id":"a"}],"has_more":false})");
    server.on("", {{409, {{"Stripe-Should-Retry", "true"}}, body}, fine});
    CHECK(all_keys(customers) == "a");
    server.on("", {{500, {{"Stripe-Should-Retry", "false"}}, body}, fine});
    is_error(failure([&] { return all_keys(customers); }), error_kind::refused, "lock_timeout");
    server.on("", {{500, {}, body}, {409, {}, body}, fine});
    CHECK(failure([&] { return all_keys(customers); }).details().status == 409);
}

TEST_CASE_FIXTURE(
    listed, "recipe: Slack asks for private channels too, and ends at a missing, null or empty cursor") {
    const auto channels = slack();
    server.on("", R"({"ok":true,"channels":[{"id":"C1"}],"response_metadata":{"next_cursor":"dG8+="}})");
    for (const std::string end :
         {"", R"(,"response_metadata":{"next_cursor":null})", R"(,"response_metadata":{"next_cursor":""})"}) {
        server.on("cursor=", R"({"ok":true,"channels":[{"id":"C2"}])" + end + '}');
        CHECK(all_keys(channels) == "C1 C2");
    }
    CHECK(
        server.saw("/conversations.list?types=public_channel%2Cprivate_channel&limit=100&cursor=dG8%2B%3D"));
}

TEST_CASE_FIXTURE(listed, "recipe: Slack's error inside a 200 is retried only if it may pass") {
    const auto channels = slack();
    for (const std::string code : {"internal_error", "fatal_error", "service_unavailable", "ratelimited"}) {
        server.on("", {ok(R"({"ok":false,"error":")" + code + "\"}"),
                       ok(R"({"ok":false,"error":"invalid_auth"})")});
        const auto problem = failure([&] { return all_keys(channels); });
        CHECK(problem.details().code == "invalid_auth");
        CHECK(problem.details().report.requests == 2);
    }
}

TEST_CASE_FIXTURE(listed, "recipe: Relay posts the end cursor among the variables") {
    server
        .on(R"("variables":{"n":100})", R"({"data":{"products":{"edges":[{"node":{"id":"p1"}}],)"
                                        R"("pageInfo":{"endCursor":"a\"b","hasNextPage":true}}}})")
        .on(R"("at":"a\"b")", R"({"data":{"products":{"edges":[{"node":{"id":"p2"}}],)"
                              R"("pageInfo":{"endCursor":"c","hasNextPage":false}}}})");
    CHECK(all_keys(relay()) == "p1 p2");
    CHECK(server.requests.back().method == "POST");
    CHECK(contains(server.requests.back().body, "products(first: $n, after: $at)"));
}

TEST_CASE_FIXTURE(listed, "recipe: GraphQL errors inside a 200 fail the walk, even beside rows") {
    const auto products = relay();
    for (const std::string data :
         {"null", R"({"products":{"edges":[{"node":{"id":"p1"}}],"pageInfo":{"hasNextPage":false}}})",
          R"({"products":{"edges":[{"node":null}],"pageInfo":{"hasNextPage":false}}})"}) {
        server.on("", R"({"errors":[{"message":"too costly"}],"data":)" + data + '}');
        is_error(failure([&] { return all_keys(products); }), error_kind::refused, "too costly");
    }
}

TEST_CASE_FIXTURE(listed,
                  "recipe: JSON:API follows absolute, relative and href links, through an empty page") {
    server.on("", R"({"data":[{"type":"cat","id":"1"}],"links":{"next":")" + base_url + R"(/pets?p=2"}})")
        .on("/v9/pets?p=2", R"({"data":[],"links":{"next":"?p=3"}})")
        .on("/v9/pets?p=3", R"({"data":[{"type":"dog","id":"1"}],"links":{"next":{"href":"/v9/pets?p=4"}}})")
        .on("/v9/pets?p=4", R"({"data":[],"links":{"next":null}})");
    CHECK(all_keys(both(recipes::json_api_list(http, base_url, "pets"), "json_api", "pets")) ==
          "cat/1 dog/1");
    CHECK(server.requests.at(0).headers.find("Accept") == "application/vnd.api+json");
    CHECK(server.saw("/pets?p=4"));
}

TEST_CASE_FIXTURE(listed,
                  "recipe: Elasticsearch gets its 64-bit sort values back exactly, and keys by index too") {
    server
        .on("", R"({"timed_out":false,"hits":{"hits":[{"_index":"x","_id":"a","sort":[9007199254740993]}]}})")
        .on(R"("search_after":[9007199254740993])",
            R"({"timed_out":false,"hits":{"hits":[{"_index":"y","_id":"a","sort":[18446744073709551615]}]}})")
        .on(R"("search_after":[18446744073709551615])", R"({"timed_out":false,"hits":{"hits":[]}})");
    CHECK(all_keys(elasticsearch()) == "x/a y/a");
    CHECK(server.saw("/logs/_search?allow_partial_search_results=false"));
    CHECK_FALSE(contains(server.requests.at(0).body, "search_after"));
}

TEST_CASE_FIXTURE(listed, "recipe: an Elasticsearch page that timed out is not the end") {
    server
        .on("", {ok(R"({"timed_out":true,"hits":{"hits":[]}})"),
                 ok(R"({"timed_out":false,"hits":{"hits":[{"_index":"x","_id":"a","sort":[1]}]}})")})
        .on("search_after", R"({"timed_out":false,"hits":{"hits":[]}})");
    CHECK(all_keys(elasticsearch()) == "x/a");
}

TEST_CASE_FIXTURE(listed, "recipe: Datasette sends its keyset token back") {
    const std::string stamp = R"(,"updated":"2024-05-01 09:00:00"})";
    server.on("", R"({"rows":[{"id":1)" + stamp + R"(,{"id":2)" + stamp + R"(],"next":"2"})")
        .on("_next=2", R"({"rows":[{"id":5)" + stamp + R"(],"next":null})");
    CHECK(all_keys(recipes::datasette_table(http, base_url, "shop", "items")) == "1 2 5");
    server.requests.clear();
    CHECK(all_keys(both(recipes::datasette_changes(http, base_url, "shop", "items"), "datasette", "items")) ==
          "1 2 5");
    CHECK(server.saw("/shop/items.json?_shape=objects&_size=100&_next=2"));
}

TEST_CASE("recipe: json-server's pages overlap, so a deletion hides no row") {
    int first = 1; // Row 1 of 120 goes after the first request.
    const auto serve = [&first](const pagewalk::request& question) {
        const int size = std::stoi(*pagewalk::testing::query_value(question, "_limit"));
        const int start =
            first + ((std::stoi(*pagewalk::testing::query_value(question, "_page")) - 1) * size);
        std::string rows;
        for (int id = start; id < std::min(start + size, 121); ++id)
            rows += (id == start ? R"({"id":)" : R"(,{"id":)") + std::to_string(id) + '}';
        return ok('[' + rows + ']',
                  {{"Link", ""}, {"X-Total-Count", std::to_string(121 - std::exchange(first, 2))}});
    };
    const auto posts = either(recipes::json_server_list(serve, base_url, "posts"),
                              described("json_server", serve).source("posts"));
    CHECK(std::ranges::distance(pagewalk::rows(posts)) == 120);
}

} // namespace
} // namespace recipe_lists_test
