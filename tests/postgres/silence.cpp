// A connection that falls silent, a lock that is never freed, and a worker that stops in mid-statement.

#include "database.hpp"
#include "support/feed.hpp"
#include "support/silent_proxy.hpp"

#include <future>

namespace silence_test {
namespace {

using namespace check;
using pagewalk::postgres_store;

struct behind_a_proxy {
    database place;
    silent_proxy proxy{place.url};
    feed api;
};

/// The error of `work`, which is cancelled while it waits.
template <class Work>
pagewalk::error cancelled_during(const pagewalk::cancellation& cancel, Work work) {
    const std::jthread later([&cancel] {
        std::this_thread::sleep_for(100ms);
        cancel.cancel();
    });
    return failure(work);
}

TEST_CASE_FIXTURE(behind_a_proxy,
                  "a silent connection is a transient error, and the next call makes another") {
    postgres_store db(proxy.url(), {.takeover_after = 1s});
    const pagewalk::postgres_quota budget(proxy.url(), "key", {{5, 1h}}, {.takeover_after = 1s});
    pagewalk::sync(api.last(items("a"), "t1").changes(), db);
    proxy.fall_silent();
    auto of_quota =
        std::async(std::launch::async, [&] { return failure([&] { return budget.acquire({}, 1s); }); });
    for (const pagewalk::error& problem : {failure([&] { return db.load(api.stream()); }), of_quota.get()}) {
        is_error(problem, error_kind::store, "PostgreSQL");
        CHECK(problem.details().transient);
    }
    CHECK(mark(db, api.stream()) == "t1");
    CHECK(budget.acquire({}, 1s).wait == 0s);
}

TEST_CASE_FIXTURE(behind_a_proxy, "cancelling ends a wait for a silent server, wherever it is") {
    const pagewalk::options settings;
    postgres_store db(proxy.url(), {.takeover_after = 1h});
    SUBCASE("in a commit, with the lease held") {
        api.http.then(ok(items("a")));
        pagewalk::options silencing = settings;
        silencing.observer = [this](const pagewalk::event&) { proxy.stay_silent(); };
        is_error(cancelled_during(settings.cancel,
                                  [&] { return pagewalk::refresh(api.list(), {"a"}, db, silencing); }),
                 error_kind::cancelled);
    }
    SUBCASE("in a request for a permit") {
        const pagewalk::api limited(
            api.http, {.base_url = base_url,
                       .traffic = {.budget = pagewalk::postgres_quota(proxy.url(), "key", {},
                                                                      {.takeover_after = 1h})}});
        proxy.stay_silent();
        is_error(
            cancelled_during(
                settings.cancel,
                [&] { return keys(pagewalk::rows(limited.list({}, pagewalk::single_page()), settings)); }),
            error_kind::cancelled);
    }
    SUBCASE("while connecting") {
        proxy.stay_silent();
        is_error(cancelled_during(settings.cancel,
                                  [&] {
                                      return postgres_store(
                                          proxy.url(), {.takeover_after = 1h, .cancel = settings.cancel});
                                  }),
                 error_kind::cancelled);
    }
}

TEST_CASE_FIXTURE(behind_a_proxy,
                  "a wait for a lock has an end, can be cancelled, and leaves no lease behind") {
    const pagewalk::cancellation cancel;
    postgres_store patient(place.url, {.takeover_after = 1h, .cancel = cancel});
    postgres_store db(place.url, {.takeover_after = 1s});
    auto dba = place.connect();
    dba.run_script("BEGIN; LOCK pagewalk_rows");
    const auto problem = failure([&] { return pagewalk::sync(api.last(items("a")).list(), db); });
    is_error(problem, error_kind::store, "lock timeout");
    CHECK(problem.details().transient);
    is_error(cancelled_during(cancel, [&] { return pagewalk::sync(api.last(items("a")).list(), patient); }),
             error_kind::cancelled);
    CHECK(eventually([&] { return static_cast<bool>(db.try_lease(api.stream())); }));
    CHECK(dba.run("SELECT").size() == 1); // Only pagewalk's own sessions are ever ended.
}

TEST_CASE_FIXTURE(behind_a_proxy, "a worker that is cut off in mid-statement is taken over") {
    for (const char message : {'E', 'S'}) {
        CAPTURE(message);
        postgres_store db(place.url);
        postgres_store cut_off(proxy.url() + "&sslmode=disable", {.takeover_after = 1s});
        CHECK(!cut_off.load(api.stream()));
        const auto lease = cut_off.try_lease(api.stream());
        proxy.fall_silent_before(message);
        CHECK(failure([&] { return cut_off.load(api.stream()); }).details().transient);
        CHECK(eventually([&] { return static_cast<bool>(db.try_lease(api.stream())); }));
    }
}

TEST_CASE_FIXTURE(behind_a_proxy, "a worker that is cut off while it holds a quota's row is taken over") {
    const pagewalk::postgres_quota cut_off(proxy.url() + "&sslmode=disable", "key", {},
                                           {.takeover_after = 1s});
    CHECK(cut_off.acquire({}, 1s).wait == 0s);
    proxy.fall_silent_before('S');
    CHECK(failure([&] { return cut_off.acquire({}, 1s); }).details().transient);
    CHECK(pagewalk::postgres_quota(place.url, "key", {}, {.takeover_after = 2s}).acquire({}, 1s).wait == 0s);
}

TEST_CASE("a worker that stops reading while the server writes to it on a Unix socket is taken over") {
    const database place;
    const feed api;
    postgres_store db(place.url);
    const std::string url =
        place.url + "&host=" + place.ask("SELECT current_setting('unix_socket_directories')");
    // It does what a store does, but never reads its last result.
    const pagewalk::detail::postgres_handle paused(PQconnectdb(url.c_str()), PQfinish);
    const std::string lease =
        "SELECT pg_advisory_lock('" +
        std::to_string(static_cast<std::int64_t>(pagewalk::detail::hash_of(api.stream()))) +
        "'::bigint # 'pagewalk_streams'::regclass::oid::bigint)";
    const char* const patience = "1000";
    PQclear(PQexecParams(paused.get(), pagewalk::detail::state_takeover_after, 1, nullptr, &patience, nullptr,
                         nullptr, 0));
    PQclear(PQexec(paused.get(), lease.c_str()));
    REQUIRE(PQsendQuery(paused.get(), "SELECT repeat('x', 1000) FROM generate_series(1, 10000)") == 1);
    CHECK(!db.try_lease(api.stream()));
    CHECK(eventually([&] { return static_cast<bool>(db.try_lease(api.stream())); }));
}

TEST_CASE("a worker that is running is never taken over, however impatient the others are") {
    const database place;
    const feed api;
    postgres_store holder(place.url, {.takeover_after = 1h});
    postgres_store impatient(place.url, {.takeover_after = 1s});
    const auto lease = holder.try_lease(api.stream());
    is_error(failure([&] { return pagewalk::sync(api.list(), impatient, {.lease_wait = 1500ms}); }),
             error_kind::conflict);
}

} // namespace
} // namespace silence_test
