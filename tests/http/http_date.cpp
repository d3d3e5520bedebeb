#include "support/check.hpp"

#include <optional>

namespace http_date_test {
namespace {

using namespace check;

std::optional<pagewalk::duration> wait(const char* text) {
    return pagewalk::detail::read_retry_after(text, pagewalk::parse_instant("2026-05-03T10:00:00Z"));
}

TEST_CASE("Retry-After in seconds is rounded up") {
    CHECK(wait(" 120 ") == 120s);
    CHECK(wait("1.75") == 1750ms);
    CHECK(wait("0.0000001") == 1us);
    CHECK(wait("3, 9") == 9s);
    CHECK(wait("99999999999999999999999999") > 24h * 365);
}

TEST_CASE("Retry-After as a date is read in every form") {
    for (const char* text :
         {"Sun, 03 May 2026 10:01:30 GMT", "Sunday, 03-May-26 10:01:30 GMT", "Sun May  3 10:01:30 2026",
          "2026-05-03T10:01:30Z", "Sun, 3 May 2026 12:01:30 +0200"})
        CHECK(wait(text) == 90s);
    CHECK(wait("Monday, 03-May-99 10:01:30 GMT") == 0s);
}

TEST_CASE("an unreadable Retry-After is none") {
    for (const char* text : {"", "soon", "-5", "1234567890123456x", "Sun, 31 Feb 2026 10:01:30 GMT"})
        CHECK(!wait(text));
}

} // namespace
} // namespace http_date_test
