#include "support/check.hpp"

#include <pagewalk/testing/make.hpp>

namespace make_test {
namespace {

using namespace check;
using namespace pagewalk::testing;

TEST_CASE("a row that is made alone is read and checked like one of a page") {
    const pagewalk::owned_row row = make_row(R"( {"a":"x\ty","n":2} )", {"/a", "/n"}, 17);
    CHECK(row.key() == "x\ty/2");
    CHECK(row.version() == 17);
    CHECK(row.get<std::string_view>("/a") == "x\ty");
    is_error(failure([] { return make_row(R"({"id":1,})"); }), error_kind::bad_reply, "not valid JSON");
    is_error(failure([] { return make_row("{}"); }), error_kind::bad_row, "key");
    is_error(failure([] { return make_row("[]"); }), error_kind::bad_row, "an array");
}

TEST_CASE("a reply that is made alone has all that a cursor reads") {
    const auto answer = make_reply(ok(R"({"rows":[{"k":1},{"k":2}],"next":"?p=2"})",
                                      {{"X-Total", "9"}, {"Date", "Sun, 06 Nov 1994 08:49:37 GMT"}}),
                                   "/rows", "https://shop.example/r");
    CHECK(answer->count(pagewalk::field::header("X-Total")) == 9);
    CHECK(answer->last_row("/k") == "2");
    CHECK(answer->resolve(answer->text("/next").value()) == "https://shop.example/r?p=2");
    CHECK(answer->date() == pagewalk::parse_instant("1994-11-06T08:49:37Z"));
    CHECK(!make_reply({.status = 204})->has("/next"));
    CHECK(!make_reply({.status = 204})->date());
}

TEST_CASE("a batch that is made alone can be committed") {
    const pagewalk::stream_id stream{"shop"};
    const pagewalk::checkpoint saved(stream, "policy", "mark");
    pagewalk::memory_store store;
    store.commit(
        make_batch({.stream = stream, .upserts = {make_row(R"({"id":1,"a":1})"), make_row(R"({"id":2})")}}),
        {});
    const auto second = make_batch({.stream = stream,
                                    .removals = {"2"},
                                    .upserts = {make_row(R"({"id":3,"s":"\n"})")},
                                    .patches = {make_row(R"({"id":1,"b":2})")},
                                    .checkpoint = saved});
    CHECK(second.upserts()[0].get<std::string>("/s") == "\n");
    store.commit(second, {});
    CHECK(store.find(stream, "1") == R"({"id":1,"a":1,"b":2})");
    CHECK(store.size(stream) == 2);
    CHECK(store.load(stream) == saved);
}

} // namespace
} // namespace make_test
