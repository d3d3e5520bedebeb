#include "support/vendors.hpp"

#include <thread>

namespace sync_test {

using namespace check;
using pagewalk::event_kind;

TEST_CASE("sync reports requests, rows, repeats, retries, waits and completeness") {
    server remote({.rows = 250});
    remote.before_request([&remote](const pagewalk::request&) -> std::optional<pagewalk::response> {
        if (remote.requests() != 2)
            return std::nullopt;
        return pagewalk::response{.status = 429, .headers = {{"Retry-After", "7"}}};
    });
    pagewalk::memory_store db;
    const auto changes = locco_at(remote).changes("employees");
    const auto first = pagewalk::sync(changes, db, remote.options());
    CHECK(first.requests == remote.requests());
    CHECK(first.retries == 1);
    CHECK(first.waited == 7s);
    CHECK(first.rows == 250);
    CHECK(first.written == 250);
    CHECK(first.duplicates > 0);
    CHECK(first.completeness == pagewalk::completeness::proven);
    CHECK(first.caught_up);

    const auto idle = pagewalk::sync(changes, db, remote.options());
    CHECK(idle.requests == 1);
    CHECK(idle.written == 0);
}

TEST_CASE("sync reports a change once, though the margin reads it again") {
    server remote({.rows = 5});
    pagewalk::memory_store db;
    const auto changes = locco_at(remote).changes("employees");
    pagewalk::sync(changes, db, remote.options());
    remote.table().edit(2);
    CHECK(pagewalk::sync(changes, db, remote.options()).written == 1);
    const auto again = pagewalk::sync(changes, db, remote.options());
    CHECK(again.rows == 1);
    CHECK(again.written == 0);
}

TEST_CASE("sync tells its observer of a change only once it is stored") {
    feed api;
    pagewalk::memory_store db;
    std::string heard;
    const auto observer = [&](const pagewalk::event& what) {
        if (what.kind == event_kind::written)
            CHECK(db.snapshot(api.stream()).at(std::string(what.text)) == what.json);
        if (what.kind == event_kind::checkpoint)
            CHECK(what.report.written == 3);
        heard += "?!~p_=+-"[static_cast<std::size_t>(what.kind)];
        heard += what.kind >= event_kind::checkpoint ? what.text : "";
    };
    api.more(items("ab")).last(R"({"id":"a","gone":true},)" + items("c"), "t1");
    pagewalk::sync(api.changes(), db, {.observer = observer});
    CHECK(heard == "?p+a+b?p-a+c=t1");
}

TEST_CASE("a failed sync says what it had done, and the next one completes the mirror") {
    feed api;
    pagewalk::memory_store db;
    const auto problem =
        failure([&] { return pagewalk::sync(api.more(items("ab")).status(403).changes(), db); });
    is_error(problem, error_kind::denied);
    CHECK(problem.details().report.requests == 2);
    CHECK(problem.details().report.written == 2);
    CHECK(mark(db, api.stream()) == "none");
    CHECK(pagewalk::sync(api.more(items("ab")).last(items("c")).changes(), db).written == 1);
}

TEST_CASE("a cancelled sync keeps its pages, and the next goes on from there") {
    server remote({.rows = 500});
    pagewalk::memory_store db;
    const auto changes = locco_at(remote).changes("employees");
    pagewalk::options settings = remote.options();
    settings.observer = [cancel = settings.cancel](const pagewalk::event& what) {
        if (what.kind == event_kind::checkpoint && what.report.written > 250)
            cancel.cancel();
    };
    is_error(failure([&] { return pagewalk::sync(changes, db, settings); }), error_kind::cancelled);
    CHECK(pagewalk::sync(changes, db, remote.options()).rows < 250);
    CHECK(remote.lost(db.snapshot(changes.stream())) == 0);
}

TEST_CASE("sync takes a user's store that has only load and commit") {
    struct minimal {
        std::optional<pagewalk::checkpoint> saved;
        [[nodiscard]] std::optional<pagewalk::checkpoint> load(const pagewalk::stream_id&) const {
            return saved;
        }
        void commit(const pagewalk::batch<>& changes, const std::optional<pagewalk::checkpoint>&) {
            saved = changes.checkpoint() ? changes.checkpoint() : saved;
        }
    } mine;
    static_assert(pagewalk::store<minimal> && !pagewalk::leasing_store<minimal> &&
                  !pagewalk::auditable_store<minimal>);
    feed api;
    CHECK(pagewalk::sync(api.last(items("ab"), "t1").changes(), mine).written == 2);

    const auto done = pagewalk::sync(api.status(410).last(items("a"), "t2").changes(), mine,
                                     {.restart_when_expired = true});
    CHECK(mine.saved->mark() == "t2");
    CHECK(contains(done.reason, "cannot be reconciled"));
}

TEST_CASE("a source with no name is not stored, since it would share its rows with any other") {
    const auto numbers = pagewalk::source([](const pagewalk::position&) { return std::vector{1, 2}; },
                                          pagewalk::single_page());
    pagewalk::memory_store<int> db;
    is_error(failure([&] { return pagewalk::sync(numbers, db); }), error_kind::bad_setting, "needs a name");
    is_error(failure([&] { return pagewalk::reconcile(numbers, db); }), error_kind::bad_setting,
             "needs a name");
    is_error(failure([&] { pagewalk::poller().add(numbers, db); }), error_kind::bad_setting, "needs a name");
}

TEST_CASE("sync takes a temporary store") {
    feed api;
    const folder home;
    std::size_t given = 0;
    pagewalk::sync(api.last(items("ab")).changes(),
                   pagewalk::checkpoint_file(home / "mark", [&](const pagewalk::batch<>& changes) {
                       given += changes.upserts().size();
                   }));
    CHECK(given == 2);
}

TEST_CASE("sync is cancelled in the middle of a real wait" * doctest::test_suite("threads")) {
    script http{{.status = 429, .headers = {{"Retry-After", "290"}}}};
    pagewalk::memory_store db;
    std::jthread canceller;
    pagewalk::options settings;
    settings.observer = [&](const pagewalk::event& what) {
        if (what.kind == event_kind::wait)
            canceller = std::jthread([&settings] {
                std::this_thread::sleep_for(10ms);
                settings.cancel.cancel();
            });
    };
    const auto start = std::chrono::steady_clock::now();
    is_error(failure([&] { return pagewalk::sync(locco_at(http).changes("employees"), db, settings); }),
             error_kind::cancelled);
    CHECK(std::chrono::steady_clock::now() - start < 100s);
    CHECK(http.requests().size() == 1);
}

} // namespace sync_test
