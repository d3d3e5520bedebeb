// Optional members that lack `const` are called. Those that cannot be are in part_mistakes.cpp.

#include <pagewalk/pagewalk.hpp>
#include <pagewalk/testing/script.hpp>

#include <optional>
#include <string>

#include <doctest/doctest.h>

namespace near_fits_test {

using namespace pagewalk;

struct next_cursor {
    void write(const position& at, request& into) {
        ++calls;
        into.url += '/' + at.token.value_or("first");
    }
    void read(const reply& answer, page_facts& facts) {
        ++calls;
        facts.more = answer.flag("/more");
    }
    static step advance(position& at, const page_info& page) {
        at.token = "second";
        return {.last = !page.more.value_or(false)};
    }

    int calls = 0;
};

struct stamp_policy {
    static constexpr std::string_view name = "stamp";

    static void start(const std::optional<std::string>& /*saved*/, position& /*at*/) {}
    void write(const position& /*at*/, request& into) { into.headers.set("X-Call", std::to_string(++calls)); }
    void read(const reply& answer, page_facts& facts) {
        ++calls;
        facts.mark = answer.json("/stamp");
    }
    static std::optional<std::string> advance(const page_info& page, const progress& now) {
        return now.last ? page.mark : std::nullopt;
    }

    int calls = 0;
};

TEST_CASE("a cursor's and a policy's `read` and `write` are called though they are not const") {
    testing::script http{testing::ok(R"({"items":[{"id":1}],"more":true,"stamp":7})"),
                         testing::ok(R"({"items":[{"id":2},{"id":3}],"more":false,"stamp":8})")};
    const api shop(std::ref(http), {.base_url = "https://shop.example"});
    const auto feed = changes(shop.list({.path = "items", .rows = "/items"}, next_cursor()), stamp_policy());
    memory_store mirror;
    CHECK(sync(feed, mirror).rows == 3);
    CHECK(http.requests().at(1).url == "https://shop.example/items/second");
    CHECK(http.requests().at(1).headers.find("X-Call"));
    CHECK(mirror.load(feed.stream()).value().mark() == "8");
}

} // namespace near_fits_test
