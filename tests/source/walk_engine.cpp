#include <support/paging.hpp>

#include <vector>

// What a walk makes of its cursor's doubts.
namespace walk_engine_test {
namespace {
using namespace check;
using pagewalk::completeness;

/// Gives these verdicts in turn.
struct scripted_cursor {
    std::vector<pagewalk::step> steps;

    static void write(const pagewalk::position& /*at*/, pagewalk::request& /*into*/) {}
    pagewalk::step advance(pagewalk::position& at, const pagewalk::page_info& /*page*/) const {
        return steps.at(at.page++ - 1);
    }
};

outcome three_pages(std::vector<pagewalk::step> steps) {
    script http{rows_reply("Z@0 A@1"), rows_reply("B@2"), rows_reply("C@3")};
    const auto list =
        api_of(http).list({.rows = "/rows"}, scripted_cursor{std::move(steps)}, oldest_first(dated()));
    return walk(changes(list, pagewalk::newest_seen()));
}

TEST_CASE("missing rows hold every later checkpoint back, and leave the walk unproven") {
    const auto seen = three_pages({{}, {.missing = true}, {.last = true}});
    CHECK(seen.trail == "Z A [0] B C");
    CHECK(seen.unproven());
    CHECK(seen.report.reason == "rows were passed over. The checkpoint was held back");
}

TEST_CASE("a cursor can deny that rows are missing") {
    const auto seen = three_pages({{.missing = true}, {}, {.last = true, .missing = false}});
    CHECK(seen.trail == "Z A B C [4]");
    CHECK_FALSE(seen.unproven());
}

TEST_CASE("a checkpoint passes a doubt only with the report that tells of it") {
    const auto seen = three_pages({{}, {.known = completeness::unproven, .reason = "why"}, {.last = true}});
    CHECK(seen.trail == "Z A [0] B C [4]");
    CHECK(seen.unproven());
}

TEST_CASE("a walk that a bound ends is not proven while rows are missing") {
    script http{rows_reply("A@9 B@9 C@9", R"("total":6)"), rows_reply("B@9 A@9 E@1", R"("total":6)")};
    const auto list =
        api_of(http).list({.rows = "/rows", .total = "/total"},
                          pagewalk::by_offset({.size_param = "n", .size = 3}), newest_first(dated()));
    const auto seen = walk(changes(list, pagewalk::newest_seen({.from = at(5)})));
    CHECK(seen.unproven());
    CHECK_FALSE(seen.saved);
}

} // namespace
} // namespace walk_engine_test
