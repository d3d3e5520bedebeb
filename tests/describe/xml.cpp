#include "shop.hpp"
#include "support/capped.hpp"

#include <pagewalk/formats/csv.hpp>
#include <pagewalk/formats/xml.hpp>

namespace xml_test {
namespace {

using namespace shop_support;

TEST_CASE("XML becomes JSON: attributes, text, namespaces, and children that repeat or are named as arrays") {
    CHECK(
        pagewalk::xml({"entry"})(R"(<?xml version="1.0"?><a:feed xmlns:a="urn:a">
              <link rel="next" href="?p=2&amp;q"/> <tag> </tag> <a:entry><id>&#233;<![CDATA[<"]]></id></a:entry> <tag n="1">x</tag>
          </a:feed>)",
                                 "") ==
        R"({"feed":{"link":{"@rel":"next","@href":"?p=2&q"},"tag":[" ",{"@n":"1","#text":"x"}],"entry":[{"id":"é<\""}]}})");
    CHECK(pagewalk::xml({})("<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><a>\xE9</a>", "") ==
          R"({"a":"é"})");
}

TEST_CASE("XML that is cut, too deep or a page of HTML is refused") {
    for (const char* body : {"<a><b>1</b>", "<a><b>1</a>", "{}", "<html><body>Busy</body></html>"})
        CHECK(failure([&] { return pagewalk::xml({})(body, ""); }).kind() == error_kind::bad_reply);
    std::string deep;
    for (int i = 0; i < 300; ++i)
        deep.insert(0, "<a>").append("</a>");
    is_error(failure([&] { return pagewalk::xml({})(deep, ""); }), error_kind::limit, "nested");
}

TEST_CASE("an XML list may have one row or none, and its errors are read too") {
    script http{ok("<L><C><Key>a</Key></C></L>"),
                ok("<L><Name>b</Name></L>"),
                {404, {}, "<Error><Code>NoSuchBucket</Code></Error>"}};
    const pagewalk::description described(
        with_list(
            R"("endpoint": {"rows": "/L/C", "rows_optional": true, "key": "/Key", "decoder": {"xml": {"arrays": "C"}}},
                     "cursor": {"single_page": {}})",
            R"(, "errors": {"code": "/Error/Code"})"),
        http, {.xml = pagewalk::xml});
    const auto listed = [&] { return keys(pagewalk::rows(described.source("items"))); };
    CHECK(listed() == "a");
    CHECK(listed().empty());
    CHECK(failure(listed).details().code == "NoSuchBucket");
}

TEST_CASE("an XML error that comes with status 200 is no empty list") {
    const pagewalk::description described(
        with_list(R"("endpoint": {"rows": "/L/C", "rows_optional": true, "decoder": {"xml": {"arrays": "C"}}},
                     "cursor": {"single_page": {}})"),
        [](const pagewalk::request&) { return ok("<Error><Code>InternalError</Code></Error>"); },
        {.xml = pagewalk::xml});
    is_error(failure([&] { return keys(pagewalk::rows(described.source("items"), on_virtual_time())); }),
             error_kind::bad_reply, "/L/C");
}

std::string xml_json(std::string_view body, std::string_view type = "") {
    return pagewalk::xml({})(body, type);
}

TEST_CASE("XML gives the text and the names that its standards give") {
    CHECK(xml_json("<a><![CDATA[x]]> <![CDATA[&lt;]]><!-- c --> <?p?>y</a>") == R"({"a":"x &lt; y"})");
    CHECK(xml_json("<!DOCTYPE a><a b='&#x41;\n&#10;&apos;'>&amp;lt;&#128512;\r\n</a>\n") ==
          R"({"a":{"@b":"A \u000a'","#text":"&lt;😀\u000a"}})");
    CHECK(xml_json(R"(<a xmlns:g="urn:g"><g:id>2</g:id><id>1</id><g:n>3</g:n></a>)") ==
          R"({"a":{"g:id":"2","id":"1","n":"3"}})");
    CHECK(xml_json(R"(<a xmlns="urn:g"><id>1</id><g:id xmlns:g="urn:g">2</g:id></a>)") ==
          R"({"a":{"id":["1","2"]}})");
    CHECK(xml_json(R"(<a xmlns:i="http://www.w3.org/2001/XMLSchema-instance"><b i:nil="true"/></a>)") ==
          R"({"a":{"b":null}})");
}

TEST_CASE("XML whose value would be wrong is refused with the cause") {
    using namespace std::string_view_literals;
    for (const auto& [body, words] : std::initializer_list<std::pair<std::string_view, const char*>>{
             {"<a>x&#0;y</a>", "&#0;, which is no character"},
             {"<a b='&#xD800;'/>", "no character"},
             {"<a>&#4294967361;</a>", "no character"},
             {R"(<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>)", "the entity &e;"},
             {R"(<!DOCTYPE a [<!ATTLIST a b CDATA "x">]><a/>)", "DTD"},
             {"<a>x & y;</a>", "&amp;"},
             {"<a/><a/>", "2 root elements"},
             {" ", "0 root elements"},
             {"<a/>Fatal error", "outside a root"},
             {"<a/>\0<a/>"sv, "control character at byte 4"},
             {"<a b='1' b='2'/>", "\"@b\" twice"},
             {"<a><b/><b xmlns='urn:g'/></a>", "two namespaces"}}) {
        is_error(failure([text = body] { return xml_json(text); }), error_kind::bad_reply, words);
    }
}

TEST_CASE("an error inside the root element is no end of the list") {
    const auto second_page = [](const std::string& body) {
        script http{ok("<r><row><id>1</id></row><next>t</next></r>"), ok(body)};
        const std::string all = keys(pagewalk::rows(
            pagewalk::api(http, {.base_url = base_url, .traffic = {.retry = {.attempts = 1}}})
                .list({.rows = "/r/row", .rows_optional = true, .decoder = pagewalk::xml({"row"})},
                      pagewalk::by_token({.next = "/r/next", .param = "c"}))));
        CHECK(http.requests().at(0).headers.find("Accept").value().starts_with("application/xml"));
        return all;
    };
    for (const char* body : {R"(<r><error code="busy"/></r>)", "<r><Errors><Error>busy</Error></Errors></r>",
                             R"(<r error="busy"/>)", "<r><Fault><why>busy</why></Fault></r>", "<r>busy</r>"})
        is_error(failure([&] { return second_page(body); }), error_kind::bad_reply, "busy");
    is_error(failure([&] { return second_page(""); }), error_kind::bad_reply, "empty");
    for (const char* body : {"<r/>", "<r>\n</r>", "<r><error>0</error><errors/><count>0</count></r>"})
        CHECK(second_page(body) == "1");
}

TEST_CASE("a body is read in the charset of its byte order mark, its header or its prolog, in that order") {
    using namespace std::string_view_literals;
    const std::string prolog = "<?xml version='1.0' encoding = 'windows-1250'?><a>\xE8</a>";
    CHECK(xml_json(prolog, "text/xml") == R"({"a":"č"})");
    CHECK(xml_json(prolog, "text/xml;a=b; Charset=\"ISO-8859-1\"") == R"({"a":"è"})");
    CHECK(xml_json("\xFE\xFF\0<\0a\0>\x01\x0D\0<\0/\0a\0>"sv, "text/xml; charset=ISO-8859-1") ==
          R"({"a":"č"})");
    CHECK(xml_json("<?xml version='1.0' encoding='utf-16'?><a>č</a>") == R"({"a":"č"})");
    CHECK(pagewalk::csv()("\xFF\xFEi\0d\0\n\0\x0D\x01"sv, "") == R"([{"id":"č"}])");
    CHECK(pagewalk::csv()("id\n" + std::string(5000, '\xE8'), "text/csv; charset=windows-1250").size() ==
          10'011);
    CHECK(pagewalk::csv()("id\na", "text/csv; charset=windows-1258") == R"([{"id":"a"}])");

    const auto refusal = [](std::string_view body, std::string_view type) {
        return failure([&] { return pagewalk::csv()(body, type); });
    };
    is_error(refusal("id\n\x81", "text/csv; charset=windows-1250"), error_kind::bad_reply,
             "windows-1250 (byte 3)");
    is_error(refusal("\xFF\xFEi\0d"sv, ""), error_kind::bad_reply, "UTF-16LE");
    is_error(refusal("id\n1", "text/csv; charset=runes"), error_kind::bad_reply, "\"runes\" is not known");
    is_error(refusal("id\n\x81", "text/csv; charset=windows-1250//IGNORE"), error_kind::bad_reply,
             "not known");
}

TEST_CASE("a small body that would decode to a huge one is refused") {
    std::string wide = "id";
    for (int i = 0; i < 300; ++i)
        wide += ',' + std::string(1000, 'n') + std::to_string(i);
    for (int i = 0; i < 1000; ++i)
        wide += "\n1" + std::string(300, ',');
    is_refused_under_caps(error_kind::limit, "64 times as large", [&] { return pagewalk::csv()(wide, ""); });
    is_refused_under_caps(
        error_kind::limit, "`limits.body_bytes`", [&] { return pagewalk::csv()(wide, "", 1'000'000); }, 16);
    is_refused_under_caps(error_kind::limit, "65536 values",
                          [] { return pagewalk::csv()(std::string(10'000'000, ','), ""); });
    is_refused_under_caps(error_kind::limit, "16777216 tags",
                          [] { return xml_json(std::string(17'000'000, '<')); });
}

} // namespace
} // namespace xml_test
