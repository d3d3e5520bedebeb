#include <pagewalk/cursor/detail/list_end.hpp>
#include <pagewalk/source/detail/gate.hpp>

#include <doctest/doctest.h>

namespace gate_test {
namespace {
using pagewalk::completeness;
using pagewalk::step;
using pagewalk::detail::count_says;
using pagewalk::detail::ending;
using pagewalk::detail::gate;
using pagewalk::detail::judge;
using pagewalk::detail::page_beyond;

TEST_CASE("only the server's flag ends a list alone") {
    CHECK(judge({.more = false}) == ending::confirmed);
    CHECK(judge({}) == ending::open);
    CHECK(judge({.is_short = true, .mostly_empty = true}) == ending::open);
    CHECK(judge({.count = count_says::met}) == ending::open);
    for (const page_beyond beyond : {page_beyond::refused, page_beyond::repeated})
        CHECK(judge({.adds_nothing = true, .beyond = beyond, .read_after = true}) == ending::unexplained);
}

TEST_CASE("two signs end it, unless one is known to mislead or a flag says more") {
    CHECK(judge({.count = count_says::met, .is_short = true}) == ending::confirmed);
    CHECK(judge({.count = count_says::met, .is_short = true, .hides_rows = true}) == ending::open);
    CHECK(judge({.more = true, .count = count_says::met, .is_short = true}) == ending::open);
    for (const page_beyond beyond : {page_beyond::empty, page_beyond::refused, page_beyond::repeated}) {
        CHECK(judge({.is_short = true, .mostly_empty = true, .beyond = beyond}) == ending::confirmed);
        CHECK(judge({.is_short = true, .beyond = beyond}) == ending::open);
        CHECK(judge({.is_short = true, .adds_nothing = true, .beyond = beyond, .read_after = true}) ==
              ending::confirmed);
    }
}

TEST_CASE("a full last page is proven only if it is the whole list") {
    CHECK(judge({.adds_nothing = true, .beyond = page_beyond::empty, .read_after = true}) ==
          ending::unproven);
    CHECK(
        judge({.adds_nothing = true, .beyond = page_beyond::empty, .read_after = true, .whole_list = true}) ==
        ending::confirmed);
}

TEST_CASE("no checkpoint passes a gap or missing rows, and one passes a doubt only at the end") {
    gate kept;
    CHECK(kept.allows_mark({}, false, false));
    CHECK_FALSE(kept.allows_mark({.gap_free = false}, false, true));
    CHECK_FALSE(kept.allows_mark({}, true, true));
    kept.note({.known = completeness::unproven, .reason = "why"}, false);
    CHECK_FALSE(kept.allows_mark({}, false, false));
    CHECK(kept.allows_mark({}, false, true));
    kept.note({.last = true}, true);
    CHECK_FALSE(kept.allows_mark({}, false, true));
}

TEST_CASE("a report has the weakest verdict, with its first reason") {
    gate kept;
    for (const step& made :
         {step{.known = completeness::proven}, step{.known = completeness::unproven, .reason = "first"},
          step{.known = completeness::unproven, .reason = "second"}, step{.known = completeness::proven}})
        kept.note(made, false);
    pagewalk::report done;
    kept.close(done, true);
    CHECK(done.completeness == completeness::unproven);
    CHECK(done.reason == "first");
}

TEST_CASE("only a complete listing in which no edit moves a row back is a witness to a removal") {
    const auto is_witness = [](const pagewalk::detail::walk_plan& plan, const pagewalk::report& listed,
                               std::uint64_t pages) {
        return pagewalk::detail::doubt_about_listing(plan, listed, pages).empty();
    };
    const pagewalk::detail::walk_plan stable{.stable_order = true};
    pagewalk::report whole;
    whole.completeness = completeness::proven;
    whole.caught_up = true;
    CHECK(is_witness(stable, whole, 9));
    CHECK(is_witness({.traits = {.order = pagewalk::order::oldest_first}}, whole, 9));
    CHECK(is_witness({}, whole, 1));
    CHECK_FALSE(is_witness({}, whole, 2));
    std::array flawed{whole, whole, whole};
    flawed[0].completeness = completeness::unproven;
    flawed[1].caught_up = false;
    flawed[2].set_aside = 1;
    for (const pagewalk::report& listed : flawed)
        CHECK_FALSE(is_witness(stable, listed, 1));
}

} // namespace
} // namespace gate_test
