#include <pagewalk/pagewalk.hpp>

// NOLINTNEXTLINE(misc-use-internal-linkage): the compiler would drop it, and with it the work to measure
std::size_t key_bytes(pagewalk::response (*http)(const pagewalk::request&),
                      pagewalk::memory_store<>& mirror) {
    const pagewalk::api shop(http, {.base_url = "https://shop.example"});
    const auto orders =
        shop.list({.path = "orders", .rows = "/items", .since = "since"},
                  pagewalk::by_token({.next = "/next", .param = "cursor"}), pagewalk::timestamp("/updated"));
    std::size_t total = 0;
    for (const pagewalk::row& row : pagewalk::rows(orders))
        total += row.key().size();
    pagewalk::sync(pagewalk::changes(orders, pagewalk::newest_seen()), mirror);
    return total;
}
