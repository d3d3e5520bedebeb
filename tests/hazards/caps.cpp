#include <support/bent_list.hpp>

#include <algorithm>
#include <mutex>
#include <set>
#include <string>

// A declared cap, on results or on the length of a range, is met by slices of versions.
namespace caps_test {
namespace {
using namespace check;
using pagewalk::endpoint;
using pagewalk::newest_seen;

endpoint capped(pagewalk::cap_settings cap) {
    return {.rows = "/rows", .total = "/total", .since = "since", .until = "until", .cap = cap};
}

template <class Versions>
std::vector<pagewalk::http_source> feeds(bent_list& list, const endpoint& where, const Versions& versions) {
    const auto api = api_of(list);
    return {
        changes(api.list(where, pagewalk::by_offset({.size_param = "size"}), versions), newest_seen()),
        changes(api.list(where, pagewalk::by_token({.next = "/next", .param = "token", .size_param = "size"}),
                         versions),
                newest_seen())};
}

void reads_all(const std::vector<pagewalk::http_source>& sources, std::size_t rows,
               std::uint64_t most_requests) {
    for (const auto& source : sources) {
        const auto seen = walk(source);
        CHECK(distinct(seen) == rows);
        CHECK(seen.report.rows == rows);
        CHECK(seen.report.caught_up);
        CHECK_FALSE(seen.unproven());
        CHECK(seen.report.requests <= most_requests);
        CHECK(walk(source, seen.saved).keys.empty());
    }
}

TEST_CASE("a cap on results is passed in any order, whether it refuses or cuts") {
    for (const bool refuses : {false, true}) {
        bent_list list{.rows = bent_list::numbered(1700, at(1001), 7s), .most_results = 500};
        list.offset_for = [refuses](std::uint64_t offset, std::uint64_t size) {
            return refuses && offset + size > 500 ? std::nullopt : std::optional(offset);
        };
        reads_all(feeds(list, capped({.rows = 500}), oldest_first(stamped())), 1700, 24);
        std::reverse(list.rows.begin(), list.rows.end());
        reads_all(feeds(list, capped({.rows = 500}), newest_first(stamped())), 1700, 24);
        std::sort(list.rows.begin(), list.rows.end(),
                  [](const bent_row& a, const bent_row& b) { return a.id * 997 % 1700 < b.id * 997 % 1700; });
        reads_all(feeds(list, capped({.rows = 500}), stamped()), 1700, 32);
    }
}

TEST_CASE("a list in no order that happens to be sorted is not cut a page at a time") {
    bent_list list{.rows = bent_list::numbered(5000, at(1001), 7s), .most_results = 1000};
    reads_all(feeds(list, capped({.rows = 1000}), stamped()), 5000, 90);
}

TEST_CASE("a walk under a cap that is stopped inside the last page of a slice still reads the slices above") {
    bent_list list{.rows = bent_list::numbered(1200, at(1001), 7s), .most_results = 500};
    std::sort(list.rows.begin(), list.rows.end(),
              [](const bent_row& a, const bent_row& b) { return a.id * 997 % 1200 < b.id * 997 % 1200; });
    const auto source =
        api_of(list).list(capped({.rows = 500}), pagewalk::by_offset({.size_param = "size"}), stamped());
    outcome all;
    pagewalk::options settings = on_virtual_time();
    for (bool ended = false; !ended;) {
        const auto part = pagewalk::rows(source, settings);
        all.keys += keys(part | pagewalk::limit(37)) + ' ';
        ended = part.report().completeness != pagewalk::completeness::unfinished;
        settings.from = part.position();
    }
    for (int id = 1; id <= 1200; ++id)
        CHECK(all.has(std::to_string(id)));
}

TEST_CASE("a cap that is smaller than the page size is passed too") {
    bent_list list{.rows = bent_list::numbered(6, at(1001), 7s), .most_results = 4};
    for (const auto& sources : {feeds(list, capped({.rows = 4}), oldest_first(stamped())),
                                feeds(list, capped({.rows = 4}), stamped())}) {
        for (const pagewalk::http_source& source : sources)
            CHECK(distinct(walk(source)) == 6);
    }
}

TEST_CASE("a tie that fills the cap is an error, and no checkpoint passes it") {
    bent_list list{.rows = bent_list::numbered(900, at(1001), 0s), .most_results = 500};
    for (const auto& sources : {feeds(list, capped({.rows = 500}), oldest_first(stamped())),
                                feeds(list, capped({.rows = 500}), stamped())}) {
        for (const auto& source : sources) {
            const auto seen = attempt(source);
            fails(seen, error_kind::limit, "`cap.rows`");
            CHECK_FALSE(seen.saved);
        }
    }
}

TEST_CASE("a cap on the length of a range is met from the earliest bound, across empty ranges") {
    bent_list list{.rows = bent_list::numbered(300, at(1001), 100s), .longest_span = 24h};
    list.rows.push_back({301, at(900'001)});
    endpoint where = capped({.span = 24h});
    where.bounds.earliest = at(0);
    reads_all(feeds(list, where, oldest_first(stamped())), 301, 20);
    reads_all(feeds(list, where, stamped()), 301, 20);
}

TEST_CASE("a cap that the endpoint's filters cannot meet is refused before any request") {
    bent_list list;
    fails(attempt(feeds(list, capped({.span = 24h}), stamped()).front()), error_kind::bad_setting,
          "`bounds.earliest`");
    fails(attempt(feeds(list, {.since = "since", .cap = {.rows = 500}}, stamped()).front()),
          error_kind::bad_setting, "`until`");
    fails(attempt(api_of(list).list(capped({.rows = 500}), pagewalk::by_offset())), error_kind::bad_setting,
          "versions");
    CHECK(list.requests == 0);
}

TEST_CASE("an `until` that the server rounds down is widened, or refused, before a slice relies on it") {
    for (const bool newest : {false, true}) {
        bent_list list{.rows = bent_list::numbered(1700, at(1001), 7s), .most_results = 500};
        if (newest)
            std::reverse(list.rows.begin(), list.rows.end());
        const auto sources = newest ? feeds(list, capped({.rows = 500}), newest_first(stamped()))
                                    : feeds(list, capped({.rows = 500}), stamped());
        list.until_step = 1min;
        for (const auto& source : sources)
            CHECK(distinct(walk(source)) == 1700);
        list.until_step = 24h;
        for (const auto& source : sources) {
            const auto seen = attempt(source, {}, 1'000'000);
            is_error(seen.problem.value(), error_kind::broken_contract, "`until`");
            CHECK_FALSE(seen.saved);
        }
    }
}

TEST_CASE("`until` is not tested with a row at the turn of a minute, which rounding would spare") {
    for (const std::int64_t newest : {599'999, 600'000}) {
        bent_list list{.rows = bent_list::numbered(1700, at(newest) - (1699 * 7s), 7s),
                       .most_results = 500,
                       .until_step = 1min};
        std::reverse(list.rows.begin(), list.rows.end());
        for (const auto& source : feeds(list, capped({.rows = 500}), newest_first(stamped())))
            CHECK(distinct(walk(source)) == 1700);
    }
}

TEST_CASE(
    "an `until` that is read as a date is found out, though the first rows lie in a day's last minute") {
    bent_list list{.rows = bent_list::numbered(1300, at(0) + (100 * 24h) - 30s, 24h),
                   .most_results = 500,
                   .until_step = 24h};
    std::reverse(list.rows.begin(), list.rows.end());
    for (std::size_t i = 600; i < list.rows.size(); ++i)
        list.rows[i].stamp = list.rows[599].stamp - (static_cast<int>(i - 599) * 1h) - 20min;
    for (const auto& source : feeds(list, capped({.rows = 500}), newest_first(stamped()))) {
        constexpr std::int64_t now = 200'000'000;
        const outcome second = walk(source, walk(source, {}, now).saved, now);
        CHECK(contains(second.report.reason, "`bounds.resolution`"));
        CHECK(second.mark().empty());
    }
}

TEST_CASE(
    "slices are read again if the filter's test, which was refused at first, then widens their bounds") {
    bent_list list{.rows = bent_list::numbered(700, at(1001), 7s), .most_results = 500, .until_step = 1min};
    std::reverse(list.rows.begin(), list.rows.end());
    bool has_refused = false;
    const auto server = [&](const pagewalk::request& question) {
        const bool refuses =
            pagewalk::testing::query_value(question, "until") && !std::exchange(has_refused, true);
        return refuses ? pagewalk::response{.status = 400} : list(question);
    };
    CHECK(
        distinct(walk(api_of(server).list(capped({.rows = 500}), pagewalk::by_offset({.size_param = "size"}),
                                          newest_first(stamped())))) == 700);
}

TEST_CASE("a bulk import across the hour does not leave the filter in doubt") {
    bent_list list{bent_list::numbered(1500, at(3598), 10ms)};
    std::mutex turn;
    const auto server = [&](const pagewalk::request& question) {
        const std::scoped_lock mine(turn);
        return list(question);
    };
    const auto source =
        changes(api_of(server).list(capped({}), pagewalk::by_token({.next = "/cursor", .param = "cursor"}),
                                    stamped()),
                newest_seen());
    timed_mirror copy{.concurrency = 4};
    CHECK(copy.sync(source).completeness > pagewalk::completeness::unproven);
    CHECK(copy.store.size(source.stream()) == 1500);
}

TEST_CASE("two walks that stop short at different round lengths move no mark") {
    bent_list list{.rows = bent_list::numbered(1100), .most_results = 1000};
    std::reverse(list.rows.begin(), list.rows.end());
    const auto source =
        changes(api_of(list).list({.rows = "/rows", .total = "/total"},
                                  pagewalk::by_offset({.size_param = "size"}), newest_first(stamped())),
                newest_seen());
    const outcome first = attempt(source);
    list.most_results = 990;
    CHECK(attempt(source, first.saved).mark().empty());
}

TEST_CASE("`until` is tested though the reader stops after every page") {
    bent_list list{.rows = bent_list::numbered(700, at(1001), 7s), .most_results = 500, .until_step = 1min};
    std::reverse(list.rows.begin(), list.rows.end());
    const auto source = api_of(list).list(
        capped({.rows = 500}), pagewalk::by_token({.next = "/next", .param = "token", .size_param = "size"}),
        newest_first(stamped()));
    std::set<std::string> keys;
    pagewalk::options settings;
    for (std::size_t left = 0; left == 0;) {
        const auto some = pagewalk::rows(source, settings);
        left = 99;
        for (auto row = some.begin(); left > 0 && row != some.end(); ++row, --left)
            keys.emplace((*row).key());
        settings.from = some.position();
    }
    CHECK(keys.size() == 700);
}

TEST_CASE("an `until` that is read as a date does not hide today's rows from a span") {
    // The first range would end at noon today, and the only rows are of this morning.
    const pagewalk::instant today = at(0) + (11 * 24h);
    bent_list list{
        .rows = bent_list::numbered(10, today + 9h, 7s), .longest_span = 7 * 24h, .until_step = 24h};
    endpoint where = capped({.span = 7 * 24h});
    where.bounds.earliest = today + 12h - (7 * 24h);
    const std::int64_t now = (today + 10h).whole_seconds().time_since_epoch().count();
    const auto source = feeds(list, where, stamped()).back();
    is_error(attempt(source, {}, now).problem.value(), error_kind::broken_contract, "`until`");
    where.bounds.resolution = 24h;
    CHECK(distinct(walk(feeds(list, where, stamped()).back(), {}, now)) == 10);
}

TEST_CASE("`until` is tested though the checkpoint's run needed only `since`") {
    bent_list list{.rows = bent_list::numbered(10, at(1001), 7s), .most_results = 500, .until_step = 24h};
    const auto source = feeds(list, capped({.rows = 500}), stamped()).back();
    const auto first = walk(source);
    list.rows = bent_list::numbered(1700, at(1001), 7s);
    is_error(attempt(source, first.saved, 1'000'000).problem.value(), error_kind::broken_contract, "`until`");
}

} // namespace
} // namespace caps_test
