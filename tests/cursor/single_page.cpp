#include <support/paging.hpp>

namespace single_page_test {
namespace {
using namespace check;
using pagewalk::endpoint;

TEST_CASE("a single page is proven unless a signal says that there is more") {
    for (const endpoint& where :
         {endpoint{.rows = "/rows", .more = "/more"}, endpoint{.rows = "/rows", .total = "/total"},
          endpoint{.rows = "/rows", .pages = "/pages"},
          endpoint{.rows = "/rows", .remaining = "/remaining"}}) {
        paged_list list{paged_list::numbered(3), {.most = 3}};
        const auto source =
            changes(api_of(list).list(where, pagewalk::single_page(), dated()), pagewalk::newest_seen());
        CHECK(walk(source).proven());
        list.put("4", 0);
        const auto cut = attempt(source);
        if (where.total) // A count that is taken apart from the rows may differ a little.
            CHECK(cut.unproven());
        else
            fails(cut, error_kind::incomplete, "another cursor");
        CHECK(cut.mark().empty());
    }
}

TEST_CASE("a single page that falls short of its total is unproven, whatever its flag says") {
    script http{rows_reply("A", R"("more":false,"total":2)")};
    CHECK(walk(api_of(http).list({.rows = "/rows", .more = "/more", .total = "/total"},
                                 pagewalk::single_page()))
              .unproven());
}

} // namespace
} // namespace single_page_test
