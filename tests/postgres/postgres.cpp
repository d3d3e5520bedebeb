#include "database.hpp"
#include "support/group_suite.hpp"
#include "support/store_suite.hpp"
#include "support/struct_suite.hpp"

#include <fstream>
#include <future>
#include <sstream>

namespace postgres_test {

using namespace check;
using namespace std::string_literals;
using pagewalk::postgres_store;

static_assert(pagewalk::auditable_store<postgres_store> && pagewalk::leasing_store<postgres_store> &&
              pagewalk::turn_taking_store<postgres_store>);

struct in_postgres {
    database place;
    postgres_store db{place.url};
    feed api;
    auto& store() { return db; }
};

TEST_CASE_FIXTURE(database, "PostgreSQL keeps a source of structs") {
    pagewalk::postgres_store store(url);
    keeps_structs(store);
}

TEST_CASE_FIXTURE(in_postgres, "bodies can be queried as JSON") {
    pagewalk::sync(api.last(R"({"id":"a","in":{"n":1e400}},{"id":"b","in":{"n":2}})").list(), db);
    CHECK(place.ask("SELECT key FROM pagewalk_rows WHERE (body #>> '{in,n}')::numeric > 2") == "a");
}

TEST_CASE_FIXTURE(in_postgres, "a key or a tenant that no index or text column takes is kept all the same") {
    std::string huge;
    for (std::uint64_t i = 0; i < 250; ++i) // It does not compress.
        huge += pagewalk::detail::to_hex(pagewalk::detail::combine(i, 1));
    const std::string twin = pagewalk::detail::postgres_name(huge);
    feed odd("\xff\0"s + huge);
    pagewalk::sync(odd.last(R"({"id":")" + huge + R"("},{"id":")" + twin + R"("},{"id":"a"})").changes(), db);
    CHECK(held(db, odd.stream()).size() == huge.size() + twin.size() + 1);
    CHECK(db.snapshot(odd.stream()).contains(huge));
    CHECK(mark(db, odd.stream()) == "t");
    odd.last(items("a")).last(items("a")); // Two witnesses.
    CHECK(pagewalk::reconcile(odd.list(), db, {.force = true}, on_virtual_time()).walk.removed == 2);
    CHECK((db.streams().at(0).stream == odd.stream()));
    db.forget_checkpoint(odd.stream()); // Now only the name's hash is known.
    CHECK(db.drop(db.streams().at(0).stream));
    CHECK(place.ask("SELECT count(*) FROM pagewalk_rows") == "0");
}

TEST_CASE_FIXTURE(in_postgres, "batches are committed in groups") {
    group_checks::groups(db, [this](const std::string& key) {
        place.run("ALTER TABLE pagewalk_rows ADD CHECK (key <> '" + key + "')");
    });
}

TEST_CASE_FIXTURE(in_postgres,
                  "a stream of more rows than one statement scans is counted, audited and dropped") {
    pagewalk::sync(api.last(items("a")).list(), db);
    place.run("INSERT INTO pagewalk_rows SELECT 1, n::text, '{}' FROM generate_series(100000, 144999) n");
    CHECK(db.streams().at(0).rows == 45'001);
    pagewalk::testing::batch_contents<> listed;
    for (int n = 100'001; n < 121'000; ++n)
        listed.upserts.push_back(pagewalk::testing::make_row("{\"id\":" + std::to_string(n) + '}'));
    {
        auto audit = db.audit(api.stream());
        CHECK(audit.see(pagewalk::testing::make_batch(listed)).differing == 20'999);
        CHECK(audit.totals().unseen == 24'002);
        CHECK(audit.unseen("", 2) == std::vector<std::string>{"100000", "121000"});
        CHECK(audit.unseen("100000", 1) == std::vector<std::string>{"121000"});
        CHECK(audit.unseen("", SIZE_MAX).size() == 24'002);
    }
    CHECK(db.drop(api.stream()));
    CHECK(place.ask("SELECT count(*) FROM pagewalk_rows") == "0");
}

TEST_CASE_FIXTURE(in_postgres, "reconciles leave nothing in temporary tables, even while another is open") {
    const auto open = db.audit(feed("second").stream());
    for (int round = 0; round < 5; ++round)
        pagewalk::reconcile(api.last(items("abc")).list(), db);
    CHECK(place.ask("SELECT count(*) || ' ' || sum(pg_relation_size(oid)) FROM pg_class WHERE relname LIKE "
                    "'pagewalk_seen%' AND relkind = 'r' "
                    "AND relnamespace = (SELECT relnamespace FROM pg_class WHERE relname LIKE "
                    "'pagewalk_seen%' ORDER BY oid DESC LIMIT 1)") == "2 0");
}

TEST_CASE_FIXTURE(in_postgres, "a body with half a surrogate pair, or nested deeply, is kept") {
    const std::string body =
        R"({"id":"a","half":"\ud800","deep":)" + std::string(500, '[') + std::string(500, ']') + '}';
    pagewalk::sync(api.last(body).list(), db);
    CHECK(db.snapshot(api.stream()).at("a") == body);
}

TEST_CASE_FIXTURE(in_postgres, "a large batch that only seems to be all new is applied like any other") {
    pagewalk::sync(api.last(R"({"id":40},{"id":50,"old":true},{"id":"a"})").list(), db);
    std::string page = R"({"id":"a","gone":true})";
    for (int i = 0; i < 100; ++i)
        page += R"(,{"id":)" + std::to_string(i) + (i == 50 ? R"(,"new":true})" : "}");
    CHECK(pagewalk::sync(api.last(page).changes({.partial = true}), db).written == 99);
    CHECK(db.snapshot(api.stream()).size() == 100);
    CHECK(db.snapshot(api.stream()).at("50") == R"({"id":50,"old":true,"new":true})");
}

TEST_CASE_FIXTURE(in_postgres,
                  "a large batch of new rows is stored whole, with odd keys, and where COPY is not allowed") {
    std::string page = R"({"id":"a\u0000b","v":"\\\t\n"})";
    for (int i = 0; i < 100; ++i)
        page += R"(,{"id":)" + std::to_string(i) + '}';
    SUBCASE("as the owner") {}
    SUBCASE("under row-level security") {
        const std::string role = place.schema;
        place.run("CREATE ROLE " + role + "; GRANT USAGE ON SCHEMA " + place.schema + " TO " + role +
                  "; GRANT ALL ON ALL TABLES IN SCHEMA " + place.schema + " TO " + role +
                  "; ALTER TABLE pagewalk_rows ENABLE ROW LEVEL SECURITY; CREATE POLICY everyone ON "
                  "pagewalk_rows USING (true)");
        place.url = place.server + "?options=-crole%3D" + role;
    }
    postgres_store writer(place.url, {.schema = place.schema});
    CHECK(pagewalk::sync(api.last(page).list(), writer).written == 101);
    CHECK(db.snapshot(api.stream()).size() == 101);
    CHECK(db.snapshot(api.stream()).at("a\0b"s) == page.substr(0, page.find('}') + 1));
}

TEST_CASE_FIXTURE(in_postgres, "a commit that fails half way changes nothing") {
    pagewalk::sync(api.last(items("a"), "t1").changes(), db);
    place.run("ALTER TABLE pagewalk_rows ADD CONSTRAINT no_c CHECK (key <> 'c')");
    api.last(R"({"id":"a","gone":true},)" + items("bc"), "t2");
    const auto problem = failure([&] { return pagewalk::sync(api.changes(), db); });
    is_error(problem, error_kind::store, "no_c");
    CHECK(!problem.details().transient);
    CHECK(held(db, api.stream()) == "a");
    CHECK(mark(db, api.stream()) == "t1");
}

TEST_CASE_FIXTURE(in_postgres, "a lost connection is a transient error, and the next call connects again") {
    pagewalk::sync(api.last(items("a"), "t1").changes(), db);
    place.disconnect();
    const auto problem = failure([&] { return db.load(api.stream()); });
    is_error(problem, error_kind::store, "PostgreSQL");
    CHECK(problem.details().transient);
    CHECK(mark(db, api.stream()) == "t1");
}

TEST_CASE_FIXTURE(in_postgres,
                  "a worker that has lost its lease cannot commit, though the checkpoint is the same") {
    postgres_store other(place.server, {.schema = place.schema});
    const auto stale = store_checks::first_batch(api.last(items("a", 1)).list());
    auto lease = db.try_lease(api.stream());
    CHECK(!other.try_lease(api.stream()));
    place.disconnect();
    pagewalk::sync(api.last(items("a", 2)).list(), other);

    is_error(failure([&] { return db.commit(stale, std::nullopt); }), error_kind::store);
    is_error(failure([&] { return db.commit(stale, std::nullopt); }), error_kind::conflict, "lease");
    CHECK(db.snapshot(api.stream()).at("a") == items("a", 2));
    lease.reset();
    CHECK(pagewalk::sync(api.last(items("a", 3)).list(), db).written == 1);
}

TEST_CASE_FIXTURE(in_postgres, "a running worker keeps its lease for longer than takeover_after") {
    postgres_store waiting(place.url, {.takeover_after = 1s});
    auto lease = waiting.try_lease(api.stream());
    std::this_thread::sleep_for(1500ms);
    CHECK(!db.try_lease(api.stream()));
    lease.reset();
    CHECK(static_cast<bool>(db.try_lease(api.stream())));
}

TEST_CASE_FIXTURE(in_postgres,
                  "a worker that stalls inside a transaction holds the others up only for a time") {
    pagewalk::sync(api.last(items("a"), "t1").changes(), db);
    pagewalk::detail::postgres_session stalled(place.url, {.takeover_after = 1s});
    stalled.use([&](pagewalk::detail::postgres_connection& connection) {
        connection.run_script("BEGIN; SELECT FROM pagewalk_streams FOR UPDATE; DELETE FROM pagewalk_rows");
        pagewalk::sync(api.last(items("b"), "t2").changes(), db);
        CHECK(failure([&] { connection.run_script("COMMIT"); }).details().transient);
    });
    CHECK(held(db, api.stream()) == "ab");
}

TEST_CASE_FIXTURE(in_postgres, "an audit that has lost its connection does not take every row for deleted") {
    pagewalk::sync(api.last(items("ab")).list(), db);
    auto audit = db.audit(api.stream());
    audit.see(store_checks::first_batch(api.last(items("ab")).list()));
    place.disconnect();
    failure([&] { return db.load(api.stream()); });
    const auto later = db.audit(api.stream());
    is_error(failure([&] { return audit.unseen("", 10); }), error_kind::store, "keys listed so far");
}

TEST_CASE_FIXTURE(in_postgres, "one worker gets each turn of a stream") {
    postgres_store other(place.url);
    CHECK(db.claim_turn(api.stream(), 1h));
    CHECK(!db.claim_turn(api.stream(), 1h));
    CHECK(!other.claim_turn(api.stream(), 1h));
    CHECK(other.claim_turn(feed("second").stream(), 1h));
    place.run("UPDATE pagewalk_turns SET claimed = claimed - interval '1 hour'");
    CHECK(other.claim_turn(api.stream(), 1h));
    CHECK(!db.claim_turn(api.stream(), 1h));
}

TEST_CASE_FIXTURE(in_postgres, "a schema of any name holds a mirror with leases of its own") {
    postgres_store other(place.url, {.schema = "A \"b\"; --" + place.schema});
    const auto lease = db.try_lease(api.stream());
    pagewalk::sync(api.last(items("a")).list(), other, {.lease_wait = {}});
    CHECK(held(db, api.stream()).empty());
    CHECK(place.ask(R"(SELECT key FROM "A ""b""; --)" + place.schema + "\".pagewalk_rows") == "a");
}

TEST_CASE("workers that start at once on an empty database make the tables once") {
    const database place;
    const std::string schema = place.schema + "_new";
    std::vector<std::future<void>> workers(6);
    for (auto& each : workers)
        each =
            std::async(std::launch::async, [&] { const postgres_store db(place.url, {.schema = schema}); });
    for (auto& each : workers)
        each.get();
    CHECK(place.ask("SELECT count(*) FROM " + schema + ".pagewalk_format") == "1");
}

TEST_CASE_FIXTURE(in_postgres, "a newer format is refused") {
    place.run("UPDATE pagewalk_format SET version = 3");
    is_error(failure([&] { return postgres_store(place.url); }), error_kind::store, "upgrade");
}

TEST_CASE("a database of format 1 opens, and goes on from its checkpoint and its quota") {
    const database place;
    std::ostringstream dump;
    dump << std::ifstream("postgres/format_1.sql").rdbuf();
    place.run("DROP SCHEMA IF EXISTS format_1 CASCADE;" + dump.str());
    postgres_store db(place.url, {.schema = "format_1"});
    feed api;
    CHECK(held(db, api.stream()) == "ab\0"s);
    CHECK(pagewalk::sync(api.last(items("ac") + R"(,{"id":"b\u0000"})", "t2").changes(), db).written == 1);
    CHECK(contains(api.http.requests().back().url, "since=t1"));
    CHECK(pagewalk::sync(feed("second").last(items("a")).changes(), db).written == 1);
    const pagewalk::postgres_quota spent(place.url, "key", {{1, std::chrono::years(500)}},
                                         {.schema = "format_1"});
    CHECK(spent.acquire({}, 1s).wait > 1h);
}

TEST_CASE("a database whose encoding cannot hold every row is refused") {
    const database place;
    place.run("CREATE DATABASE " + place.schema + " ENCODING LATIN2 TEMPLATE template0");
    is_error(failure([&] { return postgres_store(place.server + "?dbname=" + place.schema); }),
             error_kind::bad_setting, "LATIN2");
}

TEST_CASE("no part of a password reaches a message") {
    const std::string server = database().server;
    const std::string rest = server.substr(server.rfind('@'));
    for (const std::string password : {"hush", "hush%zz", "hush%00", "hush/hush", "hush@hush", "1/hush"}) {
        const auto problem =
            failure([&] { return postgres_store("postgresql://pagewalk:"s.append(password) + rest); });
        INFO(std::string(problem.what()));
        CHECK(problem.kind() == (password == "hush" ? error_kind::store : error_kind::bad_setting));
        CHECK(!contains(problem.what(), "hush"));
    }
    const auto problem = failure([&] { return postgres_store("postgresq://pagewalk:hush" + rest); });
    is_error(problem, error_kind::bad_setting, "malformed");
    CHECK(!contains(problem.what(), "hush"));
}

TEST_CASE("takeover_after is checked") {
    is_error(failure([] { return postgres_store(database().url, {.takeover_after = {}}); }),
             error_kind::bad_setting, "takeover_after");
}

} // namespace postgres_test

TYPE_TO_STRING(postgres_test::in_postgres);
TEST_CASE_TEMPLATE_INVOKE(store_suite, postgres_test::in_postgres);
