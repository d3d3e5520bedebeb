#include <pagewalk/apis/earhiva.hpp>
#include <pagewalk/apis/locco.hpp>

#include <support/check.hpp>

// What the proof of completeness may cost.
namespace request_budgets_test {
namespace {
using namespace check;
using pagewalk::testing::server;

pagewalk::http_source employees(server& vendor) {
    return pagewalk::apis::locco(vendor, {.token = "t", .company_id = "c", .base_url = base_url})
        .changes("employees");
}

TEST_CASE("5,000 quiet locco rows take at most 56 requests, and an idle poll one") {
    server vendor({.rows = 5000});
    pagewalk::memory_store store;
    const auto source = employees(vendor);
    CHECK(pagewalk::sync(source, store, vendor.options()).requests <= 56);
    CHECK(vendor.lost(store.snapshot(source.stream())) == 0);
    const auto idle = pagewalk::sync(source, store, vendor.options());
    CHECK(idle.requests == 1);
    CHECK(idle.rows == 0);
}

TEST_CASE("5,000 quiet eArhiva rows take at most 12 requests, and an idle poll one") {
    server vendor({.vendor = pagewalk::testing::vendor::earhiva, .rows = 5000});
    pagewalk::memory_store store;
    const auto source =
        pagewalk::apis::earhiva(vendor, {.token = "t", .base_url = base_url}).changes("inbound");
    CHECK(pagewalk::sync(source, store, vendor.options()).requests <= 12);
    CHECK(vendor.lost(store.snapshot(source.stream())) == 0);
    CHECK(pagewalk::sync(source, store, vendor.options()).requests == 1);
}

TEST_CASE("a tie of 2,000 rows under three edits a request takes at most 40") {
    server vendor({.writers = {.edits = 3}});
    vendor.table().fill(2000, vendor.clock().now() - 24h);
    pagewalk::memory_store store;
    const auto source = employees(vendor);
    const auto busy = pagewalk::sync(source, store, vendor.options());
    CHECK(busy.requests <= 40);
    CHECK(busy.completeness == pagewalk::completeness::proven);
    vendor.settle();
    CHECK(pagewalk::sync(source, store, vendor.options()).requests <= 2);
    CHECK(vendor.lost(store.snapshot(source.stream())) == 0);
}

} // namespace
} // namespace request_budgets_test
