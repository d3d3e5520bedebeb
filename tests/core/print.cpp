#include "support/check.hpp"

#include <sstream>

namespace print_test {
namespace {

TEST_CASE("values go to a stream as their text") {
    std::ostringstream out;
    out << pagewalk::error_kind::denied << '|' << pagewalk::instant() << '|' << pagewalk::version(7) << '|'
        << pagewalk::stream_id{.api = "shop", .resource = "orders"} << '|' << pagewalk::completeness::proven;
    CHECK(out.str() == "denied|1970-01-01T00:00:00Z|7|shop orders|proven");
}

TEST_CASE("a report's line tells of a doubt") {
    std::ostringstream out;
    out << pagewalk::report{
        .requests = 2, .rows = 9, .completeness = pagewalk::completeness::unproven, .reason = "why"};
    CHECK(out.str().starts_with("rows 9,"));
    CHECK(check::contains(out.str(), "requests 2,"));
    CHECK(out.str().ends_with("unproven: why"));
}

} // namespace
} // namespace print_test
