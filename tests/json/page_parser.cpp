#include "support/replies.hpp"

#include <pagewalk/json/detail/page_parser.hpp>

#include <algorithm>
#include <array>

namespace page_parser_test {
namespace {

using namespace check;

std::string read(const std::string& body) {
    return walk_keys(token_list(always(ok(body))));
}
pagewalk::error refusal(const std::string& body) {
    return walk_failure(token_list(always(ok(body))));
}

TEST_CASE("broken JSON in a value that nobody reads is refused, with its place") {
    for (const std::string value :
         {"tru",         "nulll", "falsey",   "01",          "-",        "1.",    ".5",
          "+1",          "1e",    "NaN",      "[1,,2]",      "[1,]",     "[1 2]", R"("\q")",
          R"("\u12g4")", "{1:2}", R"({"a"})", R"({"a":1,})", R"("a":1)", "'a'",   ""}) {
        CAPTURE(value);
        const pagewalk::error problem = refusal(R"({"rows":[{"id":1},{"id":2,"x":)" + value + "}]}");
        is_error(problem, error_kind::bad_reply, "not valid JSON");
        CHECK(problem.details().path.starts_with("/rows/1"));
    }
}

bool is_json_scalar(std::string_view text) {
    const auto take = [&text](std::string_view any_of, std::size_t most) {
        const std::size_t count = std::min({text.find_first_not_of(any_of), text.size(), most});
        text.remove_prefix(count);
        return count > 0;
    };
    const auto digits = [&take] { return take("0123456789", SIZE_MAX); };
    if (text == "true" || text == "false" || text == "null")
        return true;
    take("-", 1);
    if ((!take("0", 1) && !digits()) || (take(".", 1) && !digits()))
        return false;
    if (!take("eE", 1))
        return text.empty();
    take("+-", 1);
    return digits() && text.empty();
}

TEST_CASE("a scalar is accepted only as JSON spells it") {
    const std::array<std::string_view, 16> parts{"0",    "7",     "1234567", "12345678", ".", "-",
                                                 "e",    "E+",    "",        "x",        "~", "\xC3\xA9",
                                                 "true", "false", "null",    "alse"};
    const pagewalk::detail::row_layout layout{.max_depth = 4};
    pagewalk::detail::page_parser parser(layout, false);
    pagewalk::detail::page_bytes page;
    std::string wrong;
    for (std::size_t i = 0; i < 4096; ++i) {
        const std::string value = pagewalk::detail::cat({parts[i % 16], parts[i / 16 % 16], parts[i / 256]});
        page.body = i % 3 == 0 ? value : "[" + value + (i % 3 == 1 ? ",1]" : "\n,1]");
        bool accepted = true;
        try {
            parser.check(page);
        } catch (const pagewalk::error&) {
            accepted = false;
        }
        wrong += accepted != is_json_scalar(value) ? value + ' ' : "";
    }
    CAPTURE(wrong);
    CHECK(wrong.empty());
}

TEST_CASE("a bad row is told of before bad JSON that follows it in JSON Lines") {
    is_error(walk_failure(whole_list("{\"id\":1}\n{\"x\":2}\n{\"id\":3}\n{\"id\":", {.json_lines = true})),
             error_kind::bad_row, "no usable key");
}

TEST_CASE("a bad escape is placed safely, even after a control byte where a name belongs") {
    is_error(refusal("{\"a\":1,  \x01  :\"\\q\"}"), error_kind::bad_reply, "a bad escape");
}

TEST_CASE("a stray bracket hides no row") {
    is_error(refusal(R"({"rows":[{"id":7,"tags":[},{"id":8}},{"id":9}]})"), error_kind::bad_reply,
             "/rows/0/tags");
}

TEST_CASE("a body cut at any byte is refused") {
    const std::string body = R"({"rows":[{"id":"é\n","n":{"a":[1.5,true]}}],"meta":{"b":null}})";
    for (std::size_t size = 0; size < body.size(); ++size)
        is_error(refusal(body.substr(0, size)), error_kind::bad_reply, "the body is");
}

TEST_CASE("nothing may follow the document") {
    is_error(refusal(R"({"rows":[]}{"rows":[{"id":1}]})"), error_kind::bad_reply, "expected the end");
    is_error(refusal(std::string(R"({"rows":[]})") + '\0'), error_kind::bad_reply);
    is_error(refusal(R"({"rows":[],"rows":[{"id":1}]})"), error_kind::bad_reply, "two members");
}

TEST_CASE("numbers of any size and half surrogate pairs pass through") {
    const std::string row = R"({"id":1,"a":340282366920938463463374607431768211456,"b":-1e999,"c":"\udead"})";
    CHECK(owned_rows(whole_list("[" + row + "]")).at(0).json() == row);
}

TEST_CASE("ordinary variants of a body give the same rows") {
    for (const std::string body :
         {R"({"rows":[{"id":1,"n":"a"},{"id":"ж漢"}],"next":null})",
          "\xEF\xBB\xBF{\"rows\":[{\"id\":1},{\"id\":\"ж漢\"}]}",
          "{\r\n\t\"rows\" : [\r\n  { \"id\" : 1\r\n } ,\r\n { \"id\" : \"ж漢\" }\r\n ]\r\n}\r\n",
          R"({"next":"","meta":{"rows":[{"id":5}]},"rows":[{"n":{"id":6},"id":1},{"id":"ж漢"}]})",
          R"({"r\u006fws":[{"\u0069d":1},{"id":"\u0436\u6F22"}]})"}) {
        CAPTURE(body);
        CHECK(read(body) == "1 ж漢");
    }
}

TEST_CASE("a name with escapes is the name that they spell, and the first of its kind counts") {
    const auto key_at = [](const char* pointer, const std::string& row) {
        const auto list = whole_list("[" + row + "," + row + "," + row + "]", {.key = pointer});
        std::string found;
        for (const pagewalk::row& each : pagewalk::rows(list))
            found += each.key();
        return found;
    };
    CHECK(key_at("/šifra", R"({"\u0161ifrA":0,"\u0161ifra":1,"šifra":2})") == "111");
    CHECK(key_at("/a~1b/id", R"({"a\/b":{"i\u0064" : 1,"id":2},"a/b":{"id":3}})") == "111");
    CHECK(key_at("/say \"a\"", R"({"say ":0,"say \"a\"":1})") == "111");
    CHECK(key_at("/a name of more than 16 bytes", R"({"a name of more than 16 byte\u0073":1})") == "111");
    CHECK(key_at("/ids/0", R"({"id\u0073":[1]})") == "111");
}

TEST_CASE("a row's text has no white space around it") {
    CHECK(owned_rows(whole_list("[ \n{ \"id\" : 1 } \r\n]")).at(0).json() == "{ \"id\" : 1 }");
}

TEST_CASE("bytes that are not UTF-8 are named as such") {
    is_error(refusal("{\"rows\":[{\"id\":\"caf\xE9\"}]}"), error_kind::bad_reply, "not UTF-8 (near byte 19)");
    is_error(refusal(std::string("\xFF\xFE{\0}\0", 6)), error_kind::bad_reply, "not UTF-8");
    is_error(refusal(std::string("\xFF\xFE[\0\"\0k\0\"\0]\0", 12)), error_kind::bad_reply, "not UTF-8");
}

TEST_CASE("rows may stand at any pointer, each inside a wrapper") {
    CHECK(walk_keys(whole_list(R"({"a/b":[0,{"~":[{"node":{"id":1}},{"id":9,"node":{"id":2}}]}]})",
                               {.rows = "/a~1b/1/~0", .each = "/node"})) == "1 2");
}

TEST_CASE("JSON Lines may have blank lines, either line end, or no line at all") {
    CHECK(walk_keys(whole_list("\xEF\xBB\xBF{\"id\":1}\r\n\r\n{\"id\":2}\n{\"id\":3}",
                               {.json_lines = true})) == "1 2 3");
    CHECK(walk_keys(whole_list("", {.rows_optional = true, .json_lines = true})).empty());
}

TEST_CASE("a cut last line fails its page") {
    is_error(walk_failure(whole_list("{\"id\":1}\n{\"id\":2", {.json_lines = true})), error_kind::bad_reply,
             "cut");
}

TEST_CASE("a pointer without its slash is refused when the list is described") {
    is_error(failure([] { return whole_list("[]", {.rows = "rows"}); }), error_kind::bad_setting,
             "\"/rows\"");
}

TEST_CASE("a body that is still compressed is named as such") {
    is_error(refusal(std::string("\x1F\x8B\x08\0\0\0", 6)), error_kind::bad_reply, "gzip");
    is_error(refusal("\x28\xB5\x2F\xFD\x24"), error_kind::bad_reply, "zstd");
    is_error(refusal("\x78\x9C\xAB\x56"), error_kind::bad_reply, "zlib");
}

TEST_CASE("a second byte order mark is refused before simdjson can skip it") {
    for (const std::string rest : {R"("\q")", R"({"rows":[{"id":1}]})", ""})
        is_error(refusal("\xEF\xBB\xBF\xEF\xBB\xBF" + rest), error_kind::bad_reply, "byte order mark");
}

TEST_CASE("a version's pattern holds, though the text looks like RFC 3339") {
    const auto list =
        whole_list(R"([{"id":1,"t":"2026-03-04T12:00:00Z"}])", {},
                   pagewalk::timestamp("/t", {.zone = 120min, .pattern = "%Y-%d-%mT%H:%M:%SZ"}));
    CHECK(owned_rows(list).at(0).version().to_string() == "2026-04-03T10:00:00Z");
}

TEST_CASE("a version that is false or empty is a missing one") {
    const std::string body = R"([{"id":1,"at":false,"made":"2026-01-01T00:00:00Z"},{"id":2,"at":""}])";
    const auto kept = owned_rows(whole_list(body, {}, pagewalk::timestamp("/at", {.keep_missing = true})));
    CHECK((kept.size() == 2 && !kept[0].version() && !kept[1].version()));
    const auto either = pagewalk::timestamp(pagewalk::field("/at").or_else("/made"), {.keep_missing = true});
    CHECK(owned_rows(whole_list(body, {}, either)).at(0).version().to_string() == "2026-01-01T00:00:00Z");
    is_error(walk_failure(whole_list(body, {}, pagewalk::timestamp("/at"))), error_kind::bad_row,
             "keep_missing");
    is_error(walk_failure(whole_list(R"([{"id":1,"at":true}])", {}, either)), error_kind::bad_row, "true");
}

TEST_CASE("a reply may hold as many rows as the limit, and no more") {
    const auto list = [](const std::string& body, bool lines) {
        return pagewalk::api(always(ok(body)), {.base_url = base_url, .traffic = {.limits = {.rows = 2}}})
            .list({.json_lines = lines, .key = ""}, pagewalk::single_page());
    };
    CHECK(walk_keys(list("[1,2]", false)) == "1 2");
    CHECK(walk_keys(list("1\n2", true)) == "1 2");
    is_error(walk_failure(list("[1,2,3]", false)), error_kind::limit, "`limits.rows`");
    is_error(walk_failure(list("1\n2\n3", true)), error_kind::limit, "`limits.rows`");
}

} // namespace
} // namespace page_parser_test
