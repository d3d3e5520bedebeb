#include "support/check.hpp"

namespace endpoint_test {
namespace {

using namespace check;
using pagewalk::endpoint;
using pagewalk::param;

/// The request for the rows of `where` from 10:30:15.5 on 1 May 2024 to the same time a day later.
pagewalk::request bounded(const endpoint& where, pagewalk::time_unit unit = pagewalk::time_unit::rfc3339) {
    const pagewalk::instant from = std::chrono::sys_days(2024y / 5 / 1) + 10h + 30min + 15500ms;
    script http{ok("[]"), ok("[]")}; // The second looks for a row to test the filter with.
    const pagewalk::api api(http, {.base_url = base_url});
    const auto list = api.list(where, pagewalk::single_page(), pagewalk::timestamp("/at", {.unit = unit}));
    keys(pagewalk::rows(pagewalk::changes(list, pagewalk::newest_seen({.from = from, .until = from + 24h}))));
    return http.requests().at(0);
}

pagewalk::stream_id stream(const endpoint& where,
                           const pagewalk::api_settings& settings = {.base_url = base_url}) {
    return pagewalk::api({}, settings).list(where, pagewalk::single_page()).stream();
}

TEST_CASE("endpoint: bounds are rounded outwards to the filter's resolution") {
    CHECK(bounded({.since = param::header("A"), .until = param::header("B"), .bounds = {.resolution = 24h}})
              .headers.find("A") == "2024-05-01T00:00:00Z");
    CHECK(
        bounded({.until = "b", .bounds = {.resolution = 24h}}).url.ends_with("?b=2024-05-03T00%3A00%3A00Z"));
}

TEST_CASE("endpoint: an exclusive filter is asked for a step more on both sides") {
    CHECK(bounded({.since = "a", .until = "b", .bounds = {.inclusive = false, .resolution = 1min}})
              .url.ends_with("?a=2024-05-01T10%3A29%3A00Z&b=2024-05-02T10%3A32%3A00Z"));
}

TEST_CASE("endpoint: epoch bounds are numbers in a body, and whole seconds are rounded outwards") {
    const endpoint where{.body = "{}", .since = param::body("/a"), .until = param::body("/b")};
    CHECK(bounded(where, pagewalk::time_unit::epoch_seconds).body == R"({"a":1714559415,"b":1714645816})");
    CHECK(bounded(where, pagewalk::time_unit::epoch_millis).body ==
          R"({"a":1714559415500,"b":1714645815500})");
}

TEST_CASE("endpoint: a bound may be spelled as part of a filter expression") {
    const auto spell = [](const pagewalk::version& bound) {
        return "day ge " + bound.to_string().substr(0, 10);
    };
    CHECK(bounded({.since = "filter", .bounds = {.resolution = 24h, .spell = spell}})
              .url.ends_with("?filter=day%20ge%202024-05-01"));
}

TEST_CASE("endpoint: the query is escaped, and joins the path's own") {
    CHECK(bounded({.path = "/items?x=1", .query = {{"$q", "a&b c"}}}).url ==
          base_url + "/items?x=1&$q=a%26b%20c");
}

TEST_CASE("endpoint: a reply that lacks an end signal is an error that names it") {
    for (const endpoint& where :
         {endpoint{.rows = "/rows", .more = "/end"}, endpoint{.rows = "/rows", .total = "/end"},
          endpoint{.rows = "/rows", .pages = "/end"}, endpoint{.rows = "/rows", .remaining = "/end"}}) {
        script http;
        http.then(ok(R"({"rows":[{"id":1}]})"), 3);
        const auto list = pagewalk::api(http, {.base_url = base_url}).list(where, pagewalk::by_link());
        is_error(failure([&] { return keys(pagewalk::rows(list, on_virtual_time())); }),
                 error_kind::bad_reply, "/end");
    }
}

TEST_CASE("endpoint: a stream is named by what selects the rows, and never by the token") {
    const endpoint items{.path = "items"};
    CHECK(stream(items) ==
          stream({.path = "/items"}, {.base_url = base_url + '/', .auth = pagewalk::bearer("sesame")}));
    CHECK(stream(items) == stream({.path = "items", .query = {{"sort", "name"}}, .filter = ""}));
    CHECK(stream(items) != stream(items, {.base_url = base_url, .scope = "other"}));
    CHECK(stream(items) != stream({.path = "items", .query = {{"state", "open"}}}));
    CHECK(stream({.path = "items", .body = R"({"a":1})"}) != stream({.path = "items", .body = R"({"a":2})"}));
}

TEST_CASE("endpoint: a description that cannot work is refused before any request") {
    is_error(failure([] { return stream({.body = "{"}); }), error_kind::bad_setting, "`body`");
    is_error(failure([] { return stream({.rows = "data"}); }), error_kind::bad_setting, "data");
    is_error(failure([] { return stream({.each = "node"}); }), error_kind::bad_setting, "node");
    is_error(failure([] { return stream({.item = {.row = "item"}}); }), error_kind::bad_setting, "item");
    is_error(failure([] { return stream({.path = "items#top"}); }), error_kind::bad_setting, "`path`");
    is_error(failure([] { return stream({.path = "https://api.example/items"}); }), error_kind::bad_setting,
             "`path`");
    is_error(failure([] { return stream({.bounds = {.resolution = -1s}}); }), error_kind::bad_setting,
             "resolution");
    is_error(failure([] {
                 return pagewalk::api({}, {.base_url = base_url})
                     .list({}, pagewalk::reanchor(pagewalk::by_page()),
                           pagewalk::oldest_first(pagewalk::timestamp("/at")));
             }),
             error_kind::bad_setting, "`since`");
    const auto problem = failure([] { return stream({}, {.base_url = "https://ann:sesame@api.example"}); });
    is_error(problem, error_kind::bad_setting, "base URL");
    CHECK_FALSE(contains(problem.what(), "sesame"));
}

TEST_CASE("lists that differ only in their headers are different streams") {
    const pagewalk::api api({}, {.base_url = base_url});
    const auto stream = [&api](const char* name, const char* value) {
        return api.list({.path = "x", .headers = {{name, value}}}, pagewalk::single_page()).stream();
    };
    CHECK(stream("X-Project", "1") != stream("X-Project", "2"));
    CHECK(stream("X-Project", "1") == stream("x-project", "1"));
}

} // namespace
} // namespace endpoint_test
