#include <support/check.hpp>

namespace any_source_test {
namespace {

using namespace check;

pagewalk::page<int> two_pages(const pagewalk::position& at) {
    return at.token ? pagewalk::page<int>{.rows = {3}} : pagewalk::page<int>{.rows = {1, 2}, .next = "more"};
}

TEST_CASE("sources of different cursors and policies fit one container, and outlive their api") {
    script http{ok(R"([{"id":1}])"), ok(R"({"rows":[{"id":2}],"next":"t","more":false})")};
    std::vector<pagewalk::any_source<>> connectors;
    {
        const pagewalk::api shop(http, {.base_url = base_url});
        connectors.push_back(shop.list({.path = "units"}, pagewalk::single_page()));
        connectors.push_back(
            pagewalk::changes(shop.list({.path = "events", .rows = "/rows", .more = "/more"},
                                        pagewalk::by_durable_token({.next = "/next", .param = "after"})),
                              pagewalk::durable_cursor()));
    }
    pagewalk::memory_store mirror;
    for (const auto& each : connectors)
        CHECK(pagewalk::sync(each, mirror).written == 1);
    CHECK(connectors[0].stream().resource == "units");
    CHECK_FALSE(mirror.load(connectors[0].stream()));
    CHECK(mirror.load(connectors[1].stream())->mark() == "t");
}

TEST_CASE("two walks of one source do not disturb each other") {
    const pagewalk::any_source<int> numbers = pagewalk::source(two_pages, pagewalk::by_token());
    const auto first = pagewalk::rows(numbers);
    CHECK(keys(first | pagewalk::limit(2)) == "1 2");
    CHECK(keys(pagewalk::rows(numbers)) == "1 2 3");
    CHECK(keys(first) == "3");
}

TEST_CASE("changes leaves the listing that it was given without a policy") {
    const auto listing =
        pagewalk::source(two_pages, pagewalk::by_durable_token(), {.stream = {.api = "own"}});
    const auto feed = pagewalk::changes(listing, pagewalk::durable_cursor());
    CHECK((*pagewalk::batches(feed).begin()).checkpoint());
    CHECK_FALSE((*pagewalk::batches(listing).begin()).checkpoint());
}

} // namespace
} // namespace any_source_test
