#include <pagewalk/core/fmt.hpp>
#include <pagewalk/sync/tree_report.hpp>

// It has a formatter for every exception, which must not clash with ours.
#include <fmt/std.h>

#include <doctest/doctest.h>

namespace fmt_test {
namespace {

TEST_CASE("{fmt} prints reports, errors, events and enums") {
    const pagewalk::report counts{.rows = 3};
    const pagewalk::error denied(pagewalk::error_kind::denied, "no");
    CHECK(fmt::format("{}", counts) == pagewalk::to_string(counts));
    CHECK(fmt::format("{}", pagewalk::reconcile_report{}).starts_with("missing 0,"));
    CHECK(fmt::format("{}", denied) == "denied: no");
    CHECK(fmt::format("{}", pagewalk::tree_error(denied.details(), {})) == "denied: no");
    CHECK(fmt::format("{}", pagewalk::event{pagewalk::event_kind::removed, counts, "7"}) == "removed: 7");
    CHECK(fmt::format("{:>7}|", pagewalk::change::patch) == "  patch|");
}

} // namespace
} // namespace fmt_test
