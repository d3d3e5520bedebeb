#include "support/check.hpp"

#include <pagewalk/json/detail/token_index.hpp>

#include <cstdint>
#include <vector>

namespace token_index_test {
namespace {

using namespace check;

/// Stands for another simdjson. As it is, it finds what today's do in the sample.
struct other_simdjson final : pagewalk::detail::token_index::backend {
    int index(std::string_view /*text*/, pagewalk::detail::token_ptr& first) override {
        first = code == 0 ? offsets.data() : nullptr;
        return code;
    }
    std::vector<std::uint32_t> offsets{1, 2, 8, 10, 11, 17, 19, 23, 24, 28, 29, 31, 33};
    int code = 0;
};

TEST_CASE("a simdjson whose tokens have another meaning is refused") {
    other_simdjson changed;
    CHECK_NOTHROW(pagewalk::detail::require_known_tokens(changed));
    SUBCASE("it fails") {
        changed.code = 1;
    }
    SUBCASE("it counts from the first token") {
        for (std::uint32_t& each : changed.offsets)
            --each;
    }
    SUBCASE("it does not mark the end") {
        changed.offsets.back() = 0;
    }
    is_error(failure([&] { pagewalk::detail::require_known_tokens(changed); }), error_kind::bad_setting,
             "docs/install.md");
}

} // namespace
} // namespace token_index_test
