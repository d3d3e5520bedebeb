// Measures SQLite's store, in the current folder. It fails if a ratio misses its bound.

#include "first_load.hpp"
#include "idle_rounds.hpp"

#include <pagewalk/store/sqlite.hpp>

#include <cstdio>
#include <exception>
#include <iomanip>
#include <iostream>

namespace {

const std::string file = "pagewalk-benchmark.db";

void remove_database() {
    for (const char* ending : {"", "-wal", "-shm"})
        static_cast<void>(std::remove((file + ending).c_str()));
}

/// With the store's own journal, cache and syncing.
void insert_in_one_transaction() {
    pagewalk::detail::sqlite_connection db(file, {});
    db.run_script("PRAGMA cache_size = -16000; PRAGMA synchronous = NORMAL; BEGIN");
    for (std::uint64_t i = 0; i < stores::load_rows; ++i) {
        const std::string key = stores::random_key(i);
        db.change("INSERT INTO pagewalk_rows VALUES (1, ?, ?)", key, stores::row_with(key));
    }
    db.run_script("COMMIT");
}

} // namespace

int main() try {
    std::cout << std::fixed << std::setprecision(2);
    const auto reset = [] {
        remove_database();
        const pagewalk::sqlite_store empty(file);
    };
    const bool loads = stores::compare_loads("one transaction of inserts", reset, insert_in_one_transaction,
                                             [] { stores::sync_all(pagewalk::sqlite_store(file)); });
    const bool reconciles = stores::compare_reconcile(reset, [] { return pagewalk::sqlite_store(file); });
    reset();
    const bool linear = stores::compare_rounds(pagewalk::sqlite_store(file));
    remove_database();
    return loads && reconciles && linear ? 0 : 1;
} catch (const std::exception& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
}
