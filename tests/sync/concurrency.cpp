#include "support/crowded_api.hpp"
#include "support/overlap_meter.hpp"
#include "support/vendors.hpp"
#include "support/virtual_network.hpp"

#include <atomic>
#include <set>
#include <thread>

namespace concurrency_test {
namespace {

using namespace check;
namespace pw = pagewalk;

crowded_lists lists_at(pw::any_transport http, pw::traffic traffic = {}) {
    return {{std::move(http), {.base_url = base_url, .traffic = std::move(traffic)}}, 20};
}

pw::options wide(const crowded_api& shop, std::size_t concurrency = 8) {
    pw::options settings = shop.remote.options();
    settings.concurrency = concurrency;
    return settings;
}

/// Each way in which changes are read side by side.
pw::http_source changes_by(const std::string& shape, const pw::any_transport& http) {
    return shape == "locco" ? locco_at(http, 20).changes("employees") : lists_at(http).changes(shape);
}

TEST_SUITE("threads") {

    TEST_CASE("a blocking transport is called from several threads only under `concurrency`") {
        crowded_api shop({.rows = 150});
        overlap_meter meter(std::ref(shop));
        const auto list = lists_at(meter).offsets();
        const std::string serial = keys(pw::rows(list));
        CHECK((meter.threads() == std::set{std::this_thread::get_id()}));

        pw::options settings = wide(shop, 4);
        settings.observer = [reader = std::this_thread::get_id()](const pw::event&) {
            CHECK((std::this_thread::get_id() == reader));
        };
        CHECK(keys(pw::rows(list, settings)) == serial);
        CHECK((meter.widest() > 1 && meter.widest() <= 4));
        CHECK(meter.threads().size() <= 5);
    }

    TEST_CASE("positions that are read ahead among writers are proven, and lose no row") {
        for (const bool numbered : {false, true}) {
            crowded_api shop({.rows = 1000, .busy = true});
            const auto all =
                pw::rows(numbered ? lists_at(shop).pages() : lists_at(shop).offsets(), wide(shop));
            std::set<std::string> seen;
            for (const pw::row& each : all)
                seen.emplace(each.key());
            INFO(all.report().reason);
            CHECK(shop.missed(seen) == 0);
            CHECK(all.report().completeness == pw::completeness::proven);
            CHECK(all.report().serial_because.empty());
        }
    }

    TEST_CASE("a wide sync and reconcile among writers and faults lose nothing, and remove no live row") {
        for (const std::string shape : {"locco", "oldest", "newest", "created"}) {
            CAPTURE(shape);
            crowded_api shop({.rows = 1500, .busy = true});
            shop.remote.set({}, {.cut_body = 0.01, .lost_reply = 0.02});
            const auto source = changes_by(shape, shop);
            pw::memory_store db;
            pw::options settings = wide(shop);
            std::vector<std::string> removed;
            settings.observer = [&removed](const pw::event& what) {
                if (what.kind == pw::event_kind::removed)
                    removed.emplace_back(what.text);
            };
            CHECK(pw::sync(source, db, settings).serial_because.empty());
            CHECK(shop.missed(db.snapshot(source.stream())) == 0);
            pw::reconcile(source, db, {}, settings);
            for (const std::string& key : removed)
                CHECK(shop.remote.table().find(*pw::testing::record::id_of(key)) == nullptr);
            shop.settle();
            pw::sync(source, db, settings);
            CHECK(shop.remote.lost(db.snapshot(source.stream())) == 0);
            pw::reconcile(source, db, {}, settings);
            if (shape != "newest") // There an edit can jump behind the reader.
                CHECK(db.snapshot(source.stream()).size() == shop.remote.table().size());
        }
    }

    TEST_CASE("`limit` fetches at most a width more than it needs") {
        crowded_api shop({.rows = 1000});
        const auto requests_for = [&shop](const pw::http_source& source, std::size_t concurrency) {
            const std::uint64_t before = shop.remote.requests();
            CHECK(std::ranges::distance(pw::rows(source, wide(shop, concurrency)) | pw::limit(90)) == 90);
            return shop.remote.requests() - before;
        };
        for (const pw::http_source& source : {lists_at(shop).offsets(), lists_at(shop).changes("oldest")})
            CHECK(requests_for(source, 8) <= requests_for(source, 1) + 8);
    }

    TEST_CASE("a walk that cannot be split says why") {
        crowded_api shop({.rows = 100});
        pw::memory_store db;
        CHECK(contains(pw::sync(lists_at(shop).chain(), db, wide(shop)).serial_because, "`since`"));
        CHECK(pw::sync(lists_at(shop).chain(), db).serial_because.empty());
        feed api;
        CHECK(contains(pw::sync(api.last(items("a")).changes(), db, {.concurrency = 2}).serial_because,
                       "token"));
        is_error(failure([&] { return pw::sync(api.changes(), db, {.concurrency = 0}); }),
                 error_kind::bad_setting, "concurrency");
    }

    TEST_CASE("an error that was read ahead comes after the rows before it") {
        crowded_api shop({.rows = 400});
        const auto list = lists_at([&shop](const pw::request& question) {
                              const std::string offset =
                                  pw::testing::query_value(question, "offset").value_or("0");
                              return std::stoi(offset) > 200 ? pw::response{.status = 403} : shop(question);
                          }).offsets();
        std::size_t count = 0;
        is_error(failure([&] {
                     for ([[maybe_unused]] const pw::row& each : pw::rows(list, wide(shop)))
                         ++count;
                 }),
                 error_kind::denied);
        CHECK(count >= 200);
    }

    TEST_CASE("cancelling, or dropping the range, ends the requests in flight") {
        crowded_api shop({.rows = 400});
        std::atomic<int> stuck = 0;
        const pw::options settings = wide(shop);
        bool cancels = false;
        const auto list =
            lists_at([&](const pw::request& question) {
                if (std::stoi(pw::testing::query_value(question, "offset").value_or("0")) > 60) {
                    if (++stuck == 3 && cancels)
                        settings.cancel.cancel();
                    question.cancel.wait_for(1h);
                    --stuck;
                }
                return shop(question);
            }).offsets();
        CHECK(std::ranges::distance(pw::rows(list, settings) | std::views::take(50)) == 50);
        CHECK(stuck == 0);
        cancels = true;
        is_error(failure([&] { return keys(pw::rows(list, settings)); }), error_kind::cancelled);
        CHECK(stuck == 0);
    }

    TEST_CASE("the body of a wide loop can use the same quota") {
        crowded_api shop({.rows = 400});
        const auto lists = lists_at(shop, {.budget = pw::quota{{4, 1s}}});
        for ([[maybe_unused]] const auto page : pw::pages(lists.offsets(), wide(shop))) {
            shop.remote.clock().advance(2s);
            const auto inner = pw::rows(lists.parents(), shop.remote.options());
            CHECK(keys(inner).empty());
            CHECK(inner.report().waited < 3s); // And not until the outer requests time out.
        }
    }
}

TEST_CASE("slices keep one checkpoint, so a crash at any point loses nothing") {
    for (const std::string shape : {"locco", "oldest", "newest", "created"}) {
        bool resumed_midway = false;
        for (const std::uint64_t crash_at : {4U, 15U, 30U, 45U}) {
            CAPTURE(shape);
            CAPTURE(crash_at);
            crowded_api shop({.rows = 1000, .busy = true, .seed = crash_at});
            virtual_network network(shop.remote.clock(), [&](const pw::request& question) {
                if (shop.remote.requests() == crash_at) {
                    shop(question);
                    throw pw::testing::crash();
                }
                return shop(question);
            });
            const auto source = changes_by(shape, {});
            pw::memory_store db;
            const auto run = [&] {
                network.drop_all();
                pw::http_sync job(source, db, network.options(8));
                network.run(job);
            };
            CHECK_THROWS_AS(run(), pw::testing::crash);
            resumed_midway = resumed_midway || db.load(source.stream());
            run();
            CHECK(network.widest() == 8);
            shop.settle();
            run();
            CHECK(shop.remote.lost(db.snapshot(source.stream())) == 0);
            CHECK(db.streams().size() == 1);
        }
        CHECK(resumed_midway == (shape == "locco" || shape == "oldest"));
    }
}

TEST_CASE("more in flight than there are pages wastes no more than that width") {
    for (const bool has_total : {true, false}) {
        const auto requests_with = [has_total](std::size_t width) {
            crowded_api shop({.rows = 4000});
            virtual_network network(shop.remote.clock(), std::ref(shop));
            pw::memory_store db;
            pw::http_sync job(has_total ? lists_at({}).offsets() : lists_at({}).links(), db,
                              network.options(width));
            network.run(job);
            CHECK(job.report().written == 4000);
            CHECK(job.report().completeness == pw::completeness::proven);
            return network.widths.size();
        };
        CHECK(requests_with(1024) <= requests_with(1) + 1024);
    }
}

TEST_CASE("a quota holds across all requests in flight") {
    const std::vector<pw::quota_window> windows{{10, 1s}};
    server remote({.rows = 1000, .latency = {}, .quota = windows});
    virtual_network network(remote.clock(), std::ref(remote));
    pw::memory_store db;
    pw::http_sync job(locco_at({}, 20, {.budget = pw::quota(windows)}).changes("employees"), db,
                      network.options(16));
    network.run(job);
    CHECK(job.report().written == 1000);
    CHECK(network.widest() > 5);
    CHECK(remote.throttled() == 0);
}

TEST_CASE("a 429 or a 503 halves the width, which then recovers") {
    for (const int status : {429, 503}) {
        crowded_api shop({.rows = 4000});
        std::size_t served = 0;
        virtual_network network(shop.remote.clock(), [&](const pw::request& question) {
            ++served;
            const bool overloaded = served > 40 && served <= 43;
            return overloaded ? pw::response{.status = status} : shop(question);
        });
        pw::memory_store db;
        pw::http_sync job(lists_at({}, {.retry = {.first_delay = 10ms}}).offsets(), db, network.options(8));
        network.run(job);
        const auto widest = [&](std::ptrdiff_t from, std::ptrdiff_t to) {
            return *std::max_element(network.widths.begin() + from, network.widths.begin() + to);
        };
        CHECK(widest(0, 40) == 8);
        CHECK(widest(50, 55) <= 6);
        CHECK(widest(100, 200) == 8);
        CHECK(job.report().retries == 3);
        CHECK(job.report().written == 4000);
    }
}

TEST_CASE("behind a reply that does not come, at most twice the width of pages is held") {
    crowded_api shop({.rows = 2000});
    pw::http_walk walk(lists_at({}).offsets(), {}, wide(shop));
    std::size_t asked = 0;
    for (pw::need wanted = walk.next(); wanted != pw::need::reply; wanted = walk.next()) {
        REQUIRE((wanted == pw::need::request || wanted == pw::need::batch));
        if (wanted == pw::need::request && ++asked != 5)
            walk.receive(walk.ticket(), shop(walk.request()));
    }
    CHECK(asked > 4 + 8);
    CHECK(asked <= 4 + 16);
}

} // namespace
} // namespace concurrency_test
