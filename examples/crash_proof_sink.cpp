// Proves that a sink of your own loses no row, wherever the process dies.
#include <pagewalk/apis/locco.hpp>
#include <pagewalk/testing/server.hpp>
#include <pagewalk/views/batches.hpp>

#include <iostream>
#include <map>

int main() {
    pagewalk::testing::server server(
        {.rows = 2000, .writers = {.edits = 3, .inserts = 1}, .faults = {.cut_body = 0.02, .crash = 0.1}});
    const pagewalk::apis::locco locco(server, {.token = "test", .company_id = "test"});
    std::map<std::string, std::string> table; // What outlives a crash.
    std::optional<pagewalk::checkpoint> saved;
    const auto run = [&] {
        for (const auto& batch : pagewalk::batches(locco.changes("employees"), saved, server.options())) {
            server.maybe_crash();
            for (const pagewalk::row& row : batch.upserts())
                table[std::string(row.key())] = row.json();
            server.maybe_crash();
            if (batch.checkpoint())
                saved = batch.checkpoint(); // Do this first, and rows are lost.
        }
    };
    int crashes = 0;
    while (crashes < 30) {
        try {
            run();
        } catch (const pagewalk::testing::crash&) {
            ++crashes;
        }
    }
    server.settle();
    run();
    std::cout << server.lost(table) << " of " << server.table().size() << " rows lost\n";
    return server.lost(table) == 0 ? 0 : 1;
}
