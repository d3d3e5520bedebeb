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
    CHECK(pagewalk::detail::excerpt("a\r\nb\x1b") == "a  b ");
    CHECK(pagewalk::detail::excerpt("ab漢字", 4) == "ab...");
}

} // namespace
} // namespace error_test
