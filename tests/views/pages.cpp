#include "support/served_list.hpp"

#include <ranges>

namespace pages_test {

using namespace check;

TEST_CASE("pages: each page with rows is one span") {
    served_list list({with_ids("a b"), "", with_ids("c")});
    std::vector<std::string> seen;
    for (const auto page : pagewalk::pages(list.source()))
        seen.push_back(keys(page));
    CHECK(seen == std::vector<std::string>{"a b", "c"});
    CHECK(keys(pagewalk::pages(list.source()) | std::views::join) == "a b c");
}

TEST_CASE("pages: the position follows the last page passed") {
    auto list = six_rows();
    auto range = pagewalk::pages(list.source());
    CHECK(std::ranges::distance(range | pagewalk::limit(2)) == 2);
    CHECK(list.requests == 2);
    CHECK(range.facts().next == "2");
    CHECK(keys(pagewalk::rows(list.source(), {.from = range.position()})) == "e f");
}

TEST_CASE("pages, and our other ranges, can be made common") {
    auto list = six_rows();
    const auto count = [](auto range) {
        auto common = std::move(range) | std::views::common;
        int seen = 0;
        for (auto at = common.begin(); at != common.end(); ++at)
            ++seen;
        return seen;
    };
    CHECK(count(pagewalk::pages(list.source())) == 3);
    CHECK(count(pagewalk::batches(list.source())) == 3);
    CHECK(count(pagewalk::rows(list.source()) | pagewalk::dedupe | pagewalk::limit(5)) == 5);
}

} // namespace pages_test
