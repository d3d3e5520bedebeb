#include "support/check.hpp"

#include <recipes/couchdb.hpp>
#include <recipes/drf.hpp>
#include <recipes/gitea.hpp>
#include <recipes/google.hpp>
#include <recipes/graph.hpp>

// The recipes that keep a mirror.
namespace recipe_feeds_test {
namespace {

using namespace check;

struct mirror {
    explicit mirror(pagewalk::http_source given) : source(std::move(given)) {}

    pagewalk::report sync(bool restart_when_expired = false) {
        pagewalk::options settings = on_virtual_time();
        settings.restart_when_expired = restart_when_expired;
        return pagewalk::sync(source, store, settings);
    }
    [[nodiscard]] std::string held() const {
        std::string joined;
        for (const auto& [key, body] : store.snapshot(source.stream()))
            joined += (joined.empty() ? "" : " ") + key;
        return joined;
    }
    [[nodiscard]] std::string body(const std::string& key) const {
        return store.snapshot(source.stream()).at(key);
    }

    pagewalk::http_source source;
    pagewalk::memory_store<> store;
};

TEST_CASE("recipe: Google passes empty pages, saves the last page's token, and removes cancelled events") {
    script http{ok(R"({"items":[{"id":"a","status":"confirmed"}],"nextPageToken":"p2"})"),
                ok(R"({"nextPageToken":"p3"})"),
                ok(R"({"items":[{"id":"b"}],"nextPageToken":"","nextSyncToken":"s1"})"),
                ok(R"({"items":[{"id":"a","status":"cancelled"}],"nextPageToken":"p4"})"),
                ok(R"({"items":[{"id":"c"}],"nextSyncToken":"s2"})"),
                ok(R"({"nextSyncToken":"s3"})")};
    mirror events(recipes::google_events(http, base_url, {}, "team/a"));
    events.sync();
    CHECK(events.held() == "a b");
    CHECK(http.requests().at(0).url == base_url + "/calendars/team%2Fa/events?maxResults=100");

    CHECK(events.sync().removed == 1);
    CHECK(events.held() == "b c");
    CHECK(http.requests().at(4).url.ends_with("?syncToken=s1&maxResults=100&pageToken=p4"));

    CHECK(events.sync().rows == 0);
    CHECK(contains(http.requests().at(5).url, "syncToken=s2"));
}

TEST_CASE("recipe: Google's 410 is an error, or on request a full sync that also finds the deletions") {
    const pagewalk::response gone{410, {}, R"({"error":{"code":410,"message":"The token is too old."}})"};
    script http{ok(R"({"items":[{"id":"a"},{"id":"b"},{"id":"c"}],"nextSyncToken":"s1"})"),
                gone,
                gone,
                ok(R"({"items":[{"id":"a"}],"nextPageToken":"p2"})"),
                ok(R"({"items":[{"id":"c"},{"id":"d"}],"nextSyncToken":"s2"})"),
                ok(R"({"nextSyncToken":"s3"})")};
    mirror events(recipes::google_events(http, base_url, {}, "primary"));
    events.sync();
    is_error(failure([&] { return events.sync(); }), error_kind::expired, "too old");
    CHECK(events.held() == "a b c");

    CHECK(events.sync(true).removed == 1);
    CHECK(events.held() == "a c d");
    CHECK_FALSE(contains(http.requests().at(3).url, "syncToken"));
    CHECK(events.store.load(events.source.stream())->mark() == "s3");
}

pagewalk::response delta(const std::string& rows, const std::string& link, const std::string& query) {
    return ok(R"({"value":[)" + rows + R"(],"@odata.)" + link + R"(":")" + base_url + "/users/delta?" +
              query + R"("})");
}

TEST_CASE("recipe: Graph merges partial updates, takes a repeated id, and removes") {
    script http{delta(R"({"id":"a","name":"Ann","city":"Oslo"},{"id":"b","name":"Bo"})", "nextLink",
                      "$skiptoken=x%3D"),
                delta(R"({"id":"a","city":"Rome"},{"id":"c","name":"Cy"})", "deltaLink", "$deltatoken=1"),
                delta(R"({"id":"a","name":"Anne"},{"id":"b","@removed":{"reason":"deleted"}})", "nextLink",
                      "$skiptoken=y"),
                delta(R"({"id":"c","city":"Riga"},{"id":"c","name":"Cyd"})", "deltaLink", "$deltatoken=2")};
    mirror users(recipes::graph_delta(http, base_url, {}, "users/delta"));
    users.sync();
    CHECK(users.body("a") == R"({"id":"a","name":"Ann","city":"Rome"})");
    users.sync();
    CHECK(users.held() == "a c");
    CHECK(users.body("a") == R"({"id":"a","name":"Anne","city":"Rome"})");
    CHECK(users.body("c") == R"({"id":"c","name":"Cyd","city":"Riga"})");
    CHECK(http.requests().at(1).url == base_url + "/users/delta?$skiptoken=x%3D");
    CHECK(http.requests().at(2).url == base_url + "/users/delta?$deltatoken=1");
    CHECK(http.requests().at(3).url == base_url + "/users/delta?$skiptoken=y");
}

TEST_CASE("recipe: Graph's Retry-After may have a fraction") {
    script http{{429, {{"Retry-After", "2.128"}}, "{}"}, delta("", "deltaLink", "$deltatoken=1")};
    CHECK(mirror(recipes::graph_delta(http, base_url, {}, "users/delta")).sync().waited >= 2128ms);
}

TEST_CASE("recipe: Graph starts again after a 410") {
    script http{delta(R"({"id":"a"},{"id":"b"},{"id":"c"})", "deltaLink", "$deltatoken=1"),
                {410, {}, R"({"error":{"code":"resyncRequired"}})"},
                delta(R"({"id":"b"},{"id":"c"})", "deltaLink", "$deltatoken=2"),
                delta("", "deltaLink", "$deltatoken=3")};
    mirror users(recipes::graph_delta(http, base_url, {}, "users/delta"));
    users.sync();
    users.sync(true);
    CHECK(users.held() == "b c");
    CHECK(http.requests().at(2).url == base_url + "/users/delta");
}

TEST_CASE("recipe: CouchDB is sent no empty since, ends when nothing is pending, and removes") {
    script http{ok(R"({"results":[{"id":"a"}],"last_seq":"1-x","pending":1})"),
                ok(R"({"results":[{"id":"b"}],"last_seq":"2-x","pending":0})"),
                ok(R"({"results":[{"id":"a","deleted":true}],"last_seq":"3-x","pending":0})")};
    mirror notes(recipes::couchdb_changes(http, base_url, {}, "notes"));
    CHECK(notes.sync().requests == 2);
    notes.sync();
    CHECK(notes.held() == "b");
    CHECK(http.requests().at(0).url == base_url + "/notes/_changes?include_docs=true&limit=100");
    CHECK(http.requests().at(2).url.ends_with("since=2-x"));
}

TEST_CASE("recipe: Gitea's next run starts the margin before the last one did") {
    const pagewalk::headers lines{{"X-Total-Count", "2"}, {"Date", "Wed, 01 May 2024 12:00:00 GMT"}};
    script http{
        ok(R"([{"id":2,"updated_at":"2024-05-01T13:59:00+02:00"},{"id":1,"updated_at":"0001-01-01T00:00:00Z"}])",
           lines),
        ok("[]", {{"X-Total-Count", "0"}})};
    mirror issues(recipes::gitea_issues(http, base_url, {}, "ann", "notes"));
    issues.sync();
    issues.sync();
    CHECK(issues.held() == "1 2");
    CHECK(contains(http.requests().at(1).url,
                   "/repos/ann/notes/issues?state=all&since=2024-05-01T11%3A55%3A00Z"));
}

TEST_CASE("recipe: Django's timestamps, with and without a fraction, are in order under every paginator") {
    for (const auto recipe : {recipes::drf_pages, recipes::drf_offsets, recipes::drf_cursor}) {
        script http{ok(R"({"count":2,"next":null,"results":[{"id":1,"updated_at":"2024-05-01T09:00:00Z"},)"
                       R"({"id":2,"updated_at":"2024-05-01T09:00:00.500000Z"}]})"),
                    ok(R"({"count":0,"next":null,"results":[]})")};
        mirror items(recipe(http, base_url, "items/"));
        items.sync();
        items.sync();
        CHECK(items.held() == "1 2");
        CHECK(contains(http.requests().at(1).url, "updated_at__gte=2024-05-01T09%3A00%3A0"));
    }
}

} // namespace
} // namespace recipe_feeds_test
