#include "support/replies.hpp"

#include <functional>

namespace any_transport_test {
namespace {

using namespace check;

struct counter {
    int calls = 0;
    pagewalk::response operator()(const pagewalk::request& /*any*/) { return one_row(++calls); }
};

TEST_CASE("a source outlives a transport that can be copied") {
    const auto list = [] {
        counter local;
        return token_list(local);
    }();
    CHECK(walk_keys(list) == "1");
    CHECK(walk_keys(list) == "2");
}

TEST_CASE("std::ref lends a transport") {
    counter mine;
    walk_keys(token_list(mine));
    CHECK(mine.calls == 0);
    walk_keys(token_list(std::ref(mine)));
    CHECK(mine.calls == 1);
}

} // namespace
} // namespace any_transport_test
