#include "support/crowded_api.hpp"
#include "support/loopback.hpp"
#include "support/overlap_meter.hpp"
#include "support/vendors.hpp"

#include <pagewalk/http/curl.hpp>
#include <pagewalk/sync/asio.hpp>

#include <asio/io_context.hpp>
#include <asio/thread_pool.hpp>

namespace asio_test {
namespace {

using namespace check;
namespace pw = pagewalk;

struct service {
    crowded_api shop{{.rows = 300}};
    pw::http_source source = locco_at({}, 20, {.retry = {.first_delay = 1ms}}).changes("employees");
    pw::memory_store<> db;
    asio::io_context loop;
    asio::cancellation_signal abort;
    std::size_t in_flight = 0;
    std::size_t widest = 0;
    /// Gives each request's latency, or throws.
    std::function<pw::duration()> latency = [] { return 1ms; };

    asio::awaitable<pw::response> serve(const pw::request& question) {
        asio::steady_timer timer(loop, latency());
        widest = std::max(widest, ++in_flight);
        std::error_code aborted;
        co_await timer.async_wait(asio::redirect_error(asio::use_awaitable, aborted));
        --in_flight;
        if (aborted)
            throw std::system_error(aborted);
        co_return shop(question);
    }

    auto http() {
        return [this](const pw::request& question) { return serve(question); };
    }

    template <class Result>
    Result run(asio::awaitable<Result> work) {
        Result result;
        std::exception_ptr thrown;
        asio::co_spawn(
            loop, std::move(work),
            asio::bind_cancellation_slot(abort.slot(), [&](std::exception_ptr failure, Result given) {
                CHECK(in_flight == 0);
                thrown = std::move(failure);
                result = std::move(given);
            }));
        loop.restart();
        loop.run();
        if (thrown)
            std::rethrow_exception(thrown);
        return result;
    }

    asio::awaitable<pw::report> sync_with_defaults() {
        co_return co_await pw::async_sync(source, http(), db);
    }
};

TEST_CASE_FIXTURE(service, "a sync or a reconcile is one co_await") {
    CHECK(run(sync_with_defaults()).written == 300);
    CHECK(widest == 1);
    shop.remote.table().remove(0);
    shop.settle(); // No row is so new that the reconcile must wait for a replica.
    CHECK(run(pw::async_reconcile(source, http(), db, {}, {.concurrency = 4})).walk.removed == 1);
    CHECK(widest == 4);
}

TEST_CASE_FIXTURE(service, "async_walk gives its batches to a function or a coroutine") {
    std::size_t rows = 0;
    std::optional<pw::checkpoint> saved;
    const auto take = [&](pw::batch<>& changes) {
        rows += changes.upserts().size();
        saved = changes.checkpoint() ? changes.checkpoint() : saved;
    };
    const auto take_slowly = [&](pw::batch<>& changes) -> asio::awaitable<void> {
        asio::steady_timer timer(loop, 1ms);
        co_await timer.async_wait(asio::use_awaitable);
        take(changes);
    };
    CHECK(run(pw::async_walk(source, http(), take_slowly, saved, {.concurrency = 4})).rows == 300);
    CHECK(rows == 300);
    REQUIRE(saved);
    const pw::report again = run(pw::async_walk(source, http(), take, saved));
    CHECK(again.rows == rows - 300);
    CHECK(rows < 400);
}

TEST_CASE_FIXTURE(service, "a coroutine's system_error is retried, and anything else ends the sync") {
    int calls = 0;
    latency = [&calls]() -> pw::duration {
        if (++calls == 2)
            throw std::system_error(std::make_error_code(std::errc::connection_reset));
        if (calls == 9)
            throw pw::testing::crash();
        return 1ms;
    };
    CHECK_THROWS_AS(run(pw::async_sync(source, http(), db, {.concurrency = 4})), pw::testing::crash);
    CHECK(run(pw::async_sync(source, http(), db)).completeness == pw::completeness::proven);
    CHECK(db.size(source.stream()) == 300);
}

TEST_CASE_FIXTURE(service, "a cancellation ends the requests, keeps the pages and frees the lease") {
    for (const std::size_t width : {1U, 4U}) {
        for (const bool through_asio : {true, false}) {
            db.drop(source.stream());
            const pw::options settings{.concurrency = width};
            int calls = 0;
            latency = [&]() -> pw::duration {
                if (++calls == 3)
                    asio::post(loop, [&] {
                        through_asio ? abort.emit(asio::cancellation_type::terminal)
                                     : settings.cancel.cancel();
                    });
                return calls < 3 ? pw::duration(1ms) : 1h;
            };
            const pw::error problem =
                failure([&] { return run(pw::async_sync(source, http(), db, settings)); });
            is_error(problem, error_kind::cancelled);
            CHECK(problem.details().report.written >= 20);
            CHECK(settings.cancel.cancelled() != through_asio);
            CHECK(static_cast<bool>(db.try_lease(source.stream())));
        }
    }
}

TEST_CASE_FIXTURE(service,
                  "on_threads keeps a blocking transport off the loop" * doctest::test_suite("threads")) {
    overlap_meter meter(std::ref(shop));
    asio::thread_pool pool(4);
    CHECK(run(pw::async_sync(source, pw::on_threads(pool.get_executor(), meter), db, {.concurrency = 4}))
              .written == 300);
    CHECK(meter.widest() > 1);
    CHECK(!meter.threads().contains(std::this_thread::get_id()));
    pool.join();
}

asio::awaitable<pw::report> sync_through_curl(const pw::http_source& source, asio::any_io_executor threads,
                                              pw::memory_store<>& db) {
    co_return co_await pw::async_sync(source, pw::on_threads(threads, pw::curl_transport()), db);
}

TEST_CASE_FIXTURE(service, "a transport may be made inside the co_await") {
    const support::loopback server([](const pw::request&) { return ok(R"([{"id":1}])"); });
    asio::thread_pool threads(1);
    const auto list = pw::api({}, {.base_url = server.url()}).list({}, pw::single_page());
    CHECK(run(sync_through_curl(list, threads.get_executor(), db)).written == 1);
}

} // namespace
} // namespace asio_test
