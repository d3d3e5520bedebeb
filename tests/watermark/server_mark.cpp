#include <support/paging.hpp>

namespace server_mark_test {
namespace {
using namespace check;

pagewalk::http_source feed(script& http, pagewalk::duration margin = {}) {
    return changes(api_of(http).list({.rows = "/rows", .since = "since", .trust = {.since = true}},
                                     pagewalk::by_token({.next = "/next", .param = "c"}), dated()),
                   pagewalk::server_mark(
                       {.at = "/from", .format = {pagewalk::time_unit::epoch_seconds}, .margin = margin}));
}

TEST_CASE("the first page's value is saved after the last page") {
    script http{rows_reply("A", R"("from":50,"next":"p")"), rows_reply("B", R"("from":60)"),
                rows_reply("", R"("from":70)")};
    const auto first = walk(feed(http));
    CHECK(first.trail == "A B [50]");
    CHECK(walk(feed(http), first.saved).trail == "[70]");
    CHECK(query_of(http.requests().at(2)) == "since=50");
}

TEST_CASE("a walk that fails saves nothing") {
    script http{rows_reply("A", R"("from":50,"next":"p")"), {.status = 403}};
    const auto seen = attempt(feed(http));
    fails(seen, error_kind::denied);
    CHECK(seen.trail == "A");
}

TEST_CASE("a value that goes back is not saved") {
    script http{rows_reply("", R"("from":50)"), rows_reply("", R"("from":40)")};
    CHECK(walk(feed(http), walk(feed(http)).saved).mark() == "50");
}

TEST_CASE("a value inside the margin is moved back") {
    script http{rows_reply("A", R"("from":999)")};
    CHECK(walk(feed(http, 100s), {}, 1000).mark() == "900");
}

TEST_CASE("with no Date, the value is the server's time, and the client's clock can only lower it") {
    script http;
    http.then(rows_reply("", R"("from":999)"), 2);
    const auto source =
        changes(pagewalk::api(http, {.base_url = base_url})
                    .list({.rows = "/rows", .since = "since"}, pagewalk::single_page()),
                pagewalk::server_mark(
                    {.at = "/from", .format = {pagewalk::time_unit::epoch_seconds}, .margin = 100s}));
    CHECK(walk(source, {}, 5000).mark() == "899");
    CHECK(walk(source, {}, 500).mark() == "400");
}

TEST_CASE("a missing or unreadable value is an error, unless there are no rows") {
    script http{rows_reply("A"), rows_reply("A", R"("from":"soon")"), rows_reply("")};
    fails(attempt(feed(http)), error_kind::bad_reply, "/from");
    fails(attempt(feed(http)), error_kind::bad_reply, "soon");
    CHECK_FALSE(walk(feed(http)).saved);
}

} // namespace
} // namespace server_mark_test
