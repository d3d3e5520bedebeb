#include "support/check.hpp"

#include <pagewalk/testing/make.hpp>

namespace batch_test {
namespace {

pagewalk::batch<int> full() {
    return pagewalk::testing::make_batch<int>(
        {.removals = {"9"},
         .upserts = {1},
         .patches = {2, 3},
         .checkpoint = pagewalk::checkpoint({"api"}, "policy", "mark")});
}

bool holds_nothing(const pagewalk::batch<int>& changes) {
    return changes.empty() && changes.upserts().empty() && changes.patches().empty() &&
           changes.removals().empty() && !changes.checkpoint();
}

TEST_CASE("a batch that was moved from is empty") {
    auto first = full();
    auto second = std::move(first);
    CHECK(holds_nothing(first)); // NOLINT(bugprone-use-after-move)
    first = std::move(second);
    CHECK(holds_nothing(second)); // NOLINT(bugprone-use-after-move)
    CHECK(first.upserts().size() == 1);
    CHECK(first.patches().size() == 2);
    CHECK(first.checkpoint()->mark() == "mark");
}

} // namespace
} // namespace batch_test
