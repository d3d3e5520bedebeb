#include "support/vendors.hpp"

#include <map>

namespace earhiva_test {

using namespace check;

const pagewalk::response one =
    ok(R"({"items":[{"docUid":"a"}],"totalCount":1,"nextFrom":"2026-04-29T23:55:00Z"})",
       {{"Date", "Thu, 30 Apr 2026 00:00:00 GMT"}});
const pagewalk::response none =
    ok(R"({"items":[],"totalCount":1,"nextFrom":"2026-04-29T23:55:00Z"})", one.headers);

TEST_CASE("eArhiva's changes send nextFrom back as dateFrom, and need no updatedAt") {
    script http{one, none, one};
    pagewalk::memory_store db;
    const auto changes = earhiva_at(http).changes("inbound");
    CHECK(pagewalk::sync(changes, db, on_virtual_time()).written == 1);
    pagewalk::sync(changes, db, on_virtual_time());
    CHECK(http.requests().at(0).url == base_url + "/inbound?by=updated&page=1&pageSize=500");
    CHECK(http.requests().at(0).headers.find("Authorization") == "Bearer secret-token");
    CHECK(asked(http.requests().at(2), "dateFrom") == "2026-04-29T23:55:00Z");
}

TEST_CASE("with no Date to show that nextFrom has a margin, eArhiva is asked from a margin before it") {
    script http{ok(one.body), ok(none.body), one};
    pagewalk::memory_store db;
    const auto changes = earhiva_at(http).changes("inbound");
    pagewalk::sync(changes, db, on_virtual_time());
    CHECK(http.requests().size() == 2);
    pagewalk::sync(changes, db, on_virtual_time());
    CHECK(asked(http.requests().at(2), "dateFrom") == "2026-04-29T23:49:59Z"); // And a second wider.
}

TEST_CASE("eArhiva's nextFrom goes back exactly as it came, with any zone or none") {
    for (const std::string next : {"2026-04-29T23:55:00", "2026-04-30T01:55:00.1230000+02:00"}) {
        std::string sent;
        const auto serve = [&](const pagewalk::request& question) {
            sent = asked(question, "dateFrom");
            return ok(R"({"items":[],"totalCount":0,"nextFrom":")" + next + R"("})",
                      {{"Date", "Thu, 30 Apr 2026 00:00:01 GMT"}});
        };
        pagewalk::memory_store db;
        const auto changes = earhiva_at(serve).changes("inbound");
        pagewalk::sync(changes, db, on_virtual_time());
        pagewalk::sync(changes, db, on_virtual_time());
        CHECK(sent == next);
        CHECK(changes.stream().to_string() == "earhiva inbound of " + base_url);
    }
}

TEST_CASE("eArhiva's assumed names are settings") {
    script http{ok(R"({"data":[{"docUid":"a"}],"totalCount":1})")};
    const pagewalk::apis::earhiva api(http, {.base_url = base_url,
                                             .assumed = {.page_param = "p",
                                                         .size_param = "n",
                                                         .rows = "/data",
                                                         .spell_date = [](const pagewalk::version& at) {
                                                             return at.to_string().substr(0, 10);
                                                         }}});
    CHECK(keys(pagewalk::rows(api.list("outbound", {.from = pagewalk::testing::virtual_clock().now()}))) ==
          "a");
    CHECK(http.requests().at(0).url == base_url + "/outbound?by=created&dateFrom=2026-04-30&p=1&n=500");
}

TEST_CASE("eArhiva lists a range of creation, bounds included, as a stream of its own") {
    server remote({.vendor = vendor::earhiva, .rows = 100});
    const auto created = [&remote](std::size_t nth) {
        return remote.table().at(remote.table().by_creation()[nth]).created;
    };
    const auto api = earhiva_at(remote, 7);
    const auto range = api.list("inbound", {.from = created(10), .to = created(39)});
    pagewalk::memory_store db;
    CHECK(pagewalk::sync(range, db, remote.options()).written == 30);
    CHECK(range.stream() != api.changes("inbound").stream());
    CHECK(api.list("inbound").stream() == api.changes("inbound").stream());
}

TEST_CASE("a walk's own dateTo is sent a second wider, since eArhiva may leave out the rows at it") {
    script http{one, one};
    const pagewalk::instant end = pagewalk::parse_instant("2026-04-01T00:00:00Z");
    const auto api = earhiva_at(http);
    pagewalk::options pinned = on_virtual_time();
    pinned.from = pagewalk::position{.until = end};
    CHECK(keys(pagewalk::rows(api.list("inbound"), pinned)) == "a");
    CHECK(asked(http.requests().at(0), "dateTo") == "2026-04-01T00:00:01Z");
    CHECK(keys(pagewalk::rows(api.list("inbound", {.to = end}))) == "a");
    CHECK(asked(http.requests().at(1), "dateTo") == "2026-04-01T00:00:00Z"); // The user's goes as it is.
}

TEST_CASE("eArhiva's page size is learned from EARH-3005") {
    server remote({.vendor = vendor::earhiva, .rows = 100, .max_page_size = 60});
    pagewalk::memory_store db;
    CHECK(pagewalk::sync(earhiva_at(remote).changes("inbound"), db, remote.options()).written == 100);
    CHECK(remote.requests() == 5); // The refusal, two pages, the end, and whether 100 is a cap.
}

TEST_CASE("eArhiva's closed doors are not retried") {
    script http{{.status = 403, .body = R"({"code":"EARH-1011","message":"off"})"}};
    is_error(failure([&] { return keys(pagewalk::rows(earhiva_at(http).list("inbound"))); }),
             error_kind::denied, "EARH-1011");
}

TEST_CASE("an eArhiva code list is one request with no paging") {
    script http{ok(R"({"items":[{"code":"MKD"},{"id":2}]})")};
    CHECK(keys(pagewalk::rows(earhiva_at(http).codelist("currencies"))) == "MKD 2");
    CHECK(http.requests().at(0).url == base_url + "/codelists/currencies");
}

TEST_CASE("eArhiva's assumed names for code lists and messages can be changed") {
    script http{ok(R"({"codes":[{"value":"MKD"}]})"), {.status = 400, .body = R"({"poraka":"no"})"}};
    const pagewalk::apis::earhiva earhiva(
        http, {.base_url = base_url,
               .assumed = {.error_message = "/poraka", .codelist_rows = "/codes", .codelist_key = "/value"}});
    const auto read = [&] { return keys(pagewalk::rows(earhiva.codelist("currencies"))); };
    CHECK(read() == "MKD");
    CHECK(failure(read).details().vendor_message == "no");
}

TEST_CASE("eArhiva's queue gives each document once, whichever of them are taken") {
    for (const double share : {0.0, 0.1, 0.5, 0.9, 1.0}) {
        for (const std::size_t left_first : {0U, 45U}) {
            CAPTURE(share);
            CAPTURE(left_first);
            server remote({.vendor = vendor::earhiva, .rows = 200});
            std::map<std::string, int> given;
            std::size_t count = 0;
            auto queue = pagewalk::rows(earhiva_at(remote, 20).not_imported(), remote.options());
            for (const auto& document : queue) {
                ++given[std::string(document.key())];
                if (++count > left_first && remote.clock().random() < share)
                    remote.take(document.key());
            }
            CHECK(given.size() == 200);
            CHECK(count == 200);
            CHECK(queue.report().completeness == pagewalk::completeness::proven);
            CHECK(remote.requests() < 70);
        }
    }
}

TEST_CASE("an eArhiva mirror is whole after a walk longer than the margin, in either order") {
    for (const bool by_creation : {false, true}) {
        server remote({.vendor = vendor::earhiva,
                       .rows = 300,
                       .writers = {.edits = 2, .inserts = 1, .slowest_commit = 1min},
                       .latency = 1min,
                       .sorts_by_creation = by_creation});
        pagewalk::memory_store db;
        const auto changes = earhiva_at(remote, 20).changes("outbound");
        pagewalk::sync(changes, db, remote.options());
        remote.settle();
        pagewalk::sync(changes, db, remote.options());
        CHECK(remote.lost(db.snapshot(changes.stream())) == 0);
    }
}

} // namespace earhiva_test
