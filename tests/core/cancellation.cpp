#include "support/replies.hpp"

#include <thread>

#ifdef __cpp_lib_jthread

namespace cancellation_test {
namespace {

using namespace check;

TEST_CASE("a stop request cancels a walk") {
    std::stop_source stop;
    const pagewalk::http_source list = token_list([&](const pagewalk::request& /*any*/) {
        stop.request_stop();
        return one_row(1, "more");
    });
    is_error(walk_failure(list, {.cancel = stop.get_token()}), error_kind::cancelled);
    CHECK(pagewalk::cancellation(stop.get_token()).cancelled());
}

TEST_CASE("a stop request reaches a child whose parent is gone, and cancelling makes no stop request") {
    std::stop_source stop;
    const pagewalk::cancellation child = pagewalk::cancellation(stop.get_token()).child().child();
    pagewalk::cancellation(stop.get_token()).cancel();
    CHECK(!stop.stop_requested());
    CHECK(!child.cancelled());
    stop.request_stop();
    CHECK(child.cancelled());
    CHECK(!pagewalk::cancellation(std::stop_token()).cancelled());
}

TEST_CASE("the end of a jthread ends its wait" * doctest::test_suite("threads")) {
    bool cancelled = false;
    {
        const std::jthread waiter(
            [&](const std::stop_token& token) { cancelled = pagewalk::cancellation(token).wait_for(1h); });
    }
    CHECK(cancelled);
}

} // namespace
} // namespace cancellation_test

#endif
