#include "support/served_list.hpp"

#include <thread>

namespace prefetch_test {
namespace {

using namespace check;

/// Every event of a sync, and how it ended.
std::string transcript(bool ahead, std::size_t closed_at) {
    auto list = six_rows();
    list.closed_at = closed_at;
    const pagewalk::any_source<> source = pagewalk::changes(list.source(), pagewalk::durable_cursor());
    pagewalk::memory_store mirror;
    std::string heard;
    const auto observer = [&heard, reader = std::this_thread::get_id()](const pagewalk::event& what) {
        CHECK(std::this_thread::get_id() == reader);
        heard += std::to_string(static_cast<int>(what.kind)) + std::string(what.text) +
                 std::to_string(what.report.written) + '\n';
    };
    try {
        heard += std::to_string(
            pagewalk::sync(ahead ? source | pagewalk::prefetch() : source, mirror, {.observer = observer})
                .rows);
    } catch (const pagewalk::error& problem) {
        heard += problem.what() + std::to_string(problem.details().report.written);
    }
    return heard + std::to_string(mirror.snapshot(source.stream()).size()) +
           mirror.load(source.stream()).value().mark();
}

TEST_SUITE("threads") {

    TEST_CASE("prefetch: events, checkpoints and errors come as without it") {
        CHECK(transcript(true, SIZE_MAX) == transcript(false, SIZE_MAX));
        CHECK(transcript(true, 2) == transcript(false, 2));
        CHECK(contains(transcript(true, 2), "403"));
    }

    TEST_CASE("prefetch: an error comes after the rows before it") {
        auto list = six_rows();
        list.closed_at = 2;
        auto range = pagewalk::rows(list.source()) | pagewalk::prefetch(4);
        CHECK(list.requests == 0);
        CHECK(keys(range | pagewalk::limit(4)) == "a b c d");
        is_error(failure([&] { return keys(range); }), error_kind::denied);
    }

    TEST_CASE("prefetch: it runs ahead of the reader, by no more than its depth") {
        std::atomic<std::uint64_t> fetched = 0;
        const auto endless = [&fetched](const pagewalk::position&) {
            const std::uint64_t number = ++fetched;
            return pagewalk::page<std::uint64_t>{.rows = {number}, .next = std::to_string(number)};
        };
        {
            auto range = pagewalk::rows(endless) | pagewalk::prefetch(3);
            for (const std::uint64_t number : range | pagewalk::limit(20)) {
                while (fetched < number + 3) // MinGW's `atomic::wait` loses wake-ups.
                    std::this_thread::yield();
                CHECK(fetched == number + 3);
            }
            CHECK(range.position().token == "20");
        }
        CHECK(fetched == 23);
    }

    TEST_CASE("prefetch: cancelling, or dropping the range, ends a wait on its thread") {
        script http{{.status = 503, .headers = {{"Retry-After", "3600"}}}};
        const auto source =
            pagewalk::api(
                http, {.base_url = base_url, .traffic = {.retry = {.max_retry_after = 2h, .max_total = 2h}}})
                .list({}, pagewalk::single_page());
        const pagewalk::cancellation stop;
        const bool by_cancel = [] {
            bool chosen = false;
            SUBCASE("cancel") {
                chosen = true;
            }
            SUBCASE("drop") {}
            return chosen;
        }();
        const auto observer = [&](const pagewalk::event& what) {
            if (what.kind == pagewalk::event_kind::wait && !by_cancel)
                throw pagewalk::error(error_kind::store, "the reader gives up");
            if (what.kind == pagewalk::event_kind::wait)
                stop.cancel();
        };
        const auto problem = failure([&] {
            return keys(pagewalk::rows(source, {.observer = observer, .cancel = stop}) |
                        pagewalk::prefetch());
        });
        is_error(problem, by_cancel ? error_kind::cancelled : error_kind::store);
        CHECK(http.requests().size() == 1);
    }
}

} // namespace
} // namespace prefetch_test
