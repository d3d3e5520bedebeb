#include "support/vendors.hpp"

#include <map>

namespace testing_server_test {
namespace {

using namespace check;

/// How many rows a sink loses through crashes.
std::size_t lost_by_sink(bool saves_first, std::uint64_t seed) {
    server remote({.rows = 300, .writers = {.edits = 2}, .faults = {.crash = 0.2}, .seed = seed});
    std::map<std::string, std::string> rows;
    std::optional<pagewalk::checkpoint> saved;
    for (int run = 0; run <= 10; ++run) {
        if (run == 10)
            remote.settle();
        try {
            for (const auto& batch :
                 pagewalk::batches(locco_at(remote, 20).changes("employees"), saved, remote.options())) {
                const auto next = batch.checkpoint() ? batch.checkpoint() : saved;
                saved = saves_first ? next : saved;
                remote.maybe_crash();
                for (const auto& row : batch.upserts())
                    rows[std::string(row.key())] = row.json();
                saved = next;
            }
        } catch (const pagewalk::testing::crash&) {
            remote.clock().advance(1s);
        }
    }
    return remote.lost(rows);
}

TEST_CASE("the simulated server catches a sink that saves its checkpoint too early, the same for one seed") {
    CHECK(lost_by_sink(false, 1) == 0);
    CHECK(lost_by_sink(true, 1) > 0);
    CHECK(lost_by_sink(true, 1) == lost_by_sink(true, 1));
}

TEST_CASE("the simulated server shows a slow commit late, under its early timestamp") {
    server remote;
    const pagewalk::instant began = remote.clock().now();
    const auto id = remote.table().insert(1min);
    const auto list = locco_at(remote).list("employees");
    CHECK(!pagewalk::fetch(list, key_for(id)));
    remote.clock().advance(1min);
    CHECK(pagewalk::fetch(list, key_for(id))->version() == pagewalk::version(began));
}

TEST_CASE("the simulated server checks the token, if it has one") {
    server remote({.token = "another"});
    is_error(failure([&] { return keys(pagewalk::rows(locco_at(remote).list("employees"))); }),
             error_kind::denied);
}

} // namespace
} // namespace testing_server_test
