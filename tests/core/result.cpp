#include "support/replies.hpp"

#include <memory>
#include <ranges>

namespace result_test {
namespace {

using namespace check;
using pagewalk::as_results;
using pagewalk::attempt;

int refuse() {
    throw pagewalk::tree_error({.kind = error_kind::denied, .cause = "no"}, {});
}

/// It gives the row 1, and then a 403.
pagewalk::http_source failing_list() {
    return token_list([](const pagewalk::request& asked) {
        return contains(asked.url, "cursor") ? status(403) : one_row(1, "more");
    });
}

/// Each row's key, or each failure's kind.
template <class Range>
std::string outcomes(Range&& range) {
    std::string joined;
    for (const auto& each : range)
        joined.append(each ? each->key() : to_string(each.error().kind())).append(" ");
    return joined;
}

TEST_CASE("attempt gives the value, the reference or nothing") {
    CHECK(*attempt([] { return std::make_unique<int>(4); }).value() == 4);
    int held = 0;
    CHECK(&*attempt([&]() -> int& { return held; }) == &held);
    const pagewalk::result<void> done = attempt([&] { ++held; });
    CHECK(done.has_value());
    CHECK(held == 1);
    is_error(failure([&] { return done.error(); }), error_kind::bad_setting, "no error");
}

TEST_CASE("attempt gives the error, whose class is kept for whoever asks for the value") {
    const pagewalk::result<int> failed = attempt(refuse);
    REQUIRE(!failed);
    is_error(failed.error(), error_kind::denied, "no");
    CHECK(failed.value_or(5) == 5);
    CHECK_THROWS_AS(static_cast<void>(*failed), pagewalk::tree_error);
    CHECK_THROWS_AS(attempt([] { refuse(); }).value(), pagewalk::tree_error);
    CHECK_THROWS_AS(static_cast<void>(attempt([] { throw std::logic_error("mine"); })), std::logic_error);
}

TEST_CASE("as_results ends a walk with its failure, each time it is read") {
    auto all = pagewalk::rows(failing_list(), on_virtual_time()) | as_results;
    CHECK(outcomes(all) == "1 denied ");
    CHECK(outcomes(all) == "denied ");
    CHECK(all.report().completeness == pagewalk::completeness::unfinished);
    CHECK(outcomes(pagewalk::rows(whole_list(R"([{"id":1},{"id":2}])")) | as_results) == "1 2 ");
}

TEST_CASE("as_results covers an adaptor that fetches in begin or in ++") {
    for (const std::string wanted : {"1", "none"}) {
        auto picked = pagewalk::rows(failing_list(), on_virtual_time()) |
                      std::views::filter([&](const pagewalk::row& each) { return each.key() == wanted; });
        CHECK(outcomes(picked | as_results) == (wanted == "1" ? "1 denied " : "denied "));
    }
}

TEST_CASE("as_results fetches no page before it is read") {
    auto first = pagewalk::rows(failing_list(), on_virtual_time()) | as_results | pagewalk::limit(1);
    CHECK(outcomes(first) == "1 ");
    CHECK(first.report().requests == 1);
}

struct numbered {
    int id = 0;
};

TEST_CASE("as_results takes structs, pages and batches") {
    const auto kinds = [](auto&& range) {
        std::string joined;
        for (const auto& each : range | as_results)
            joined.append(each ? "ok" : to_string(each.error().kind())).append(" ");
        return joined;
    };
    const pagewalk::mapping by_id{pagewalk::member("/id", &numbered::id)};
    CHECK(kinds(pagewalk::rows(whole_list(R"([{"id":1},{"id":"x"},{"id":3}])"), by_id)) == "ok bad_row ");
    CHECK(kinds(pagewalk::pages(failing_list(), on_virtual_time())) == "ok denied ");
    CHECK(kinds(pagewalk::batches(failing_list(), {}, on_virtual_time())) == "ok denied ");
}

TEST_CASE("sync, reconcile and fetch each have a form that returns its failure") {
    pagewalk::memory_store mirror;
    const auto failed = pagewalk::try_sync(failing_list(), mirror, on_virtual_time());
    CHECK(failed.error().details().status == 403);
    CHECK(failed.error().details().report.written == 1);
    CHECK(pagewalk::try_reconcile(failing_list(), mirror, {.dry_run = true}, on_virtual_time())
              .error()
              .kind() == error_kind::denied);
    CHECK(pagewalk::try_fetch(token_list(always(status(403))), 1).error().kind() == error_kind::denied);

    const pagewalk::http_source sound = whole_list(R"([{"id":1}])");
    CHECK(pagewalk::try_sync(sound, mirror)->rows == 1);
    CHECK(pagewalk::try_reconcile(sound, mirror, {}, on_virtual_time())->missing == 0);
    CHECK(pagewalk::try_fetch(whole_list(R"({"id":1})"), 1).value().value().key() == "1");

    pagewalk::tree lists;
    lists.add("r", failing_list());
    const pagewalk::result<pagewalk::tree_report> forest =
        pagewalk::try_sync(lists, mirror, on_virtual_time());
    CHECK(forest.error().kind() == error_kind::denied);
}

#ifdef __cpp_lib_expected
TEST_CASE("a result converts to std::expected") {
    pagewalk::memory_store mirror;
    const std::expected<pagewalk::report, pagewalk::error> failed =
        pagewalk::try_sync(failing_list(), mirror, on_virtual_time());
    CHECK(failed.error().kind() == error_kind::denied);
    const std::expected<std::unique_ptr<int>, pagewalk::error> moved =
        attempt([] { return std::make_unique<int>(4); });
    CHECK(**moved == 4);
    const std::expected<void, pagewalk::error> nothing = attempt([] { refuse(); });
    CHECK(!nothing);

    std::string seen;
    for (const std::expected<std::reference_wrapper<const pagewalk::row>, pagewalk::error> each :
         pagewalk::rows(failing_list(), on_virtual_time()) | as_results)
        seen += each ? each->get().key() : "!";
    CHECK(seen == "1!");
}
#endif

} // namespace
} // namespace result_test
