#include "support/replies.hpp"

namespace trace_test {
namespace {

using namespace check;

std::string traced(script& http, const char* cursor, pagewalk::api_settings api = {}, bool trace = true) {
    std::string told;
    pagewalk::options settings = on_virtual_time();
    settings.trace = trace;
    settings.observer = [&told](const pagewalk::event& heard) {
        if (heard.kind == pagewalk::event_kind::trace)
            told.append(heard.text).append("\n");
    };
    api.base_url = base_url + "?access_token=hidden-1&key=hidden-2";
    walk_keys(pagewalk::api(http, api).list({.rows = "/rows"},
                                            pagewalk::by_token({.next = "/next", .param = cursor})),
              settings);
    return told;
}

TEST_CASE("a trace shows each request and reply, with paging tokens and without secrets") {
    for (const char* cursor : {"pageToken", "next_token", "startkey", "token", "cursor"}) {
        script http{status(0),
                    status(503, {{"Set-Cookie", "id=hidden-3"}}, R"({"client_secret": "hidden-\"4"})"),
                    one_row(1, "page/b"), one_row(2)};
        const std::string told = traced(
            http, cursor, {.auth = pagewalk::bearer("hidden-5"), .headers = {{"X-Tenant", "hidden-6"}}});
        CAPTURE(told);
        CHECK(!contains(told, "hidden"));
        CHECK(!contains(told, R"(4")"));
        CHECK(contains(told, "> GET " + base_url + "?access_token=***&key=***\n> Accept: application/json"));
        CHECK(contains(told, "< no reply: the connection was dropped\n"));
        CHECK(contains(told, "< 503 after 0 ms"));
        CHECK(contains(told, R"(< {"rows":[{"id":1}],"next":"page/b"})"));
        CHECK(contains(told, cursor + std::string("=page%2Fb\n")));
    }
}

TEST_CASE("a trace shows both ends of a long body, and no control character") {
    script http{ok("{\"first\":1,\r\n\"rows\":[]," + std::string(50'000, ' ') + R"("last":2})",
                   {{"X-Odd", "\x1b[2J"}})};
    const std::string told = traced(http, "cursor");
    CHECK((contains(told, "first") && contains(told, "last")));
    CHECK(told.size() < 3000);
    CHECK(told.find_first_of("\r\x1b") == std::string::npos);
}

TEST_CASE("there is no trace unless it is asked for") {
    script http{one_row(1)};
    CHECK(traced(http, "cursor", {}, false).empty());
}

} // namespace
} // namespace trace_test
