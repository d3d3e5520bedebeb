#include "support/replies.hpp"

#include <thread>

namespace retries_test {
namespace {

using namespace check;

using waits = std::vector<pagewalk::duration>;

/// Notes each sleep. `luck` is what the random source always gives.
pagewalk::options noting(waits& slept, double luck = 0) {
    pagewalk::options settings = on_virtual_time();
    settings.runtime.random = [luck] { return luck; };
    settings.runtime.sleep = [&slept](pagewalk::duration time, const auto& /*cancel*/) {
        slept.push_back(time);
    };
    return settings;
}

TEST_CASE("a transient fault repeats the same request") {
    for (const int code : {0, 408, 425, 429, 500, 502, 503, 504}) {
        script http{one_row(1, "t"), status(code), one_row(2)};
        CHECK(walk_keys(token_list(http)) == "1 2");
        CHECK(http.requests().at(2).url == http.requests().at(1).url);
    }
}

TEST_CASE("a closed door or a wrong request is not repeated") {
    const std::vector<std::pair<int, error_kind>> cases{
        {401, error_kind::denied},  {402, error_kind::denied},  {403, error_kind::denied},
        {400, error_kind::refused}, {404, error_kind::refused}, {304, error_kind::refused},
        {410, error_kind::expired}, {501, error_kind::refused}};
    for (const auto& [code, kind] : cases) {
        const pagewalk::error problem =
            walk_failure(token_list(always(status(code, {{"Retry-After", "1"}}))));
        is_error(problem, kind, std::to_string(code));
        CHECK(problem.details().report.requests == 1);
        CHECK(!problem.details().transient);
    }
}

TEST_CASE("back-off doubles up to its cap, and then the walk gives up") {
    waits slept;
    const pagewalk::error problem = walk_failure(
        token_list(always(status(503)), {.traffic = {.retry = {.max_delay = 3s}}}), noting(slept));
    CHECK(slept == waits{500ms, 1s, 2s, 3s, 3s});
    is_error(problem, error_kind::refused, "gave up after 6 attempts");
    CHECK(problem.details().transient);
    CHECK(problem.details().report.retries == 5);
    CHECK(problem.details().report.waited == 9500ms);
}

TEST_CASE("jitter shortens a wait, and each page starts its back-off afresh") {
    waits slept;
    script http{status(503), status(503), one_row(1, "t"), status(503), one_row(2)};
    walk_keys(token_list(http), noting(slept, 0.5));
    CHECK(slept == waits{375ms, 750ms, 375ms});
}

TEST_CASE("Retry-After is waited in full, and a date by the server's clock") {
    waits slept;
    script http{status(429, {{"retry-after", "2.75"}}),
                status(503, {{"Date", "Mon, 01 Jan 2001 00:00:00 GMT"},
                             {"Retry-After", "Mon, 01 Jan 2001 00:00:40 GMT"}}),
                status(429, {{"Retry-After", "soon"}}), one_row(1)};
    CHECK(walk_keys(token_list(http), noting(slept, 0.5)) == "1");
    CHECK(slept == waits{2750ms, 40s, 1500ms});
}

TEST_CASE("a Retry-After that is too long is an error that carries it") {
    waits slept;
    const pagewalk::error problem =
        walk_failure(token_list(always(status(429, {{"Retry-After", "1900000000"}})),
                                {.traffic = {.retry = {.max_retry_after = 60s}}}),
                     noting(slept));
    is_error(problem, error_kind::throttled, "1900000000 s where `retry.max_retry_after` allows 60 s");
    CHECK(problem.details().retry_after == 1'900'000'000s);
    CHECK(slept.empty());
}

TEST_CASE("an API can say which replies are transient") {
    const auto judge = [](const pagewalk::reply& answer, pagewalk::error_details& fault) {
        fault.transient = answer.text("/code") == "busy";
    };
    script http{status(403, {}, R"({"code":"busy"})"), status(500)};
    CHECK(walk_failure(token_list(http, {.errors = {.judge = judge}})).details().status == 500);
}

TEST_CASE("cancelling ends a back-off") {
    pagewalk::options settings;
    std::jthread canceller;
    settings.observer = [&canceller, cancel = settings.cancel](const pagewalk::event& heard) {
        if (heard.kind == pagewalk::event_kind::wait)
            canceller = std::jthread([cancel] { cancel.cancel(); });
    };
    script http{status(429, {{"Retry-After", "299"}})};
    is_error(walk_failure(token_list(http), settings), error_kind::cancelled);
}

TEST_CASE("a Retry-After that holds the time since 1970 is waited until then") {
    for (const char* stated : {"1000000040", "1000000040000"}) {
        waits slept;
        script http{status(429, {{"Date", "Sun, 09 Sep 2001 01:46:40 GMT"}, {"Retry-After", stated}}),
                    one_row(1)};
        CHECK(walk_keys(token_list(http), noting(slept)) == "1");
        CHECK(slept == waits{40s});
    }
}

TEST_CASE("a wait that the server does not state doubles while the limit lasts") {
    const auto judge = [](const pagewalk::reply&, pagewalk::error_details& fault) {
        fault.retry_after = fault.retry_after.value_or(60s);
    };
    waits slept;
    script http;
    http.then(status(429), 4)
        .then(one_row(1, "t"))
        .then(status(429, {{"Retry-After", "60"}}), 2)
        .then(one_row(2));
    CHECK(walk_keys(token_list(http, {.errors = {.judge = judge}}), noting(slept)) == "1 2");
    CHECK(slept == waits{60s, 120s, 240s, 300s, 60s, 60s});
}

TEST_CASE("a token that cannot be fetched is asked for again only if the reason may pass") {
    for (const bool transient : {true, false}) {
        int asked = 0;
        const auto fetch = [&] {
            if (++asked == 1)
                throw pagewalk::error(
                    {.kind = error_kind::transport, .cause = "no token", .transient = transient});
            return std::string("token");
        };
        const auto list = token_list(always(one_row(1)), {.auth = pagewalk::refreshing_bearer(fetch)});
        if (transient)
            CHECK(walk_keys(list) == "1");
        else
            is_error(walk_failure(list), error_kind::transport, "no token");
        CHECK(asked == (transient ? 2 : 1));
    }
}

TEST_CASE("a token server's 404 does not say that a row is gone") {
    const auto fetch = []() -> std::string {
        throw pagewalk::error({.kind = error_kind::refused, .status = 404});
    };
    const auto list = token_list(always(ok("{}")), {.auth = pagewalk::refreshing_bearer(fetch)});
    is_error(failure([&] { return pagewalk::fetch(list, 1); }), error_kind::refused);
}

TEST_CASE("intervals follow an injected clock, and otherwise one that is not the calendar") {
    const pagewalk::testing::virtual_clock clock;
    CHECK(pagewalk::detail::steady_now(clock.runtime()) == clock.now());
    const pagewalk::instant fixed = pagewalk::runtime().now();
    CHECK(pagewalk::detail::steady_now({.now = [fixed] { return fixed; }}) == fixed);
    CHECK(pagewalk::detail::steady_now({.steady = [&clock] { return clock.now(); }}) == clock.now());
    const pagewalk::instant before = pagewalk::detail::system_steady();
    const pagewalk::instant read = pagewalk::detail::steady_now({});
    CHECK((before <= read && read <= pagewalk::detail::system_steady()));
}

} // namespace
} // namespace retries_test
