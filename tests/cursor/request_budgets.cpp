#include <pagewalk/apis/earhiva.hpp>
#include <pagewalk/apis/locco.hpp>

#include <support/bent_list.hpp>
#include <support/vendors.hpp>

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

TEST_CASE("5,000 quiet eArhiva rows take at most 13 requests, and an idle poll one") {
    server vendor({.vendor = pagewalk::testing::vendor::earhiva, .rows = 5000});
    pagewalk::memory_store store;
    const auto source =
        pagewalk::apis::earhiva(vendor, {.token = "t", .base_url = base_url}).changes("inbound");
    CHECK(pagewalk::sync(source, store, vendor.options()).requests <= 13);
    CHECK(vendor.lost(store.snapshot(source.stream())) == 0);
    CHECK(pagewalk::sync(source, store, vendor.options()).requests == 1);
}

TEST_CASE("an idle poll of Afflux takes one request") {
    server vendor({.vendor = pagewalk::testing::vendor::afflux, .rows = 500});
    pagewalk::memory_store store;
    const auto source = afflux_at(vendor).changes("fornecedores");
    CHECK(pagewalk::sync(source, store, vendor.options()).written == 500);
    CHECK(pagewalk::sync(source, store, vendor.options()).requests == 1);
}

TEST_CASE("10,000 quiet rows take a few requests more than their pages, with any cursor") {
    bent_list list{bent_list::numbered(10'000)};
    const pagewalk::position_settings sized{.size_param = "size"};
    for (const pagewalk::field& total : {pagewalk::field("/total"), pagewalk::field()}) {
        const auto requests = [&](const auto& cursor) {
            const auto all = api_of(list).list({.rows = "/rows", .total = total, .since = "since"}, cursor,
                                               oldest_first(stamped()));
            const auto seen = walk(changes(all, pagewalk::newest_seen()));
            CHECK(seen.report.rows == 10'000);
            return seen.report.requests;
        };
        // Beside the pages and their overlap: the filter's test, the end, and a test for a cap at so round a
        // length.
        CHECK(requests(pagewalk::by_token({.next = "/next", .param = "token", .size_param = "size"})) <= 102);
        CHECK(requests(pagewalk::by_offset(sized)) <= (total ? 106 : 109));
        CHECK(requests(pagewalk::by_page(sized)) <= (total ? 118 : 121));
        CHECK(requests(pagewalk::reanchor(pagewalk::by_offset(sized))) <= (total ? 104 : 105));
    }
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
