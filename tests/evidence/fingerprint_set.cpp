#include <pagewalk/cursor/detail/fingerprint_set.hpp>

#include <cstdint>
#include <numeric>
#include <vector>

#include <doctest/doctest.h>

namespace fingerprint_set_test {
namespace {
using pagewalk::detail::fingerprint_set;
using pagewalk::detail::print_table;

TEST_CASE("a table tells apart prints that share a hash, also when they overflow its last group") {
    print_table table(32);
    for (std::uint64_t print = 0; print < 31; ++print) {
        CHECK_FALSE(table.contains(print, 3));
        CHECK(table.insert(print, 3));
        CHECK_FALSE(table.insert(print / 2, 3));
    }
    std::uint64_t sum = 0;
    table.for_each([&sum](std::uint64_t print) { sum += print; });
    CHECK(sum == 30 * 31 / 2);
    table.clear();
    CHECK_FALSE(table.contains(1, 3));
}

TEST_CASE("a set remembers as many prints as it has room for, and forgets the oldest") {
    fingerprint_set set;
    std::vector<std::uint64_t> page(700);
    for (std::uint64_t first = 0; first < 30'000; first += 500) {
        set.reserve(first < 10'000 ? 0 : 3000);
        std::iota(page.begin(), page.end(), first);
        REQUIRE(set.insert_all(page) == (first == 0 ? 700U : 500U));
        REQUIRE(set.contains(first < 1000 ? 0 : first - 700));
    }
    for (std::uint64_t print = 29'000 - 1000; print < 30'200; ++print)
        REQUIRE(set.contains(print));
    CHECK_FALSE(set.contains(20'000));
    CHECK_FALSE(set.contains(30'200));
    set.clear();
    CHECK(set.insert(30'000));
}

} // namespace
} // namespace fingerprint_set_test
