#pragma once

#include "feed.hpp"

#include <pagewalk/sync/detail/commit_group.hpp>
#include <pagewalk/testing/make.hpp>

#include <cstddef>
#include <string>
#include <thread>
#include <utility>
#include <vector>

// What a store that commits in groups must do: the same as if it did not.
namespace group_checks {

using namespace check;
namespace pw = pagewalk;

inline const pw::stream_id grouped{.api = "grouped"};

/// Removals, rows and patches on a few keys, so that they meet.
inline pw::batch<> random_batch(const pw::testing::virtual_clock& dice, int number) {
    const auto key = [&dice] { return "a-long-common-start-" + std::to_string(dice.below(40)); };
    const auto with = [&](const char* field) {
        return pw::testing::make_row(R"({"id":")" + key() + R"(",")" + field +
                                     "\":" + std::to_string(dice.below(2)) + '}');
    };
    pw::testing::batch_contents<> contents{.stream = grouped};
    for (auto left = dice.below(4); left > 0; --left)
        contents.removals.push_back(key());
    for (auto left = 1 + dice.below(8); left > 0; --left)
        contents.upserts.push_back(with("v"));
    for (auto left = dice.below(3); left > 0; --left)
        contents.patches.push_back(with("w"));
    if (dice.below(3) == 0)
        contents.checkpoint = pw::checkpoint(grouped, "test", std::to_string(number));
    return pw::testing::make_batch(std::move(contents));
}

inline pw::batch<> one_row(const std::string& key) {
    return pw::testing::make_batch({.upserts = {pw::testing::make_row(R"({"id":")" + key + "\"}")},
                                    .checkpoint = pw::checkpoint(grouped, "test", key)});
}

/// `refuse(key)` has the database refuse a row with that key.
template <class Store, class Refuse>
void groups(Store& db, Refuse refuse) {
    pw::detail::commit_group<pw::row, Store> group(db, grouped, std::nullopt, {});
    std::string heard;
    const pw::detail::on_commit<pw::row> note =
        [&, home = std::this_thread::get_id()](const pw::batch<>& done, const pw::applied&) {
            CHECK((std::this_thread::get_id() == home));
            CHECK(db.find(grouped, done.upserts().front().key()).has_value());
            heard += done.upserts().front().key();
        };
    const auto add_each = [&](std::string_view keys) {
        std::vector<pw::batch<>> ready;
        for (const char key : keys)
            ready.push_back(one_row({key}));
        for (pw::batch<>& each : ready)
            group.add(each, note);
    };

    SUBCASE("one transaction gives the rows, the checkpoint and the results of many") {
        const pw::testing::virtual_clock dice;
        pw::memory_store model;
        for (int round = 0; round < 10; ++round) {
            std::vector<pw::batch<>> batches;
            batches.reserve(30);
            for (int i = 0; i < 30; ++i)
                batches.push_back(random_batch(dice, (round * 100) + i));
            const auto results =
                pw::detail::group_access::commit_all<Store, pw::row>(db, batches, db.load(grouped));
            for (std::size_t i = 0; i < batches.size(); ++i) {
                const pw::applied expected = model.commit(batches[i], model.load(grouped));
                CHECK(results.at(i).written == expected.written);
                CHECK(results.at(i).removed == expected.removed);
            }
            CHECK(db.snapshot(grouped) == model.snapshot(grouped));
            CHECK(mark(db, grouped) == mark(model, grouped));
        }
    }
    SUBCASE("what a stalled walk has read is committed, and is announced when it goes on") {
        add_each("abcdefgh");
        for (int tries = 0; mark(db, grouped) != "h" && tries < 6000; ++tries)
            std::this_thread::sleep_for(10ms);
        CHECK(held(db, grouped) == "abcdefgh");
        group.flush(note);
        CHECK(heard == "abcdefgh");
        CHECK(group.stored()->mark() == "h");
    }
    SUBCASE("an error after many quick pages first commits them all") {
        feed api;
        for (int page = 1; page <= 20; ++page) {
            api.http.then(ok(
                pw::detail::cat({R"({"rows":[{"id":)", page, R"(}],"more":true,"next":"p)", page, "\"}"})));
        }
        const auto source = pw::changes(
            api.status(403).api().list({.path = "items", .rows = "/rows", .more = "/more"},
                                       pw::by_durable_token({.next = "/next", .param = "cursor"})),
            pw::durable_cursor());
        const pw::error problem = failure([&] { return pw::sync(source, db); });
        is_error(problem, error_kind::denied);
        CHECK(problem.details().report.written == 20);
        CHECK(db.snapshot(source.stream()).size() == 20);
        CHECK(mark(db, source.stream()) == "p20");
    }
    SUBCASE("a row that is refused costs only the batches from its own on") {
        refuse("f");
        is_error(failure([&] {
                     add_each("abcdefgh");
                     group.flush(note);
                 }),
                 error_kind::store);
        group.flush(note);
        is_error(failure([&] { add_each("i"); }), error_kind::store);
        CHECK(held(db, grouped) == "abcde");
        CHECK(heard == "abcde");
        CHECK(mark(db, grouped) == "e");
    }
}

} // namespace group_checks
