// Shows that a sink of your own loses no row of your own API, with writers at work, faults and crashes.
// [program]
#include <pagewalk/pagewalk.hpp>
#include <pagewalk/testing/server.hpp>

#include <iostream>
#include <map>

namespace {

pagewalk::http_source order_changes(pagewalk::any_transport http) {
    const pagewalk::api shop(std::move(http), {.base_url = "https://shop.example"});
    const auto orders = shop.list({.path = "orders", .rows = "/items", .since = "changed_since"},
                                  pagewalk::by_token({.next = "/next", .param = "after"}),
                                  pagewalk::oldest_first(pagewalk::timestamp("/changed")));
    return pagewalk::changes(orders, pagewalk::newest_seen());
}

struct sink {
    std::map<std::string, std::string> table;
    std::optional<pagewalk::checkpoint> saved;

    void apply(const pagewalk::batch<>& changes) {
        for (const pagewalk::row& row : changes.upserts())
            table[std::string(row.key())] = row.json();
        if (changes.checkpoint())
            saved = changes.checkpoint();
    }
};

} // namespace

int main() {
    // [proof]
    pagewalk::testing::server server(
        {.rows = 500, .writers = {.edits = 3, .inserts = 1}, .faults = {.cut_body = 0.05, .crash = 0.1}});
    const pagewalk::http_source orders = order_changes(server);
    server.serve(orders);
    sink mine;
    server.exercise([&] {
        for (const auto& batch : pagewalk::batches(orders, mine.saved, server.options()))
            mine.apply(batch);
    });
    std::cout << server.lost(mine.table) << " of " << server.table().size() << " rows lost\n";
    // [/proof]
    return server.lost(mine.table) == 0 ? 0 : 1;
}
// [/program]
