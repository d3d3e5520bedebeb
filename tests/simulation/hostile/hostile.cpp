// Every cursor and order against a server that bends the rules. PAGEWALK_HISTORIES and PAGEWALK_FIRST_SEED
// choose the large worlds, and a single one is traced. PAGEWALK_EXHAUSTIVE=1 makes every tiny world.
// PAGEWALK_RULE gives the servers that the search for that rule's faults meets.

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
    text << seen.histories << " histories, of which " << seen.excused << " needed an excuse and "
         << seen.never_settled << " ended in an error. " << seen.walks << " walks: " << seen.proven
         << " proven, " << seen.unproven << " unproven, " << seen.failed << " failed; " << seen.removed
         << " rows removed";
    for (const auto& [why, count] : seen.reasons)
        text << "\n  " << count << " lost a row because " << why;
    MESSAGE(text.str());
    if (seen.histories >= 1000) {
        CHECK(seen.unproven * 4 < seen.walks);
        CHECK(seen.failed * 8 < seen.walks);
        CHECK(seen.excused * 15 < seen.histories);
    }
}

/// Returns the first broken promise, if `stop`. Otherwise each is a failure of the test.
std::optional<std::string> run_large(std::uint64_t first, std::uint64_t count, tally& seen, bool stop,
                                     variety kind = variety::usual) {
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        std::string about;
        try {
            large_world(seed, seen, about, count == 1 && !stop ? print : tracer(), kind);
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
    searched_rule =
        static_cast<rule>(from_environment("PAGEWALK_RULE", static_cast<std::uint64_t>(rule::none)));
    run_large(from_environment("PAGEWALK_FIRST_SEED", 1), count, seen, false);
    searched_rule = rule::none;
    sum_up(seen);
    CHECK(seen.removed >= count / 10);
}

TEST_CASE("counted worlds, whose versions have no clock") {
    tally seen;
    run_large(from_environment("PAGEWALK_FIRST_SEED", 1), from_environment("PAGEWALK_HISTORIES", 2000), seen,
              false, variety::counter);
    sum_up(seen);
}

TEST_CASE("fickle worlds, where one request is refused for no reason") {
    tally seen;
    run_large(from_environment("PAGEWALK_FIRST_SEED", 1), from_environment("PAGEWALK_HISTORIES", 2000), seen,
              false, variety::fickle);
    MESSAGE(seen.failed, " of ", seen.walks, " walks failed, and ", seen.excused,
            " histories needed an excuse");
    CHECK((seen.proven * 4 > seen.walks || seen.histories < 100));
}

TEST_CASE("busy worlds, whose honest servers give no walk a reason to fail") {
    tally seen;
    run_large(from_environment("PAGEWALK_FIRST_SEED", 1), from_environment("PAGEWALK_HISTORIES", 2000), seen,
              false, variety::busy);
    sum_up(seen);
    CHECK(seen.excused == 0);
}

TEST_CASE("rare worlds") {
    for (const std::uint64_t seed : {
             8'014'427U,   // Among hidden rows, one is replaced between two walks.
             9'220'959U,   // Slices are asked for wider than they are.
             9'281'751U,   // A replica refuses the page after one whose length is its total.
             9'309'180U,   // A tie loses a row, and then the total moves.
             10'459'642U,  // A rounded offset repeats a page that has slid by one row.
             10'481'874U,  // The first page is hidden, and the size asked for passes the whole list.
             11'265'772U,  // A tie fills a declared cap, and the total leaves out hidden rows.
             11'306'620U,  // Overlapping pages are asked for with the very tokens that the server gave.
             11'357'612U,  // Hidden rows enter before a bridged end.
             11'485'889U,  // Only the first of several empty pages has a total.
             12'284'572U,  // One hidden row takes the place of another before a bridged edge.
             12'307'056U,  // A size that is not on the menu makes a short page, and an estimate agrees.
             12'413'150U,  // Ties are shuffled, and there is no `Date`.
             12'431'940U,  // A widened `until` passes midnight.
             12'505'342U,  // A tie with hidden rows fills a declared cap.
             12'524'567U,  // A rounded offset meets the total, before a refusal at a cap.
             12'624'030U,  // Slices would be far narrower than the bounds that are sent.
             13'266'042U,  // Two walks give up in a stretch of empty pages.
             13'333'866U,  // Empty pages follow a silent cap, up to the total.
             13'281'042U,  // An offset after an empty page is not aligned.
             13'359'474U,  // A reconcile of a quiet list loses a row of a shuffled tie.
             15'591'325U,  // A page begins with the row that once began the list.
             15'775'045U,  // A menu of sizes misplaces the last page.
             21'252'846U,  // Hidden rows shorten a full page after a refusal.
             21'565'717U,  // An old row turns up inside the stretch.
             23'150'151U,  // Tokens loop at a total that has moved.
             23'422'871U,  // A replica refuses the page after a short one.
             30'179'874U,  // An empty page of hidden rows ends at a capped total.
             32'629'291U,  // A tie fills a declared cap, and the first page is read last.
             38'163'874U,  // Shuffled pages share single rows, and there is no `Date`.
             38'400'976U,  // The first page is read last, before a silent cap is tested.
             38'676'990U,  // A rounded offset gives the same empty page twice.
             60'510'644U,  // Keys in a link seem to be offsets, and lead nowhere.
             60'559'373U,  // Rows before the witness fill the page that tests `until`.
             63'210'494U,  // Two walks lose rows of ties under different totals.
             70'130'031U,  // Inserts repeat the first page four times, and the total is its length.
             71'152'193U,  // Newer rows fill the first page of the filter's test.
             100'699'583U, // A list of 900 rows ends in a 400.
             110'144'957U, // A row is too new for one listing, and moves during the next.
             120'064'350U, // The only row under an `until` in days is in a day's last minute.
             120'507'628U, // A fast clock makes an edit look like a shuffle, among hidden rows.
             130'221'101U, // Rows of later ties make up for a lost one, and `reanchor` leaves the query.
             140'492'702U, // A window near the end joins nothing, and shows an unread row.
             140'554'972U, // A resumed walk steps back past the shuffled rows that it has saved.
             140'995'386U, // A window near the end joins nothing, with a total on the first page alone.
             161'970'523U, // A deletion does not show in a count of pages.
             162'586'387U, // Shuffled ties lose rows on a list with no versions.
             163'173'429U, // A tie loses a row, and a short last page seems to explain the count.
             163'753'584U, // A deletion and an insert cancel out at a full page that meets a stale total.
             164'103'368U, // A walk resumes on the empty page at a declared cap.
             164'302'209U, // A walk resumes on a rounded offset, which seems to meet the total.
             175'886'129U, // A plain listing tests a cap through a filter that compares text.
             178'785'908U, // The check of the end finds a row behind hidden ones, and more follow.
             210'516'562U, // A resumed walk over cut pages has no need of the first.
             210'944'051U, // Steps back over hidden rows pin a quiet list.
             210'979'535U, // A short first page is not the whole list, when the credential changes.
             220'086'351U, // Recent rows are shuffled across a resume.
             220'549'111U, // A cache keeps three shuffled pages that hold the same two rows.
             240'018'215U, // Two walks lose one row of a shuffled tie, and the newest rows are recent.
             241'154'986U, // Two walks lose one row of a shuffled tie, in a slice that they leave early.
             241'303'666U, // A listing's second page is an anchor's, from a replica that lacks a moved row.
             241'760'711U, // Inserts push a resumed token past a declared cap.
             242'578'515U, // A menu of sizes misplaces the last page, before a 400.
             242'696'116U, // A misplaced page meets the total, and deletions empty the one after it.
         }) {
        tally seen;
        CHECK(run_large(seed, 1, seen, true).value_or("") == "");
    }
}

TEST_CASE("with a planner that asks at random, no walk is wrongly proven") {
    tally seen;
    const std::uint64_t count = from_environment("PAGEWALK_HISTORIES", 1000);
    run_large(from_environment("PAGEWALK_FIRST_SEED", 1), count, seen, false, variety::random_planner);
    MESSAGE(seen.proven, " of ", seen.walks, " walks were proven, and ", seen.excused, " needed an excuse");
    CHECK((seen.proven * 3 > seen.walks || count < 100));
}

TEST_CASE("without any one rule of evidence, the oracle finds a fault") {
    for (int i = 0; i < static_cast<int>(rule::none); ++i) {
        tally seen;
        searched_rule = pagewalk::detail::waived_rule = static_cast<rule>(i);
        // The real planners seldom ask for a page that only such a row could join.
        const variety kind = searched_rule == rule::settled_row ? variety::random_planner : variety::usual;
        const auto found = run_large(1, 20'000, seen, true, kind);
        pagewalk::detail::waived_rule = rule::none;
        MESSAGE("rule ", i, ": ", found.value_or("no fault"));
        CHECK(found.has_value());
        CHECK(run_large(seen.histories, 1, seen, true, kind).value_or("no fault") ==
              "no fault"); // With the rule, it holds.
    }
    searched_rule = rule::none;
}

} // namespace
} // namespace hostile
