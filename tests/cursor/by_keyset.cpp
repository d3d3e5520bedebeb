#include <support/paging.hpp>

#include <algorithm>
#include <tuple>

namespace by_keyset_test {
namespace {
using namespace check;
using pagewalk::by_keyset;

struct invoice {
    std::int64_t key;
    pagewalk::instant version;
};
using after_key = std::optional<std::tuple<pagewalk::instant, std::int64_t>>;

/// As `WHERE (version, key) > (?, ?) ORDER BY version, key LIMIT 3`.
struct table {
    static constexpr pagewalk::order order = pagewalk::order::oldest_first;

    std::vector<invoice> rows{};
    std::vector<after_key> asked{};

    static auto cursor() { return by_keyset(&invoice::version, &invoice::key); }
    static pagewalk::source_settings settings() {
        return {.stream = {.api = "books", .resource = "invoices"}};
    }

    std::vector<invoice> fetch(const after_key& after) {
        asked.push_back(after);
        const auto place = [](const invoice& row) { return std::tuple(row.version, row.key); };
        std::vector<invoice> page;
        std::copy_if(rows.begin(), rows.end(), std::back_inserter(page),
                     [&](const invoice& row) { return place(row) > after; });
        std::sort(page.begin(), page.end(),
                  [&](const invoice& a, const invoice& b) { return place(a) < place(b); });
        page.resize(std::min<std::size_t>(page.size(), 3));
        return page;
    }
};

table with_tie() {
    return {{{-4, at(1000)},
             {2, at(1000)},
             {3, at(1000)},
             {4, at(1000)},
             {1, at(2000)},
             {6, at(3000)},
             {5, at(4000)}}};
}

TEST_CASE("a source is given the last row's values, and a tie across pages loses none") {
    table books = with_tie();
    const auto walked = pagewalk::rows(std::ref(books));
    CHECK(keys(walked) == "-4 2 3 4 1 6 5");
    CHECK(books.asked == std::vector<after_key>{{}, {{at(1000), 3}}, {{at(3000), 6}}, {{at(4000), 5}}});
    CHECK(walked.report().completeness == pagewalk::completeness::server_cursor);
}

TEST_CASE("its position is saved and resumed, at any row") {
    for (int stop = 1; stop < 7; ++stop) {
        table books = with_tie();
        const auto first = pagewalk::rows(std::ref(books));
        const std::string before = keys(first | pagewalk::limit(static_cast<std::size_t>(stop)));
        const auto from = pagewalk::position::parse(first.position().to_string());
        CHECK(before + " " + keys(pagewalk::rows(std::ref(books), {.from = from})) == "-4 2 3 4 1 6 5");
    }
    is_error(failure([] {
                 return keys(pagewalk::rows(with_tie(), {.from = pagewalk::position{.token = "7,x,"}}));
             }),
             error_kind::bad_checkpoint, "keyset");
}

TEST_CASE("under a watermark, a run begins before every row of the mark's version") {
    table books = with_tie();
    const auto feed = pagewalk::changes(std::ref(books), pagewalk::newest_seen());
    const pagewalk::options settings{.runtime = pagewalk::testing::virtual_clock(1, at(4010)).runtime()};
    pagewalk::memory_store<invoice> copy;
    CHECK(pagewalk::sync(feed, copy, settings).written == 7);

    books.rows.push_back({-9, at(3700)}); // It was committed late.
    books.rows[1].version = at(4005);
    books.asked.clear();
    CHECK(pagewalk::sync(feed, copy, settings).rows == 3);
    CHECK(copy.size(feed.stream()) == 8);
    CHECK(books.asked.front() == after_key({at(3700) - 1us, INT64_MIN}));
}

struct event {
    std::uint64_t key;
    std::uint64_t version;
};

template <pagewalk::order Order>
void keeps_up(std::int64_t margin) {
    using place = std::optional<std::tuple<std::uint64_t, std::uint64_t>>;
    std::uint64_t count = 25;
    const auto fetch = [&count](const place& last) {
        constexpr bool falls = Order == pagewalk::order::newest_first;
        std::vector<event> page;
        for (std::uint64_t i = 0; i < count && page.size() < 10; ++i) {
            const std::uint64_t id = falls ? count - 1 - i : i;
            if (const std::tuple here(id / 3, id); !last || (falls ? here < *last : here > *last))
                page.push_back({id, id / 3});
        }
        return page;
    };
    const auto feed = changes(pagewalk::source<Order>(fetch, by_keyset(&event::version, &event::key),
                                                      {.stream = {.api = "log", .resource = "events"}}),
                              pagewalk::highest_seen({.margin = margin}));
    pagewalk::memory_store<event> copy;
    for (; count < 100; count += 20) {
        pagewalk::sync(feed, copy);
        CHECK(copy.size(feed.stream()) == count);
    }
}

TEST_CASE("a watermark loses no row in any order, nor below the range of an unsigned version") {
    for (const std::int64_t margin : {1, 100}) {
        keeps_up<pagewalk::order::oldest_first>(margin);
        keeps_up<pagewalk::order::newest_first>(margin);
        keeps_up<pagewalk::order::other>(margin);
    }
}

TEST_CASE("text in a position may hold any character") {
    struct city {
        std::string key;
        unsigned rank;
    };
    const std::vector<city> all{{"", 0}, {"a,b", 1}, {"a,b", 2}, {"c%2C;\n", 1}};
    using steering = decltype(by_keyset(&city::key, &city::rank));
    for (const city& each : all) {
        const steering::position_type after({each.key, each.rank});
        CHECK(steering::load(steering::save(after)) == after);
    }
}

TEST_CASE("a source that takes its bound as inclusive is an error, and no endless loop") {
    const auto stuck =
        pagewalk::source([](const after_key&) { return std::vector<invoice>{{1, at(1)}}; }, table::cursor());
    is_error(failure([&] { return keys(pagewalk::rows(stuck)); }), error_kind::no_progress, "loops");
}

TEST_CASE("over HTTP, each part goes back as the server spelled it") {
    script http{ok(R"([{"id":1,"at":"x"},{"id":12345678901234567890,"at":"09:00+02:00,&"}])"), ok("[]")};
    SUBCASE("in the query") {
        const by_keyset steer({.parts = {{"/at", "after_time"}, {"/id", "after_id"}}, .size_param = "n"});
        CHECK(walk(api_of(http).list({}, steer)).report.rows == 2);
        CHECK(query_of(http.requests().at(0)) == "n=100");
        CHECK(pagewalk::testing::query_value(http.requests().at(1), "after_time") == "09:00+02:00,&");
        CHECK(pagewalk::testing::query_value(http.requests().at(1), "after_id") == "12345678901234567890");
    }
    SUBCASE("in the body") {
        using pagewalk::param;
        const by_keyset steer(
            {.parts = {{"/at", param::body("/after/at")}, {"/id", param::body("/after/id")}}});
        CHECK(walk(api_of(http).list({.body = "{}"}, steer)).report.rows == 2);
        CHECK(http.requests().at(1).body == R"({"after":{"at":"09:00+02:00,&","id":12345678901234567890}})");
    }
}

TEST_CASE("over HTTP, a row that lacks a part is an error") {
    script http;
    http.then(ok(R"([{"id":1}])"), 3);
    fails(attempt(api_of(http).list({}, by_keyset({.parts = {{"/at", "after_time"}, {"/id", "after_id"}}}))),
          error_kind::bad_reply, "/at");
    is_error(failure([] { return by_keyset(pagewalk::keyset_settings()); }), error_kind::bad_setting,
             "`parts`");
}

} // namespace
} // namespace by_keyset_test
