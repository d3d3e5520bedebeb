#include "support/check.hpp"

namespace error_test {
namespace {

using namespace check;

TEST_CASE("an error's message joins the cause, the place, the vendor's words and the request") {
    const pagewalk::error problem({.kind = error_kind::refused,
                                   .cause = "no",
                                   .request = "GET /r",
                                   .code = "E1",
                                   .vendor_message = "closed",
                                   .path = "/rows/0"});
    CHECK(std::string(problem.what()) == "no at /rows/0: E1 closed (GET /r)");
    CHECK(std::string(pagewalk::error(error_kind::store, "full").what()) == "full");
}

TEST_CASE("outside text in a message is one line, cut between characters") {
    CHECK(pagewalk::detail::excerpt("a\r\nb\x1b") == R"(a  b\x1b)");
    CHECK(pagewalk::detail::excerpt("ab漢字", 4) == "ab...");
}

TEST_CASE("a message shows control characters and broken UTF-8 as escapes") {
    CHECK(pagewalk::printable("a\x1B[2J\n\x7F\xC2\x9B\xE2\x80\xAE\xE2\x80\xAC") ==
          R"(a\x1b[2J\x0a\x7f\xc2\x9b\xe2\x80\xae\xe2\x80\xac)");
    CHECK(pagewalk::printable("č😀\\\xC0\x9B\xED\xA0\x80\xC4") == R"(č😀\\xc0\x9b\xed\xa0\x80\xc4)");
    CHECK(std::string(pagewalk::error({.cause = "a\n", .path = "/\x1B"}).what()) == R"(a\x0a at /\x1b)");
}

} // namespace
} // namespace error_test
