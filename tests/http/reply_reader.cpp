#include "support/replies.hpp"

namespace reply_reader_test {
namespace {

using namespace check;

struct bad_body {
    std::string body;
    error_kind kind;
    std::string words;
};

std::vector<bad_body> bad_bodies() {
    return {{R"({"error":{"code":"E7","message":"try later"}})", error_kind::refused, "E7 try later"},
            {R"({"rows":[],"errors":[{"message":"partial"}]})", error_kind::refused, "partial"},
            {R"({"rows":[null],"errors":[{"message":"partial"}]})", error_kind::refused, "partial"},
            {"<!doctype html><p>Sign in", error_kind::bad_reply, "HTML"},
            {"", error_kind::bad_reply, "empty"},
            {R"({"rows":[{"id":2},)", error_kind::bad_reply, "cut"},
            {R"({"message":"maintenance"})", error_kind::bad_reply, "found nothing at /rows: maintenance"},
            {R"({"rows":null})", error_kind::bad_reply, "found null at /rows"},
            {R"({"rows":{"id":2}})", error_kind::bad_reply, "found an object at /rows"},
            {"[]", error_kind::bad_reply, "expected an array of rows"},
            {R"({"rows":[{"id":2}],"next":{"a":1}})", error_kind::bad_reply, "/next"}};
}

TEST_CASE("a 200 with a bad body is asked for again, and none of its rows is handed over") {
    for (const bad_body& each : bad_bodies()) {
        CAPTURE(each.body);
        script http{one_row(1, "?p=b"), ok(each.body), one_row(3)};
        CHECK(walk_keys(link_list(http)) == "1 3");
    }
}

TEST_CASE("a 200 whose body stays bad is an error after three attempts") {
    for (const bad_body& each : bad_bodies()) {
        const pagewalk::error problem = walk_failure(link_list(always(ok(each.body))));
        is_error(problem, each.kind, each.words);
        CHECK(problem.details().report.requests == 3);
        CHECK(problem.details().request == "GET " + base_url + "/r");
    }
}

TEST_CASE("after a bad page the checkpoint stays, and the next run completes the mirror") {
    auto faults = bad_bodies();
    faults.back() = {R"({"rows":[{"id":2},{}],"next":"t2"})", error_kind::bad_row, "/rows/1/id"};
    for (const bad_body& each : faults) {
        bool healed = false;
        const auto http = [&](const pagewalk::request& asked) {
            if (asked.url.ends_with("t1"))
                return healed ? one_row(2) : ok(each.body);
            return one_row(1, "t1");
        };
        const auto feed = pagewalk::changes(
            pagewalk::api(http, {.base_url = base_url})
                .list({.rows = "/rows"}, pagewalk::by_durable_token({.next = "/next", .param = "c"})),
            pagewalk::durable_cursor());
        pagewalk::memory_store store;
        is_error(failure([&] { return pagewalk::sync(feed, store, on_virtual_time()); }), each.kind,
                 each.words);
        CHECK(store.load(feed.stream())->mark() == "t1");
        CHECK(store.snapshot(feed.stream()).size() == 1);
        healed = true;
        CHECK(pagewalk::sync(feed, store, on_virtual_time()).requests == 1);
        CHECK(store.snapshot(feed.stream()).size() == 2);
    }
}

TEST_CASE("an empty error member is no error") {
    for (const std::string member :
         {R"("error":null)", R"("error":false)", R"("error":"")", R"("errors":[])"})
        CHECK(walk_keys(token_list(always(ok(R"({"rows":[{"id":1}],)" + member + "}")))) == "1");
}

TEST_CASE("an empty error member hides no other") {
    is_error(
        walk_failure(token_list(always(ok(R"({"rows":[],"error":false,"errors":[{"message":"partial"}]})")))),
        error_kind::refused, "partial");
}

TEST_CASE("an API can say what marks an error inside a 200") {
    const pagewalk::error problem =
        walk_failure(token_list(always(ok(R"({"ok":false,"why":"closed","rows":[]})")),
                                {.errors = {.failed = {"/ok", "false"}, .code = "/why"}}));
    is_error(problem, error_kind::refused);
    CHECK(problem.details().code == "closed");
}

TEST_CASE("an error in the last of JSON Lines is not set aside as a row") {
    const auto list = whole_list("{\"id\":1}\n{\"error\":\"timed out\"}\n", {.json_lines = true});
    pagewalk::options settings = on_virtual_time();
    is_error(walk_failure(list, settings), error_kind::refused, "timed out");
    settings.set_aside_bad_rows = true;
    is_error(walk_failure(list, settings), error_kind::refused, "timed out");
}

TEST_CASE("rows may be left out only where the endpoint says so") {
    CHECK(walk_keys(whole_list("{}", {.rows = "/rows", .rows_optional = true})).empty());
    is_error(walk_failure(whole_list("\"busy\"", {.rows = "/rows", .rows_optional = true})),
             error_kind::bad_reply);
    is_error(walk_failure(token_list(always(status(204)))), error_kind::bad_reply, "expected an array");
}

TEST_CASE("a paging field that is missing or of another type names its place") {
    const pagewalk::endpoint where{.rows = "/rows", .more = "/page/more"};
    is_error(walk_failure(whole_list(R"({"rows":[]})", where)), error_kind::bad_reply, "at /page/more");
    is_error(walk_failure(whole_list(R"({"rows":[],"page":{"more":"no"}})", where)), error_kind::bad_reply,
             "true or false");
    is_error(walk_failure(whole_list(R"({"rows":[],"n":-1})", {.rows = "/rows", .total = "/n"})),
             error_kind::bad_reply, "expected a count, found -1 at /n");
}

TEST_CASE("an error reply carries the status, the vendor's words and the report so far") {
    script http{one_row(1, "t"), status(422, {}, R"({"code":17,"message":"bad\ncursor"})")};
    const pagewalk::error_details fault = walk_failure(token_list(http)).details();
    CHECK(fault.status == 422);
    CHECK(fault.code == "17");
    CHECK(fault.vendor_message == "bad cursor");
    CHECK(fault.request == "GET " + base_url + "/r?cursor=t");
    CHECK(fault.report.rows == 1);
    is_error(walk_failure(token_list(always(status(400, {}, "plain words")))), error_kind::refused,
             "plain words");
}

TEST_CASE("where rows may be left out, an error in their place is still no empty page") {
    const pagewalk::endpoint where{.rows = "/rows", .rows_optional = true};
    for (const char* body : {R"({"code":"BUSY","message":"later"})", R"({"message":"later"})"})
        is_error(walk_failure(whole_list(body, where)), error_kind::bad_reply, "later");
    for (const char* body : {"{}", R"({"code":0,"message":"ok"})", R"({"code":200,"message":"ok"})"})
        CHECK(walk_keys(whole_list(body, where)).empty());
}

TEST_CASE("an empty body is a page of JSON Lines only where that is declared") {
    is_error(walk_failure(whole_list("\n", {.json_lines = true})), error_kind::bad_reply, "rows_optional");
    CHECK(walk_keys(whole_list("\n", {.rows_optional = true, .json_lines = true})).empty());
}

} // namespace
} // namespace reply_reader_test
