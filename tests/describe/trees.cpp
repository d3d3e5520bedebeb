#include "support/tree_suite.hpp"

#include <pagewalk/store/sqlite.hpp>

#include <barrier>

namespace trees_test {
namespace {

using namespace check;
namespace pw = pagewalk;

/// The error of a run in which some streams fail.
template <class Work>
pw::tree_report partly(Work work) {
    try {
        work();
    } catch (const pw::tree_error& problem) {
        return problem.report();
    }
    throw std::logic_error("no stream failed");
}

TEST_CASE("each row stays under its own parent, whoever has its name") {
    pw::memory_store memory;
    follows_renames(memory);
    pw::sqlite_store file(":memory:");
    follows_renames(file);
}

TEST_CASE("a tree settles after any history of renames, deletions and interruptions") {
    pw::memory_store memory;
    pw::sqlite_store file(":memory:");
    for (unsigned seed = 0; seed < 100; ++seed)
        seed % 5 == 0 ? settles_after_any_history(file, seed) : settles_after_any_history(memory, seed);
}

TEST_CASE_FIXTURE(forge, "the reconcile after a rename is owed until one ends") {
    const int only = add("a", 2, 0);
    pw::sqlite_store db(":memory:");
    pw::sync(lists, db, on_virtual_time());
    repos[only] = {"b", {{++last_id, {}}}};
    hook = [](const std::string& path) {
        return path == "repos/b/issues" ? std::optional(status(403)) : std::nullopt;
    };
    partly([&] { pw::sync(lists, db, on_virtual_time()); });
    hook = nullptr;
    pw::sync(lists, db, on_virtual_time());
    CHECK(mirrored(db) == truth());
}

TEST_CASE_FIXTURE(forge, "a list that is refused is reported, and the others are kept") {
    for (const char* name : {"a", "b", "c", "d", "e"})
        add(name, 3, 0);
    for (const int code : {403, 409}) {
        hook = [code](const std::string& path) {
            return path == "repos/b/issues" ? std::optional(status(code)) : std::nullopt;
        };
        pw::memory_store db;
        const pw::list_report of_issues = partly([&] { pw::sync(lists, db, on_virtual_time()); }).lists.at(1);
        CHECK((of_issues.walk.written == 12 && of_issues.streams == 5 && !of_issues.stopped));
        REQUIRE(of_issues.failures.size() == 1);
        CHECK(of_issues.failures[0].parent_key == "5");
        CHECK(of_issues.failures[0].problem.details().status == code);
    }
}

TEST_CASE_FIXTURE(forge, "a server that has gone is not asked for every list") {
    add("a", 100);
    int asked_for = 0;
    hook = [&asked_for](const std::string& path) -> std::optional<pw::response> {
        if (contains(path, "issues/") && ++asked_for > 0)
            throw pw::error(error_kind::transport, "no route");
        return std::nullopt;
    };
    pw::memory_store db;
    is_error(failure([&] { return pw::sync(lists, db, on_virtual_time()); }), error_kind::transport);
    CHECK(asked_for < 10);
}

TEST_CASE_FIXTURE(forge,
                  "the children of a parent that was never stored go, with or without names for the lists") {
    const auto issues_of = [this](const pw::row& repo) { return described.source("issues", repo.json()); };
    for (const bool named : {true, false}) {
        repos.clear();
        add("a");
        const int brief = add("b");
        pw::memory_store db;
        const auto sync = [&] {
            return named ? pw::sync(lists, db, on_virtual_time()).walk
                         : pw::sync(described.source("repos"), issues_of, db, on_virtual_time());
        };
        sync();
        pw::batch<> gone;
        pw::detail::access::state(gone).stream = described.source("repos").stream();
        pw::detail::access::state(gone).removals = {std::to_string(brief)};
        db.commit(gone, std::nullopt);
        repos.erase(brief);
        CHECK(sync().removed == (named ? 4 : 2));
    }
}

TEST_CASE_FIXTURE(forge, "two functions keep their own lists under the same parents, through a rename") {
    const int only = add("a", 1);
    add("other", 0);
    const pw::api api([this](const pw::request& question) { return answer(question.url); },
                      {.base_url = "https://api.example"});
    pw::memory_store db;
    for (const char* name : {"a", "b"}) {
        repos[only].name = name;
        for (const char* kind : {"issues", "pulls"}) {
            const auto list = [&](const pw::row& repo) {
                return api.list({.path = pw::path("repos", repo.get<std::string>("/name"), kind)},
                                pw::single_page());
            };
            pw::sync(described.source("repos"), list, db, on_virtual_time());
        }
        std::string names;
        for (const pw::stored_stream& each : db.streams())
            names += each.rows == 1 ? each.stream.resource + ' ' : "";
        CHECK(names == pw::detail::cat({"repos/", name, "/issues repos/", name, "/pulls "}));
    }
}

TEST_CASE_FIXTURE(forge, "the removable share is that of all streams of a list") {
    const int only = add("a", 11);
    pw::memory_store db;
    pw::sync(lists, db, on_virtual_time());
    repos[only].held.begin()->second.clear();
    CHECK(pw::reconcile(lists, db, {.removable_share = 0.05}, on_virtual_time()).needs_force);
    CHECK(pw::reconcile(lists, db, {}, on_virtual_time()).walk.removed == 1);
    for (auto& [issue, comments] : repos[only].held)
        comments.clear();
    CHECK(pw::reconcile(lists, db, {}, on_virtual_time()).needs_force);
    CHECK(pw::reconcile(lists, db, {.removable_share = 1}, on_virtual_time()).walk.removed == 10);
    is_error(failure([&] { return pw::reconcile(lists, db, {.removable_share = 2}); }),
             error_kind::bad_setting, "removable_share");
}

TEST_CASE_FIXTURE(forge, "a poller keeps a tree, and a child's failure does not stop it") {
    add("a");
    add("b");
    hook = [](const std::string& path) {
        return path == "repos/b/issues" ? std::optional(status(403)) : std::nullopt;
    };
    pw::memory_store db;
    const pw::options settings = on_virtual_time();
    pw::poller polls(settings);
    polls.add(lists, db);
    std::string failures;
    polls.run([&](const pw::poll_result& result) {
        CHECK((!result.failure && result.lists.size() == 3));
        failures += std::to_string(result.lists[1].failures.size());
        if (!std::exchange(hook, nullptr))
            settings.cancel.cancel();
    });
    CHECK(failures == "10");
    CHECK(mirrored(db) == truth());
}

/// It holds rows, and keeps no links.
struct plain_store {
    pw::memory_store<> held;

    [[nodiscard]] auto load(const pw::stream_id& stream) const { return held.load(stream); }
    auto commit(const pw::batch<>& changes, const std::optional<pw::checkpoint>& expected) {
        return held.commit(changes, expected);
    }
    [[nodiscard]] auto audit(const pw::stream_id& stream) const { return held.audit(stream); }
    [[nodiscard]] auto find(const pw::stream_id& stream, const std::string& key) const {
        return held.find(stream, key);
    }
    void forget_checkpoint(const pw::stream_id& stream) { held.forget_checkpoint(stream); }
};

TEST_CASE_FIXTURE(forge, "a store that keeps no links still follows renames and removals") {
    const int first = add("a");
    const int second = add("b");
    plain_store db;
    const auto require_equal = [&] {
        std::uint64_t rows = 0;
        for (const pw::stored_stream& each : db.held.streams())
            rows += each.rows;
        CHECK(rows == truth().size());
    };
    pw::sync(lists, db, on_virtual_time());
    repos[first].name = "c";
    add("a");
    pw::sync(lists, db, on_virtual_time());
    require_equal();
    repos.erase(second);
    pw::reconcile(lists, db, {}, on_virtual_time());
    require_equal();
}

struct part {
    std::string id;

    [[nodiscard]] const std::string& key() const { return id; }
};

TEST_CASE("a tree may hold rows of your own") {
    const auto list = [](const std::string& name) {
        return pw::source(
            [name](const pw::position&) { return std::vector<part>{{name + "1"}, {name + "2"}}; },
            pw::single_page(), {.stream = {.resource = name}});
    };
    pw::tree<part> lists;
    lists.add("top", list("t"));
    lists.add_under("top", "middle", [&](const pw::lineage<part>& above) { return list(above.parent().id); });
    lists.add_under("middle", "low", [&](const pw::lineage<part>& above) {
        return list(above.of("top").id + above.parent().id);
    });
    pw::memory_store<part> db;
    CHECK(pw::sync(lists, db, {.concurrency = 4}).walk.written == 2 + 4 + 8);
    CHECK(db.find({.resource = "t2t21"}, "t2t212"));
}

TEST_CASE("a tree refuses names that cannot work") {
    pw::tree<> lists;
    const pw::http_source any = whole_list(R"([{"id":1}])");
    const auto lost = [&](const pw::lineage<>& above) {
        return whole_list(std::string(above.of("b").json()));
    };
    lists.add("a", any).add_under("a", "c", lost);
    is_error(failure([&] { return lists.add("a", any); }), error_kind::bad_setting, "other variables");
    is_error(failure([&] { return lists.add_under("b", "d", lost); }), error_kind::bad_setting,
             "no list \"b\"");
    is_error(failure([&] { return pw::sync(lists, pw::memory_store()); }), error_kind::bad_setting,
             "stands above");
}

TEST_SUITE("threads") {
    TEST_CASE("the grandchildren of different parents are in flight together") {
        forge hub;
        for (int i = 0; i < 16; ++i)
            hub.add("r" + std::to_string(i));
        std::barrier together(32); // It hangs unless all 32 are asked for at once.
        const pw::description wide(forge::text, [&](const pw::request& question) {
            if (contains(question.url, "issues/"))
                together.arrive_and_wait();
            return hub.answer(question.url);
        });
        pw::memory_store db;
        pw::sync(wide.lists(), db, {.concurrency = 32});
        CHECK(hub.mirrored(db) == hub.truth());
    }
}

} // namespace
} // namespace trees_test
