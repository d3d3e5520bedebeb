#pragma once

#include "forge.hpp"

#include <algorithm>
#include <iterator>
#include <random>
#include <string>
#include <utility>

// What every `tree_store` must do for a tree of lists.
namespace check {

template <class Store>
void follows_renames(Store& db) {
    forge hub;
    const int first = hub.add("a");
    const int second = hub.add(std::string(600, 'b'));
    const auto sync = [&] { return pagewalk::sync(hub.lists, db, on_virtual_time()); };
    sync();
    CHECK(hub.mirrored(db) == hub.truth());

    // The newcomer's issues are older than the checkpoint of its name, and it is listed first.
    hub.repos[0] = {"a", {{1, {1000}}}};
    hub.repos[first].name = "c";
    CHECK(sync().walk.written == 2 + 1 + 1);
    CHECK(hub.mirrored(db) == hub.truth());

    std::swap(hub.repos[first].name, hub.repos[second].name);
    CHECK(sync().walk.written == 2);
    CHECK(hub.mirrored(db) == hub.truth());

    // A deleted one keeps its rows until a reconcile, though another has its name.
    std::multiset<std::string> with_deleted = hub.truth();
    hub.repos.erase(first);
    hub.add(std::string(600, 'b'), 1, 0);
    with_deleted.insert({'/' + std::to_string(hub.last_id - 1),
                         pagewalk::detail::cat({"/", hub.last_id - 1, "/", hub.last_id})});
    CHECK(sync().lists.front().walk.unlisted == 1);
    CHECK(hub.mirrored(db) == with_deleted);
    pagewalk::reconcile(hub.lists, db, {}, on_virtual_time());
    CHECK(hub.mirrored(db) == hub.truth());
    for (const pagewalk::stored_stream& each : db.streams())
        CHECK(each.last_run.value().outcome == "done");
}

/// The server changes between any two requests, and runs are cut short. No repository gets back a name that
/// it has had, since no listing could then tell that it had lost it.
template <class Store>
void settles_after_any_history(Store& db, unsigned seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    forge hub;
    std::set<std::pair<int, std::string>> names_had;
    const auto change = [&] {
        for (const auto& [id, repo] : hub.repos)
            names_had.emplace(id, repo.name);
        const std::string name(1, static_cast<char>('a' + (random() % 6)));
        const auto holder = std::find_if(hub.repos.begin(), hub.repos.end(),
                                         [&](const auto& each) { return each.second.name == name; });
        const auto any = std::next(hub.repos.begin(),
                                   hub.repos.empty() ? 0 : static_cast<int>(random() % hub.repos.size()));
        const auto kind = random() % 4;
        if (holder == hub.repos.end() && (kind < 2 || hub.repos.empty()))
            hub.add(name);
        else if (holder == hub.repos.end())
            any->second.name = names_had.contains({any->first, name}) ? any->second.name : name;
        else if (kind == 0)
            hub.repos.erase(holder);
        else if (kind == 1 && !names_had.contains({any->first, name}) &&
                 !names_had.contains({holder->first, any->second.name}))
            std::swap(holder->second.name, any->second.name);
        else if (kind == 2 && !any->second.held.empty())
            any->second.held.erase(any->second.held.begin());
        else
            any->second.held[++hub.last_id] = {100'000 + hub.last_id};
    };
    for (int run = 0; run < 8; ++run) {
        pagewalk::options settings = on_virtual_time();
        auto left = random() % 30;
        hub.hook = [&](const std::string&) {
            if (random() % 4 == 0)
                change();
            if (left-- == 0)
                settings.cancel.cancel();
            return std::nullopt;
        };
        change();
        change();
        try {
            run % 3 == 2 ? pagewalk::reconcile(hub.lists, db, {.force = true}, settings)
                         : pagewalk::sync(hub.lists, db, settings);
        } catch (const pagewalk::error& problem) {
            CHECK_MESSAGE((problem.kind() == error_kind::cancelled || problem.details().status == 404),
                          std::string(problem.what()));
        }
    }
    hub.hook = nullptr;
    pagewalk::sync(hub.lists, db, on_virtual_time());
    pagewalk::sync(hub.lists, db, on_virtual_time());
    const std::multiset<std::string> held = hub.mirrored(db);
    for (const std::string& each : hub.truth())
        CHECK_MESSAGE(held.count(each) == 1, each);
    pagewalk::reconcile(hub.lists, db, {.force = true}, on_virtual_time());
    CHECK(hub.mirrored(db) == hub.truth());
    for (const pagewalk::stored_stream& each : db.streams())
        db.drop(each.stream);
}

/// A `Database` is as in view_suite.hpp.
template <class Database>
void shows_ancestors_and_owners(Database& db) {
    forge hub;
    const int first = hub.add("a", 1);
    hub.add("b", 1);
    for (const char* list : {"repos", "issues", "comments"})
        db.store.define_view(list, hub.described.select(list, db.dialect));
    pagewalk::sync(hub.lists, db.store, on_virtual_time());
    hub.repos[first].name = "z";
    pagewalk::sync(hub.lists, db.store, on_virtual_time());
    CHECK(db.ask("SELECT repo || issue || pagewalk_parent FROM comments WHERE id = 3") == "z22");
    CHECK(db.ask("SELECT count(*) FROM comments") == "2");
    CHECK(db.store.count_misfits(hub.described.select_misfits("comments", db.dialect)).empty());

    const auto mirror = [&db](const std::string& org, const std::string& site,
                              const std::string& states = R"(["open", "shut"])") {
        const pagewalk::description described(
            R"({"variables": {"org": "none", "site": "eu"}, "api": {"base_url": "https://{$site}.example"}, "lists": {
              "tasks": {"for_each": {"state": )" +
                states + R"(}, "cursor": {"single_page": {}},
                        "endpoint": {"path": "{$org}", "query": {"state": "{$state}"}, "filter": "all"},
                        "columns": {"id": "integer", "org": {"variable": "org"}}},
              "notes": {"parent": "tasks", "endpoint": {"path": "users/{/id}/notes"}, "cursor": {"single_page": {}},
                        "columns": {"state": {"of": "tasks", "variable": "state"}}},
              "mine": {"endpoint": {"path": "users/me/notes"}, "cursor": {"single_page": {}}, "columns": {"id": "text"}}}})",
            always(ok(R"([{"id":7}])")), {.variables = {{"org", org}, {"site", site}}});
        for (const std::string& list : described.names())
            db.store.define_view(list, described.select(list, db.dialect));
        pagewalk::sync(described.lists(), db.store, on_virtual_time());
    };
    mirror("o'k", "eu");
    CHECK(db.ask("SELECT count(*) || min(org) FROM tasks") == "2o'k");
    CHECK(db.ask("SELECT count(*) || min(state) FROM notes") == "1open"); // Both parents share the stream.
    mirror("other", "us");
    CHECK(db.ask("SELECT count(*) || max(org) FROM tasks WHERE pagewalk_scope = 'site=us'") == "2other");
    CHECK(db.ask("SELECT count(*) FROM tasks") == "4");
    CHECK(db.ask("SELECT count(*) FROM notes") == "2");
    CHECK(db.ask("SELECT count(*) FROM mine") == "2");
    mirror("\":", "us", R"("shut")");
    CHECK(db.ask("SELECT count(*) FROM tasks") == "3");
}

/// `db` holds the forge's repositories a and b, as one of the samples does.
template <class Database>
void goes_on_from_a_sample(Database& db) {
    forge hub;
    const int first = hub.add("a");
    const int second = hub.add("b");
    const std::multiset<std::string> before = hub.truth();
    hub.repos[first].name = "c";
    hub.repos.erase(second);
    db.store.define_view("comments", hub.described.select("comments", db.dialect));
    CHECK(pagewalk::sync(hub.lists, db.store, on_virtual_time()).lists.at(2).walk.written == 0);
    CHECK(hub.mirrored(db.store) == before);
    CHECK(db.ask("SELECT count(*) || min(repo) || max(repo) FROM comments") == "4bc");
    pagewalk::reconcile(hub.lists.only("repos"), db.store, {}, on_virtual_time());
    CHECK(hub.mirrored(db.store) == hub.truth());
}

} // namespace check
