#include "support/lockstep.hpp"
#include "support/vendors.hpp"

namespace quota_test {
namespace {

using namespace check;
using pagewalk::quota;
using pagewalk::quota_window;

const pagewalk::instant start = pagewalk::testing::virtual_clock::default_start;

/// The share of a window's rate that the server has seen used. The first window's worth is free, and so is
/// left out.
double share_used(const server& remote, const quota_window& window) {
    const double windows = std::chrono::duration<double>(remote.clock().now() - start) / window.per;
    return static_cast<double>(remote.requests() - window.requests) /
           (windows * static_cast<double>(window.requests));
}

TEST_CASE("streams under one quota get no 429 and use 95% of it, however the server aligns its windows") {
    const auto windows = pagewalk::apis::earhiva::windows(60);
    for (const bool sliding : {true, false}) {
        server remote({.vendor = vendor::earhiva, .rows = 2, .quota = windows, .sliding_quota = sliding});
        const auto api = earhiva_at(remote, 10, {.budget = quota(windows)});
        pagewalk::memory_store db;
        while (remote.requests() < 600) {
            pagewalk::sync(api.list("inbound"), db, remote.options());
            pagewalk::sync(api.list("outbound"), db, remote.options());
        }
        CHECK(remote.throttled() == 0);
        CHECK(share_used(remote, windows[0]) >= 0.95);
    }
}

TEST_CASE("without a quota, the same server answers 429") {
    server remote({.vendor = vendor::earhiva, .rows = 300, .quota = pagewalk::apis::earhiva::windows(60)});
    pagewalk::memory_store db;
    CHECK(pagewalk::sync(earhiva_at(remote, 5).list("inbound"), db, remote.options()).written == 300);
    CHECK(remote.throttled() > 0);
}

TEST_CASE("a quota keeps to a second, an hour and a day at once") {
    for (const bool sliding : {true, false}) {
        const auto windows = pagewalk::apis::locco::windows(5, 40, 200);
        server remote({.rows = 1, .latency = 10ms, .quota = windows, .sliding_quota = sliding});
        const auto list = locco_at(remote, 100, {.budget = quota(windows)}).list("employees");
        while (remote.requests() < 800)
            CHECK(pagewalk::fetch(list, key_for(0), remote.options()).has_value());
        CHECK(remote.throttled() == 0);
        CHECK(remote.clock().now() - start < (3 * 24h) + 4h + 1min);
    }
}

TEST_CASE("threads under one quota get no 429 and use 95% of it" * doctest::test_suite("threads")) {
    for (const bool sliding : {true, false}) {
        for (const quota_window& window :
             {quota_window{30, 1min}, quota_window{20, 1s, "X-RateLimit-Remaining-Second"}}) {
            server remote({.rows = 1, .latency = {}, .quota = {window}, .sliding_quota = sliding});
            lockstep time(remote.clock());
            const auto uneven_network = [&](const pagewalk::request& question) {
                time.sleep(pagewalk::duration(1 + remote.clock().below(15'000)));
                auto answer = remote(question);
                time.sleep(pagewalk::duration(1 + remote.clock().below(15'000)));
                return answer;
            };
            const quota shared{window};
            time.run(5, [&](std::size_t) {
                const auto list = locco_at(uneven_network, 100, {.budget = shared}).list("employees");
                for (int i = 0; i < 60; ++i)
                    static_cast<void>(pagewalk::fetch(list, key_for(0), time.options()));
            });
            CHECK(remote.requests() == 300);
            CHECK(share_used(remote, window) >= 0.95);
        }
    }
}

TEST_CASE("a quota heeds what the server says is left after the key's other users") {
    const auto windows = pagewalk::apis::locco::windows(100, 50);
    server remote({.rows = 1, .quota = windows});
    for (int i = 0; i < 45; ++i)
        remote({.url = base_url + "/employees"});
    const auto list = locco_at(remote, 100, {.budget = quota(windows)}).list("employees");
    for (int i = 0; i < 20; ++i)
        CHECK(pagewalk::fetch(list, key_for(0), remote.options()).has_value());
    CHECK(remote.throttled() == 0);
}

TEST_CASE(
    "a quota does not take its own requests, which left the window during a reply, for another user's") {
    const quota budget{{2, 10s, "Remaining"}};
    budget.release(budget.acquire(start, 1min).ticket, start, {{"Remaining", "1"}});
    budget.release(budget.acquire(start + 9s, 1min).ticket, start + 11s, {{"Remaining", "0"}});
    CHECK(budget.acquire(start + 11s, 1min).wait == 0s);
}

TEST_CASE("a quota waits for a reset given in seconds, or since 1970 by the server's clock") {
    const auto wait_after = [](const pagewalk::headers& lines) {
        const quota budget{{100, 1h, "Remaining", "Reset"}};
        budget.release(budget.acquire(start, 1min).ticket, start, lines);
        return std::chrono::ceil<std::chrono::seconds>(budget.acquire(start, 1min).wait).count();
    };
    CHECK(wait_after({{"Remaining", "0"}, {"Reset", "90"}}) == 90);
    CHECK(wait_after(
              {{"Remaining", "0"}, {"Reset", "1000000040"}, {"Date", "Sun, 09 Sep 2001 01:46:40 GMT"}}) ==
          40);
    CHECK(wait_after({{"Remaining", "0"}, {"Reset", "999999"}}) == 3600);
    CHECK(wait_after({{"Remaining", "0"}}) == 3600);
    CHECK(wait_after({{"Remaining", "1"}, {"Reset", "90"}}) == 0);
    CHECK(wait_after({{"Remaining", "soon"}}) == 0);
}

TEST_CASE("one 429 pauses every stream of the quota") {
    script http{{.status = 429, .headers = {{"Retry-After", "40"}}}, ok(R"({"items":[],"total":0})")};
    const auto api = locco_at(http, 100, {.retry = {.attempts = 1}, .budget = quota()});
    const auto settings = on_virtual_time();
    pagewalk::memory_store db;
    is_error(failure([&] { return pagewalk::sync(api.changes("employees"), db, settings); }),
             error_kind::throttled);
    CHECK(pagewalk::sync(api.changes("vehicles"), db, settings).waited == 40s);
}

TEST_CASE("a request that is never released frees its place after its time-out and a window") {
    const quota budget{{1, 10s}};
    CHECK(budget.acquire(start, 30s).wait == 0s);
    pagewalk::instant now = start;
    for (pagewalk::duration wait = 1s; wait > 0s && now < start + 1h; now = now + wait)
        wait = budget.acquire(now, 30s).wait;
    CHECK((now >= start + 40s && now < start + 1min));
}

TEST_CASE("a quota refuses an empty window") {
    is_error(failure([] { return quota{{0, 1s}}; }), error_kind::bad_setting, "above zero");
}

TEST_CASE("a quota goes on, and still holds, when its clock is set back an hour") {
    const quota budget{{1, 10s}};
    budget.release(budget.acquire(start, 1s).ticket, start, {});
    const pagewalk::duration wait = budget.acquire(start - 1h, 1s).wait;
    CHECK((wait >= 10s && wait < 11s));
    CHECK(budget.acquire(start - 1h + wait, 1s).wait == 0s);
}

TEST_CASE("a thread that hands in an old reading does not move a quota's clock on") {
    const quota budget{{1, 10s}};
    budget.release(budget.acquire(start, 1s).ticket, start, {});
    CHECK(budget.acquire(start - 30s, 1s).wait >= 10s);
    CHECK(budget.acquire(start + 1s, 1s).wait >= 9s);
}

} // namespace
} // namespace quota_test
