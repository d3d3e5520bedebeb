#include "support/check.hpp"

#include <pagewalk/describe/description.hpp>

#include <fstream>
#include <functional>
#include <map>
#include <sstream>

namespace serve_test {

struct item {
    std::int64_t id = 0;
    std::string title;
};

} // namespace serve_test

template <>
struct pagewalk::json_traits<serve_test::item> {
    using item = serve_test::item;
    static mapping<item> members() { return {member("/id", &item::id), member("/title", &item::title)}; }
};

namespace serve_test {
namespace {

using namespace check;
using namespace pagewalk;

const testing::server_settings busy{
    .rows = 60,
    .writers = {.edits = 1, .inserts = 1, .deletes = 1, .slowest_commit = 1s},
    .faults = {.gateway = 0.03, .cut_body = 0.03, .lost_reply = 0.03, .crash = 0.03}};

const auto updated = [] { return timestamp("/meta/at"); };
const by_token tokens({.next = "/next", .param = "after", .size_param = "n", .size = 20});

using style = std::function<http_source(const api&)>;

/// The lists of one group of styles, by name.
using styles = std::map<std::string, style>;

styles listings() {
    const auto plain = [](const endpoint& where, const auto& steer) -> style {
        return [=](const api& it) { return it.list(where, steer); };
    };
    const endpoint usual{.path = "r", .rows = "/rows"};
    return {
        {"pages", plain({.path = "r", .rows = "/rows", .total = "/total", .pages = "/pages"},
                        by_page({.size_param = "n", .size = 20, .size_echo = "/size", .from_zero = true}))},
        {"range", plain({.path = "r", .total = field::header("Content-Range")},
                        by_offset({.param = param::header("Range").spelled("items={}-{last}"), .size = 20}))},
        {"query language",
         plain({.path = "r", .query = {{"q", "select *"}}, .rows = "/rows", .remaining = "/left"},
               by_offset({.param = param("q").spelled("start {+1} max {size}", " "), .size = 20}))},
        {"path", plain({.path = "r/p{page}.json", .rows = "/rows", .last = {"/done"}},
                       by_page({.param = param::path("page"), .size = 20}))},
        {"link header", plain({.path = "r", .json_lines = true}, by_link({.size_param = "n", .size = 20}))},
        {"link", plain({.path = "r", .rows = "/data", .key = {"/type", "/id"}},
                       by_link({.next = "/links/next", .size = 20}))},
        {"graphql", plain({.path = "graphql",
                           .body = R"({"query":"q"})",
                           .rows = "/data/edges",
                           .each = "/node",
                           .more = "/data/info/more"},
                          by_token({.next = "/data/info/end",
                                    .param = param::body("/variables/at"),
                                    .size_param = param::body("/variables/n"),
                                    .size = 20}))},
        {"form", plain({.path = "r", .body = "{}", .rows = "/rows", .form = true},
                       by_token({.next = field::header("X-Next"), .param = param::body("/at"), .size = 20}))},
        {"members", plain({.path = "r", .rows = "/groups/*/rows"},
                          by_token({.next = "/continue", .param = param::members(), .size = 20}))},
        {"later path",
         plain(usual,
               by_token({.next = "/next", .param = param::body("/at"), .size = 20, .later_path = "r/more"}))},
        {"zero token", plain({.path = "r", .rows = "/rows", .last = {"/next", "0"}},
                             by_token({.next = "/next", .param = "at", .size = 20, .first = "0"}))},
        {"until empty",
         plain(usual, by_token({.next = "/next", .param = "at", .size = 20, .until_empty = true}))},
        {"last key", plain(usual, by_last_key({.param = "after", .size_param = "n", .size = 20}))},
        {"inclusive key",
         plain(usual, by_last_key({.param = "from", .last = "/serial", .size = 20, .inclusive = true}))},
        {"whole", plain(usual, single_page())}};
}

styles feeds() {
    const endpoint filtered{.path = "r", .rows = "/rows", .since = "since", .removed = {"/state", "gone"}};
    const endpoint feed{.path = "r", .rows = "/rows", .removed = {"/deleted"}};
    const by_page numbers({.size_param = "n", .size = 20});
    const by_durable_token durable({.next = "/next", .param = "after", .size = 20});
    return {{"reanchor",
             [=](const api& it) {
                 return changes(it.list(filtered, reanchor(numbers), oldest_first(updated())), newest_seen());
             }},
            {"newest first",
             [=](const api& it) {
                 return changes(it.list(filtered, tokens, newest_first(updated())), newest_seen());
             }},
            {"keyset",
             [=](const api& it) {
                 const by_keyset keys({.parts = {{"/meta/at", "at"}, {"/id", "id"}}, .size = 20});
                 return changes(it.list(filtered, keys, oldest_first(updated())), newest_seen());
             }},
            {"epoch",
             [=](const api& it) {
                 endpoint where = filtered;
                 where.since = param("filter").spelled("at gt {}", " and ");
                 where.until = param("filter").spelled("at lt {}", " and ");
                 where.bounds.inclusive = false;
                 return changes(it.list(where, tokens, timestamp("/at", {time_unit::epoch_seconds})),
                                newest_seen());
             }},
            {"pattern",
             [=](const api& it) {
                 const auto local = timestamp("/at", {.zone = 90min, .pattern = "%d.%m.%Y %H:%M"});
                 return changes(it.list(filtered, tokens, oldest_first(local)), newest_seen());
             }},
            {"sequence",
             [=](const api& it) {
                 return changes(it.list(filtered, tokens, oldest_first(sequence("/seq"))),
                                highest_seen({.margin = 20}));
             }},
            {"server mark",
             [=](const api& it) {
                 return changes(it.list(filtered, tokens, updated()), server_mark({.at = "/from"}));
             }},
            {"durable", [=](const api& it) { return changes(it.list(feed, durable), durable_cursor()); }},
            {"durable by time",
             [=](const api& it) {
                 return changes(it.list(feed, durable, oldest_first(updated())), durable_cursor());
             }},
            {"sync token",
             [=](const api& it) {
                 return changes(it.list({.path = "r", .rows = "/rows", .removed_rows = "/gone"}, tokens),
                                sync_token({.at = "/sync", .param = "sync"}));
             }},
            {"delta link", [=](const api& it) {
                 return changes(it.list(feed, by_link({.next = "/next", .size = 20})),
                                sync_token({.at = "/delta"}));
             }}};
}

http_source served(testing::server& server, const style& make) {
    http_source list = make(api(server, {.base_url = base_url}));
    server.serve(list);
    return list;
}

TEST_CASE("the simulated server pages as a list's endpoint and cursor describe") {
    for (const auto& each : listings()) {
        INFO(each.first);
        testing::server server({.rows = 60});
        const http_source list = served(server, each.second);
        memory_store mirror;
        const report done = pagewalk::sync(list, mirror, server.options());
        CHECK(done.rows == 60);
        CHECK(done.requests >= (each.first == "whole" ? 1 : 3));
        CHECK(done.requests <= 7);
        CHECK(server.lost(mirror.snapshot(list.stream())) == 0);
    }
}

TEST_CASE(
    "the simulated server gives each kind of feed its changes and tombstones, with writers and faults") {
    for (const auto& each : feeds()) {
        INFO(each.first);
        testing::server server(busy);
        const http_source list = served(server, each.second);
        memory_store mirror;
        server.exercise([&] { return pagewalk::sync(list, mirror, server.options()); }, 4);
        CHECK(server.lost(mirror.snapshot(list.stream())) == 0);
        CHECK(server.table().removed().size() > 3);
        CHECK(server.surplus(mirror.snapshot(list.stream())) == 0);

        server.settle();
        pagewalk::sync(list, mirror, server.options());
        server.table().edit(server.table().by_change().front());
        CHECK(server.lost(mirror.snapshot(list.stream())) == 1);
        server.settle();
        const report last = pagewalk::sync(list, mirror, server.options());
        CHECK(last.written == 1);
        CHECK(last.rows < 30);
    }
}

TEST_CASE("the simulated server serves the lists of the shipped descriptions") {
    for (const std::string api : {"couchdb", "datasette", "drf", "elasticsearch", "etcd", "gitea", "github",
                                  "google", "graph", "json_api", "json_server", "relay", "slack", "stripe"}) {
        std::ostringstream text;
        text << std::ifstream("../examples/descriptions/" + api + ".json").rdbuf();
        testing::server server({.rows = 25, .max_page_size = 10});
        const description lists(text.str(), server, {.environment = [](const std::string& name) {
                                    return name.ends_with("_URL") ? base_url : "secret";
                                }});
        for (const std::string& name : lists.names()) {
            if (!lists.parent(name).empty())
                continue;
            INFO(api, " ", name);
            const http_source list = lists.source(name);
            server.serve(list);
            memory_store mirror;
            server.exercise(
                [&] {
                    pagewalk::sync(list, mirror, server.options());
                    CHECK(server.lost(mirror.snapshot(list.stream())) == 0);
                    server.table().edit(server.table().by_change().front());
                },
                1);
        }
    }
}

enum class flaw : std::uint8_t { none, saves_first, never_updates, never_removes };

/// The rows that a sink with this flaw has lost, and those that it should not have.
std::pair<std::size_t, std::size_t> harm_of(flaw which) {
    testing::server server({.rows = 200, .writers = {.edits = 1, .deletes = 1}, .faults = {.crash = 0.2}});
    const http_source list = feeds().at("durable")(api(server, {.base_url = base_url}));
    server.serve(list, [](const testing::record& row) {
        return R"({"id":0,"title":"v)" + std::to_string(row.revision) + "\"}";
    });
    std::map<std::string, item> table;
    std::optional<checkpoint> saved;
    const unsigned cut_short = server.exercise([&] {
        for (const auto& batch : batches(list, saved, server.options())) {
            if (which == flaw::saves_first && batch.checkpoint())
                saved = batch.checkpoint();
            server.maybe_crash();
            for (const std::string& key : batch.removals())
                table.erase(which == flaw::never_removes ? "" : key);
            for (const item& each : batch.upserts() | as<item>()) {
                if (const auto [at, is_new] = table.emplace(std::to_string(each.id), each);
                    which != flaw::never_updates)
                    at->second = each;
            }
            if (batch.checkpoint())
                saved = batch.checkpoint();
        }
    });
    CHECK(cut_short > 3);
    return {server.lost(table), server.surplus(table)};
}

TEST_CASE("a sink that loses rows is caught, and a sound one passes") {
    CHECK(harm_of(flaw::none) == std::pair<std::size_t, std::size_t>(0, 0));
    CHECK(harm_of(flaw::saves_first).first > 0);
    CHECK(harm_of(flaw::never_updates).first > 0);
    CHECK(harm_of(flaw::never_removes).second > 0);
}

TEST_CASE("a sink's loss is caught whatever the seed, though a margin reads recent rows again") {
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
        for (const bool saves_first : {false, true}) {
            testing::server server(
                {.rows = 100, .writers = {.edits = 1, .inserts = 1}, .faults = {.crash = 0.2}, .seed = seed});
            const http_source list = served(server, [](const api& it) {
                return changes(
                    it.list({.path = "r", .rows = "/rows", .since = "from"}, tokens, oldest_first(updated())),
                    newest_seen());
            });
            std::map<std::string, std::string> table;
            std::optional<checkpoint> saved;
            server.exercise([&] {
                for (const auto& batch : batches(list, saved, server.options())) {
                    saved = saves_first && batch.checkpoint() ? batch.checkpoint() : saved;
                    server.maybe_crash();
                    for (const row& each : batch.upserts())
                        table[std::string(each.key())] = each.json();
                    saved = batch.checkpoint() ? batch.checkpoint() : saved;
                }
            });
            CHECK((server.lost(table) > 0) == saves_first);
        }
    }
}

TEST_CASE("a mirror of structs in which no edit shows is not passed") {
    testing::server server({.rows = 20, .writers = {.edits = 1}});
    const http_source list = feeds().at("durable")(api(server, {.base_url = base_url}));
    server.serve(list, [](const testing::record&) { return R"({"id":0,"title":"same"})"; });
    memory_store mirror;
    server.exercise([&] { return pagewalk::sync(list, mirror, server.options()); }, 2);
    is_error(failure([&] { return server.lost(mirror.snapshot<item>(list.stream())); }),
             error_kind::bad_setting, "no edit shows");
}

TEST_CASE("the simulated server gives rows by id, so that reconcile removes what is gone") {
    testing::server server({.rows = 30});
    const http_source list = served(server, [](const api& it) {
        return it.list({.path = "r/",
                        .rows = "/rows",
                        .stable_order = true,
                        .item = {.row = "/one", .absent_is_deleted = true}},
                       tokens);
    });
    memory_store mirror;
    pagewalk::sync(list, mirror, server.options());
    const testing::record gone = server.table().at(3);
    CHECK(fetch(list, server.key(gone), server.options()).value().json() == server.json(gone));
    server.table().remove(3);
    CHECK(!fetch(list, server.key(gone), server.options()));
    CHECK(server.surplus(mirror.snapshot(list.stream())) == 1);
    CHECK(reconcile(list, mirror, {}, server.options()).walk.removed == 1);
}

TEST_CASE("the simulated server enforces a list's caps and its own page size") {
    testing::server server({.rows = 100, .max_page_size = 10});
    endpoint where{.path = "r", .rows = "/rows", .since = "from", .until = "to", .cap = {.rows = 30}};
    SUBCASE("on rows") {}
    SUBCASE("on time") {
        where.cap = {.span = std::chrono::days(30)};
        where.bounds.earliest = server.clock().now() - std::chrono::days(100);
    }
    const http_source list = served(server, [&](const api& it) {
        return it.list(where, by_offset({.size_param = "n"}), oldest_first(updated()));
    });
    const response unbounded = server({.url = base_url + "/r?offset=30"});
    CHECK(!contains(unbounded.body, "meta"));
    memory_store mirror;
    CHECK(pagewalk::sync(list, mirror, server.options()).requests > 10);
    CHECK(server.lost(mirror.snapshot(list.stream())) == 0);
}

struct own_cursor : single_page {};

TEST_CASE("the simulated server says what it cannot serve") {
    testing::server server;
    const api shop(server, {.base_url = base_url});
    const auto is_refused = [&](const http_source& list, const std::string& fields, std::string_view words) {
        is_error(failure([&] { server.serve(list, [&](const testing::record&) { return fields; }); }),
                 error_kind::bad_setting, words);
    };
    const auto same = [](std::string_view body, std::string_view) { return std::string(body); };
    is_refused(shop.list({.path = "r"}, own_cursor()), "{}", "only the shipped cursors");
    is_refused(shop.list({.path = "r", .decoder = same}, single_page()), "{}", "only JSON");
    is_refused(shop.list({.path = "r", .key = ""}, single_page()), "{}", "needs a key");
    is_refused(shop.list({.path = "r"}, single_page()), "{", "must be a JSON object");
    is_refused(shop.list({.path = "r"}, single_page()), "[]", "must be a JSON object");
}

TEST_CASE("exercise lets an error through that another run would not mend") {
    testing::server server;
    is_error(failure([&] { return server.exercise([] { throw error(error_kind::denied, "no"); }); }),
             error_kind::denied);
}

} // namespace
} // namespace serve_test
