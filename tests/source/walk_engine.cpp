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
    return attempt(changes(list, pagewalk::newest_seen()));
}

TEST_CASE("missing rows are an error after the rest, and take the checkpoint back") {
    const auto seen = three_pages({{}, {.missing = true}, {.last = true}});
    CHECK(seen.trail == "Z A [0] B C []");
    fails(seen, error_kind::incomplete, "passed over rows");
}

TEST_CASE("a step that is discarded still tells of missing rows and of doubt") {
    const pagewalk::step dropped{.discard = true, .missing = true, .known = completeness::unproven};
    const auto seen = three_pages({dropped, {}, {.last = true}});
    CHECK(seen.trail == "B C");
    fails(seen, error_kind::incomplete);
}

TEST_CASE("a reason that was just built is kept") {
    const std::string where(40, 'x');
    std::vector<pagewalk::step> steps(3);
    steps[2] = {.last = true, .known = completeness::unproven, .reason = "lost track at " + where};
    CHECK(three_pages(std::move(steps)).report.reason == "lost track at " + where);
}

TEST_CASE("a cursor can deny that rows are missing") {
    const auto seen = three_pages({{.missing = true}, {}, {.last = true, .missing = false}});
    CHECK(seen.trail == "Z A B C [4]");
    CHECK_FALSE(seen.unproven());
}

TEST_CASE("a doubt takes back the checkpoints of its own walk") {
    const auto seen = three_pages({{}, {.known = completeness::unproven, .reason = "why"}, {.last = true}});
    CHECK(seen.trail == "Z A [0] B [] C []");
    CHECK(seen.unproven());
}

TEST_CASE("a walk that a bound ends is not proven while rows are missing") {
    script http{rows_reply("A@9 B@9 C@9", R"("total":6)"), rows_reply("B@9 A@9 E@1", R"("total":6)")};
    const auto list =
        api_of(http).list({.rows = "/rows", .total = "/total"},
                          pagewalk::by_offset({.size_param = "n", .size = 3}), newest_first(dated()));
    const auto seen = walk(changes(list, pagewalk::newest_seen({.from = at(5)})));
    CHECK(seen.unproven());
    CHECK(seen.mark().empty());
}

} // namespace
} // namespace walk_engine_test
