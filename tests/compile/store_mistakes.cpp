// Stores and rows that nearly fit. Each mistake stands after the code that it differs from. See
// check_mistakes.py.

#include <pagewalk/cursor/single_page.hpp>
#include <pagewalk/source/function_source.hpp>
#include <pagewalk/sync/children.hpp>
#include <pagewalk/sync/http_sync.hpp>
#include <pagewalk/sync/poller.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

using namespace pagewalk;

#ifndef MISTAKE
#define MISTAKE 0
#endif

struct ticket {
    int key;
#if MISTAKE != 1
    int version() const;
#elif MISTAKE == 1 // would never be called, because it is not const
    int version();
#endif
};

struct auditor {
    differences see(const batch<ticket>&);
    audit_totals totals();
#if MISTAKE != 2
    std::vector<std::string> unseen(const std::string&, std::size_t);
#elif MISTAKE == 2 // `audit` would never be called
    std::vector<std::string> unseen();
#endif
};

struct own_store {
#if MISTAKE != 3
    std::optional<checkpoint> load(const stream_id&);
#elif MISTAKE == 3 // a store needs `std::optional<checkpoint> load
    std::string load(const stream_id&);
#endif

#if MISTAKE != 4 && MISTAKE != 5
    void commit(const batch<ticket>&, const std::optional<checkpoint>&);
#elif MISTAKE == 4 // for this source's Row
    void commit(const batch<row>&, const std::optional<checkpoint>&);
#elif MISTAKE == 5 // must return void or pagewalk::applied
    bool commit(const batch<ticket>&, const std::optional<checkpoint>&);
#endif

#if MISTAKE != 6
    std::unique_ptr<int> try_lease(const stream_id&);
#elif MISTAKE == 6 // `try_lease` would never be called
    std::unique_ptr<int> try_lease(const std::string&);
#endif

#if MISTAKE != 7
    bool claim_turn(const stream_id&, duration);
#elif MISTAKE == 7 // `claim_turn` would never be called
    bool claim_turn(const stream_id&, std::chrono::seconds);
#endif

    auditor audit(const stream_id&);
    void forget_checkpoint(const stream_id&);
#if MISTAKE != 8
    std::optional<ticket> find(const stream_id&, const std::string&);
#elif MISTAKE == 8 // to remove the children of a removed parent
    const ticket* find(const stream_id&, const std::string&);
#endif
};

std::vector<ticket> tickets(const position&);

void attempts(poller& polls, own_store& target) {
    polls.add(source(tickets, single_page()), target);
    const auto list = [](const ticket&) { return source(tickets, single_page()); };
#if MISTAKE != 9
    sync(source(tickets, single_page()), list, target);
#elif MISTAKE == 9 // not a pointer to it
    sync(source(tickets, single_page()), list, &target);
#endif
}

void step_by_step([[maybe_unused]] const http_source& changes, [[maybe_unused]] own_store& target) {
#if MISTAKE != 10
#elif MISTAKE == 10 // for this source's Row
    const http_sync job(changes, target);
#endif
}
