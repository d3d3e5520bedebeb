#include <pagewalk/http/quota.hpp>

#include <support/paging.hpp>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <numeric>

// A source of a user's own has what one over HTTP has.
namespace own_source_test {
struct line {
    std::string order;
    int number;
};
} // namespace own_source_test

template <>
struct pagewalk::row_traits<own_source_test::line> {
    static constexpr auto key = std::tuple{&own_source_test::line::order, &own_source_test::line::number};
};

namespace own_source_test {
namespace {
using namespace check;
using pagewalk::by_offset;
using pagewalk::event_kind;
using pagewalk::position;

pagewalk::page<int> slice(const position& at, int length) {
    pagewalk::page<int> made{.total = length};
    for (auto i = static_cast<int>(at.offset); i < length && made.rows.size() < at.size; ++i)
        made.rows.push_back(i + 1);
    return made;
}

struct client {
    std::function<void(int)> before{};
    pagewalk::source_settings given{};
    int calls = 0;

    static by_offset cursor() { return by_offset({.size = 10}); }
    [[nodiscard]] pagewalk::source_settings settings() const { return given; }
    pagewalk::page<int> fetch(const position& at) {
        if (++calls; before)
            before(calls);
        return slice(at, 35);
    }
};

TEST_CASE("a class with `fetch` is a source, by value or lent") {
    CHECK(keys(pagewalk::rows(client())) == run_of(1, 35));
    client lent;
    const auto walked = pagewalk::rows(std::ref(lent));
    CHECK(keys(walked) == run_of(1, 35));
    CHECK(walked.report().completeness == pagewalk::completeness::proven);
    CHECK(std::cmp_equal(walked.report().requests, lent.calls));
}

TEST_CASE("a transient error is retried after the wait that it names, and the observer hears of it") {
    const client flaky{[](int call) {
        if (call == 2)
            throw pagewalk::error(
                {.kind = error_kind::throttled, .cause = "slow down", .transient = true, .retry_after = 7s});
    }};
    std::vector<event_kind> heard;
    pagewalk::options settings = on_virtual_time();
    settings.observer = [&heard](const pagewalk::event& what) { heard.push_back(what.kind); };
    const auto walked = pagewalk::rows(flaky, settings);
    CHECK(keys(walked) == run_of(1, 35));
    CHECK(walked.report().retries == 1);
    CHECK(walked.report().waited == 7s);
    heard.resize(6);
    CHECK(heard == std::vector{event_kind::request, event_kind::page, event_kind::request, event_kind::retry,
                               event_kind::wait, event_kind::request});
}

TEST_CASE("one that never passes is given up") {
    client down{.before =
                    [](int) {
                        throw pagewalk::error(
                            {.kind = error_kind::transport, .cause = "down", .transient = true});
                    },
                .given = {.retry = {.attempts = 3}}};
    is_error(failure([&] { return keys(pagewalk::rows(std::ref(down), on_virtual_time())); }),
             error_kind::transport, "gave up after 3 attempts: down");
    CHECK(down.calls == 3);
}

TEST_CASE("a quota counts each call") {
    const pagewalk::testing::virtual_clock clock;
    std::vector<pagewalk::instant> times;
    const client metered{[&](int) { times.push_back(clock.now()); }, {.budget = pagewalk::quota{{2, 60s}}}};
    CHECK(keys(pagewalk::rows(metered, {.runtime = clock.runtime()})) == run_of(1, 35));
    REQUIRE(times.size() > 2);
    for (std::size_t i = 2; i < times.size(); ++i)
        CHECK(times[i] - times[i - 2] >= 60s);
}

TEST_CASE("cancellation ends the walk before the next call") {
    pagewalk::options settings = on_virtual_time();
    client stopping{[&settings](int) { settings.cancel.cancel(); }};
    is_error(failure([&] { return keys(pagewalk::rows(std::ref(stopping), settings)); }),
             error_kind::cancelled);
    CHECK(stopping.calls == 1);
}

TEST_CASE("calls overlap only if the source says that they may" * doctest::test_suite("threads")) {
    std::mutex turn;
    std::condition_variable changed;
    int inside = 0;
    int most = 0;
    int wanted = 1;
    const auto fetch = [&](const position& at) {
        std::unique_lock lock(turn);
        most = std::max(most, ++inside);
        changed.notify_all();
        changed.wait_for(lock, 20s, [&] { return at.offset < 100 || most >= wanted; });
        --inside;
        return slice(at, 500);
    };
    const auto serial = pagewalk::rows(pagewalk::source(fetch, by_offset({.size = 20})), {.concurrency = 4});
    CHECK(keys(serial) == run_of(1, 500));
    CHECK(most == 1);
    CHECK(contains(serial.report().serial_because, "`thread_safe`"));

    wanted = 3;
    const auto wide = pagewalk::rows(pagewalk::source(pagewalk::thread_safe(fetch), by_offset({.size = 20})),
                                     {.concurrency = 4});
    CHECK(keys(wide) == run_of(1, 500));
    CHECK(most >= 3);
    CHECK(most <= 4);
    CHECK(wide.report().completeness == pagewalk::completeness::proven);
}

TEST_CASE("a key may be several members, which no spelling confuses") {
    const auto all = [](const position&) { return std::vector<line>{{"a", 1}, {"a", 2}, {"a/1", 2}}; };
    CHECK(keys(pagewalk::rows(pagewalk::source(all, pagewalk::single_page()))) == "a/1 a/2 a~11/2");
}

struct by_doubling {
    using position_type = std::pair<int, int>;

    static pagewalk::step advance(position_type& at, const pagewalk::page_info& page) {
        at = {at.second, (at.second * 2) + 1};
        return {.last = at.first > 0 && page.rows.empty()};
    }
};

TEST_CASE("a cursor of the user's names its own position, and cannot be resumed unless it says how") {
    const auto source = pagewalk::source(
        [](const std::pair<int, int>& at) {
            std::vector<int> rows(static_cast<std::size_t>(std::max(std::min(at.second, 10) - at.first, 0)));
            std::iota(rows.begin(), rows.end(), at.first + 1);
            return rows;
        },
        by_doubling());
    CHECK(keys(pagewalk::rows(source)) == run_of(1, 10));
    const auto first = pagewalk::rows(source);
    CHECK(keys(first | pagewalk::limit(5)) == run_of(1, 5));
    is_error(failure([&] { return keys(pagewalk::rows(source, {.from = first.position()})); }),
             error_kind::bad_setting, "`save` and `load`");
}

struct stamped_row {
    int key;
    pagewalk::instant version;
};

TEST_CASE("a slow commit arrives from a source whose clock is more than a year behind") {
    std::vector<stamped_row> all{{1, at(1000)}, {2, at(5000)}};
    const auto feed =
        changes(pagewalk::source([&all](const position&) { return all; }, pagewalk::single_page(),
                                 {.stream = {.api = "own", .resource = "rows"}}),
                pagewalk::newest_seen());
    const pagewalk::options settings{
        .runtime = pagewalk::testing::virtual_clock(1, at(5000) + (24h * 400)).runtime()};
    pagewalk::memory_store<stamped_row> copy;
    pagewalk::sync(feed, copy, settings);
    all.push_back({3, at(4990)});
    pagewalk::sync(feed, copy, settings);
    CHECK(copy.size(feed.stream()) == 3);
}

TEST_CASE("structs with no `content` cost no more calls by offset than those with one") {
    const auto calls = [](auto make) {
        const auto fetch = [make](const position& from) {
            std::vector<decltype(make(0))> rows;
            for (const int id : slice(from, 5000).rows)
                rows.push_back(make(id));
            return rows;
        };
        const auto walked = pagewalk::rows(pagewalk::source(fetch, by_offset()));
        CHECK(keys(walked) == run_of(1, 5000));
        CHECK(walked.report().completeness == pagewalk::completeness::proven);
        return walked.report().requests;
    };
    CHECK(calls([](int id) { return stamped_row{id, at(id)}; }) <= calls([](int id) { return id; }) + 1);
}

} // namespace
} // namespace own_source_test
