#include "support/vendors.hpp"

#include <future>
#include <thread>

namespace refresh_test {

using namespace check;

TEST_CASE("fetch gives the row with an id, or nothing if it is gone") {
    feed api;
    api.http.then(ok(R"({"id":"a/b?","error":"a field of the row"})"));
    const auto found = pagewalk::fetch(api.list({.query = {{"status", "open"}}}), "a/b?");
    CHECK(found->key() == "a/b?");
    CHECK(api.http.requests().back().url == base_url + "/items/a%2Fb%3F");
    CHECK(!pagewalk::fetch(api.status(404).list(), "a"));
    CHECK(!pagewalk::fetch(api.status(410).list(), "a"));
    is_error(failure([&] { return pagewalk::fetch(api.status(403).list(), "a"); }), error_kind::denied);
}

TEST_CASE("fetch finds the row in an envelope, and takes no other shape for it") {
    feed api;
    api.http.then(ok(R"({"data":{"id":7}})")).then(ok("[]")).then(ok(R"({"error":"busy"})"));
    CHECK(pagewalk::fetch(api.list({.item = {.row = "/data", .query = {{"for", "a&b"}}}}), 7)->json() ==
          R"({"id":7})");
    CHECK(api.http.requests().back().url == base_url + "/items/7?for=a%26b");
    is_error(failure([&] { return pagewalk::fetch(api.list(), "7"); }), error_kind::bad_reply);
    is_error(failure([&] { return pagewalk::fetch(api.list(), "7"); }), error_kind::refused, "busy");
}

TEST_CASE("fetch never asks for the list or its parent in place of a row") {
    feed api;
    for (const char* id : {"", ".", ".."})
        is_error(failure([&] { return pagewalk::fetch(api.list(), id); }), error_kind::bad_setting);
    CHECK(api.http.requests().empty());
}

TEST_CASE("refresh stores and removes the given rows, and leaves the watermark") {
    server remote({.rows = 5});
    pagewalk::memory_store db;
    const auto changes = locco_at(remote).changes("employees");
    pagewalk::sync(changes, db, remote.options());
    const std::string before = mark(db, changes.stream());
    remote.table().edit(0);
    remote.table().edit(1);
    remote.table().remove(2);
    const auto done = pagewalk::refresh(changes, {key_for(1), key_for(2), key_for(3)}, db, remote.options());
    CHECK(done.requests == 3);
    CHECK(done.rows == 2);
    CHECK(done.written == 1);
    CHECK(done.removed == 1);
    CHECK(mark(db, changes.stream()) == before);
    CHECK(pagewalk::sync(changes, db, remote.options()).written == 1); // The edit whose webhook was dropped.
    CHECK(remote.lost(db.snapshot(changes.stream())) == 0);
}

TEST_CASE("a refresh that fails keeps the rows before it, and removes nothing") {
    feed api;
    pagewalk::memory_store db;
    pagewalk::sync(api.last(items("ab")).changes(), db);
    api.http.then(ok(items("a", 2)));
    const auto problem =
        failure([&] { return pagewalk::refresh(api.status(500).changes(), {"a", "b"}, db); });
    CHECK(problem.details().report.requests == 2);
    CHECK(problem.details().report.written == 1);
    CHECK(held(db, api.stream()) == "ab");
}

TEST_CASE("refresh heeds a tombstone, and never_deletes") {
    feed api;
    pagewalk::memory_store db;
    pagewalk::sync(api.last(items("ab")).changes(), db);
    api.status(404).http.then(ok(R"({"id":"b","gone":true})"));
    pagewalk::refresh(api.changes({.never_deletes = true, .item = {.absent_is_deleted = true}}), {"a"}, db);
    pagewalk::refresh(api.changes(), {"b"}, db);
    CHECK(held(db, api.stream()) == "a");
}

TEST_CASE("a 404 removes a row only where it is declared to, and only if the API itself sent it") {
    feed api;
    pagewalk::memory_store db;
    pagewalk::sync(api.last(items("abcde")).changes(), db);
    pagewalk::refresh(api.status(404).changes(), {"a"}, db);
    api.http.then({.status = 404, .body = "<html>No route</html>"})
        .then({.status = 404})
        .then({.status = 410});
    pagewalk::refresh(api.status(404).changes({.item = {.absent_is_deleted = true}}), {"b", "c", "d", "e"},
                      db);
    CHECK(held(db, api.stream()) == "abc");
}

TEST_CASE("a refresh and a sync that race leave the later read" * doctest::test_suite("threads")) {
    for (const bool sync_first : {true, false}) {
        server remote({.rows = 3});
        pagewalk::memory_store db;
        std::promise<void> read;
        std::promise<void> overtaken;
        // The first reply is held up until the second caller has either finished or been made to wait.
        const auto slow = locco_at([&](const pagewalk::request& question) {
                              auto early = remote(question);
                              if (remote.requests() > 1)
                                  return early;
                              remote.table().edit(1);
                              read.set_value();
                              overtaken.get_future().wait();
                              return early;
                          }).changes("employees");
        const auto run = [&db](bool sync, const pagewalk::http_source& source,
                               const pagewalk::options& settings) {
            sync ? pagewalk::sync(source, db, settings)
                 : pagewalk::refresh(source, {key_for(1)}, db, settings);
        };
        std::jthread first([&] { run(sync_first, slow, remote.options()); });
        read.get_future().wait();
        const auto let_go = [&] {
            if (first.joinable()) {
                overtaken.set_value();
                first.join();
            }
        };
        pagewalk::options second = remote.options();
        second.runtime.sleep = [&](pagewalk::duration, const pagewalk::cancellation&) { let_go(); };
        run(!sync_first, locco_at(remote).changes("employees"), second);
        let_go();
        CHECK(db.snapshot(slow.stream()).at(key_for(1)) == remote.json(remote.table().at(1)));
    }
}

} // namespace refresh_test
