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

} // namespace pages_test
