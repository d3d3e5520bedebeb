#include "support/check.hpp"

namespace instant_test {
namespace {

using namespace check;

using pagewalk::parse_instant;

TEST_CASE("instants add and subtract across seconds and the epoch") {
    const pagewalk::instant time = parse_instant("1970-01-01T00:00:00.250000001Z");
    CHECK((time + 800ms).to_string() == "1970-01-01T00:00:01.050000001Z");
    CHECK((time - 500ms).to_string() == "1969-12-31T23:59:59.750000001Z");
    CHECK((time + 90min) - time == 90min);
    CHECK(pagewalk::instant::max() - pagewalk::instant::min() > 24h * 365 * 9999);
}

TEST_CASE("a step back from a leap second never passes it") {
    const pagewalk::instant leap = parse_instant("2016-12-31T23:59:60.5Z");
    CHECK(leap - 0s <= leap);
    CHECK(leap - 100ms < leap);
}

TEST_CASE("an instant converts to and from the standard clock") {
    const auto time = std::chrono::sys_time<std::chrono::nanoseconds>(-1500ns);
    CHECK(pagewalk::instant(time).to_string() == "1969-12-31T23:59:59.9999985Z");
    CHECK(pagewalk::instant(time).to_sys_time().time_since_epoch() == -2us);
}

} // namespace
} // namespace instant_test
