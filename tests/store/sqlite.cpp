#include "support/crowded_api.hpp"
#include "support/group_suite.hpp"
#include "support/replies.hpp"
#include "support/sqlite_faults.hpp"
#include "support/store_suite.hpp"

#include <pagewalk/store/sqlite.hpp>

#include <algorithm>
#include <array>
#include <fstream>
#include <future>
#include <iterator>
#include <thread>

namespace sqlite_test {
namespace {

using namespace check;
using pagewalk::sqlite_store;

struct in_a_file {
    folder home;
    sqlite_store db{home / "mirror.db"};
    auto& store() { return db; }
};

/// Runs statements, and gives the last value that they return.
std::string sql(sqlite3* db, const std::string& statements) {
    std::string last;
    const auto keep = [](void* into, int, char** values, char**) {
        *static_cast<std::string*>(into) = values[0];
        return 0;
    };
    if (sqlite3_exec(db, statements.c_str(), keep, &last, nullptr) != SQLITE_OK)
        last = sqlite3_errmsg(db);
    return last;
}

/// The same, on a connection of its own.
std::string sql(const std::string& path, const std::string& statements) {
    sqlite3* db = nullptr;
    sqlite3_open(path.c_str(), &db);
    std::string last = sql(db, statements);
    sqlite3_close(db);
    return last;
}

/// Two runs, each of one commit. The second removes, changes and adds rows.
void two_runs(sqlite_store& db) {
    feed api;
    if (mark(db, api.stream()) == "none")
        pagewalk::sync(api.last(items("abc"), "t1").changes(), db);
    const std::string large = R"({"id":"d","v":")" + std::string(9000, 'x') + "\"},";
    pagewalk::sync(api.last(large + R"({"id":"a","gone":true},)" + items("b", 2), "t2").changes(), db);
}

/// The file holds all of a commit or none of it, and one more run completes it.
void check_recovers(const std::string& path) {
    const auto stream = feed().stream();
    sqlite_store db(path);
    const std::string state = mark(db, stream) + ' ' + held(db, stream);
    INFO(state);
    CHECK((state == "none " || state == "t1 abc" || state == "t2 bcd"));
    two_runs(db);
    CHECK(held(db, stream) == "bcd");
    CHECK(db.snapshot(stream).at("b") == items("b", 2));
    CHECK(sql(path, "PRAGMA integrity_check") == "ok");
}

TEST_CASE("sqlite_store survives a crash at every write, from its creation to its closing") {
    for (const auto fault : {sqlite_faults::kind::crash, sqlite_faults::kind::torn}) {
        int step = 0;
        for (int end = child::died; end == child::died; ++step) {
            CAPTURE(step);
            const folder home;
            end = child([&] {
                      const sqlite_faults faults(fault, step);
                      sqlite_store db(home / "db", {.sync_every_commit = true});
                      two_runs(db);
                  }).wait();
            CHECK((end == child::died || end == child::done));
            check_recovers(home / "db");
        }
        CHECK(step > 30);
    }
}

TEST_CASE("sqlite_store reports a disk that fills at any write, and goes on once there is room") {
    int errors = 0;
    for (int step = 0, struck = 1; struck != 0; ++step) {
        CAPTURE(step);
        const folder home;
        {
            sqlite_faults faults(sqlite_faults::kind::disk_full, step);
            std::optional<sqlite_store> db;
            try {
                two_runs(db.emplace(home / "db"));
            } catch (const pagewalk::error& problem) {
                ++errors;
                is_error(problem, error_kind::store, "full");
                CHECK(problem.details().transient);
            }
            struck = faults.struck() ? 1 : 0;
            faults.mend();
            if (db && step % 2 == 0)
                two_runs(*db);
        }
        check_recovers(home / "db");
    }
    CHECK(errors > 20);
}

TEST_CASE("sqlite_store loses nothing when the system refuses to let its files grow") {
    const folder home;
    const auto run = [&home] {
        server remote({.rows = 1000});
        sqlite_store db(home / "db");
        const auto changes = locco_at(remote).changes("employees");
        const auto done = pagewalk::sync(changes, db, remote.options());
        return std::pair(done.written, remote.lost(db.snapshot(changes.stream())));
    };
    CHECK(child([&] {
              child::limit_files(300'000, false);
              run();
          }).wait() == child::threw);
    const auto [written, lost] = run();
    CHECK(written < 1000);
    CHECK(lost == 0);
}

TEST_CASE("sqlite_store lets processes that sync one stream take turns") {
    const folder home;
    const auto count_up = [&home] {
        sqlite_store db(home / "db");
        // Each run reads the counter from its token, so a run that overlapped another would fail or lose a
        // row.
        const auto counter = [](const pagewalk::request& question) {
            const auto next = std::to_string(
                std::stoi(pagewalk::testing::query_value(question, "since").value_or("0")) + 1);
            return ok(R"({"rows":[{"id":)" + next + R"(}],"token":")" + next + "\"}");
        };
        const auto list = pagewalk::api(counter, {.base_url = base_url, .scope = "first"})
                              .list({.path = "items", .rows = "/rows"}, pagewalk::single_page());
        for (int i = 0; i < 25; ++i)
            pagewalk::sync(pagewalk::changes(list, pagewalk::sync_token({.at = "/token", .param = "since"})),
                           db);
    };
    for (const child& each : std::array{child(count_up), child(count_up), child(count_up)})
        CHECK(each.wait() == child::done);
    sqlite_store db(home / "db");
    CHECK(mark(db, feed().stream()) == "75");
    CHECK(db.snapshot(feed().stream()).size() == 75);
}

TEST_CASE("sqlite_store's lease ends with the process that holds it, and leaves no file") {
    const folder home;
    const auto stream = feed().stream();
    CHECK(child([&] {
              sqlite_store db(home / "db");
              if (const auto lease = db.try_lease(stream))
                  child::die();
          }).wait() == child::died);
    {
        sqlite_store db(home / "db");
        const auto lease = db.try_lease(stream);
        CHECK(lease != nullptr);
        CHECK(sqlite_store(home / "./db").try_lease(stream) == nullptr);
    }
    CHECK(std::distance(std::filesystem::directory_iterator(home / ""), {}) == 1);
}

TEST_CASE("sqlite_store in memory has leases too") {
    sqlite_store db(":memory:");
    const auto lease = db.try_lease({});
    CHECK(lease != nullptr);
    CHECK(db.try_lease({}) == nullptr);
}

TEST_CASE("sqlite_store does not rewrite an unchanged row") {
    in_a_file file;
    feed api;
    pagewalk::sync(api.last(items("ab"), "t1").changes(), file.db);
    sql(file.home / "mirror.db", "CREATE TABLE log (key); CREATE TRIGGER note AFTER UPDATE ON pagewalk_rows "
                                 "BEGIN INSERT INTO log VALUES (new.key); END");
    pagewalk::sync(api.last(items("a") + ',' + items("b", 2), "t2").changes(), file.db);
    CHECK(sql(file.home / "mirror.db", "SELECT group_concat(key) FROM log") == "b");
}

TEST_CASE("sqlite_store shares a file with the user's tables, in any encoding") {
    const folder home;
    sql(home / "db", "PRAGMA encoding = 'UTF-16'; PRAGMA user_version = 7; CREATE TABLE mine (x)");
    sqlite_store db(home / "db");
    two_runs(db);
    CHECK(held(db, feed().stream()) == "bcd");
    CHECK(sql(home / "db", "PRAGMA user_version") == "7");
    CHECK(sql(home / "db", "SELECT json_extract(body, '$.v') FROM pagewalk_rows WHERE key = 'b'") == "2");

    CHECK(pagewalk::sync(whole_list(R"([{"id":"ж漢😀"}])"), db).written == 1);
    is_error(failure([&] { return pagewalk::sync(whole_list(R"([{"id":"\uffff"}])"), db); }),
             error_kind::store, "UTF-16");
}

TEST_CASE("sqlite_store gives up on a file that another writer holds") {
    const folder home;
    sqlite_store db(home / "db", {.busy_timeout = 5ms});
    pagewalk::detail::sqlite_connection other(home / "db", {});
    other.run_script("BEGIN IMMEDIATE");
    const auto problem = failure([&] { two_runs(db); });
    is_error(problem, error_kind::store, "locked");
    CHECK(problem.details().transient);
    other.run_script("ROLLBACK");
    check_recovers(home / "db");
}

TEST_CASE("cancelling ends sqlite_store's wait for another writer" * doctest::test_suite("threads")) {
    const folder home;
    sqlite_store db(home / "db", {.busy_timeout = 24h});
    pagewalk::detail::sqlite_connection other(home / "db", {});
    other.run_script("BEGIN IMMEDIATE");
    feed api;
    api.http.then(ok(items("a")));
    const pagewalk::options settings;
    const std::jthread later([&settings] {
        std::this_thread::sleep_for(50ms);
        settings.cancel.cancel();
    });
    is_error(failure([&] { return pagewalk::refresh(api.list(), {"a"}, db, settings); }),
             error_kind::cancelled);
    sqlite_store cancelled(home / "db", {.busy_timeout = 24h, .cancel = settings.cancel});
    is_error(failure([&] { return cancelled.drop(feed().stream()); }), error_kind::cancelled);
}

/// Rewrites a mirror of 200 kB.
void churn(sqlite_store& db, int round) {
    feed api;
    const std::string padding(20'000, static_cast<char>('a' + (round % 26)));
    std::string rows;
    for (int i = 0; i < 10; ++i)
        rows += (i > 0 ? "," : "") + (R"({"id":)" + std::to_string(i) + R"(,"v":")" + padding + "\"}");
    pagewalk::sync(api.last(rows).list(), db);
}

TEST_CASE("sqlite_store's log stays in proportion to a small mirror") {
    in_a_file file;
    for (int round = 0; round < 30; ++round)
        churn(file.db, round);
    CHECK(std::filesystem::file_size(file.home / "mirror.db-wal") < 1'500'000);
}

TEST_CASE("sqlite_store's temporary table stays flat over many reconciles") {
    // Only the store's own connection sees that table.
    static sqlite3* connection = nullptr;
    int (*const note)(sqlite3*, char**, const sqlite3_api_routines*) = [](sqlite3* opened, auto, auto) {
        connection = opened;
        return SQLITE_OK;
    };
    sqlite3_auto_extension(reinterpret_cast<void (*)()>(note));
    sqlite_store db(":memory:");
    sqlite3_reset_auto_extension();

    feed api;
    std::string rows;
    for (int i = 0; i < 100; ++i)
        rows += (i > 0 ? "," : "") + (R"({"id":")" + std::string(200, 'k') + std::to_string(i) + "\"}");
    const auto pages_after = [&](int reconciles) {
        for (int i = 0; i < reconciles; ++i)
            pagewalk::reconcile(api.last(rows).list(), db);
        return std::stoi(sql(connection, "PRAGMA temp.page_count"));
    };
    const int first = pages_after(1);
    CHECK(first > 4);
    CHECK(pages_after(20) == first);
}

TEST_CASE("sqlite_store recovers from a log that has filled the disk behind a reader") {
    const folder home;
    sqlite_faults disk(sqlite_faults::kind::disk_full, INT32_MAX);
    disk.limit_file_size(2'000'000);
    sqlite_store db(home / "db", {.busy_timeout = 1ms});
    churn(db, 0);
    pagewalk::detail::sqlite_connection reader(home / "db", {});
    reader.run_script("BEGIN; SELECT count(*) FROM pagewalk_rows");
    const auto problem = failure([&] {
        for (int round = 1; round < 26; ++round)
            churn(db, round);
    });
    is_error(problem, error_kind::store, "full");
    reader.run_script("COMMIT");
    churn(db, 0);
    CHECK(contains(*db.find(feed().stream(), "9"), "aaaa"));
}

TEST_CASE("sqlite_store commits batches in groups" * doctest::test_suite("threads")) {
    in_a_file file;
    group_checks::groups(file.db, [&file](const std::string& key) {
        sql(file.home / "mirror.db", "CREATE TRIGGER no BEFORE INSERT ON pagewalk_rows WHEN new.key = '" +
                                         key + "' BEGIN SELECT RAISE(ABORT, 'no'); END");
    });
}

/// Pages of one row each, for as long as `more` says. It is given the page's number.
pagewalk::http_source numbered_pages(std::size_t padding, std::function<bool(int)> more) {
    const auto serve = [padding, more = std::move(more)](const pagewalk::request& question) {
        const int page = std::stoi(pagewalk::testing::query_value(question, "cursor").value_or("1"));
        return ok(
            pagewalk::detail::cat({R"({"rows":[{"id":)", page, R"(,"v":")", std::string(padding, 'x'),
                                   R"("}],"next":")", more(page) ? std::to_string(page + 1) : "", "\"}"}));
    };
    return pagewalk::api(serve, {.base_url = base_url})
        .list({.path = "pages", .rows = "/rows"}, pagewalk::by_token({.next = "/next", .param = "cursor"}));
}

/// Notes the size of each group, and is so slow that the clock would let the next grow large.
struct slow_store {
    std::vector<pagewalk::applied> commit_all(std::span<const pagewalk::batch<>> batches,
                                              const std::optional<pagewalk::checkpoint>& /*expected*/) {
        groups.push_back(batches.size());
        std::this_thread::sleep_for(40ms);
        return std::vector<pagewalk::applied>(batches.size());
    }
    std::vector<std::size_t> groups;
};

TEST_CASE("a group holds at most 24 MiB of pages" * doctest::test_suite("threads")) {
    const auto source = numbered_pages(std::size_t{2} << 20U, [](int page) { return page < 30; });
    std::vector<pagewalk::batch<>> ready;
    for (pagewalk::batch<>& each : pagewalk::batches(source, {}))
        ready.push_back(std::move(each));
    slow_store db;
    std::size_t heard = 0;
    const pagewalk::detail::on_commit<pagewalk::row> note =
        [&heard](const pagewalk::batch<>& done, const pagewalk::applied&) { heard += done.upserts().size(); };
    pagewalk::detail::grouped_commits<pagewalk::row, slow_store> group(db, source.stream(), {}, {});
    for (pagewalk::batch<>& each : ready)
        group.add(each, note);
    group.flush(note);
    CHECK(heard == 30);
    CHECK(std::ranges::max(db.groups) > 1);
    CHECK(std::ranges::max(db.groups) <= 12);
}

TEST_CASE("another connection gets to write during a long load" * doctest::test_suite("threads")) {
    in_a_file file;
    sqlite_store second(file.home / "mirror.db");
    std::future<void> writing;
    // The load never pauses, and ends only when the other writer has finished or given up.
    const auto source = numbered_pages(100, [&](int page) {
        if (page == 50)
            writing = std::async(std::launch::async, [&second] { two_runs(second); });
        return page <= 50 || writing.wait_for(0s) != std::future_status::ready;
    });
    const pagewalk::report done = pagewalk::sync(source, file.db);
    CHECK_NOTHROW(writing.get());
    CHECK(held(file.db, feed().stream()) == "bcd");
    CHECK(done.written > 50);
    CHECK(file.db.snapshot(source.stream()).size() == done.written);
}

TEST_CASE("sqlite_store takes the groups of many streams at once" * doctest::test_suite("threads")) {
    crowded_api shop({.rows = 250, .parents = 10});
    const crowded_lists lists{{std::ref(shop), {.base_url = base_url}}, 10};
    pagewalk::options settings = shop.remote.options();
    settings.concurrency = 4;
    sqlite_store db(":memory:");
    CHECK(pagewalk::sync(lists.parents(), lists.of_parent(), db, settings).written == 10 + 250);
    shop.parents.erase(4);
    CHECK(pagewalk::reconcile(lists.parents(), lists.of_parent(), db, {}, settings).walk.removed == 1 + 25);
    CHECK(db.snapshot(lists.children("4").stream()).empty());
    CHECK(db.snapshot(lists.children("5").stream()).size() == 25);
}

struct with_own_commit : sqlite_store {};
static_assert(pagewalk::detail::commits_groups<sqlite_store> &&
              !pagewalk::detail::commits_groups<with_own_commit>);

TEST_CASE("sqlite_store refuses what it cannot read, and names the file") {
    const folder home;
    const auto opening = [&home](const char* name) { return failure([&] { sqlite_store db(home / name); }); };
    static_cast<void>(sqlite_store(home / "newer"));
    sql(home / "newer", "UPDATE pagewalk_format SET version = 3");
    is_error(opening("newer"), error_kind::store, "newer has format 3");
    std::ofstream(home / "text") << std::string(2000, 'x');
    is_error(opening("text"), error_kind::store, "text: file is not a database");
    is_error(opening("no/folder"), error_kind::store, "no/folder");
}

TEST_CASE("sqlite_store names a damaged checkpoint, which can then be forgotten") {
    in_a_file file;
    two_runs(file.db);
    sql(file.home / "mirror.db", "UPDATE pagewalk_streams SET checkpoint = replace(checkpoint, 't2', 't3')");
    is_error(failure([&] { two_runs(file.db); }), error_kind::bad_checkpoint, "mirror.db");
    CHECK(contains(file.db.streams().at(0).problem, "damaged"));
    file.db.forget_checkpoint(feed().stream());
    two_runs(file.db);
    CHECK(mark(file.db, feed().stream()) == "t2");
}

} // namespace
} // namespace sqlite_test

TYPE_TO_STRING(sqlite_test::in_a_file);
TEST_CASE_TEMPLATE_INVOKE(store_suite, sqlite_test::in_a_file);
