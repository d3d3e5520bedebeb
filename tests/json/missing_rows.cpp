#include "support/replies.hpp"

namespace missing_rows_test {
namespace {

using namespace check;

const pagewalk::endpoint optional_items{.rows = "/items", .rows_optional = true};

TEST_CASE("an error about missing rows says where they do stand") {
    is_error(walk_failure(whole_list(R"({"tags":[{"a":1}],"data":{"a/b":[{"id":1}]}})", {.rows = "/items"})),
             error_kind::bad_reply, "one stands at \"/data/a~1b\"");
    is_error(walk_failure(whole_list(R"([{"id":1}])", {.rows = "/items"})), error_kind::bad_reply, "at \"\"");
    is_error(walk_failure(whole_list(R"({"edges":[{"node":{"id":1}}]})", {.each = "/node"})),
             error_kind::bad_reply, "at \"/edges\"");
}

TEST_CASE("a mistyped pointer to optional rows is no empty list") {
    is_error(walk_failure(whole_list(R"({"itemz":[{"id":1}]})", optional_items)), error_kind::bad_reply,
             "/itemz");
    is_error(walk_failure(whole_list(R"({"sets":[{"of":[null,{"id":1}]}]})", optional_items)),
             error_kind::bad_reply, "/sets/0/of");
}

TEST_CASE("other arrays do not make optional rows an error") {
    CHECK(walk_keys(whole_list(R"({"links":[{"rel":"self"}],"ids":[1]})", optional_items)).empty());
    CHECK(walk_keys(whole_list(R"({"items":null,"users":[{"id":1}]})", optional_items)).empty());
    script http{ok(R"({"items":[{"id":1}],"next":"t"})"), ok(R"({"users":[{"id":9}]})")};
    CHECK(walk_keys(pagewalk::api(http, {.base_url = base_url})
                        .list(optional_items, pagewalk::by_token({.next = "/next", .param = "c"}))) == "1");
}

TEST_CASE("optional rows may be any empty value") {
    for (const char* body : {R"({"items":{}})", R"({"items":{ }})", R"({"items":null})", "{}", "[]"})
        CHECK(walk_keys(whole_list(body, optional_items)).empty());
    for (const char* body : {"{}", "null"})
        CHECK(walk_keys(whole_list(body, {.rows_optional = true})).empty());
    is_error(walk_failure(whole_list(R"({"items":{"id":1}})", optional_items)), error_kind::bad_reply,
             "an object");
    is_error(walk_failure(whole_list(R"({"items":{}})", {.rows = "/items"})), error_kind::bad_reply,
             "an object");
}

TEST_CASE("a 202 is no page, whatever it holds") {
    for (const char* body : {R"({"rows":[{"id":1}]})", "", "working"}) {
        script http{status(202, {{"Retry-After", "20"}}, body),
                    ok(R"({"rows":[{"id":1},{"id":2},{"id":3}]})")};
        auto rows = pagewalk::rows(token_list(http), on_virtual_time());
        CHECK(keys(rows) == "1 2 3");
        CHECK(rows.report().waited >= 20s);
    }
    const pagewalk::error problem = walk_failure(token_list(always(status(202))));
    is_error(problem, error_kind::refused, "not ready");
    CHECK(problem.details().transient);
}

TEST_CASE("a 304 is an empty list only for a request that asked whether anything changed") {
    const pagewalk::api shop(always(status(304)), {.base_url = base_url});
    const auto asked = shop.list(
        {.since = pagewalk::param::header("If-Modified-Since"), .bounds = {.earliest = pagewalk::instant()}},
        pagewalk::single_page(), pagewalk::timestamp("/at"));
    CHECK(walk_keys(asked).empty());
    is_error(walk_failure(shop.list({.rows_optional = true}, pagewalk::single_page())), error_kind::refused,
             "304");
}

TEST_CASE("a poll sends If-Modified-Since as an HTTP date, and a 304 leaves the checkpoint as it is") {
    const std::string rows = R"([{"id":1,"at":"2024-05-01T11:00:00.5+02:00"}])";
    script http{ok(rows, {{"Date", "Wed, 01 May 2024 12:00:00 GMT"}}),
                status(304, {{"Date", "Wed, 01 May 2024 13:00:00 GMT"}})};
    const auto source =
        pagewalk::changes(pagewalk::api(std::ref(http), {.base_url = base_url})
                              .list({.since = pagewalk::param::header("If-Modified-Since"),
                                     .bounds = {.inclusive = false, .pattern = "%a, %d %b %Y %H:%M:%S GMT"}},
                                    pagewalk::single_page(), pagewalk::timestamp("/at")),
                          pagewalk::newest_seen({.margin = 5min}));
    pagewalk::memory_store db;
    CHECK(pagewalk::sync(source, db, on_virtual_time()).written == 1);
    const std::string saved = db.load(source.stream()).value().to_string();

    const pagewalk::report idle = pagewalk::sync(source, db, on_virtual_time());
    CHECK(idle.requests == 1);
    CHECK(idle.rows == 0);
    CHECK(idle.caught_up);
    CHECK_FALSE(http.requests().at(0).headers.find("If-Modified-Since"));
    CHECK(std::string(http.requests().at(1).headers.find("If-Modified-Since").value()) ==
          "Wed, 01 May 2024 09:00:00 GMT");
    CHECK(db.load(source.stream()).value().to_string() == saved);
    CHECK(db.size(source.stream()) == 1);
}

} // namespace
} // namespace missing_rows_test
