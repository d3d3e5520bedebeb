#include "support/check.hpp"

#include <pagewalk/describe/finding.hpp>
#include <pagewalk/describe/settings.hpp>

#include <sstream>

namespace print_test {
namespace {

TEST_CASE("values go to a stream as their text") {
    std::ostringstream out;
    out << pagewalk::error_kind::denied << '|' << pagewalk::instant() << '|' << pagewalk::version(7) << '|'
        << pagewalk::stream_id{.api = "shop", .resource = "orders"} << '|' << pagewalk::completeness::proven;
    CHECK(out.str() == "denied|1970-01-01T00:00:00Z|7|shop orders|proven");
}

TEST_CASE("a report's line tells of a doubt") {
    std::ostringstream out;
    out << pagewalk::report{
        .requests = 2, .rows = 9, .completeness = pagewalk::completeness::unproven, .reason = "why"};
    CHECK(out.str().starts_with("rows 9,"));
    CHECK(check::contains(out.str(), "requests 2,"));
    CHECK(out.str().ends_with("unproven: why"));
}

template <class T>
std::string streamed(const T& value) {
    std::ostringstream out;
    out << value;
    CHECK(out.str() == pagewalk::to_string(value));
#ifdef __cpp_lib_format
    CHECK(out.str() == std::format("{}", value));
#endif
    return out.str();
}

// The last of each shows that no name before it is missing.
TEST_CASE("every enum prints its enumerator's name") {
    CHECK(streamed(pagewalk::event_kind::request) == "request");
    CHECK(streamed(pagewalk::event_kind::trace) == "trace");
    CHECK(streamed(pagewalk::change::removal) == "removal");
    CHECK(streamed(pagewalk::order::newest_first) == "newest_first");
    CHECK(streamed(pagewalk::version_kind::integer) == "integer");
    CHECK(streamed(pagewalk::time_unit::epoch_nanos) == "epoch_nanos");
    CHECK(streamed(pagewalk::need::reply) == "reply");
    CHECK(streamed(pagewalk::poll_kind::refresh) == "refresh");
    CHECK(streamed(pagewalk::sql_dialect::postgres) == "postgres");
    CHECK(streamed(pagewalk::verdict::holds) == "holds");
    CHECK(streamed(pagewalk::testing::vendor::afflux) == "afflux");
    CHECK(streamed(pagewalk::error_kind::token_expired) == "token_expired");
    CHECK(streamed(static_cast<pagewalk::change>(9)) == "unknown"); // NOLINT(*EnumCastOutOfRange)
}

TEST_CASE("errors, events and reports print") {
    const pagewalk::error denied({.kind = pagewalk::error_kind::denied, .cause = "no"});
    CHECK(streamed(denied) == "denied: no");
    CHECK(streamed(pagewalk::tree_error(denied.details(), {})) == "denied: no");

    const pagewalk::report counts{.rows = 3};
    using enum pagewalk::event_kind;
    CHECK(streamed(pagewalk::event{.kind = wait, .report = counts, .delay = std::chrono::seconds(2)}) ==
          "wait (2000 ms)");
    CHECK(streamed(pagewalk::event{page, counts}) == "page (rows so far: 3)");
    CHECK(streamed(pagewalk::event{written, counts, "a\x1b", "{}"}) == "written: a\\x1b");

    const pagewalk::reconcile_report audit{.surplus = 2, .kept_because = "why", .walk = counts};
    CHECK(streamed(audit).starts_with("missing 0, differing 0, surplus 2 (kept: why), rows 3,"));
    const pagewalk::stream_failure failed{.stream = {.api = "shop", .resource = "orders"}, .problem = denied};
    CHECK(streamed(failed) == "shop orders: denied: no");
    const pagewalk::tree_report tree{audit, {{audit, "orders", "", 4, {failed}}}};
    CHECK(check::contains(streamed(tree), "\n  orders: streams 4, failed 1, missing 0,"));
    CHECK(streamed(pagewalk::poll_result{.stream = failed.stream, .failure = denied}) ==
          "sync of shop orders: denied: no");
    CHECK(streamed(pagewalk::finding{"key", pagewalk::verdict::fails, "twice"}) == "key fails: twice");
}

#ifdef __cpp_lib_format
TEST_CASE("std::format takes the format of a string") {
    CHECK(std::format("{:>8}|", pagewalk::error_kind::denied) == "  denied|");
}
#endif

} // namespace
} // namespace print_test
