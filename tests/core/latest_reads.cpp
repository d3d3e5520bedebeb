#include "support/check.hpp"

#include <pagewalk/detail/rows/latest_reads.hpp>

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
        pagewalk::detail::latest_reads memory(capacity);
        std::map<std::string, read> model;
        std::uint64_t arrivals = 0;
        std::uint64_t wrong = 0;
        std::uint64_t forgotten = 0;
        for (int i = 0; i < 20'000; ++i) {
            const std::uint64_t number = dice.below((capacity * 2) + 1000);
            const std::string key = std::string(number % 40, 'k') + std::to_string(number);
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

} // namespace
} // namespace latest_reads_test
