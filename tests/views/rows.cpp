#include "support/served_list.hpp"

#include <pagewalk/apis/locco.hpp>

#include <ranges>

namespace rows_test {
namespace {

using namespace check;

TEST_CASE("rows: nothing is fetched until a row is read") {
    auto list = six_rows();
    auto range = pagewalk::rows(list.source()) | pagewalk::dedupe | pagewalk::limit(5);
    auto at = range.begin();
    CHECK(list.requests == 0);
    CHECK((*at).key() == "a");
    CHECK(list.requests == 1);
}

TEST_CASE("rows: std::views::take at a page's edge fetches no further page") {
    auto list = six_rows();
    CHECK(keys(pagewalk::rows(list.source()) | std::views::take(2)) == "a b");
    CHECK(list.requests == 1);
}

TEST_CASE("rows: a named range pipes into standard views, and goes on where they stopped") {
    auto list = six_rows();
    auto range = pagewalk::rows(list.source());
    CHECK(keys(range | std::views::drop(1) | std::views::take(2)) == "b c");
    CHECK(keys(range | std::views::transform([](const pagewalk::row& row) { return row.own(); })) == "d e f");
}

TEST_CASE("rows: a filter that drops a whole page does not end the range") {
    auto list = six_rows();
    CHECK(keys(pagewalk::rows(list.source()) |
               std::views::filter([](const auto& row) { return row.key() > "c"; })) == "d e f");
}

TEST_CASE("rows: the report is unfinished until the last row has been passed") {
    auto list = six_rows();
    auto range = pagewalk::rows(list.source());
    CHECK(keys(range | pagewalk::limit(5)) == "a b c d e");
    CHECK(range.report().completeness == pagewalk::completeness::unfinished);
    CHECK(keys(range) == "f");
    CHECK(range.report().completeness == pagewalk::completeness::server_cursor);
    CHECK(range.report().requests == 3);
}

TEST_CASE("rows: a failed range keeps failing, and resumes at the page that failed") {
    auto list = six_rows();
    list.closed_at = 1;
    auto range = pagewalk::rows(list.source());
    is_error(failure([&] { return keys(range); }), error_kind::denied);
    is_error(failure([&] { return range.begin() == range.end(); }), error_kind::denied);
    CHECK(list.requests == 2);
    list.closed_at = SIZE_MAX;
    CHECK(keys(pagewalk::rows(list.source(), {.from = range.position()})) == "c d e f");
}

TEST_CASE("rows: a row that the loop broke out of comes again") {
    auto list = six_rows();
    auto range = pagewalk::rows(list.source());
    for (const pagewalk::row& row : range) {
        if (row.key() == "d")
            break;
    }
    CHECK(keys(pagewalk::rows(list.source(), {.from = range.position()})) == "d e f");
}

/// Reads a list in walks of `step` rows, each resumed from the text of the one before.
std::string in_steps(const pagewalk::any_source<>& source, std::size_t step) {
    std::string all;
    std::string bookmark = pagewalk::position().to_string();
    for (int walks = 0; walks < 100; ++walks) {
        auto some =
            pagewalk::rows(source, {.from = pagewalk::position::parse(bookmark)}) | pagewalk::limit(step);
        const std::string read = keys(some);
        if (read.empty())
            return all;
        all += (all.empty() ? "" : " ") + read;
        bookmark = some.position().to_string();
    }
    return "it never ends";
}

TEST_CASE("rows: on a quiet list, resuming anywhere gives each row once") {
    auto list = six_rows();
    pagewalk::testing::server vendor({.rows = 57, .max_page_size = 10});
    const pagewalk::apis::locco locco(vendor, {.company_id = "c", .base_url = base_url});
    for (const std::size_t step : {1U, 2U, 3U, 9U, 10U, 11U, 57U}) {
        CAPTURE(step);
        CHECK(in_steps(list.source(), step) == "a b c d e f");
        CHECK(in_steps(locco.list("employees"), step) == keys(pagewalk::rows(locco.list("employees"))));
        CHECK(in_steps(locco.changes("employees"), step) == keys(pagewalk::rows(locco.changes("employees"))));
    }
}

TEST_CASE("rows: resuming after the list has slid loses no row") {
    for (const std::size_t deleted : {1U, 5U, 25U}) {
        pagewalk::testing::server vendor({.rows = 60, .max_page_size = 10});
        const auto source =
            pagewalk::apis::locco(vendor, {.company_id = "c", .base_url = base_url}).list("employees");
        auto first = pagewalk::rows(source) | pagewalk::limit(28);
        std::string read = keys(first);
        for (std::size_t i = 0; i < deleted; ++i)
            vendor.table().remove(vendor.table().by_creation().front());
        read += keys(pagewalk::rows(source, {.from = first.position()}));
        for (const std::uint64_t id : vendor.table().by_creation())
            CHECK(contains(read, vendor.table().at(id).key()));
    }
}

TEST_CASE("your own rows can be moved out of each range") {
    const auto boxes = pagewalk::source(
        [](const pagewalk::position&) {
            std::vector<std::unique_ptr<int>> one;
            one.push_back(std::make_unique<int>(7));
            return one;
        },
        pagewalk::single_page());
    std::vector<std::unique_ptr<int>> taken;
    for (auto& box : pagewalk::rows(boxes) | pagewalk::limit(1))
        taken.push_back(std::move(box));
    for (const auto page : pagewalk::pages(boxes))
        taken.push_back(std::move(page.front()));
    for (auto& batch : pagewalk::batches(boxes))
        taken.push_back(std::move(batch.upserts().front()));
    REQUIRE(taken.size() == 3);
    CHECK(*taken[0] + *taken[1] + *taken[2] == 21);
}

} // namespace
} // namespace rows_test
