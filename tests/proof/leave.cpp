#include <pagewalk/proof/chain.hpp>
#include <pagewalk/proof/leave.hpp>

#include <initializer_list>
#include <type_traits>

#include <doctest/doctest.h>

namespace leave_test {
namespace {
using pagewalk::completeness;
using pagewalk::step;
using pagewalk::detail::listing_proof;
using pagewalk::detail::standing;
using pagewalk::detail::walk_proof;

static_assert(!std::is_constructible_v<pagewalk::detail::evidence, pagewalk::detail::findings>);

walk_proof after(std::initializer_list<step> steps, bool closed = true) {
    walk_proof shown({}, pagewalk::order::other, {});
    pagewalk::detail::query_record query;
    for (const step& made : steps)
        shown.take(query, {}, {}, {}, made);
    if (closed) {
        shown.leave(query);
        shown.close({});
    }
    return shown;
}

const step whole{.last = true, .evidence = pagewalk::detail::chain_proof::only_page({})};
const step doubt{.known = completeness::unproven, .reason = "first"};

TEST_CASE("a walk starts with nothing shown, and no cursor can call it proven") {
    CHECK(after({}, false).known() == completeness::unfinished);
    CHECK(after({}).known() == completeness::unproven);
    CHECK(after({{.known = completeness::proven}}).known() == completeness::unproven);
    CHECK(after({{.last = true, .known = completeness::proven}}).known() == completeness::server_cursor);
    CHECK(after({{.last = true, .gap_free = false}}).known() == completeness::unproven);
    CHECK(after({whole}).known() == completeness::proven);
}

TEST_CASE("a doubt stays, with its first reason, though its page is discarded") {
    const walk_proof shown = after({{.discard = true, .known = completeness::unproven, .reason = "first"},
                                    {.known = completeness::unproven, .reason = "second"},
                                    whole});
    CHECK(shown.known() == completeness::unproven);
    CHECK(shown.reason() == "first");
}

TEST_CASE("a mark passes a doubted range only after a second walk") {
    CHECK(may_save(after({whole}), {"1"}, {"1"}, "5") == standing{"5"});
    const standing once = may_save(after({doubt, whole}), {"1"}, {"1"}, "5");
    CHECK(once == standing{"1", "5"});
    CHECK(may_save(after({doubt, whole}), once, once, "9") == standing{"5", "9"});
    CHECK(may_save(after({whole}), once, once, "9") == standing{"9"});
}

TEST_CASE("a late doubt takes back the marks of its walk, and with rows missing nothing moves") {
    CHECK(may_save(after({doubt}, false), {"1"}, {"4"}, "5") == standing{"1"});
    CHECK(may_save(after({{.missing = true}, whole}), {"1", "3"}, {"4"}, "5") == standing{"1", "3"});
}

TEST_CASE("a removal takes two whole listings in which no edit moves a row back") {
    const auto allows = [](std::initializer_list<listing_proof> listings) {
        pagewalk::detail::witnesses heard;
        for (const listing_proof& each : listings)
            heard.add(each, false);
        return heard.allow_removal();
    };
    const listing_proof good(after({whole}), true, {});
    CHECK(allows({good, good}));
    CHECK_FALSE(allows({good}));
    for (const listing_proof& flawed :
         {listing_proof(), listing_proof(after({whole}), false, {}),
          listing_proof(after({doubt, whole}), true, {}), listing_proof(after({whole}, false), true, {})})
        CHECK_FALSE(allows({good, flawed, flawed}));
}

} // namespace
} // namespace leave_test
