#include "support/check.hpp"

#include <cstdint>

namespace position_test {
namespace {

using namespace check;

using pagewalk::position;

TEST_CASE("a position survives its text") {
    const position full{.offset = UINT64_MAX,
                        .page = 3,
                        .size = 50,
                        .token = "https://api.example/r?a=1 b%20",
                        .since = pagewalk::parse_instant("2026-03-01T07:00:00.000000000000001Z"),
                        .until = 0,
                        .mark = "m",
                        .notes = {.anchors = {0, UINT64_MAX}, .passed = 2, .passed_hash = 99}};
    CHECK(position::parse(full.to_string()) == full);
    CHECK(position::parse(position().to_string()) == position());
}

TEST_CASE("a position's empty token differs from none") {
    CHECK(position::parse(position{.token = ""}.to_string()).token == "");
    CHECK(!position::parse(position().to_string()).token);
}

TEST_CASE("a damaged, newer or overlong position is refused") {
    std::string text = position{.offset = 10}.to_string();
    is_error(failure([&] { return position::parse(text, 20); }), error_kind::limit, "longer than 20");
    text.replace(text.find("=10"), 3, "=90");
    is_error(failure([&] { return position::parse(text); }), error_kind::bad_checkpoint, "checksum");
    is_error(failure([] { return position::parse("pagewalk-position/7"); }), error_kind::bad_checkpoint,
             "upgrade");
}

} // namespace
} // namespace position_test
