#include <pagewalk/proof/join.hpp>

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

namespace join_test {
namespace {
using pagewalk::detail::likeness;

/// One letter a row. A capital is the same key and version with other content.
pagewalk::detail::window window(std::string_view letters) {
    pagewalk::detail::window made;
    for (const char letter : letters) {
        const std::uint64_t exact = static_cast<unsigned char>(letter);
        made.rows.push_back({exact | 32U, exact | 32U, exact, false});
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
    auto keyed = window("bcd");
    keyed.has_content = false;
    CHECK(pagewalk::detail::compare(window("abc"), keyed).strength == likeness::neighbours);
}

TEST_CASE("a row that has just changed joins nothing alone, since an index may show it in its old place") {
    auto later = window("cde");
    later.rows[0].unsettled = true;
    CHECK(pagewalk::detail::compare(window("abc"), later).strength == likeness::none);
}

TEST_CASE("a stretch is met by any of its latest windows, and by its first") {
    pagewalk::detail::stretch covered;
    CHECK(covered.meet(window("abc")).strength == likeness::none);
    covered.add(window("abc"));
    auto second = window("cde");
    second.start = 2;
    covered.add(second);
    CHECK(covered.meet(window("efg")).start == 4);
    CHECK(covered.meet(window("fgh")).strength == likeness::none);
    for (int i = 0; i < 100; ++i)
        covered.add(window("xyz"));
    CHECK(covered.meet(window("ab")).strength == likeness::unchanged);
    CHECK(covered.meet(window("efg")).strength == likeness::none);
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
} // namespace join_test
