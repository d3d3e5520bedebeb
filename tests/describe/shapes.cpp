#include "shop.hpp"

#include <pagewalk/describe/check.hpp>

// Lists with their own ways of spelling a position, ending, or handing out tokens. Each is described in a
// file, which tests the C++ setting of the same name too.
namespace shapes_test {
namespace {

using namespace shop_support;
using pagewalk::request;
using pagewalk::detail::cat;

constexpr std::size_t count = 250;

/// The rows after the first `start`, whose ids count from 1.
std::string rows_at(std::size_t start, std::size_t size) {
    std::string rows;
    for (std::size_t id = start + 1; id <= std::min(count, start + size); ++id)
        rows += cat({rows.empty() ? "" : ",", R"({"id":)", id, "}"});
    return '[' + rows + ']';
}

std::size_t number_after(std::string_view text, std::string_view words, std::size_t otherwise = 0) {
    const std::size_t at = text.find(words);
    return at == std::string_view::npos ? otherwise : std::stoul(std::string(text.substr(at + words.size())));
}

/// Requires each row once and in order, and an end that is not in doubt.
pagewalk::report reads_all(const std::string& list, const pagewalk::any_transport& http) {
    auto rows =
        pagewalk::rows(pagewalk::description(with_list(list), http).source("items"), on_virtual_time());
    std::string expected;
    for (std::size_t id = 1; id <= count; ++id)
        expected += cat({id == 1 ? "" : " ", id});
    CHECK(keys(rows) == expected);
    CHECK(rows.report().completeness >= pagewalk::completeness::server_cursor);
    CHECK(rows.report().requests <= 6);
    return rows.report();
}

TEST_CASE("shape: offsets from 1") {
    reads_all(
        R"("endpoint": {}, "cursor": {"by_offset": {"param": {"query": "startIndex", "spelled": "{+1}"}, "size_param": "count"}})",
        [](const request& question) {
            REQUIRE(number(question, "startIndex", 0) >= 1);
            return ok(rows_at(number(question, "startIndex", 0) - 1, number(question, "count", 0)));
        });
}

TEST_CASE("shape: a position and a size inside a query's text") {
    reads_all(R"("endpoint": {"query": {"query": "select * from Customer"}}, "cursor": {"by_offset": {"param":
                 {"query": "query", "spelled": "startposition {+1} maxresults {size}", "joiner": " "}}})",
              [](const request& question) {
                  const std::string text = *param_of(question, "query");
                  REQUIRE(text.starts_with("select * from Customer startposition "));
                  return ok(
                      rows_at(number_after(text, "startposition ") - 1, number_after(text, "maxresults ")));
              });
}

TEST_CASE("shape: a last key inside a query's text") {
    reads_all(
        R"("endpoint": {"body": {"q": "SELECT id FROM t WHERE 1=1 ORDER BY id"}}, "cursor": {"by_last_key": {"param":
                 {"body": "/q", "spelled": "id > {}", "joiner": " AND ", "before": " ORDER BY"}}})",
        [](const request& question) {
            REQUIRE(question.body.ends_with(R"( ORDER BY id"})"));
            return ok(rows_at(number_after(question.body, " AND id > "), 100));
        });
}

TEST_CASE("shape: Range, with a total in Content-Range or none") {
    for (const std::string total : {"250", "*"}) {
        const auto serve = [&total](const request& question) {
            const std::string range = *question.headers.find("Range");
            const std::size_t first = std::stoul(range);
            if (first >= count)
                return pagewalk::response{416, {}, "{}"};
            return pagewalk::response{206,
                                      {{"Content-Range", cat({range, "/", total})}},
                                      rows_at(first, number_after(range, "-") + 1 - first)};
        };
        const std::string list =
            R"("endpoint": {"total": {"header": "Content-Range"}, "signals_optional": true},
            "cursor": {"by_offset": {"param": {"header": "Range", "spelled": "{}-{last}"}}})";
        CHECK(reads_all(list, serve).completeness == pagewalk::completeness::proven);
        auto pages = pagewalk::pages(pagewalk::description(with_list(list), serve).source("items"));
        CHECK((*pages.begin()).size() == 100);
        CHECK(pages.facts().total.value_or(0) == (total == "*" ? 0 : count));
    }
}

/// The first request of a list that is read between two instants.
request bounded(const std::string& endpoint, const std::string& time = "") {
    std::optional<request> first;
    const pagewalk::description described(
        with_list(
            R"("cursor": {"single_page": {}}, "endpoint": {)" + endpoint +
            R"(}, "version": {"timestamp": {"at": "/at")" + time +
            R"(}}, "policy": {"newest_seen": {"from": "2031-02-28T03:00:00Z", "until": "2031-03-02T03:00:00Z"}})"),
        [&first](const request& question) {
            first = first.value_or(question);
            return ok("[]");
        });
    CHECK(keys(pagewalk::rows(described.source("items"))).empty());
    return *first;
}

TEST_CASE("shape: both bounds in one filter") {
    CHECK(param_of(bounded(R"("since": {"query": "$filter", "spelled": "at ge {}", "joiner": " and "},
                           "until": {"query": "$filter", "spelled": "at le {}", "joiner": " and "})"),
                   "$filter") == "at ge 2031-02-28T03:00:00Z and at le 2031-03-02T03:00:00Z");
    CHECK(param_of(
              bounded(R"("query": {"jql": "project = A ORDER BY id"}, "bounds": {"pattern": "%Y/%m/%d %H:%M"},
                           "since": {"query": "jql", "spelled": "updated >= \"{}\"", "joiner": " AND ", "before": " ORDER BY"})"),
              "jql") == R"(project = A AND updated >= "2031/02/28 03:00" ORDER BY id)");
    is_error(failure([] { return bounded(R"("since": "at", "until": {"query": "at", "spelled": "..{}"})"); }),
             error_kind::bad_setting, "joiner");
}

TEST_CASE("shape: bounds take the rows' pattern, and are rounded outwards in their zone") {
    const request sent =
        bounded(R"("since": "from", "until": "to")", R"(, "pattern": "%d-%m-%Y", "zone": "-05:00")");
    CHECK(param_of(sent, "from") == "27-02-2031");
    CHECK(param_of(sent, "to") == "02-03-2031");
}

TEST_CASE("shape: local time across a change of clocks loses nothing under the zone's winter offset") {
    // The clocks go back from +02:00 to +01:00 at one in the morning, UTC.
    const pagewalk::instant change = pagewalk::parse_instant("2030-10-27T01:00:00Z");
    pagewalk::testing::virtual_clock clock;
    clock.advance(change - 90min - clock.now());
    std::vector<std::string> stamps;
    const auto serve = [&](const request& question) {
        std::string rows;
        for (std::size_t id = 0; id < stamps.size(); ++id) {
            if (stamps[id] >= param_of(question, "since").value_or(""))
                rows += cat({rows.empty() ? "" : ",", R"({"id":)", id, R"(,"at":")", stamps[id], R"("})"});
        }
        return ok('[' + rows + ']',
                  {{"Date", "Sun, 27 Oct 2030 " + clock.now().to_string().substr(11, 8) + " GMT"}});
    };
    const pagewalk::description described(
        with_list(
            R"("endpoint": {"since": "since"}, "cursor": {"single_page": {}}, "policy": {"newest_seen": {}},
        "version": {"timestamp": {"at": "/at", "zone": "+01:00", "pattern": "%Y-%m-%dT%H:%M:%S"}})"),
        serve);
    pagewalk::memory_store<> store;
    for (clock.advance(30min); clock.now() < change + 2h; clock.advance(10min)) {
        stamps.push_back((clock.now() + (clock.now() < change ? 2h : 1h)).to_string().substr(0, 19));
        CHECK(pagewalk::sync(described.source("items"), store, {.runtime = clock.runtime()}).written == 1);
    }
}

/// Serves 100 rows from the offset in `token`, and `rest(end)` beside them.
template <class Rest>
auto by_tokens(Rest rest) {
    return [rest](const request& question) {
        const std::size_t start = number(question, "token", 0);
        return ok(R"({"rows":)" + rows_at(start, 100) + rest(std::min(start + 100, count)) + '}');
    };
}

std::string token_list(const std::string& signals) {
    return R"("cursor": {"by_token": {"next": "/next", "param": "token"}}, "endpoint": {"rows": "/rows", )" +
           signals + '}';
}

/// Requires every row of the shop, and no claim that fails.
void passes_cap(const std::string& endpoint, const std::string& sorted, const pagewalk::any_transport& http) {
    const pagewalk::description described(
        with_list(
            R"("endpoint": {"rows": "/items", "total": "/total", "since": "since", "until": "until", )" +
            endpoint +
            R"(}, "cursor": {"by_offset": {"size_param": "limit", "size": 40}},
                  "version": {"timestamp": {"at": "/updated"}, "order": ")" +
            sorted + R"("})"),
        http);
    pagewalk::options settings = on_virtual_time();
    settings.runtime.now = [] { return pagewalk::parse_instant("2030-01-01T12:00:00Z"); };
    pagewalk::memory_store store;
    CHECK(pagewalk::sync(described.source("items"), store, settings).completeness ==
          pagewalk::completeness::proven);
    CHECK(store.size(described.source("items").stream()) == 600);
    for (const pagewalk::finding& each : pagewalk::check(described, "items", settings)) {
        CHECK_MESSAGE(each.verdict != pagewalk::verdict::fails, each.text);
        CHECK((each.claim != "rows" || each.verdict == pagewalk::verdict::holds));
    }
}

TEST_CASE("shape: a cap on results, which refuses or cuts in silence") {
    for (const bool refuses : {true, false}) {
        shop server(600);
        const auto serve = [&](const request& question) {
            if (number(question, "offset", 0) + number(question, "limit", 0) <= 200)
                return server(question);
            return refuses ? pagewalk::response{400, {}, "{}"} : ok(R"({"total":600,"items":[]})");
        };
        passes_cap(R"("query": {"sort": "updated"}, "cap": {"rows": 200})", "oldest_first", serve);
        passes_cap(R"("cap": {"rows": 200})", "other", serve);
    }
}

TEST_CASE("shape: a cap on the length of a date range") {
    shop server(600);
    passes_cap(R"("bounds": {"earliest": "2029-12-31T20:00:00Z"}, "cap": {"span": "3h"})", "other",
               [&](const request& question) {
                   const auto since = param_of(question, "since");
                   const auto until = param_of(question, "until");
                   if (!since || !until ||
                       pagewalk::parse_instant(*until) - pagewalk::parse_instant(*since) > 3h)
                       return pagewalk::response{400, {}, "{}"};
                   pagewalk::response answer = server(question);
                   answer.headers.set("Date", "Tue, 01 Jan 2030 12:00:00 GMT");
                   return answer;
               });
}

TEST_CASE("shape: a flag that says last") {
    for (const std::string quote : {"", "\""}) {
        const auto serve = by_tokens([&quote](std::size_t end) {
            return cat({R"(,"next":)", end, R"(,"done":)", quote, end == count ? "true" : "false", quote});
        });
        CHECK(reads_all(token_list(R"("last": "/done")"), serve).requests == 3);
        const pagewalk::description mistyped(with_list(token_list(R"("last": "/over")")), serve);
        is_error(failure([&] { return keys(pagewalk::rows(mistyped.source("items"), on_virtual_time())); }),
                 error_kind::bad_reply, "/over");
    }
}

TEST_CASE("shape: an end token") {
    CHECK(reads_all(token_list(R"("last": {"at": "/next", "equals": 0})"),
                    by_tokens([](std::size_t end) { return cat({R"(,"next":)", end % count}); }))
              .requests == 3);
}

TEST_CASE("shape: a total that is sometimes absent, or only an estimate") {
    for (const std::string total : {"", R"(,"total":120)"}) {
        reads_all(token_list(R"("total": "/total", "signals_optional": true)"),
                  by_tokens([&total](std::size_t end) {
                      return cat({total, R"(,"next":)", end == count ? "null" : cat({end})});
                  }));
    }
}

TEST_CASE("shape: an inclusive last key, and a flag that is left out when false") {
    const auto serve = [](const request& question) {
        const std::size_t start = number(question, "from", 1) - 1;
        return ok(R"({"rows":)" + rows_at(start, 100) + (start + 100 < count ? R"(,"more":true})" : "}"));
    };
    // A flag that is mistyped is always left out, and must not end the list.
    for (const std::string flag : {"/more", "/moer"})
        reads_all(R"("cursor": {"by_last_key": {"param": "from", "inclusive": true}},
                     "endpoint": {"rows": "/rows", "signals_optional": true, "more": ")" +
                      flag + "\"}",
                  serve);
}

TEST_CASE("shape: one scroll token for every page, whose request is never repeated") {
    const std::string list =
        R"("endpoint": {"rows": "/rows"}, "cursor": {"by_token": {"next": "/scroll", "param": "scroll", "scroll": true}})";
    std::size_t start = 0;
    std::size_t lost_at = count * 2;
    const auto serve = [&](const request& question) {
        start = param_of(question, "scroll") ? start + 100 : 0;
        return start == lost_at ? pagewalk::response{502}
                                : ok(R"({"scroll":"s","rows":)" + rows_at(start, 100) + '}');
    };
    reads_all(list, serve);
    lost_at = 100;
    const pagewalk::http_source source = pagewalk::description(with_list(list), serve).source("items");
    CHECK(failure([&] { return keys(pagewalk::rows(source, on_virtual_time())); }).details().status == 502);
    is_error(
        failure([&] { return keys(pagewalk::rows(source, {.from = pagewalk::position{.token = "s"}})); }),
        error_kind::bad_setting, "resumed");
}

TEST_CASE("shape: a token of several parameters that vary") {
    reads_all(
        R"("endpoint": {"rows": "/rows"}, "cursor": {"by_token": {"next": "/continue", "param": {"members": true}}})",
        [](const request& question) {
            if (param_of(question, "b") == "x|y")
                return ok(R"({"rows":)" + rows_at(param_of(question, "a") ? 0 : 200, 100) + '}');
            if (param_of(question, "a") == "100")
                return ok(R"({"continue":{"b":"x|y"},"rows":)" + rows_at(100, 100) + '}');
            return ok(R"({"continue":{"a":100,"continue":"-||"},"rows":)" + rows_at(0, 100) + '}');
        });
}

TEST_CASE("shape: another path for later pages") {
    reads_all(
        R"("endpoint": {"path": "files/list", "body": {"path": "/a"}, "rows": "/rows", "more": "/more"}, "cursor": {"by_token":
                 {"next": "/cursor", "param": {"body": "/cursor"}, "size_param": {"body": "/limit"}, "later_path": "list/continue"}})",
        [](const request& question) {
            const std::size_t start = number_after(question.body, R"("cursor":)");
            CHECK(question.url == base_url + (start == 0 ? "/files/list" : "/files/list/continue"));
            CHECK(question.body ==
                  (start == 0 ? R"({"path":"/a","limit":100})" : cat({R"({"cursor":)", start, "}"})));
            return ok(cat({R"({"rows":)", rows_at(start, 100), R"(,"cursor":)", start + 100, R"(,"more":)",
                           start < 200 ? "true}" : "false}"}));
        });
}

TEST_CASE("shape: a token that is already percent-encoded") {
    reads_all(
        R"("endpoint": {"rows": "/rows"}, "cursor": {"by_token": {"next": "/next", "param": {"query": "token", "spelled": "{decoded}"}}})",
        [](const request& question) {
            const std::size_t start = number_after(question.url, "token=%2B%3D");
            return ok(cat({R"({"rows":)", rows_at(start, 100), R"(,"next":)",
                           start < 200 ? cat({"\"%2B%3D", start + 100, "\""}) : "null", "}"}));
        });
}

TEST_CASE("shape: exact money and enums are read by a converter") {
    enum class state : std::uint8_t { open, paid };
    struct invoice {
        std::int64_t cents = 0;
        state status = state::open;
    };
    const auto to_cents = [](pagewalk::raw_json amount) {
        std::string digits(amount.text);
        std::erase_if(digits, [](char c) { return c == '.' || c == '"'; });
        return std::int64_t{std::stoll(digits)};
    };
    const pagewalk::mapping to_invoice{
        pagewalk::member("/total", &invoice::cents, to_cents),
        pagewalk::member("/status", &invoice::status,
                         [](std::string_view text) { return text == "paid" ? state::paid : state::open; })};
    script http{ok(R"([{"id":1,"total":90071992547409.93,"status":"paid"}])")};
    auto rows = pagewalk::rows(pagewalk::api(http, {.base_url = base_url}).list({}, pagewalk::single_page()));
    const invoice read = to_invoice(*rows.begin());
    CHECK(read.cents == 9'007'199'254'740'993);
    CHECK(read.status == state::paid);
}

} // namespace
} // namespace shapes_test
