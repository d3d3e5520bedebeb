#include "support/check.hpp"
#include <pagewalk/http/detail/link.hpp>

namespace link_test {
namespace {

using namespace check;

std::string next(const std::string& header) {
    return pagewalk::detail::find_link(header, "next").value_or("none");
}

TEST_CASE("the next link is found in any spelling") {
    for (const std::string header :
         {R"(</n?a=1,2;3>; rel="next")", "</n?a=1,2;3>;REL = Next",
          R"(</p>; rel=prev,</n?a=1,2;3>; rel="last next")",
          R"(</p>; title="x, </q>; rel=next \""; rel=prev, , </n?a=1,2;3>; flag; rel=next)",
          R"(</p>; rel="prev"; </n?a=1,2;3>; rel="next")", "</n?a=1,2;3>; rel='next'"}) {
        CAPTURE(header);
        CHECK(next(header) == "/n?a=1,2;3");
    }
}

TEST_CASE("other relations are not the next link") {
    for (const char* header :
         {"", "</a>", "</a>; rel=nextpage", "</a>; title=next", "</a>; rel=prev; rel=next"})
        CHECK(next(header) == "none");
}

TEST_CASE("a link with another anchor is not ours") {
    for (const std::string anchor : {"/other", "#part", "https://elsewhere.example/list"})
        CHECK(next("</a>; rel=next; anchor=\"" + anchor + "\", </n>; rel=next") == "/n");
    for (const std::string anchor : {"", "/v9/list?p=1", "list?p=1"})
        CHECK(pagewalk::detail::find_link("</n>; anchor=\"" + anchor + "\"; rel=next", "next",
                                          base_url + "/list?p=1") == "/n");
}

TEST_CASE("a broken Link header is an error, never the end") {
    for (const char* header : {"/n; rel=next", "</n; rel=next", "</n> rel=next", "</n>; rel=\"next",
                               "</p>; rel=prev </n>; rel=next", "</p; rel=prev, </n>; rel=next"})
        is_error(failure([&] { return next(header); }), error_kind::bad_reply, "Link header");
}

} // namespace
} // namespace link_test
