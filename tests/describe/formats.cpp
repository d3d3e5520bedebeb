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

std::string csv_json(std::string_view body, std::string_view type = "") {
    return pagewalk::csv()(body, type);
}

TEST_CASE("blank CSV records are skipped, and so are blank columns with no name") {
    CHECK(csv_json(",\n \nid,a\n,\n1,x\n \t, \n\"\",\"\"\n,,,\n  ") == R"([{"id":"1","a":"x"}])");
    CHECK(csv_json(",id,,\n0,1,,\n") == R"([{"":"0","id":"1"}])");
}

TEST_CASE("CSV that cannot be read is refused with its cause and line") {
    using namespace std::string_view_literals;
    for (const auto& [body, words] : std::initializer_list<std::pair<std::string_view, const char*>>{
             {"id;a\n1;x\n", "line 1 of the CSV seems to have \";\" between its values"},
             {"id;a\n1;2,5\n", "\";\" between"},
             {"id;a\n", "\";\" between"},
             {"\"id\";\"a\"\n1;x\n", "\";\" between"},
             {"id\ta\n1\tx\n", "a tab between"},
             {"Report\n\nid,a\n1,x\n", "line 3 of the CSV names the columns, but a title"},
             {"Report,\r\nid,a\r\n1,x\r\n", "line 2 of the CSV names the columns, but a title"},
             {"id,a\n1,\"x\ny\"\n2\n", "line 4 of the CSV has 1 values"},
             {"id,a,a\n1,x,y\n", "two columns \"a\""},
             {"id,,\n1,,y\n", "column 3, which has no name"},
             {"id\n\xE9\n", "not UTF-8 (near byte 3)"},
             {"i\0d\0\n\0"sv, "UTF-16"},
             {"\x1F\x8B\x08", "compressed with gzip"}}) {
        is_error(failure([text = body] { return csv_json(text); }), error_kind::bad_reply, words);
    }
    CHECK(csv_json("sku,language\n1,id\n") == R"([{"sku":"1","language":"id"}])");
}

TEST_CASE("an empty body is CSV with no rows, if rows are optional") {
    for (const char* body : {"", "\r\n", "\xEF\xBB\xBF"}) {
        CHECK(decoded(R"("rows_optional": true, "decoder": {"csv": {}})", body).empty());
        is_error(failure([&] { return decoded(R"("decoder": {"csv": {}})", body); }), error_kind::bad_reply,
                 "`rows_optional`");
    }
}

TEST_CASE("a list asks for the format that it reads, unless it is told another") {
    const auto asked = [](const pagewalk::headers& of_api, const pagewalk::headers& of_list) {
        script http{ok("id\n1\n")};
        CHECK(keys(pagewalk::rows(pagewalk::api(http, {.base_url = base_url, .headers = of_api})
                                      .list({.headers = of_list, .decoder = pagewalk::csv()},
                                            pagewalk::single_page()))) == "1");
        return http.requests().at(0).headers.find("Accept").value();
    };
    CHECK(asked({}, {}).starts_with("text/csv"));
    CHECK(asked({{"accept", "a/b"}}, {}) == "a/b");
    CHECK(asked({}, {{"accept", "c/d"}}) == "c/d");
}

TEST_CASE("a key's column that is spelled otherwise is named") {
    is_error(failure([] { return decoded(R"("decoder": {"csv": {}})", "a, ID\n1,2\n"); }),
             error_kind::bad_row, R"(the row has " ID")");
}

} // namespace
} // namespace formats_test
