// Repositories, their issues and each issue's comments, kept as one tree.

#include <pagewalk/pagewalk.hpp>

#include <iostream>
#include <string>

int main() {
    const auto stand_in = [](const pagewalk::request& /*any*/) {
        return pagewalk::response{.body = R"([{"id": 1, "name": "tools"}, {"id": 2, "name": "site"}])"};
    };
    const pagewalk::api api(stand_in, {.base_url = "https://forge.example"});
    pagewalk::memory_store db;

    // [tree]
    const auto at = [&](const auto&... steps) {
        return api.list({.path = pagewalk::path(steps...)}, pagewalk::single_page());
    };
    pagewalk::tree<> lists;
    lists.add("repos", at("repos"));
    lists.add_under("repos", "issues", [&](const pagewalk::lineage<>& above) {
        return at("repos", above.parent().get<std::string>("/name"), "issues");
    });
    lists.add_under("issues", "comments", [&](const pagewalk::lineage<>& above) {
        return at("repos", above.of("repos").get<std::string>("/name"), "issues", above.parent().key());
    });
    const pagewalk::tree_report done = pagewalk::sync(lists, db, {.concurrency = 8});
    // [/tree]

    for (const pagewalk::list_report& each : done.lists)
        std::cout << each.name << ": " << each.walk.written << " rows in " << each.streams << " streams\n";
    return done.walk.written == 2 + 4 + 8 ? 0 : 1;
}
