#include <pagewalk/proof/end.hpp>

#include <string_view>

#include <doctest/doctest.h>

namespace end_test {
namespace {
using pagewalk::detail::beyond;

std::string_view verdict(const pagewalk::detail::end_signs& seen) {
    pagewalk::detail::findings found;
    judge_end(seen, found);
    if (!found.ended)
        return "open";
    if (found.missing != nullptr)
        return "missing";
    if (found.owes_cap_test)
        return "missing, unless tested";
    return found.doubt != nullptr ? "doubt" : "proven";
}

TEST_CASE("only the server's word ends a list alone") {
    CHECK(verdict({.stated = true}) == "proven");
    CHECK(verdict({}) == "open");
    CHECK(verdict({.is_short = true, .half_empty = true}) == "open");
    CHECK(verdict({.total_met = true}) == "open");
    for (const beyond after : {beyond::empty, beyond::repeated, beyond::absent, beyond::rejected})
        CHECK(verdict({.beyond = after}) == "open");
}

TEST_CASE("a short page that meets the total ends a poll, but not a first load") {
    CHECK(verdict({.is_short = true, .total_met = true, .is_poll = true}) == "proven");
    CHECK(verdict({.is_short = true, .total_met = true}) == "open");
    CHECK(verdict({.is_short = true, .total_met = true, .beyond = beyond::empty}) == "proven");
    CHECK(verdict({.denied = true, .is_short = true, .total_met = true, .is_poll = true}) == "open");
}

TEST_CASE("with nothing beyond, a window that still joins and is half empty is the end") {
    for (const beyond after : {beyond::empty, beyond::repeated, beyond::absent, beyond::rejected})
        CHECK(verdict({.is_short = true, .beyond = after, .half_empty = true}) == "proven");
    CHECK(verdict({.beyond = beyond::empty, .promised = true, .half_empty = true}) == "doubt");
}

TEST_CASE("a full last page is an end in doubt, unless a total agrees or no row can enter") {
    for (const beyond after : {beyond::empty, beyond::repeated, beyond::absent}) {
        CHECK(verdict({.beyond = after, .unmoved = true}) == "doubt");
        CHECK(verdict({.total_met = true, .beyond = after, .unmoved = true}) == "proven");
    }
    CHECK(verdict({.beyond = beyond::empty, .unmoved = true, .no_entry = true}) == "proven");
}

TEST_CASE("a refusal where more was to follow means that rows are missing") {
    CHECK(verdict({.denied = true, .beyond = beyond::absent, .unmoved = true}) == "missing");
    CHECK(verdict({.beyond = beyond::rejected, .unmoved = true}) == "missing");
    CHECK(verdict({.total_met = true, .beyond = beyond::rejected, .length = 1000, .unmoved = true}) ==
          "missing, unless tested");
    CHECK(verdict({.beyond = beyond::repeated, .unmoved = true, .only_page = true}) == "missing");
}

} // namespace
} // namespace end_test
