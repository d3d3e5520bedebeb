#include <pagewalk/json/detail/compare.hpp>

#include <doctest/doctest.h>

namespace compare_test {
namespace {

using pagewalk::detail::same_json;

TEST_CASE("JSON is the same whatever its escapes and white space") {
    CHECK(same_json(R"({"a":"é/😀","b":[1,null]})",
                    " {\r\n\t\"\\u0061\" : \"\\u00E9\\/\\ud83d\\ude00\", \"b\":[ 1 , null ] }\n"));
    CHECK(same_json(R"(["\n","\ud800"])", R"([ "\u000a", "\ud800" ])"));
}

TEST_CASE("any other difference in JSON counts") {
    CHECK(!same_json(R"("a b")", R"("ab")"));
    CHECK(!same_json(R"("a\" ")", R"("a\"")"));
    CHECK(!same_json(R"("\\n")", R"("\n")"));
    CHECK(!same_json(R"("\ud800")", R"("\ud801")"));
    CHECK(!same_json(R"("1")", "1"));
    CHECK(!same_json("1", "12"));
    CHECK(!same_json("1.0", "1.00"));
    CHECK(!same_json(R"({"a":1,"b":2})", R"({"b":2,"a":1})"));
    CHECK(!same_json("", "{}"));
}

} // namespace
} // namespace compare_test
