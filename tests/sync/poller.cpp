#include "support/lockstep.hpp"
#include "support/vendors.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>

namespace poller_test {

using namespace check;
using pagewalk::poll_kind;
using pagewalk::poll_result;

struct turn : poll_result {
    pagewalk::duration at;
};

struct fixture {
    server remote{{.rows = 10, .latency = {}}};
    pagewalk::memory_store<> db;
    pagewalk::apis::locco api = locco_at(remote, 100, {.retry = {.attempts = 1}});
    pagewalk::http_source employees = api.changes("employees");
    pagewalk::options settings = remote.options();
    pagewalk::poller poller{settings};
    std::vector<turn> turns;

    /// Polls for this many turns, and calls `after` with the number of each.
    void run(std::size_t count, const std::function<void(std::size_t)>& after = {}) {
        const pagewalk::instant start = remote.clock().now();
        poller.run([&](const poll_result& result) {
            turns.push_back({result, remote.clock().now() - start});
            if (after)
                after(turns.size());
            if (turns.size() == count)
                settings.cancel.cancel();
        });
    }

    /// Answers the requests whose URL holds `part` with this status.
    void refuse(const std::string& part, int status, const pagewalk::headers& lines = {}) {
        remote.before_request([=](const pagewalk::request& question) {
            return contains(question.url, part)
                       ? std::optional(pagewalk::response{.status = status, .headers = lines})
                       : std::nullopt;
        });
    }

    /// A letter for each turn: sync, reconcile or fetch, and a capital if it failed.
    [[nodiscard]] std::string kinds() const {
        std::string letters;
        for (const turn& each : turns)
            letters += (each.failure ? "SRF" : "srf")[static_cast<std::size_t>(each.kind)];
        return letters;
    }

    [[nodiscard]] auto count(const char* resource) const {
        return std::ranges::count(turns, resource, [](const turn& each) { return each.stream.resource; });
    }
};

TEST_CASE_FIXTURE(fixture, "the poller spreads its intervals by the jitter") {
    poller.add(employees, db, {.every = 100s, .jitter = 0.2});
    run(100);
    std::vector<pagewalk::duration> gaps;
    for (std::size_t i = 1; i < turns.size(); ++i)
        gaps.push_back(turns[i].at - turns[i - 1].at);
    const auto [least, most] = std::ranges::minmax(gaps);
    CHECK(turns.front().at == 0s);
    CHECK((least >= 80s && least < 85s));
    CHECK((most > 115s && most <= 121s));
}

TEST_CASE_FIXTURE(fixture, "the poller keeps each stream to its own interval") {
    poller.add(employees, db, {.every = 1min, .jitter = 0});
    poller.add(api.changes("vehicles"), db, {.every = 10min, .jitter = 0});
    run(105);
    CHECK(count("vehicles") == 10);
}

TEST_CASE_FIXTURE(fixture, "the poller syncs at once when woken, and fetches an id once") {
    poller.add(employees, db, {.every = 1h, .jitter = 0});
    run(4, [this](std::size_t n) {
        if (n == 1) {
            poller.wake(employees.stream());
        } else if (n == 2) {
            remote.table().edit(4);
            poller.refresh(employees.stream(), key_for(4));
            poller.refresh(employees.stream(), key_for(4));
        }
    });
    CHECK(kinds() == "ssfs");
    CHECK(turns[2].at == 0s);
    CHECK(turns[2].report.requests == 1);
    CHECK(turns[2].report.written == 1);
    CHECK(turns[3].at >= 1h);
}

TEST_CASE_FIXTURE(fixture, "the poller outlives transient faults, with longer and longer pauses") {
    poller.add(employees, db, {.every = 10s, .jitter = 0});
    refuse("", 503);
    run(7, [this](std::size_t n) { n == 6 ? remote.before_request({}) : void(); });
    CHECK(kinds() == "SSSSSSs");
    CHECK(std::chrono::floor<std::chrono::seconds>(turns[6].at).count() == 1 + 2 + 4 + 8 + 10 + 10);
    CHECK(remote.lost(db.snapshot(employees.stream())) == 0);
}

TEST_CASE_FIXTURE(fixture, "the poller waits out a Retry-After that is too long for one request") {
    poller.add(employees, db, {.every = 10s});
    refuse("", 429, {{"Retry-After", "7200"}});
    run(2);
    CHECK(turns[1].at >= 2h);
}

TEST_CASE_FIXTURE(fixture, "a Retry-After of years is a bounded pause") {
    poller.add(employees, db, {.every = 10s});
    run(4, [this](std::size_t n) {
        refuse("", 429, {{"Retry-After", n == 1 ? "1900000000" : "1900000000000"}});
    });
    CHECK(kinds() == "sSSS");
    for (const std::size_t i : {2U, 3U})
        CHECK(std::chrono::round<std::chrono::minutes>(turns[i].at - turns[i - 1].at).count() == 60);
}

TEST_CASE_FIXTURE(fixture, "the poller goes on when an injected clock is set back") {
    pagewalk::duration error{};
    settings.runtime.now = [&] { return remote.clock().now() + error; };
    pagewalk::poller polls(settings);
    polls.add(employees, db, {.every = 1min, .jitter = 0});
    const pagewalk::instant start = remote.clock().now();
    int count = 0;
    polls.run([&](const poll_result&) {
        error = -1h;
        if (++count == 5)
            settings.cancel.cancel();
    });
    CHECK(remote.clock().now() - start < 5min);
}

TEST_CASE_FIXTURE(fixture, "the poller keeps the class of a store's error") {
    struct own_error : pagewalk::error {
        using error::error;
    };
    struct broken {
        static std::optional<pagewalk::checkpoint> load(const pagewalk::stream_id&) {
            throw own_error(error_kind::store, "mine");
        }
        static void commit(const pagewalk::batch<>&, const std::optional<pagewalk::checkpoint>&) {}
    } target;
    poller.add(employees, target);
    run(1);
    CHECK_THROWS_AS(std::rethrow_exception(turns.at(0).exception), own_error);
}

/// Takes turns as a shared database does.
struct shared_store : pagewalk::memory_store<> {
    explicit shared_store(pagewalk::testing::virtual_clock time) : clock(std::move(time)) {}

    bool claim_turn(const pagewalk::stream_id& /*the only one*/, pagewalk::duration gap) {
        const std::scoped_lock lock(mutex);
        const bool granted = clock.now() - claimed >= gap;
        claimed = granted ? clock.now() : claimed;
        return granted;
    }

    pagewalk::testing::virtual_clock clock;
    std::mutex mutex;
    pagewalk::instant claimed;
};

TEST_CASE("a worker whose requests all time out leaves most turns to a healthy one" *
          doctest::test_suite("threads")) {
    for (const pagewalk::duration timeout : {1s, 20s, 300s}) {
        CAPTURE(timeout.count());
        const pagewalk::testing::virtual_clock clock;
        lockstep time(clock);
        shared_store db(clock);
        const pagewalk::instant end = clock.now() + 500min;
        int healthy_turns = 0;
        time.run(2, [&](std::size_t worker) {
            pagewalk::options settings = time.options();
            settings.runtime.sleep = [&, cancel = settings.cancel](pagewalk::duration pause, const auto&) {
                time.sleep(pause);
                if (clock.now() > end)
                    cancel.cancel();
            };
            const auto http = [&](const pagewalk::request&) {
                settings.runtime.sleep(worker == 0 ? timeout : 1ms, {});
                return pagewalk::response{.status = worker == 0 ? 504 : 200, .body = "[]"};
            };
            pagewalk::poller polls(settings);
            polls.add(pagewalk::api(http, {.base_url = base_url, .traffic = {.retry = {.attempts = 3}}})
                          .list({}, pagewalk::single_page()),
                      db, {.every = 1min});
            polls.run([&](const poll_result& result) {
                if (!result.failure)
                    ++healthy_turns;
            });
        });
        CHECK(healthy_turns > 400);
    }
}

TEST_CASE_FIXTURE(fixture, "a failing worker that is alone still polls every other interval, and recovers") {
    shared_store shared(remote.clock());
    poller.add(employees, shared, {.every = 10s, .jitter = 0});
    refuse("", 503);
    run(12, [this](std::size_t n) { n == 10 ? remote.before_request({}) : void(); });
    CHECK(kinds() == "SSSSSSSSSSss");
    for (std::size_t i = 1; i < turns.size(); ++i)
        CHECK(turns[i].at - turns[i - 1].at < 22s); // Two intervals, after the first pause.
}

TEST_CASE("a poller can wait for its first stream" * doctest::test_suite("threads")) {
    server remote({.rows = 3});
    pagewalk::memory_store db;
    std::promise<void> asleep;
    std::once_flag once;
    pagewalk::options settings;
    settings.runtime.sleep = [&](pagewalk::duration time, const pagewalk::cancellation& alarm) {
        std::call_once(once, [&asleep] { asleep.set_value(); });
        alarm.wait_for(time);
    };
    pagewalk::poller poller(settings);
    poller.run(); // This one returns.
    std::thread worker(
        [&] { poller.run_until_cancelled([&](const poll_result&) { settings.cancel.cancel(); }); });
    asleep.get_future().wait();
    poller.add(locco_at(remote).changes("employees"), db);
    worker.join();
    CHECK(db.streams().at(0).rows == 3);
}

TEST_CASE_FIXTURE(fixture, "a closed door stops one stream until it is woken") {
    poller.add(employees, db);
    poller.add(api.changes("payouts"), db);
    refuse("payouts", 402);
    run(12, [this](std::size_t n) {
        if (n == 10) {
            remote.before_request({});
            poller.wake(api.changes("payouts").stream());
        }
    });
    CHECK(kinds() == "sSssssssssss");
    CHECK(turns[1].stopped);
    CHECK(turns[10].stream.resource == "payouts");
}

TEST_CASE_FIXTURE(fixture, "the poller returns once every stream has stopped") {
    poller.add(employees, db);
    refuse("", 401);
    run(5);
    CHECK(kinds() == "S");
}

TEST_CASE_FIXTURE(fixture, "a bad id in a webhook does not stop the stream") {
    poller.add(employees, db, {.every = 1h});
    refuse("forbidden", 403);
    run(5, [this](std::size_t n) {
        n % 2 == 1 ? poller.refresh(employees.stream(), n == 1 ? "forbidden" : "..") : void();
    });
    CHECK(kinds() == "sFsFs");
    CHECK(turns.back().at < 1min);
}

TEST_CASE_FIXTURE(fixture, "an id that keeps failing gives way to a sync") {
    poller.add(employees, db, {.every = 1h});
    refuse("broken", 500);
    run(6, [this](std::size_t n) { n == 1 ? poller.refresh(employees.stream(), "broken") : void(); });
    CHECK(kinds() == "sFFFss");
    CHECK(turns[4].at < 1min);
}

TEST_CASE_FIXTURE(fixture, "endless webhooks for one stream leave the others their turns") {
    poller.add(employees, db, {.every = 1h});
    poller.add(api.changes("vehicles"), db, {.every = 10s, .jitter = 0});
    run(50, [this](std::size_t) {
        remote.clock().advance(1s);
        poller.refresh(employees.stream(), key_for(1));
    });
    CHECK(count("vehicles") >= 4);
}

TEST_CASE_FIXTURE(fixture, "the poller reconciles now and then") {
    poller.add(employees, db, {.every = 1h, .jitter = 0, .reconcile_every = 24h});
    run(73, [this](std::size_t n) { n == 1 ? remote.table().remove(3) : void(); });
    const auto is_reconcile = [](const turn& each) { return each.kind == poll_kind::reconcile; };
    REQUIRE(std::ranges::count_if(turns, is_reconcile) == 3);
    CHECK(std::ranges::find_if(turns, is_reconcile)->reconciled->surplus == 1);
    CHECK(db.snapshot(employees.stream()).size() == 9);
}

TEST_CASE_FIXTURE(fixture, "a reconcile that keeps failing gives way to a sync") {
    poller.add(employees, db, {.every = 1h, .jitter = 0, .reconcile_every = 1s});
    run(6, [this](std::size_t n) { n == 1 ? refuse("modifiedSince=2000", 503) : void(); });
    CHECK(kinds() == "sRRRsR");
}

TEST_CASE_FIXTURE(fixture, "the poller quietly skips a stream that someone else holds") {
    auto lease = db.try_lease(employees.stream());
    poller.add(employees, db, {.every = 1min, .jitter = 0});
    poller.add(api.changes("vehicles"), db, {.every = 1h});
    run(2, [&lease](std::size_t) { lease.reset(); });
    CHECK(kinds() == "ss");
    CHECK(turns[1].stream.resource == "employees");
    CHECK(turns[1].at >= 1min);
}

TEST_CASE_FIXTURE(fixture, "the poller refuses what cannot work") {
    pagewalk::checkpoint_file file("unused", [](const pagewalk::batch<>&) {});
    is_error(failure([&] { poller.add(employees, db, {.every = 0s}); }), error_kind::bad_setting, "every");
    is_error(failure([&] { poller.add(employees, file, {.reconcile_every = 1h}); }), error_kind::bad_setting,
             "auditable");
    is_error(failure([&] { poller.wake(employees.stream()); }), error_kind::bad_setting, "no stream");
}

TEST_CASE("a poller on several threads is woken and shut down from another" *
          doctest::test_suite("threads")) {
    server remote({.rows = 30});
    pagewalk::memory_store db;
    const auto api = locco_at(remote, 10);
    const pagewalk::options settings;
    pagewalk::poller poller(settings);
    for (const char* resource : {"employees", "vehicles", "payouts"})
        poller.add(api.changes(resource), db, {.every = 24h});
    std::atomic<int> good = 0;
    const auto await = [&good](int count) {
        for (int tries = 0; good < count && tries < 60'000; ++tries)
            std::this_thread::sleep_for(1ms);
    };
    {
        const auto work = [&] {
            poller.run([&good](const poll_result& result) { good += result.failure ? 0 : 1; });
        };
        const std::jthread one(work);
        const std::jthread two(work);
        await(3);
        poller.wake(api.changes("vehicles").stream());
        poller.refresh(api.changes("payouts").stream(), key_for(1));
        await(5);
        settings.cancel.cancel();
    }
    CHECK(good == 5);
}

} // namespace poller_test
