#include "support/crowded_api.hpp"
#include "support/vendors.hpp"
#include "support/virtual_network.hpp"

#include <atomic>
#include <future>
#include <thread>

namespace http_sync_test {
namespace {

using namespace check;
namespace pw = pagewalk;
using pw::need;

struct site {
    crowded_api shop{{.rows = 300}};
    virtual_network network{shop.remote.clock(), std::ref(shop)};
    pw::http_source source = locco_at({}, 20).changes("employees");
    pw::memory_store<> db;

    /// Lets every wait pass, in real time, until the job wants something else.
    static need after_waits(pw::http_sync& job) {
        need wanted = job.next();
        for (; wanted == need::wait; wanted = job.next())
            std::this_thread::sleep_for(job.delay());
        return wanted;
    }
};

TEST_CASE_FIXTURE(site, "http_sync and http_reconcile do what sync and reconcile do, at any width") {
    std::size_t width = 1;
    SUBCASE("one at a time") {}
    SUBCASE("four at once") {
        width = 4;
    }
    pw::http_sync load(source, db, network.options(width));
    network.run(load);
    CHECK(network.widest() == width);
    CHECK(load.report().written == 300);
    CHECK(load.report().requests == network.widths.size());
    CHECK(load.report().completeness == pw::completeness::proven);
    CHECK(load.next() == need::nothing);
    CHECK(db.load(source.stream()));

    shop.remote.table().remove(299);
    pw::http_reconcile repair(source, db, {}, network.options(width));
    network.run(repair);
    CHECK(repair.report().walk.removed == 1);
    CHECK(repair.report().walk.waited >= 5s);
    CHECK(db.size(source.stream()) == 299);
}

TEST_CASE_FIXTURE(site, "one at a time, a request is offered until it is answered") {
    pw::http_walk walk(source);
    REQUIRE(walk.next() == need::request);
    const std::string url = walk.request().url;
    REQUIRE(walk.next() == need::request);
    CHECK(walk.request().url == url);
    walk.receive(shop(walk.request()));
    CHECK(walk.next() == need::batch);
    CHECK(walk.report().requests == 1);
}

TEST_CASE_FIXTURE(site, "several at once, each is offered once, and takes one answer") {
    pw::http_walk walk(source, {}, network.options(4));
    REQUIRE(walk.next() == need::request);
    const std::uint64_t ticket = walk.ticket();
    CHECK(walk.next() == need::reply);
    walk.receive(ticket, shop(walk.request()));
    is_error(failure([&] { walk.receive(ticket, ok("")); }), error_kind::bad_setting, "ticket");
    CHECK(walk.next() == need::batch);
}

TEST_CASE_FIXTURE(site, "http_sync holds the lease until it ends, fails or is dropped") {
    std::optional<pw::http_sync> job(std::in_place, source, db, network.options(1));
    CHECK(static_cast<bool>(db.try_lease(source.stream())));
    REQUIRE(job->next() == need::request);
    CHECK(!db.try_lease(source.stream()));
    SUBCASE("ends") {
        network.run(*job);
    }
    SUBCASE("fails") {
        job->receive(job->ticket(), shop(job->request()));
        REQUIRE(job->next() == need::request);
        job->receive(job->ticket(), {.status = 403});
        CHECK(failure([&] { return job->next(); }).details().report.written == 20);
        is_error(failure([&] { return job->next(); }), error_kind::denied);
    }
    SUBCASE("is dropped") {
        job.reset();
    }
    CHECK(static_cast<bool>(db.try_lease(source.stream())));
}

TEST_CASE_FIXTURE(site, "http_sync leaves the wait for a lease to its caller") {
    auto other = std::optional(db.try_lease(source.stream()));
    pw::http_sync job(source, db, network.options(1));
    REQUIRE(job.next() == need::wait);
    SUBCASE("and goes on when it is free") {
        other.reset();
        CHECK(job.next() == need::request);
    }
    SUBCASE("for no longer than `lease_wait`") {
        is_error(failure([&] { return network.run(job); }), error_kind::conflict, "lease_wait");
    }
}

TEST_CASE_FIXTURE(site, "a token refresh does not block http_sync" * doctest::test_suite("threads")) {
    std::promise<std::string> token;
    const auto refresh = [&token] { return token.get_future().get(); };
    const crowded_lists lists{{{}, {.base_url = base_url, .auth = pw::refreshing_bearer(refresh)}}};
    pw::http_sync job(lists.offsets(), db);
    CHECK(job.next() == need::wait);
    CHECK(job.next() == need::wait);
    token.set_value("fresh");
    REQUIRE(after_waits(job) == need::request);
    CHECK(job.request().headers.find("Authorization") == "Bearer fresh");
}

/// Answers only once its door is open.
struct distant_budget {
    static constexpr bool blocks = true;

    std::shared_future<void> door;
    std::atomic<int>* granted;
    std::atomic<int>* released;

    [[nodiscard]] pw::permit acquire(pw::instant /*now*/, pw::duration /*timeout*/) const {
        door.get();
        ++*granted;
        return {};
    }
    void release(std::uint64_t /*ticket*/, pw::instant /*now*/, const pw::headers& /*lines*/) const {
        ++*released;
    }
    void pause(pw::instant /*now*/, pw::duration /*time*/) const {}
};

TEST_CASE_FIXTURE(site, "a budget that blocks does not block http_sync" * doctest::test_suite("threads")) {
    std::promise<void> door;
    std::atomic<int> granted = 0;
    std::atomic<int> released = 0;
    {
        const auto list =
            locco_at({}, 100, {.budget = distant_budget{door.get_future(), &granted, &released}})
                .list("employees");
        std::optional<pw::http_sync> job(std::in_place, list, db);
        CHECK(job->next() == need::wait);
        CHECK(job->next() == need::wait);
        SUBCASE("each permit is given back") {
            door.set_value();
            while (after_waits(*job) == need::request)
                job->receive(job->ticket(), shop(job->request()));
            CHECK(job->report().written == 300);
            CHECK(std::cmp_equal(job->report().requests, granted.load()));
        }
        SUBCASE("even one that comes too late") {
            job.reset();
            door.set_value();
        }
        SUBCASE("its error ends the job") {
            door.set_exception(std::make_exception_ptr(pw::error(error_kind::store, "away")));
            is_error(failure([&] { return after_waits(*job); }), error_kind::store, "away");
        }
    }
    CHECK(released.load() == granted.load());
}

} // namespace
} // namespace http_sync_test
