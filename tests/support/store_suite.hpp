#pragma once

#include "vendors.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// What every store that holds rows must do. A fixture has `auto& store()`, fresh and empty for each object:
//     TEST_CASE_TEMPLATE_INVOKE(store_suite, my_fixture);
namespace store_checks {

using namespace check;
namespace pw = pagewalk;

/// The first batch of a walk.
inline pw::batch<pw::row> first_batch(const pw::http_source& source) {
    auto all = pw::batches(source);
    return std::move(*all.begin());
}

template <class Store>
void commits(Store& db) {
    feed api;
    const pw::stream_id stream = api.stream();
    const std::vector<std::size_t> only_second{1};

    SUBCASE("an unknown stream is empty") {
        db.forget_checkpoint(stream);
        CHECK(!db.load(stream));
        CHECK(db.snapshot(stream).empty());
    }
    SUBCASE("a commit stores rows and checkpoint") {
        const auto changes = first_batch(api.last(items("ab"), "t1").changes());
        CHECK(db.commit(changes, std::nullopt).written.size() == 2);
        CHECK(db.snapshot(stream).at("b") == items("b"));
        CHECK((db.load(stream) == changes.checkpoint()));
    }
    SUBCASE("a batch with no checkpoint keeps the saved one") {
        pw::sync(api.last(items("a"), "t1").changes(), db);
        db.commit(first_batch(api.last(items("b")).list()), db.load(stream));
        CHECK(held(db, stream) == "ab");
        CHECK(mark(db, stream) == "t1");
    }
    SUBCASE("an empty page moves the checkpoint") {
        pw::sync(api.last("", "t1").changes(), db);
        CHECK(mark(db, stream) == "t1");
    }
    SUBCASE("a commit on a checkpoint that has moved changes nothing") {
        pw::sync(api.last(items("a"), "t1").changes(), db);
        const auto stale = db.load(stream);
        pw::sync(api.last("", "t2").changes(), db);
        const auto late = first_batch(api.last(items("b") + R"(,{"id":"a","gone":true})", "t3").changes());
        is_error(failure([&] { return db.commit(late, stale); }), error_kind::conflict, "moved");
        is_error(failure([&] { return db.commit(late, std::nullopt); }), error_kind::conflict, "moved");
        CHECK(held(db, stream) == "a");
        CHECK(mark(db, stream) == "t2");
    }
    SUBCASE("a commit that expects a checkpoint where there is none changes nothing") {
        const auto changes = first_batch(api.last(items("a")).changes());
        is_error(failure([&] { return db.commit(changes, changes.checkpoint()); }), error_kind::conflict);
        CHECK(held(db, stream).empty());
    }
    SUBCASE("an unchanged row is not reported") {
        pw::sync(api.last(items("ab")).list(), db);
        const auto again = first_batch(api.last(items("a") + ',' + items("b", 2)).list());
        CHECK(db.commit(again, std::nullopt).written == only_second);
    }
    SUBCASE("a row that comes with other escapes or white space is unchanged") {
        const std::string first = R"({"id":"a","v":"é/ x"})";
        pw::sync(api.last(first).list(), db);
        const std::string respelled = R"({ "id" : "\u0061", "v":"\u00e9\/ x" })";
        CHECK(pw::sync(api.last(respelled).list(), db).written == 0);
        CHECK(pw::reconcile(api.last(respelled).list(), db).differing == 0);
        CHECK(db.find(stream, "a") == first);
        CHECK(!db.find(stream, "b"));
        CHECK(pw::sync(api.last(R"({"id":"a","v":"é/x"})").list(), db).written == 1);
    }
    SUBCASE("of two reads of one row in a batch, the later stays") {
        pw::sync(api.last(items("a", 2) + ',' + items("a", 1)).changes(), db);
        CHECK(db.snapshot(stream).at("a") == items("a", 1));
    }
    SUBCASE("tenants and filters are apart") {
        feed other("second");
        const auto filtered = api.changes({.query = {{"status", "open"}}});
        pw::sync(api.last(items("ab"), "t1").changes(), db);
        pw::sync(other.last(items("bc", 2) + R"(,{"id":"a","gone":true})", "u1").changes(), db);
        CHECK(db.snapshot(stream).at("b") == items("b"));
        CHECK(held(db, stream) == "ab");
        CHECK(held(db, other.stream()) == "bc");
        CHECK(held(db, filtered.stream()).empty());
        CHECK(mark(db, stream) == "t1");
        CHECK(mark(db, other.stream()) == "u1");
        CHECK(mark(db, filtered.stream()) == "none");
    }
    SUBCASE("a tombstone removes its row, and is reported only if it did") {
        pw::sync(api.last(items("ab")).list(), db);
        const auto gone = first_batch(api.last(R"({"id":"x","gone":true},{"id":"a","gone":true})").list());
        CHECK(db.commit(gone, std::nullopt).removed == only_second);
        CHECK(held(db, stream) == "b");
    }
    SUBCASE("a row that is deleted and made again in one page stays, and the reverse goes") {
        pw::sync(
            api.last(R"({"id":"a","gone":true},)" + items("ab") + R"(,{"id":"b","gone":true})").changes(),
            db);
        CHECK(held(db, stream) == "a");
    }
    SUBCASE("patches merge into the stored row, in order") {
        const auto patches = api.changes({.partial = true});
        api.last(R"({"id":"a","n":1e400,"in":{"x":1,"y":2}})", "t1");
        pw::sync(patches, db);
        api.last(R"({"id":"a","in":{"y":null}},{"id":"a","more":[1]})", "t2");
        pw::sync(patches, db);
        CHECK(db.snapshot(stream).at("a") == R"({"id":"a","n":1e400,"in":{"x":1,"y":null},"more":[1]})");
        api.last(R"({"id":"a","more":[1]})", "t3");
        CHECK(pw::sync(patches, db).written == 0);
    }
    SUBCASE("odd keys and bodies come back byte for byte") {
        using namespace std::string_literals;
        const std::vector<std::pair<std::string, std::string>> odd = {
            {"a", R"({"id":"a", "v" : "\u0000","v":2})"},
            {"a\0b"s, R"({"id":"a\u0000b"})"},
            {"a\0c"s, R"({"id":"a\u0000c"})"},
            {"A", R"({"id":"A","v":1.10,"w":1e400,"x":-0})"},
            {"a ", R"({"id":"a "})"},
            {R"('";--\%_{,})", R"({"id":"'\";--\\%_{,}"})"},
            {R"(\x00)", R"({"id":"\\x00"})"},
            {"NULL", R"({"id":"NULL"})"},
            {"1", R"({"id":1})"},
            {"01", R"({"id":"01"})"},
            {"123456789012345678901234567890", R"({"id":123456789012345678901234567890})"},
            {"Ђурђа\n😀", R"({"id":"Ђурђа\n\ud83d\ude00"})"},
            {"long", R"({"id":"long","v":")" + std::string(300'000, 'x') + "\"}"}};
        std::string page;
        for (const auto& [key, body] : odd)
            page += (page.empty() ? "" : ",") + body;
        CHECK(pw::sync(api.last(page, R"(t \u0000'%\n)").changes(), db).written == odd.size());
        const auto stored = db.snapshot(stream);
        CHECK(stored.size() == odd.size());
        for (const auto& [key, body] : odd)
            CHECK(stored.at(key) == body);
        CHECK(mark(db, stream) == "t \0'%\n"s);

        const auto done = pw::reconcile(api.twice(odd[1].second).list(), db, {.force = true});
        CHECK(done.differing + done.missing == 0);
        CHECK(held(db, stream) == odd[1].first);
    }
    SUBCASE("forgetting the checkpoint keeps the rows") {
        pw::sync(api.last(items("a")).changes(), db);
        db.forget_checkpoint(stream);
        CHECK(mark(db, stream) == "none");
        CHECK(pw::sync(api.last(items("ab")).changes(), db).written == 1);
        CHECK(!contains(api.http.requests().back().url, "since"));
    }
    SUBCASE("a lease holds one stream until it is destroyed") {
        {
            const auto first = db.try_lease(stream);
            CHECK(static_cast<bool>(first));
            CHECK(!db.try_lease(stream));
            CHECK(static_cast<bool>(db.try_lease(feed("second").stream())));
            is_error(failure([&] { return pw::sync(api.changes(), db, {.lease_wait = {}}); }),
                     error_kind::conflict, "lease_wait");
        }
        CHECK(static_cast<bool>(db.try_lease(stream)));
    }
}

template <class Store>
void manages_streams(Store& db) {
    feed api;
    feed other("second");
    const pw::stream_id stream = api.stream();
    const auto narrower = api.changes({.query = {{"fields", "id,name"}}});
    CHECK(!db.load(narrower.stream()));
    CHECK(db.streams().empty());
    pw::sync(other.last(items("c")).list(), db);
    pw::sync(api.last(items("ab"), "t1").changes(), db);

    SUBCASE("they are listed by name, with their rows and checkpoints") {
        const std::vector<pw::stored_stream> all = db.streams();
        REQUIRE(all.size() == 2);
        CHECK((all[0].stream == stream && all[0].rows == 2 && all[0].checkpoint == db.load(stream)));
        CHECK((all[1].stream == other.stream() && all[1].rows == 1 && !all[1].checkpoint));
    }
    SUBCASE("one is dropped whole, and alone") {
        CHECK(db.drop(stream));
        CHECK(!db.drop(stream));
        CHECK(db.streams().size() == 1);
        CHECK(held(db, other.stream()) == "c");
        pw::sync(api.last(items("d")).changes(), db);
        CHECK(!contains(api.http.requests().back().url, "since"));
        CHECK(held(db, stream) == "d");
    }
    SUBCASE("one that is renamed goes on from its checkpoint") {
        db.rename(stream, narrower.stream());
        api.last(items("ad"), "t2");
        CHECK(pw::sync(narrower, db).written == 1);
        CHECK(contains(api.http.requests().back().url, "since=t1"));
        CHECK(held(db, narrower.stream()) == "abd");
        CHECK(db.streams().size() == 2);
    }
    SUBCASE("a rename that would lose rows, or has nothing to move, is refused") {
        is_error(failure([&] { db.rename(stream, other.stream()); }), error_kind::conflict, "drop it first");
        is_error(failure([&] { db.rename(narrower.stream(), {.api = "x"}); }), error_kind::bad_setting,
                 "no stream");
        is_error(failure([&] { db.rename(stream, stream); }), error_kind::bad_setting, "another name");
        CHECK(held(db, stream) == "ab");
    }
    SUBCASE("one that is being synced is neither dropped nor renamed") {
        const auto lease = db.try_lease(stream);
        is_error(failure([&] { return db.drop(stream); }), error_kind::conflict, "holds");
        is_error(failure([&] { db.rename(stream, narrower.stream()); }), error_kind::conflict, "holds");
    }
}

template <class Store>
void reconciles(Store& db) {
    feed api;
    const pw::stream_id stream = api.stream();
    pw::sync(api.last(items("abcd"), "t1").changes(), db);
    const std::string drifted = items("ab") + ',' + items("c", 2) + ',' + items("e");
    const auto keeps_all = [&](const pw::reconcile_report& done, const char* why) {
        INFO(done.kept_because);
        CHECK(done.surplus > 0);
        CHECK(contains(done.kept_because, why));
        CHECK(done.walk.removed == 0);
        CHECK(held(db, stream) == "abcd");
    };

    SUBCASE("it repairs, removes and counts") {
        feed other("second");
        pw::sync(other.last(items("dz")).changes(), db);
        const auto done = pw::reconcile(api.last(drifted, "t2").last("", "t2").last(drifted).changes(), db);
        CHECK(done.missing == 1);
        CHECK(done.differing == 1);
        CHECK(done.surplus == 1);
        CHECK(done.walk.written == 2);
        CHECK(done.walk.removed == 1);
        CHECK(done.walk.requests == 3);
        CHECK(held(db, stream) == "abce");
        CHECK(db.snapshot(stream).at("c") == items("c", 2));
        CHECK(mark(db, stream) == "t2");
        CHECK(held(db, other.stream()) == "dz");
    }
    SUBCASE("a dry run counts the same, and changes nothing") {
        const auto before = db.snapshot(stream);
        const auto done = pw::reconcile(api.last(drifted, "t2").last("", "t2").last(drifted).changes(), db,
                                        {.dry_run = true});
        CHECK(done.missing == 1);
        CHECK(done.differing == 1);
        CHECK(done.surplus == 1);
        CHECK(done.walk.written + done.walk.removed == 0);
        CHECK((db.snapshot(stream) == before));
        CHECK(mark(db, stream) == "t1");
    }
    SUBCASE("one reconcile does not remember what the last one saw") {
        CHECK(pw::reconcile(api.last(items("abcd")).list(), db).surplus == 0);
        CHECK(pw::reconcile(api.twice(items("abc")).list(), db).walk.removed == 1);
    }
    SUBCASE("a row that only the catch-up brings is not taken for deleted") {
        CHECK(pw::reconcile(api.last(items("abc")).last(items("d", 2)).changes(), db).surplus == 0);
        CHECK(db.snapshot(stream).at("d") == items("d", 2));
    }
    SUBCASE("half of a stream may go") {
        CHECK(pw::reconcile(api.twice(items("ab")).list(), db).walk.removed == 2);
    }
    SUBCASE("more than half goes only by force") {
        const auto done = pw::reconcile(api.last(items("a")).list(), db);
        keeps_all(done, "3 of 4");
        CHECK(done.needs_force);
        CHECK(pw::reconcile(api.twice(items("a")).list(), db, {.force = true}).walk.removed == 3);
    }
    SUBCASE("another account's listing does not pass for less than half") {
        CHECK(pw::reconcile(api.last(items("stuvwxyz")).list(), db).needs_force);
    }
    SUBCASE("an empty listing removes nothing") {
        keeps_all(pw::reconcile(api.last("").list(), db), "more than half");
    }
    SUBCASE("a failed listing removes nothing") {
        api.more(items("abc")).status(500);
        const auto problem = failure([&] { return pw::reconcile(api.changes(), db, {.force = true}); });
        CHECK(problem.details().report.requests == 2);
        CHECK(held(db, stream) == "abcd");
        CHECK(mark(db, stream) == "t1");
    }
    SUBCASE("a listing that is shorter than its own total removes nothing, even by force") {
        api.http.then(ok(R"({"total":4,"rows":[)" + items("abc") + "]}"));
        const auto listing = api.list({.total = "/total", .stable_order = true});
        keeps_all(pw::reconcile(listing, db, {.force = true}), "unproven");
    }
    SUBCASE("nothing goes where the API never deletes") {
        const auto listing = api.last(items("abc")).list({.stable_order = true, .never_deletes = true});
        keeps_all(pw::reconcile(listing, db, {.force = true}), "never deletes");
    }
    SUBCASE("nothing goes by an order in which an edit can jump behind the reader") {
        keeps_all(pw::reconcile(api.more(items("ab")).last(items("c")).list({}), db), "stable_order");
    }
    SUBCASE("nothing goes if rows were set aside") {
        api.last(items("abc") + R"(,{"v":1})");
        keeps_all(pw::reconcile(api.list(), db, {}, {.set_aside_bad_rows = true}), "set aside");
    }
    SUBCASE("more rows go than one commit takes") {
        std::string many = items("a");
        for (int i = 0; i < 2100; ++i)
            many += R"(,{"id":)" + std::to_string(i) + '}';
        pw::sync(api.last(many).list(), db);
        CHECK(pw::reconcile(api.twice(items("abcd")).list(), db, {.force = true}).walk.removed == 2100);
        CHECK(held(db, stream) == "abcd");
    }
    SUBCASE("an expired token is an error, and stays") {
        is_error(failure([&] { return pw::sync(api.status(410).changes(), db); }), error_kind::expired);
        CHECK(mark(db, stream) == "t1");
    }
    SUBCASE("on request, a sync starts again after an expired token and removes what is gone") {
        api.status(410).last(drifted, "t7").last("", "t8").last(drifted);
        const auto done = pw::sync(api.changes(), db, {.restart_when_expired = true});
        CHECK(done.removed == 1);
        CHECK(done.requests == 4);
        CHECK(held(db, stream) == "abce");
        CHECK(mark(db, stream) == "t8");
    }
    SUBCASE("so does a reconcile") {
        api.last(drifted, "t7").status(410).last("", "t8").last(drifted);
        CHECK(pw::reconcile(api.changes(), db, {}, {.restart_when_expired = true}).walk.removed == 1);
        CHECK(contains(api.http.requests().at(3).url, "since=t7"));
        CHECK(mark(db, stream) == "t8");
    }
    SUBCASE("a restart that fails keeps the expired token, so the removals are not forgotten") {
        api.status(410).last(drifted, "t7").status(500);
        is_error(failure([&] { return pw::sync(api.changes(), db, {.restart_when_expired = true}); }),
                 error_kind::refused);
        CHECK(mark(db, stream) == "t1");
    }
    SUBCASE("a restart that may not remove says so") {
        api.status(410).last(items("a"), "t7").last("", "t8");
        const auto done = pw::sync(api.changes(), db, {.restart_when_expired = true});
        CHECK(done.completeness == pw::completeness::unproven);
        CHECK(contains(done.reason, "not removed"));
        CHECK(held(db, stream) == "abcd");
    }
}

/// Reconciles while writers are at work: no row that is alive may go.
template <class Store>
void follows(Store& db, server& remote, const pw::http_source& source, std::size_t deletes) {
    pw::sync(source, db, remote.options());
    remote.set({.edits = 3, .inserts = 1, .deletes = deletes, .slowest_commit = 1s}, {.gateway = 0.1});
    remote.table().work({.deletes = 5 * deletes});
    pw::options watched = remote.options();
    watched.observer = [&remote](const pw::event& what) {
        if (what.kind == pw::event_kind::removed)
            CHECK(remote.table().find(*pw::testing::record::id_of(what.text)) == nullptr);
    };
    CHECK(pw::reconcile(source, db, {}, watched).walk.removed >= 5 * deletes);
    remote.settle();
    pw::reconcile(source, db, {}, watched);
    CHECK(remote.lost(db.snapshot(source.stream())) == 0);
    CHECK(db.snapshot(source.stream()).size() == remote.table().size());
}

template <class Store>
void follows_vendors(Store& db) {
    SUBCASE("locco") {
        server remote({.rows = 150});
        follows(db, remote, locco_at(remote, 20).changes("employees"), 1);
    }
    SUBCASE("eArhiva") {
        server remote({.vendor = vendor::earhiva, .rows = 150});
        follows(db, remote, earhiva_at(remote, 20).changes("inbound"), 1);
    }
    SUBCASE("Afflux") {
        server remote({.vendor = vendor::afflux, .rows = 150});
        follows(db, remote, afflux_at(remote, 20).changes("fornecedores"), 0);
    }
}

} // namespace store_checks

TEST_CASE_TEMPLATE_DEFINE("a store that holds rows", Fixture, store_suite) {
    Fixture fixture;
    auto& db = fixture.store();
    SUBCASE("commit") {
        store_checks::commits(db);
    }
    SUBCASE("streams") {
        store_checks::manages_streams(db);
    }
    SUBCASE("rows with no key are refused") {
        check::feed api;
        api.last(check::items("ab"));
        check::is_error(check::failure([&] { return pagewalk::sync(api.changes({.key = {}}), db); }),
                        pagewalk::error_kind::bad_setting, "by key");
        CHECK(check::held(db, api.stream()).empty());
    }
    SUBCASE("reconcile") {
        store_checks::reconciles(db);
    }
    SUBCASE("reconcile among writers") {
        store_checks::follows_vendors(db);
    }
}
