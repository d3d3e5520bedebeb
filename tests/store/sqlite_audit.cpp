#include "support/feed.hpp"

#include <pagewalk/store/sqlite.hpp>
#include <pagewalk/testing/make.hpp>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace sqlite_audit_test {
namespace {

using namespace check;
namespace pw = pagewalk;
using pw::detail::combine;

/// Keys that begin alike, hold zero bytes or high ones, or are longer than a chunk.
std::string some_key(std::uint64_t number) {
    std::string key(number % 97 == 0 ? 5000 : number % 3 * 9, 'k');
    for (; number > 0; number /= 4)
        key += std::string_view("\0a\x7F\xD0", 4)[number % 4];
    return key;
}

TEST_CASE("an audit's runs hold exactly the keys that were added, in whatever order they are asked for") {
    for (const char* encoding : {"PRAGMA encoding = 'UTF-8'", "PRAGMA encoding = 'UTF-16'"}) {
        pw::detail::sqlite_connection db(":memory:", {});
        db.run_script(encoding);
        db.run_script(pw::detail::key_run_table);
        pw::detail::seen_keys seen(db, 1);
        pw::detail::seen_keys other(db, 2);
        std::set<std::string> model;
        std::set<std::string> all;
        for (std::uint64_t i = 0; i < 3000; ++i)
            all.insert(some_key(i));
        std::size_t wrong = 0;
        const auto ask = [&](const std::string& key) {
            wrong += seen.contains(key) != model.contains(key) ? 1U : 0U;
        };
        for (std::uint64_t round = 0; round < 40; ++round) {
            for (std::uint64_t i = round == 0 ? 900 : combine(round, 0) % 80; i > 0; --i)
                seen.add(*model.insert(some_key(combine(round, i) % 3000)).first);
            other.add(some_key(round));
            other.write();
            if (round % 5 != 4)
                seen.write();
            for (std::uint64_t i = 0; i < 50; ++i)
                ask(some_key(combine(i, round) % 3000));
            if (round % 8 == 7) {
                for (const std::string& key : all)
                    ask(key);
            }
        }
        CHECK(wrong == 0);
        CHECK(other.contains(some_key(0)));
        auto runs = db.select("SELECT count(DISTINCT run) FROM pagewalk_seen WHERE audit = 1");
        CHECK((runs.next() && runs.number(0) <= 6));
    }
}

TEST_CASE("an audit forgets no key when its table cannot grow") {
    pw::detail::sqlite_connection db(":memory:", {});
    db.run_script(pw::detail::key_run_table);
    pw::detail::seen_keys seen(db, 1);
    for (std::uint64_t i = 0; i < 2000; ++i) {
        seen.add(some_key(i));
        if (i == 999)
            seen.write();
    }
    db.run_script("PRAGMA temp.max_page_count = 1"); // It keeps the pages that it has.
    is_error(failure([&] { seen.write(); }), error_kind::store, "full");
    db.run_script("PRAGMA temp.max_page_count = 100000");
    seen.write();
    std::size_t wrong = 0;
    for (std::uint64_t i = 0; i < 2100; ++i)
        wrong += seen.contains(some_key(i)) != (i < 2000) ? 1U : 0U;
    CHECK(wrong == 0);
}

TEST_CASE("commits that an audit watches do and count what `see` and one commit after another would") {
    const pw::stream_id stream{.api = "watched"};
    const auto some_batch = [&stream](std::uint64_t seed) {
        const auto key = [seed](std::uint64_t i) { return std::to_string(combine(seed, i) % 60); };
        const auto with = [&](std::uint64_t i, const char* field) {
            return pw::testing::make_row(
                pw::detail::cat({R"({"id":")", key(i), "\",\"", field, "\":", seed % 2, "}"}));
        };
        return pw::testing::make_batch({.stream = stream,
                                        .removals = {key(0)},
                                        .upserts = {with(1, "v"), with(2, "v"), with(3, "v")},
                                        .patches = {with(4, "w")}});
    };
    pw::sqlite_store grouped(":memory:");
    pw::sqlite_store single(":memory:");
    for (std::uint64_t round = 0; round < 10; ++round) {
        auto watching = grouped.audit(stream);
        auto seeing = single.audit(stream);
        pw::differences right;
        for (std::uint64_t group = 0; group < 3; ++group) {
            std::vector<pw::batch<>> batches;
            batches.reserve(5);
            for (std::uint64_t i = 0; i < 5; ++i)
                batches.push_back(some_batch(combine(round, (group * 5) + i)));
            const auto results = pw::detail::group_access::commit_all<pw::sqlite_store, pw::row>(
                grouped, batches, std::nullopt, &watching);
            for (std::size_t i = 0; i < batches.size(); ++i) {
                // `see` would compare a row with one that its own batch removes first.
                const auto removed = single.commit(
                    pw::testing::make_batch({.stream = stream, .removals = {batches[i].removals()[0]}}), {});
                const pw::differences found = seeing.see(batches[i]);
                right = {right.missing + found.missing, right.differing + found.differing};
                pw::detail::access::state(batches[i]).removals.clear();
                CHECK(results[i].written == single.commit(batches[i], {}).written);
                CHECK(results[i].removed == removed.removed);
            }
        }
        CHECK(grouped.snapshot(stream) == single.snapshot(stream));
        CHECK(watching.found_in_commits().missing == right.missing);
        CHECK(watching.found_in_commits().differing == right.differing);
        CHECK(watching.unseen("", 100) == seeing.unseen("", 100));
    }
}

TEST_CASE("a reconcile of more keys than an audit keeps in memory finds just the differences") {
    const auto key = [](std::uint64_t i) {
        return pw::detail::to_hex(combine(i, 0)) + std::string(200, 'k');
    };
    feed api;
    // Rows from `first` to `first + 12'000`, of which every `edited`th has changed.
    const auto list = [&](std::uint64_t first, std::uint64_t edited) -> feed& {
        for (std::uint64_t page = 0; page < 40; ++page) {
            std::string rows;
            for (std::uint64_t i = first + (page * 300); i < first + (page * 300) + 300; ++i)
                rows += pw::detail::cat({rows.empty() ? "" : ",", R"({"id":")", key(i), R"(","v":)",
                                         i % edited == 0 ? 2 : 1, "}"});
            page < 39 ? api.more(rows) : api.last(rows);
        }
        return api;
    };
    pw::sqlite_store db(":memory:");
    pw::sync(list(1, UINT64_MAX).list(), db);
    for (const bool dry_run : {true, false}) {
        list(8, 100);
        const auto done = pw::reconcile(list(8, 100).list(), db, {.dry_run = dry_run});
        CHECK((done.missing == 7 && done.differing == 120 && done.surplus == 7));
        CHECK(done.walk.written == (dry_run ? 0 : 127));
        CHECK(done.walk.removed == (dry_run ? 0 : 7));
    }
    CHECK(db.size(api.stream()) == 12'000);
    CHECK((!db.find(api.stream(), key(7)) && db.find(api.stream(), key(8))));
}

} // namespace
} // namespace sqlite_audit_test
