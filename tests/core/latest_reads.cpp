#include "support/check.hpp"

#include <pagewalk/core/detail/latest_reads.hpp>

#include <cstdint>
#include <map>

namespace latest_reads_test {
namespace {

using namespace check;

TEST_CASE("latest_reads drops only true repeats, and all of them among its recent keys") {
    for (const std::size_t capacity : {0U, 1U, 256U, 700U, 3000U}) {
        struct read {
            std::uint64_t digest;
            std::uint64_t arrival;
        };
        const pagewalk::testing::virtual_clock dice(capacity);
        pagewalk::detail::latest_reads memory(capacity, 5000); // So that it is numbered afresh several times.
        std::map<std::string, read> model;
        std::uint64_t arrivals = 0;
        std::uint64_t wrong = 0;
        std::uint64_t forgotten = 0;
        for (int i = 0; i < 20'000; ++i) {
            const std::uint64_t number = dice.below((capacity * 2) + 1000);
            const std::string key = std::string(number % 60, 'k') + std::to_string(number);
            const std::uint64_t digest = dice.below(2);
            const auto known = model.find(key);
            const bool held = memory.contains(key);
            const bool recent = known != model.end() && arrivals - known->second.arrival < capacity;
            const bool repeat = held && known != model.end() && known->second.digest == digest;
            const bool admitted = memory.admit(key, memory.hash(key), digest);
            wrong += admitted == repeat || (recent && !held) || (held && known == model.end()) ? 1U : 0U;
            forgotten += !held && known != model.end() ? 1U : 0U;
            model[key] = {digest, held ? known->second.arrival : ++arrivals};
        }
        CAPTURE(capacity);
        CHECK(wrong == 0);
        CHECK(forgotten > 0);
    }
}

TEST_CASE("latest_reads tells apart keys with one hash") {
    pagewalk::detail::latest_reads memory(10);
    CHECK(memory.admit("a", 1, 0));
    CHECK(memory.admit("ab", 1, 0));
    CHECK(memory.admit("", 1, 0));
    CHECK(!memory.admit("a", 1, 0));
    CHECK(!memory.admit("", 1, 0));
}

TEST_CASE("latest_reads judges a page at once as it does row by row") {
    const pagewalk::testing::virtual_clock dice(1);
    pagewalk::detail::latest_reads by_page(700, 3000);
    pagewalk::detail::latest_reads by_row(700);
    std::size_t repeats = 0;
    for (std::size_t size = 0; size < 600; size += 23) {
        std::vector<std::string> texts(size);
        std::vector<pagewalk::row_id> rows;
        std::vector<std::uint32_t> expected;
        for (std::string& key : texts) {
            const std::uint64_t number = dice.below(2000);
            key = std::string(number % 60, 'k') + std::to_string(number);
            rows.push_back({.key = key, .content = dice.below(2)});
            if (by_row.admit(key, pagewalk::detail::digest(rows.back())))
                expected.push_back(static_cast<std::uint32_t>(rows.size() - 1));
        }
        std::vector<std::uint32_t> fresh;
        by_page.admit_all(rows, fresh);
        CHECK(fresh == expected);
        repeats += size - fresh.size();
    }
    CHECK(repeats > 500);
}

} // namespace
} // namespace latest_reads_test
