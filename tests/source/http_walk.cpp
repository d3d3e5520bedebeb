#include <support/check.hpp>

namespace http_walk_test {
namespace {

using namespace check;
using pagewalk::http_walk;
using pagewalk::need;

/// It has no transport, so the walk can do no I/O.
pagewalk::http_source feed() {
    const pagewalk::api shop({}, {.base_url = base_url, .auth = pagewalk::bearer("open-sesame")});
    return pagewalk::changes(shop.list({.path = "events", .rows = "/rows", .more = "/more"},
                                       pagewalk::by_durable_token({.next = "/next", .param = "after"})),
                             pagewalk::durable_cursor());
}

const pagewalk::response first_page = ok(R"({"rows":[{"id":1},{"id":2}],"next":"a","more":true})");
const pagewalk::response last_page = ok(R"({"rows":[{"id":3}],"next":"b","more":false})");

need answer(http_walk& walk, pagewalk::response given) {
    REQUIRE(walk.next() == need::request);
    walk.receive(given);
    return walk.next();
}

TEST_CASE("http_walk asks for each request, and gives each batch with its checkpoint") {
    http_walk walk(feed());
    REQUIRE(walk.next() == need::request);
    CHECK(walk.request().url == base_url + "/events");
    CHECK(walk.request().headers.find("Authorization") == "Bearer open-sesame");
    REQUIRE(answer(walk, first_page) == need::batch);
    CHECK(keys(walk.batch().upserts()) == "1 2");
    CHECK(walk.batch().checkpoint()->mark() == "a");

    REQUIRE(answer(walk, last_page) == need::batch);
    CHECK(keys(walk.batch().upserts()) == "3");
    CHECK(walk.next() == need::nothing);
    CHECK(walk.next() == need::nothing);
    CHECK(walk.report().requests == 2);
    CHECK(walk.report().caught_up);
}

TEST_CASE("http_walk resumes from a checkpoint, and gives no batch when nothing changed") {
    http_walk first(feed());
    REQUIRE(answer(first, last_page) == need::batch);
    http_walk walk(feed(), first.batch().checkpoint());
    REQUIRE(walk.next() == need::request);
    CHECK(walk.request().url == base_url + "/events?after=b");
    CHECK(answer(walk, ok(R"({"rows":[],"next":"b","more":false})")) == need::nothing);
}

TEST_CASE("http_walk refuses another stream's checkpoint") {
    is_error(failure([] {
                 return http_walk(feed(), pagewalk::checkpoint({.api = "other"}, "durable_cursor", "b"));
             }),
             error_kind::bad_checkpoint, "belongs to");
}

TEST_CASE("http_walk leaves waiting to its caller") {
    auto settings = on_virtual_time();
    auto let_pass = std::exchange(settings.runtime.sleep, nullptr);
    http_walk walk(feed(), {}, settings);
    SUBCASE("after Retry-After") {
        REQUIRE(answer(walk, {.status = 429, .headers = {{"Retry-After", "7"}}}) == need::wait);
        CHECK(walk.delay() >= 7s);
    }
    SUBCASE("after a cut body") {
        REQUIRE(answer(walk, ok(R"({"rows":[{"id":1},)")) == need::wait);
    }
    SUBCASE("after a dropped connection") {
        REQUIRE(walk.next() == need::request);
        walk.fail(pagewalk::error({.kind = error_kind::transport, .cause = "dropped", .transient = true}));
        REQUIRE(walk.next() == need::wait);
    }
    let_pass(walk.delay(), {});
    REQUIRE(answer(walk, first_page) == need::batch);
    CHECK(keys(walk.batch().upserts()) == "1 2");
    CHECK(walk.report().retries == 1);
}

TEST_CASE("a failed http_walk stays failed") {
    http_walk walk(feed());
    is_error(failure([&] { return answer(walk, {.status = 401}); }), error_kind::denied);
    is_error(failure([&] { return walk.next(); }), error_kind::denied);
}

TEST_CASE("http_walk refuses a response that it did not ask for") {
    http_walk walk(feed());
    is_error(failure([&] { walk.receive(ok("{}")); }), error_kind::bad_setting, "no request in flight");
}

TEST_CASE("a batch moved out of an http_walk outlives it, and the walk itself may move") {
    pagewalk::batch<> kept;
    {
        http_walk walk(feed());
        REQUIRE(answer(walk, first_page) == need::batch);
        kept = std::move(walk.batch());
        http_walk moved = std::move(walk);
        REQUIRE(answer(moved, last_page) == need::batch);
        CHECK(keys(moved.batch().upserts()) == "3");
    }
    CHECK(kept.upserts()[1].json() == R"({"id":2})");
}

TEST_CASE("a cancelled http_walk asks for no further request") {
    pagewalk::options settings{.cancel = pagewalk::cancellation()};
    http_walk walk(feed(), {}, settings);
    REQUIRE(answer(walk, first_page) == need::batch);
    settings.cancel.cancel();
    is_error(failure([&] { return walk.next(); }), error_kind::cancelled);
}

TEST_CASE("a range over a source with no transport says so") {
    is_error(failure([] { return keys(pagewalk::rows(feed())); }), error_kind::bad_setting, "no transport");
}

} // namespace
} // namespace http_walk_test
