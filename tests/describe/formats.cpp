#include "shop.hpp"

#include <pagewalk/formats/csv.hpp>

namespace formats_test {
namespace {

using namespace shop_support;

/// The rows that a list with this decoder gives for this body.
std::string decoded(const std::string& endpoint, const std::string& body) {
    const pagewalk::description described(
        with_list(R"("cursor": {"single_page": {}}, "endpoint": {)" + endpoint + '}'),
        [&body](const pagewalk::request&) { return ok(body); });
    std::string all;
    for (const pagewalk::row& row : pagewalk::rows(described.source("items"), on_virtual_time()))
        all += row.json();
    return all;
}

TEST_CASE("rows keyed by id gain their key, unless they have it") {
    const std::string keyed = R"("rows": "/users", "decoder": {"keyed_rows": {}})";
    CHECK(decoded(keyed, R"( {"users": {"a\"": {"n": 1.10}, "b": {"id": 7}, "c": {}}})") ==
          R"({"n": 1.10,"id":"a\""}{"id": 7}{"id":"c"})");
    CHECK(decoded(keyed, R"({"users": {}})").empty());
    CHECK(decoded(keyed, R"({"users": []})").empty());
    for (const char* broken : {R"({"users": {"a": {}, "b": {"n")", R"({"users": {"a": {}, "b": 1}})",
                               R"({"users": {"a": {} "b": {}}})"})
        CHECK(failure([&] { return decoded(keyed, broken); }).kind() == error_kind::bad_reply);
}

TEST_CASE("a lone row is a list of one") {
    const std::string lone = R"("rows": "/user", "decoder": {"lone_row": {}})";
    CHECK(decoded(lone, R"({"user":{"id":1}})") == R"({"id":1})");
    CHECK(decoded(lone, R"({"user":[{"id":1},{"id":2}]})") == R"({"id":1}{"id":2})");
    CHECK(decoded(lone, R"({"user":{}})").empty());
}

TEST_CASE("CSV gives the same rows with any line ending, quoting or byte order mark") {
    for (const char* body : {"id;note\n1;\"a;\"\"b\"\"\nc\"\n2;\n",
                             "\xEF\xBB\xBF\"id\";note\r\n\"1\";\"a;\"\"b\"\"\nc\"\r\n\r\n2;\"\""})
        CHECK(decoded(R"("decoder": {"csv": {"separator": ";"}})", body) ==
              R"({"id":"1","note":"a;\"b\"\u000ac"}{"id":"2","note":""})");
    CHECK(decoded(R"("decoder": {"csv": {}})", "id,note\n").empty());
    CHECK(decoded(R"("key": "/sku", "decoder": {"csv": {}})", "note,sku").empty());
    CHECK(decoded(R"("key": "", "decoder": {"csv": {"column": "note"}})", "note").empty());
}

TEST_CASE("CSV that is cut, or is no CSV, is refused") {
    for (const char* body : {"id,note\n1,a\n2", "id,note\n1,\"a", "id,note\n1,\"a\"b", "id\n1,2",
                             "<html>Busy</html>", R"({"busy":1})", "Invalid id, try again later.\n", "Busy"})
        CHECK(failure([&] { return decoded(R"("decoder": {"csv": {}})", body); }).kind() ==
              error_kind::bad_reply);
    is_error(failure([] { return pagewalk::csv('"'); }), error_kind::bad_setting, "separate");
}

} // namespace
} // namespace formats_test
