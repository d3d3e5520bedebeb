#include <pagewalk/json/detail/equal_bytes.hpp>

#include <string>

#include <doctest/doctest.h>

namespace equal_bytes_test {
namespace {

using namespace pagewalk::detail;

TEST_CASE("this processor's vector path finds the equal bytes that the scalar one does") {
    std::size_t wrong = 0;
    for (unsigned seed = 0; seed < 20'000; ++seed) {
        std::string a;
        std::string b;
        std::uint32_t right = 0;
        for (unsigned i = 0; i < 16; ++i) {
            const std::uint64_t random = combine(seed, i);
            const unsigned flipped = random % 2 == 0 ? 0 : 1U << (random / 2 % 8); // One bit is the hardest.
            a += static_cast<char>(random >> 8U);
            b += static_cast<char>((random >> 8U) ^ flipped);
            right |= (flipped == 0 ? 1U : 0U) << i;
        }
        wrong += equal_bytes(a.data(), b.data()) != right || equal_bytes_by_words(a.data(), b.data()) != right
                     ? 1U
                     : 0U;
    }
    CHECK(wrong == 0);
}

} // namespace
} // namespace equal_bytes_test
