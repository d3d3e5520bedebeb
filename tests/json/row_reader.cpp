#include "support/replies.hpp"

namespace row_reader_test {
namespace {

using namespace check;

std::string versions(const pagewalk::http_source& list) {
    std::string joined;
    for (const pagewalk::owned_row& row : owned_rows(list))
        joined += row.version().to_string() + ';';
    return joined;
}

TEST_CASE("a very large integer is an exact key") {
    CHECK(walk_keys(whole_list(R"([{"id":9007199254740993},{"id":123456789012345678901234567890}])")) ==
          "9007199254740993 123456789012345678901234567890");
}

TEST_CASE("two spellings of a string are one key") {
    CHECK(walk_keys(whole_list(R"([{"id":"a/é😀"}])")) == "a/é😀");
    CHECK(walk_keys(whole_list(R"([{"id":"\u0061\/\u00e9\ud83d\ude00"}])")) == "a/é😀");
}

TEST_CASE("the parts of a composite key cannot run together") {
    CHECK(walk_keys(whole_list(R"([{"a":"x/y","b":{"c":"z"}},{"a":"x","b":{"c":"y/z"}},{"b":{"c":2},"a":1}])",
                               {.key = {"/a", "/b/c"}})) == "x~1y/z x/y~1z 1/2");
}

TEST_CASE("a key may fall back, stand in an array, or be the row itself") {
    CHECK(walk_keys(whole_list(R"([{"id":1,"uid":9},{"id":null,"uid":2},{"uid":3}])",
                               {.key = pagewalk::field("/id").or_else("/uid")})) == "1 2 3");
    CHECK(walk_keys(whole_list(R"([["x",1],["y",2]])", {.key = "/1"})) == "1 2");
    CHECK(walk_keys(whole_list(R"(["x",2])", {.key = ""})) == "x 2");
}

TEST_CASE("a row with no usable key is an error that names its place") {
    for (const std::string row : {"{}", R"({"id":null})", R"({"id":""})", R"({"id":{}})", R"({"id":true})",
                                  R"({"id":"\ud800"})", "7", "null"}) {
        const pagewalk::error problem =
            walk_failure(whole_list(R"({"d":[{"id":1},)" + row + "]}", {.rows = "/d"}));
        is_error(problem, error_kind::bad_row, "no usable key");
        CHECK(problem.details().path == "/d/1/id");
    }
}

TEST_CASE("a missing version falls back, is kept on request, or is an error") {
    const std::string body = R"([{"id":1,"at":5,"made":1},{"id":2,"at":null,"made":2},{"id":3,"made":3}])";
    CHECK(versions(whole_list(body, {}, pagewalk::sequence(pagewalk::field("/at").or_else("/made")))) ==
          "5;2;3;");
    CHECK(versions(whole_list(body, {}, pagewalk::sequence("/at", {.keep_missing = true}))) == "5;;;");
    const pagewalk::error problem = walk_failure(whole_list(body, {}, pagewalk::sequence("/at")));
    is_error(problem, error_kind::bad_row, "`keep_missing`");
    CHECK(problem.details().path == "/1/at");
}

TEST_CASE("a row without a version never becomes the mark") {
    script http{ok(R"([{"id":1,"at":5},{"id":2}])"), ok(R"([{"id":3}])"), ok("[]")};
    const auto feed =
        pagewalk::changes(pagewalk::api(http, {.base_url = base_url})
                              .list({.since = "since", .trust = {.since = true}}, pagewalk::single_page(),
                                    pagewalk::sequence("/at", {.keep_missing = true})),
                          pagewalk::highest_seen());
    pagewalk::memory_store store;
    for (int run = 0; run < 3; ++run)
        pagewalk::sync(feed, store, on_virtual_time());
    CHECK(http.requests().at(2).url == base_url + "?since=5");
    CHECK(store.snapshot(feed.stream()).size() == 3);
}

TEST_CASE("an epoch version may be a number or a string") {
    CHECK(versions(whole_list(R"([{"id":1,"at":1500},{"id":2,"at":"1500"}])", {},
                              pagewalk::timestamp("/at", {.unit = pagewalk::time_unit::epoch_millis}))) ==
          "1970-01-01T00:00:01.5Z;1970-01-01T00:00:01.5Z;");
}

TEST_CASE("a version may be spelled with escapes") {
    CHECK(versions(whole_list(R"([{"id":1,"at":"2026-03-01T09:00:00\u002B02:00"}])", {},
                              pagewalk::timestamp("/at"))) == "2026-03-01T07:00:00Z;");
}

TEST_CASE("an unreadable version names the row and the remedy") {
    const std::string body = R"([{"id":"k","at":"2026-03-01 09:00:00"}])";
    const pagewalk::error problem = walk_failure(whole_list(body, {}, pagewalk::timestamp("/at")));
    is_error(problem, error_kind::bad_row, "row \"k\"");
    is_error(problem, error_kind::bad_row, "`zone`");
    CHECK(versions(whole_list(body, {}, pagewalk::timestamp("/at", {.zone = 2h}))) ==
          "2026-03-01T07:00:00Z;");
    is_error(walk_failure(whole_list(body, {}, pagewalk::sequence("/at"))), error_kind::bad_row,
             "not a 64-bit integer");
}

TEST_CASE("bad rows can be set aside, counted and shown") {
    pagewalk::options settings = on_virtual_time();
    settings.set_aside_bad_rows = true;
    std::vector<std::string> shown;
    settings.observer = [&shown](const pagewalk::event& heard) {
        if (heard.kind == pagewalk::event_kind::set_aside)
            shown.push_back(std::string(heard.json) + std::string(heard.text.substr(heard.text.rfind(' '))));
    };
    const auto list = whole_list(R"([{"v":1},{"id":2,"v":2},{"id":3,"v":"x"},{"id":4,"v":4}])", {},
                                 pagewalk::sequence("/v"));
    pagewalk::memory_store store;
    const pagewalk::report done = pagewalk::sync(list, store, settings);
    CHECK(done.set_aside == 2);
    CHECK(store.snapshot(list.stream()).size() == 2);
    CHECK(shown == std::vector<std::string>{R"({"v":1} /0/id)", R"({"id":3,"v":"x"} /2/v)"});
}

TEST_CASE("rows with no key can be read, equal ones too") {
    CHECK(owned_rows(whole_list(R"([{"n":1},{"n":1},2])", {.key = {}})).size() == 3);
    is_error(failure([] {
                 return pagewalk::batches(
                            whole_list(R"([{"n":1},{"gone":1}])", {.key = {}, .removed = {"/gone"}}))
                     .begin()
                     ->empty();
             }),
             error_kind::bad_setting, "need rows with a key");
}

} // namespace
} // namespace row_reader_test
