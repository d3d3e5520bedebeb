// Every cursor and order against a server that bends the rules. PAGEWALK_HISTORIES and PAGEWALK_FIRST_SEED
// choose the large worlds, and a single one is traced. PAGEWALK_EXHAUSTIVE=1 makes every tiny world.

#include "worlds.hpp"

#include <support/environment.hpp>

#include <iostream>
#include <sstream>

#include <doctest/doctest.h>

namespace hostile {
namespace {

using check::from_environment;
using pagewalk::detail::rule;

void print(const std::string& line) {
    std::cout << line << '\n';
}

void sum_up(const tally& seen) {
    std::ostringstream text;
    text << seen.histories << " histories, " << seen.walks << " walks: " << seen.unproven << " unproven, "
         << seen.failed << " failed (" << seen.quiet_errors.size() << " on a quiet list with no cap); "
         << seen.removed << " rows removed";
    std::uint64_t excused = 0;
    for (const auto& [why, count] : seen.excused) {
        text << "\n  " << count << " lost a row because " << why;
        excused += count;
    }
    for (const auto& [what, count] : seen.quiet_errors) {
        if (from_environment("PAGEWALK_ERRORS", 0) > 0)
            text << "\n  error: " << what;
    }
    MESSAGE(text.str());
    if (seen.histories >= 1000) {
        CHECK(seen.unproven * 4 < seen.walks);
        CHECK(seen.failed * 8 < seen.walks);
        CHECK(seen.quiet_errors.size() * 20 < seen.histories);
        CHECK(excused * 15 < seen.histories);
    }
}

/// Returns the first broken promise, if `stop`. Otherwise each is a failure of the test.
std::optional<std::string> run_large(std::uint64_t first, std::uint64_t count, tally& seen, bool stop,
                                     const tracer& trace) {
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        std::string about;
        try {
            large_world(seed, seen, about, trace);
        } catch (const broken_promise& problem) {
            std::string what = cat({"seed ", seed, ": ", about, ": ", problem.what()});
            if (stop)
                return what;
            FAIL_CHECK(what);
        }
    }
    return std::nullopt;
}

void run_tiny(unsigned writes, bool with_habits) {
    tally seen;
    const auto run = [&](choices& choose, std::uint64_t number) {
        std::string about;
        try {
            tiny_world(choose, seen, about,
                       number == from_environment("PAGEWALK_TRACE", 0) ? print : tracer(), writes,
                       with_habits);
        } catch (const broken_promise& problem) {
            FAIL_CHECK(cat({"history ", number, ": ", about, ": ", problem.what()}));
        }
    };
    if (from_environment("PAGEWALK_EXHAUSTIVE", 0) > 0) {
        choices all;
        std::uint64_t number = 0;
        do {
            run(all, ++number);
        } while (all.next());
    } else {
        for (std::uint64_t seed = 1; seed <= from_environment("PAGEWALK_HISTORIES", 3000); ++seed) {
            choices some(seed);
            run(some, seed);
        }
    }
    sum_up(seen);
}

TEST_CASE("tiny worlds with one habit and one write") {
    run_tiny(1, true);
}

TEST_CASE("tiny worlds with two writes") {
    run_tiny(2, false);
}

TEST_CASE("large worlds") {
    tally seen;
    const std::uint64_t count = from_environment("PAGEWALK_HISTORIES", 3000);
    run_large(from_environment("PAGEWALK_FIRST_SEED", 1), count, seen, false, count == 1 ? print : tracer());
    sum_up(seen);
    CHECK(seen.removed >= count / 10);
}

TEST_CASE("rare coincidences, which the first few thousand large worlds lack") {
    tally seen;
    for (const std::uint64_t seed :
         {19'344U,    100'700U,   213'299U,   219'419U,   272'240U,   303'949U,   368'384U,
          449'589U,   503'383U,   512'585U,   513'323U,   615'693U,   764'795U,   873'731U,
          1'126'043U, 1'135'857U, 1'186'521U, 1'217'013U, 1'231'841U, 1'245'306U, 1'259'461U,
          1'273'551U, 1'287'395U, 1'314'390U, 1'325'735U, 1'251'123U, 1'352'464U, 1'502'503U})
        run_large(seed, 1, seen, false, {});
    CHECK(seen.excused.empty());
}

TEST_CASE("without any one rule of evidence, the oracle finds a fault") {
    for (int i = 0; i < static_cast<int>(rule::none); ++i) {
        tally seen;
        pagewalk::detail::waived_rule = static_cast<rule>(i);
        // Few worlds need a refusal to be doubted, so that search starts near one that does.
        const std::uint64_t first = static_cast<rule>(i) == rule::refusal_alone ? 60'000 : 1;
        const auto found = run_large(first, 20'000, seen, true, {});
        pagewalk::detail::waived_rule = rule::none;
        MESSAGE("rule ", i, ": ", found.value_or("no fault"));
        CHECK(found.has_value());
        CHECK(!run_large(first + seen.histories - 1, 1, seen, true, {})); // With the rule, it holds.
    }
}

} // namespace
} // namespace hostile
