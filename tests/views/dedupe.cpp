#include "support/served_list.hpp"

#include <ranges>

namespace dedupe_test {
namespace {

using namespace check;

template <class Range>
std::string bodies(Range&& range) {
    std::string all;
    for (const pagewalk::row& row : range)
        all += row.json();
    return all;
}

TEST_CASE("dedupe: a row passes if its version or content differs from the last read of its key") {
    const std::string first = R"({"id":"a","v":2,"x":1})";
    const std::string same_tick = R"({"id":"a","v":2,"x":2})";
    const std::string lower = R"({"id":"a","v":1,"x":2})";
    served_list list({first + "," + first, same_tick, lower + "," + first, first});
    const std::string expected = first + same_tick + lower + first;

    auto in_the_walk = pagewalk::rows(list.source()) | pagewalk::dedupe;
    CHECK(bodies(in_the_walk) == expected);
    CHECK(in_the_walk.report().duplicates == 2);

    auto row_by_row = pagewalk::rows(list.source()) | pagewalk::limit(99) | pagewalk::dedupe;
    CHECK(bodies(row_by_row) == expected);
    CHECK(row_by_row.report().duplicates == 2);
    CHECK(row_by_row.report().rows == 4);
}

TEST_CASE("dedupe: with room for few keys it may repeat a row, but drops none") {
    std::vector<std::string> pages(2);
    for (int i = 0; i < 2'000; ++i)
        pages[0] += (i > 0 ? "," : "") + with_ids(std::to_string(i));
    pages[1] = with_ids("0 1999");
    served_list list(pages);
    const std::string read = keys(pagewalk::rows(list.source(), {.remember = 100}) | pagewalk::dedupe);
    CHECK(read == keys(std::views::iota(0, 2'000)) + " 0");
}

TEST_CASE("dedupe: a kept memory spans walks, and holds only the rows that were read") {
    auto list = six_rows();
    const pagewalk::dedupe_memory memory;
    CHECK(keys(pagewalk::rows(list.source()) | pagewalk::dedupe(memory) | pagewalk::limit(3)) == "a b c");
    CHECK(keys(pagewalk::rows(list.source()) | pagewalk::dedupe(memory)) == "d e f");
}

TEST_CASE("dedupe: it takes any range of rows with an identity") {
    const std::vector<std::string> words{"x", "y", "x", "z", "y"};
    CHECK(keys(words | pagewalk::dedupe) == "x y z");
}

TEST_CASE("dedupe: rows with no key all pass, from a named range too") {
    const auto list =
        pagewalk::api([](const pagewalk::request&) { return ok(R"([{"v":1},{"v":1},{"v":2}])"); },
                      {.base_url = base_url})
            .list({.key = {}}, pagewalk::single_page());
    auto named = pagewalk::rows(list);
    CHECK(std::ranges::distance(named | pagewalk::dedupe) == 3);
    CHECK(std::ranges::distance(pagewalk::rows(list) | pagewalk::dedupe) == 3);
}

TEST_CASE("dedupe: `remember` holds behind any adaptor") {
    std::string page;
    for (int i = 0; i < 2'000; ++i)
        page += with_ids(std::to_string(i)) + ',';
    served_list list({page + with_ids("0")});
    const auto all = [](const pagewalk::row&) { return true; };
    for (const std::size_t remember : {100U, 5'000U}) {
        const std::ptrdiff_t expected = remember == 100 ? 2'001 : 2'000;
        const auto walk = [&] { return pagewalk::rows(list.source(), {.remember = remember}); };
        CHECK(std::ranges::distance(walk() | pagewalk::limit(9'999) | std::views::filter(all) |
                                    pagewalk::dedupe) == expected);
        auto named = walk() | pagewalk::limit(9'999);
        CHECK(std::ranges::distance(named | pagewalk::dedupe) == expected);
    }
}

} // namespace
} // namespace dedupe_test
