#include "support/check.hpp"

namespace edit_test {
namespace {

using namespace check;

using pagewalk::detail::merged;
using pagewalk::detail::with_value;

TEST_CASE("setting a value leaves all other bytes") {
    CHECK(with_value(R"({"n":1e999, "v":{"after":null}})", "/v/after", "7") ==
          R"({"n":1e999, "v":{"after":7}})");
    CHECK(with_value(R"({"q":1})", "/v/a~1b", "7") == R"({"q":1,"v":{"a/b":7}})");
    CHECK(with_value("", "/a", "7") == R"({"a":7})");
    is_error(failure([] { return with_value(R"({"v":3})", "/v/a", "7"); }), error_kind::bad_setting,
             "a number");
}

TEST_CASE("a patch merges objects and replaces everything else") {
    CHECK(merged(R"({"a":{"x":1,"y":2},"b":[1],"c":3})", R"({"\u0061":{"y":null,"z":4},"b":[2],"d":5})") ==
          R"({"a":{"x":1,"y":null,"z":4},"b":[2],"c":3,"d":5})");
}

TEST_CASE("text becomes a JSON string") {
    CHECK(pagewalk::detail::json_string("a\"\\\né") == R"("a\"\\\u000aé")");
}

} // namespace
} // namespace edit_test
