#include <pagewalk/json/detail/escapes.hpp>

#include <string>

#include <doctest/doctest.h>

namespace escapes_test {
namespace {

using namespace pagewalk::detail;

std::uint64_t backslashes_by_bytes(const char* block) {
    std::uint64_t found = 0;
    for (unsigned i = 0; i < 64; ++i)
        found |= std::uint64_t{block[i] == '\\' ? 1U : 0U} << i;
    return found;
}

TEST_CASE("this processor's vector path finds the backslashes that the scalar one does") {
    // Every other byte value, between runs of backslashes, at every alignment.
    std::string text;
    for (unsigned i = 0; i < 1024; ++i)
        text.append(combine(i, 1) % 3 == 0 ? combine(i, 2) % 70 : i % 2, '\\')
            .push_back(static_cast<char>(i));
    std::size_t wrong = 0;
    for (const char* block = text.data(); block + 64 <= text.data() + text.size(); ++block) {
        const std::uint64_t right = backslashes_by_bytes(block);
        wrong += backslashes_in(block) != right || backslashes_by_words(block) != right ? 1U : 0U;
    }
    CHECK(wrong == 0);
}

TEST_CASE("a backslash is found in a short text only if it is inside") {
    std::size_t wrong = 0;
    for (std::size_t size = 0; size < 50; ++size) {
        for (std::size_t at = 0; at < 70; ++at) {
            const std::string page = std::string(at, 'a') + '\\' + std::string(80, 'a');
            wrong += has_backslash({page.data(), size}) != (at < size) ? 1U : 0U;
        }
    }
    CHECK(wrong == 0);
}

} // namespace
} // namespace escapes_test
