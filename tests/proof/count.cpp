#include <pagewalk/proof/count.hpp>

#include <cstdint>

#include <doctest/doctest.h>

namespace count_test {
namespace {
using pagewalk::detail::findings;
using pagewalk::detail::row_count;

row_count counted(std::uint64_t keys, std::uint64_t total) {
    row_count count;
    count.note_total({.total = total}, 100);
    for (std::uint64_t i = 0; i < 2 * keys; ++i)
        count.add(pagewalk::detail::combine(i / 2, 1));
    return count;
}

findings closed(const row_count& count, std::uint64_t places) {
    findings found;
    count.close({places, places, places, 100, false, true}, found);
    return found;
}

TEST_CASE("each key counts once, and one that is lacking shows among any number") {
    CHECK_FALSE(counted(20'000, 20'000).lacks(20'000));
    CHECK(counted(19'999, 20'000).lacks(20'000));
    CHECK(closed(counted(19'999, 20'000), 20'000).shortfall.bits != 0);
}

TEST_CASE("a count that would not fit in flat memory is declined, and claims nothing") {
    constexpr std::uint64_t many = row_count::most_keys + 1000;
    CHECK(counted(many, many).rows() == row_count::most_keys);
    CHECK(closed(counted(many, many), many).doubt == nullptr);
}

TEST_CASE("a total well above the rows is an error, and a little above is a doubt") {
    CHECK(closed(counted(730, 2600), 730).missing != nullptr);
    const findings nearly = closed(counted(730, 740), 730);
    CHECK(nearly.missing == nullptr);
    CHECK(nearly.doubt != nullptr);
}

TEST_CASE("a total that moves leaves a doubt, and no error for as many rows as it has moved by") {
    row_count count = counted(730, 1000);
    CHECK(closed(count, 730).missing != nullptr);
    count.note_total({.total = 1100}, 100);
    CHECK(closed(count, 730).missing == nullptr);
    CHECK(closed(count, 730).doubt != nullptr);
}

} // namespace
} // namespace count_test
