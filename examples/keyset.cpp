// Pages a table by (updated, id), as a database or an SDK would be paged. It needs no simdjson.

#include <pagewalk/core.hpp>

#include <chrono>
#include <cstdint>
#include <iostream>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

namespace {

// [source]
struct payment {
    std::int64_t key;
    pagewalk::instant version;
    int cents;
};

struct payments {
    using place = std::tuple<pagewalk::instant, std::int64_t>;
    static constexpr pagewalk::order order = pagewalk::order::oldest_first;

    static auto cursor() { return pagewalk::by_keyset(&payment::version, &payment::key); }

    // WHERE (updated, id) > (?, ?) ORDER BY updated, id LIMIT 100
    [[nodiscard]] std::vector<payment> fetch(const std::optional<place>& after) const {
        std::vector<payment> page;
        for (auto at = after ? table.upper_bound(*after) : table.begin();
             at != table.end() && page.size() < 100; ++at)
            page.push_back(at->second);
        return page;
    }

    std::map<place, payment> table;
};
// [/source]

} // namespace

int main() {
    payments bank;
    const pagewalk::instant opened = pagewalk::parse_instant("2031-03-04T09:00:00Z");
    for (std::int64_t id = 1; id <= 1000; ++id) {
        const payment made{id, opened + std::chrono::seconds(id / 150), 5};
        bank.table[{made.version, made.key}] = made;
    }

    // [use]
    int cents = 0;
    for (const payment& each : pagewalk::rows(std::ref(bank)))
        cents += each.cents;
    // [/use]

    std::cout << cents << " cents\n";
    return cents == 5000 ? 0 : 1;
}
