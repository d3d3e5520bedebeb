#include <pagewalk/cursor/detail/coverage.hpp>

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

namespace coverage_test {
namespace {
using pagewalk::detail::coverage;
using pagewalk::detail::likeness;
using pagewalk::detail::window_prints;

/// One letter a row. A capital is the same key and version with other content.
window_prints window(std::string_view letters) {
    window_prints made;
    for (const char letter : letters) {
        made.exact.push_back(static_cast<unsigned char>(letter));
        made.identities.push_back(static_cast<unsigned char>(letter) | 32U);
    }
    return made;
}

likeness shared(std::string_view first, std::string_view second) {
    return pagewalk::detail::compare(window(first), window(second)).strength;
}

TEST_CASE("two windows are as sure to join as the best row that they share") {
    CHECK(shared("abc", "def") == likeness::none);
    CHECK(shared("abc", "") == likeness::none);
    CHECK(shared("abc", "cde") == likeness::unchanged);
    CHECK(shared("cde", "abc") == likeness::unchanged);
    CHECK(shared("abc", "Cde") == likeness::lone_row);
    CHECK(shared("abc", "BCd") == likeness::neighbours);
    CHECK(shared("abc", "CBd") == likeness::lone_row);
    CHECK(shared("abc", "Bcd") == likeness::unchanged);
}

TEST_CASE("a row with another before it in each window may have moved") {
    CHECK(shared("abc", "xcd") == likeness::lone_row);
}

TEST_CASE("without content, nothing shows that a row is unchanged") {
    window_prints keyed = window("abc");
    keyed.has_content = false;
    CHECK(pagewalk::detail::compare(keyed, window("bcd")).strength == likeness::neighbours);
}

TEST_CASE("in any order of arrival, just the windows that chain from the first are covered") {
    const std::string list = "abcdefghij";
    // Every choice of four more windows of three rows, in every order.
    for (unsigned choice = 0; choice < 7 * 7 * 7 * 7; ++choice) {
        std::vector<std::size_t> starts;
        for (unsigned rest = choice; starts.size() < 4; rest /= 7)
            starts.push_back(1 + (rest % 7));
        coverage covered;
        std::vector<std::uint64_t> numbers;
        for (const std::size_t start : starts) {
            numbers.push_back(covered.add_waiting(window(list.substr(start, 3))));
            REQUIRE_FALSE(covered.covers(numbers.back()));
        }
        covered.extend(window("abc"), 0, likeness::unchanged);

        std::size_t last = 2;
        for (int round = 0; round < 4; ++round) {
            for (const std::size_t start : starts)
                last = start <= last ? std::max(last, start + 2) : last;
        }
        for (std::size_t i = 0; i < starts.size(); ++i)
            REQUIRE(covered.covers(numbers[i]) == (starts[i] <= last));
        REQUIRE(std::cmp_equal(covered.meet(window(list.substr(last, 3))).start, last));
        REQUIRE(covered.meet(window(list.substr(last + 1, 3))).strength == likeness::none);
    }
}

TEST_CASE("whatever is inserted, deleted or moved between two reads, a join hides no row that stayed") {
    const std::string before = "abcdef";
    std::vector<std::size_t> places(before.size());
    std::iota(places.begin(), places.end(), 0U);
    // Each row stays, or is deleted, or is edited and moved to any place.
    for (unsigned gone = 0; gone < 64; ++gone) {
        for (const std::size_t moved : places) {
            for (const std::size_t to : places) {
                std::string after;
                for (const std::size_t i : places)
                    after += ((gone >> i) & 1U) == 0 && i != moved ? before.substr(i, 1) : "";
                after.insert(std::min(to, after.size()), 1, static_cast<char>(before[moved] - 32));
                for (std::size_t start = 1; start < after.size(); ++start) {
                    if (shared("abc", after.substr(start, 3)) != likeness::unchanged)
                        continue;
                    INFO(after, " from ", start);
                    REQUIRE(after.substr(0, start).find_first_of("def") == std::string::npos);
                }
            }
        }
    }
}

} // namespace
} // namespace coverage_test
