#include "support/served_list.hpp"

#include <ranges>

namespace limit_test {

using namespace check;

TEST_CASE("limit: only the pages that hold its rows are fetched") {
    for (std::size_t count = 0; count <= 7; ++count) {
        auto list = six_rows();
        const auto got =
            std::ranges::distance(pagewalk::rows(list.source()) | pagewalk::dedupe | pagewalk::limit(count));
        CHECK(static_cast<std::size_t>(got) == std::min<std::size_t>(count, 6));
        CHECK(list.requests == std::min<std::size_t>((count + 1) / 2, 3));
    }
}

TEST_CASE("limit: behind a filter it does not search past its last row") {
    auto list = six_rows();
    const auto only_b = std::views::filter([](const auto& row) { return row.key() == "b"; });
    CHECK(keys(pagewalk::rows(list.source()) | only_b | pagewalk::limit(0)).empty());
    CHECK(list.requests == 0);
    CHECK(keys(pagewalk::rows(list.source()) | only_b | pagewalk::limit(1)) == "b");
    CHECK(list.requests == 1);
}

TEST_CASE("limit: it takes any range") {
    CHECK(keys(std::views::iota(1) | pagewalk::limit(3)) == "1 2 3");
}

TEST_CASE("adaptors compose before they meet a range") {
    served_list list({with_ids("a a b c")});
    const auto first_two = pagewalk::dedupe | pagewalk::limit(2);
    CHECK(keys(pagewalk::rows(list.source()) | first_two) == "a b");
}

} // namespace limit_test
