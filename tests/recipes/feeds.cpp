#include "forms.hpp"

#include <recipes/couchdb.hpp>
#include <recipes/drf.hpp>
#include <recipes/gitea.hpp>
#include <recipes/google.hpp>
#include <recipes/graph.hpp>

// The recipes that keep a mirror.
namespace recipe_feeds_test {
namespace {

using namespace recipe_forms;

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

mirror google(site& server) {
    return mirror(either(recipes::google_events(std::ref(server), base_url, {}, "primary"),
                         described("google", std::ref(server)).source("events")));
}

TEST_CASE("recipe: Google passes empty pages, saves the last page's token, and removes cancelled events") {
    site server;
    server.on("", R"({"items":[{"id":"a","status":"confirmed"}],"nextPageToken":"Cg"})")
        .on("pageToken=Cg", R"({"nextPageToken":"Eh"})")
        .on("pageToken=Eh", R"({"items":[{"id":"b"}],"nextPageToken":"","nextSyncToken":"s1"})")
        .on("syncToken=s1", R"({"items":[{"id":"a","status":"cancelled"}],"nextPageToken":"Gi"})")
        .on("pageToken=Gi",
            R"({"items":[{"id":"b_1","status":"cancelled","recurringEventId":"b"}],"nextSyncToken":"s2"})")
        .on("syncToken=s2", R"({"nextSyncToken":"s3"})");
    mirror events = google(server);
    events.sync();
    CHECK(events.held() == "a b");
    CHECK(server.saw("/calendars/primary/events?maxResults=100"));

    CHECK(events.sync().removed == 1);
    CHECK(events.held() == "b b_1"); // A cancelled instance of a recurring event stays.
    CHECK(server.saw("/calendars/primary/events?syncToken=s1&maxResults=100&pageToken=Gi"));

    CHECK(events.sync().rows == 0);
    CHECK(events.store.load(events.source.stream())->mark() == "s3");
}

TEST_CASE("recipe: Google's 410 is an error, or on request a full sync that also finds the deletions") {
    site server;
    server.on("", R"({"items":[{"id":"a"},{"id":"b"},{"id":"c"}],"nextSyncToken":"s1"})");
    mirror events = google(server);
    events.sync();
    server.on("", R"({"items":[{"id":"a"}],"nextPageToken":"Cg"})")
        .on("pageToken=Cg", R"({"items":[{"id":"c"},{"id":"d"}],"nextSyncToken":"s2"})")
        .on("syncToken=s1", {{410, {}, R"({"error":{"code":410,"message":"The token is too old."}})"}})
        .on("syncToken=s2", R"({"nextSyncToken":"s2"})");
    is_error(failure([&] { return events.sync(); }), error_kind::expired, "too old");
    CHECK(events.held() == "a b c");

    CHECK(events.sync(true).removed == 1);
    CHECK(events.held() == "a c d");
    CHECK(events.store.load(events.source.stream())->mark() == "s2");
}

TEST_CASE("recipe: Google's 403 is retried only for its usage limits") {
    const auto refusal = [](const std::string& domain) {
        return pagewalk::response{
            403, {}, R"({"error":{"code":403,"errors":[{"domain":")" + domain + R"("}]}})"};
    };
    site server;
    server.on("", {refusal("usageLimits"), refusal("calendar")});
    mirror events = google(server);
    CHECK(failure([&] { return events.sync(); }).kind() == error_kind::denied);
    CHECK(server.requests.size() == 2);
}

std::string delta(const std::string& rows, const std::string& link, const std::string& query) {
    return R"({"value":[)" + rows + R"(],"@odata.)" + link + R"(":")" + base_url + "/users/delta?" + query +
           R"("})";
}

mirror graph(site& server) {
    return mirror(either(recipes::graph_delta(std::ref(server), base_url, {}, "users/delta"),
                         described("graph", std::ref(server)).source("users")));
}

TEST_CASE("recipe: Graph merges partial updates, takes a repeated id, and removes by either mark") {
    site server;
    server
        .on("", delta(R"({"id":"a","name":"Ann","city":"Oslo"},{"id":"b"},{"id":"d"})", "nextLink",
                      "$skiptoken=x%3D"))
        .on("?$skiptoken=x%3D",
            delta(R"({"id":"a","city":"Rome"},{"id":"c","name":"Cy"})", "deltaLink", "$deltatoken=1"))
        .on("?$deltatoken=1",
            delta(
                R"({"id":"a","name":"Anne"},{"id":"b","@removed":{"reason":"deleted"}},{"id":"d","deleted":{}})",
                "nextLink", "$skiptoken=y"))
        .on("?$skiptoken=y",
            delta(R"({"id":"c","city":"Riga"},{"id":"c","name":"Cyd"})", "deltaLink", "$deltatoken=2"));
    mirror users = graph(server);
    users.sync();
    CHECK(users.body("a") == R"({"id":"a","name":"Ann","city":"Rome"})");
    users.sync();
    CHECK(users.held() == "a c");
    CHECK(users.body("a") == R"({"id":"a","name":"Anne","city":"Rome"})");
    CHECK(users.body("c") == R"({"id":"c","name":"Cyd","city":"Riga"})");
}

TEST_CASE("recipe: a field that is cleared in a Graph drive leaves the mirror") {
    site server;
    server.on("", delta(R"({"id":"a","shared":{}})", "deltaLink", "token=1"))
        .on("?token=1", delta(R"({"id":"a"})", "deltaLink", "token=2"));
    mirror files(either(recipes::graph_delta(std::ref(server), base_url, {}, "me/drive/root/delta"),
                        described("graph", std::ref(server)).source("files")));
    files.sync();
    files.sync();
    CHECK(files.body("a") == R"({"id":"a"})");
}

TEST_CASE("recipe: Graph's Retry-After may have a fraction") {
    site server;
    server.on("", {{429, {{"Retry-After", "2.128"}}, "{}"}, ok(delta("", "deltaLink", "$deltatoken=1"))});
    CHECK(graph(server).sync().waited >= 2128ms);
}

/// The old token gets `answer`, and `run` must leave the mirror as the new listing is.
void check_replaced(const pagewalk::response& answer, const std::function<void(mirror&)>& run) {
    site server;
    mirror users = graph(server);
    server.on("", delta(R"({"id":"a"},{"id":"b","city":"Oslo"},{"id":"c"})", "deltaLink", "$deltatoken=1"));
    users.sync();
    REQUIRE(contains(users.body("b"), "Oslo"));
    server.on("", delta(R"({"id":"b"},{"id":"c"})", "deltaLink", "$deltatoken=2"))
        .on("$deltatoken=1", {answer})
        .on("$deltatoken=2", delta("", "deltaLink", "$deltatoken=2"));
    run(users);
    CHECK(users.held() == "b c");
    CHECK(users.body("b") == R"({"id":"b"})");
    CHECK(users.store.load(users.source.stream())->mark().ends_with("$deltatoken=2"));
}

TEST_CASE("recipe: Graph starts again after a 410 or a syncStateNotFound, and no old field survives") {
    const pagewalk::response gone{410, {}, R"({"error":{"code":"resyncRequired"}})"};
    const auto sync = [](mirror& users) { users.sync(true); };
    pagewalk::options settings = on_virtual_time();
    const auto reconcile = [&settings](mirror& users) {
        pagewalk::reconcile(users.source, users.store, {}, settings);
    };
    SUBCASE("a sync gets a 410") {
        check_replaced(gone, sync);
    }
    SUBCASE("a sync gets a syncStateNotFound") {
        check_replaced({400, {}, R"({"error":{"code":"syncStateNotFound"}})"}, sync);
    }
    SUBCASE("a reconcile gets a 410") {
        settings.restart_when_expired = true;
        check_replaced(gone, reconcile);
    }
    SUBCASE("a reconcile whose token is good") {
        check_replaced(ok(delta("", "deltaLink", "$deltatoken=2")), reconcile);
    }
}

TEST_CASE("recipe: CouchDB is sent no empty since, ends when nothing is pending, and removes") {
    site server;
    server.on("", R"({"results":[{"id":"a"}],"last_seq":"1-x","pending":1})")
        .on("since=1-x", R"({"results":[{"id":"b"}],"last_seq":"2-x","pending":0})")
        .on("since=2-x", R"({"results":[{"id":"a","deleted":true}],"last_seq":"3-x","pending":0})");
    mirror notes(either(recipes::couchdb_changes(std::ref(server), base_url, {}, "notes"),
                        described("couchdb", std::ref(server)).source("notes")));
    CHECK(notes.sync().requests == 2);
    notes.sync();
    CHECK(notes.held() == "b");
    CHECK(server.saw("/notes/_changes?include_docs=true&limit=100"));
}

/// Those of `rows` that the request's filter and position leave, as the members of an array.
std::pair<std::string, std::size_t> filtered(const pagewalk::request& question, const char* filter,
                                             const std::vector<std::string>& times) {
    const auto since = pagewalk::testing::query_value(question, filter);
    const auto number = [&question](const char* name, std::size_t otherwise) {
        const auto text = pagewalk::testing::query_value(question, name);
        return text ? std::stoul(*text) : otherwise;
    };
    const std::size_t size = number("limit", number("page_size", 100));
    const std::size_t start = number("offset", (number("page", 1) - 1) * size);
    std::pair<std::string, std::size_t> found;
    auto& [rows, total] = found;
    for (std::size_t i = 0; i < times.size(); ++i) {
        if (since && pagewalk::parse_instant(times[i]) < pagewalk::parse_instant(*since))
            continue;
        ++total;
        if (total > start && total <= start + size)
            rows += (rows.empty() ? R"({"id":)" : R"(,{"id":)") + std::to_string(i + 1) +
                    R"(,"updated_at":")" + times[i] + "\"}";
    }
    return found;
}

TEST_CASE("recipe: Gitea's next run starts the margin before the last one did") {
    std::string url;
    const auto serve = [&url](const pagewalk::request& question) {
        if (contains(question.url, "user/repos"))
            return ok(R"([{"id":1,"name":"notes","owner":{"login":"ann"}}])", {{"X-Total-Count", "1"}});
        url = url.empty() ? question.url : url;
        const auto [rows, total] =
            filtered(question, "since", {"2024-05-01T13:59:00+02:00", "0001-01-01T00:00:00Z"});
        return ok('[' + rows + ']',
                  {{"X-Total-Count", std::to_string(total)}, {"Date", "Wed, 01 May 2024 12:00:00 GMT"}});
    };
    const pagewalk::description file = described("gitea", serve);
    auto repositories = pagewalk::rows(file.source("repos"));
    mirror issues(either(recipes::gitea_issues(serve, base_url, {}, "ann", "notes"),
                         file.source("issues", (*repositories.begin()).json())));
    issues.sync();
    url.clear();
    issues.sync();
    CHECK(issues.held() == "1 2");
    CHECK(contains(url, "/repos/ann/notes/issues?state=all&since=2024-05-01T11%3A55%3A00Z"));
}

TEST_CASE("recipe: Django's timestamps, with and without a fraction, are in order under every paginator") {
    const auto serve = [](const pagewalk::request& question) {
        const auto [rows, total] =
            filtered(question, "updated_at__gte", {"2024-05-01T09:00:00Z", "2024-05-01T09:00:00.500000Z"});
        return ok(R"({"next":null,"count":)" + std::to_string(total) + R"(,"results":[)" + rows + "]}",
                  {{"Date", "Wed, 01 May 2024 12:00:00 GMT"}});
    };
    for (const auto& [recipe, name] : {std::pair(&recipes::drf_pages, "pages"),
                                       {&recipes::drf_offsets, "offsets"},
                                       {&recipes::drf_cursor, "cursor"}}) {
        for (const auto& source :
             {recipe(serve, base_url, name + std::string("/")), described("drf", serve).source(name)}) {
            mirror items(source);
            CHECK(items.sync().written == 2);
            CHECK(items.sync().rows == 0);
        }
    }
}

} // namespace
} // namespace recipe_feeds_test
