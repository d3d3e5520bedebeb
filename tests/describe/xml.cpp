#include "shop.hpp"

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

TEST_CASE("XML that is cut, too deep or a page of HTML is refused, and a DTD's entities stay text") {
    for (const char* body : {"<a><b>1</b>", "<a><b>1</a>", "{}", "<html><body>Busy</body></html>"})
        CHECK(failure([&] { return pagewalk::xml({})(body, ""); }).kind() == error_kind::bad_reply);
    std::string deep;
    for (int i = 0; i < 300; ++i)
        deep.insert(0, "<a>").append("</a>");
    is_error(failure([&] { return pagewalk::xml({})(deep, ""); }), error_kind::limit, "nested");
    CHECK(pagewalk::xml({})(R"(<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>)", "") == R"({"a":"&e;"})");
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

} // namespace
} // namespace xml_test
