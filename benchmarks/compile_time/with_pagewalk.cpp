#include <pagewalk/pagewalk.hpp>

// NOLINTNEXTLINE(misc-use-internal-linkage): the compiler would drop it, and with it the work to measure
std::size_t key_bytes(pagewalk::response (*http)(const pagewalk::request&)) {
    const pagewalk::api shop(http, {.base_url = "https://shop.example"});
    const auto orders = shop.list({.path = "orders", .rows = "/items"},
                                  pagewalk::by_token({.next = "/next", .param = "cursor"}));
    std::size_t total = 0;
    for (const pagewalk::row& row : pagewalk::rows(orders))
        total += row.key().size();
    return total;
}
