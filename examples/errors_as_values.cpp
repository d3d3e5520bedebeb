// Takes failures as values, here from a server that refuses the second page.
#include <pagewalk/pagewalk.hpp>

#include <iostream>
#include <stop_token>

int main() {
    const auto stand_in = [](const pagewalk::request& asked) { // In place of pagewalk::curl_transport().
        if (asked.url.ends_with("after=a"))
            return pagewalk::response{.status = 403};
        return pagewalk::response{.body = R"({"items": [{"id": 1}], "next": "a"})"};
    };
    const pagewalk::api shop(stand_in, {.base_url = "https://shop.example"});
    const auto orders = shop.list({.path = "orders", .rows = "/items"},
                                  pagewalk::by_token({.next = "/next", .param = "after"}));

    // [walk]
    for (const auto& order : pagewalk::rows(orders) | pagewalk::as_results) {
        if (order)
            std::cout << "order " << order->key() << '\n';
        else
            std::cout << order.error() << '\n'; // Always the last.
    }
    // [/walk]

    pagewalk::memory_store mirror;
    const pagewalk::result<pagewalk::report> done = pagewalk::try_sync(orders, mirror);
    if (done)
        std::cout << *done << '\n';
    else
        std::cout << done.error().kind() << " after " << done.error().details().report << '\n';

    std::stop_source stop; // Or the token of a std::jthread.
    const auto log_and_stop = [&](const pagewalk::event& what) {
        std::cout << what << '\n';
        stop.request_stop();
    };
    const auto stopped =
        pagewalk::try_sync(orders, mirror, {.observer = log_and_stop, .cancel = stop.get_token()});
    return done.error().kind() == pagewalk::error_kind::denied &&
                   stopped.error().kind() == pagewalk::error_kind::cancelled
               ? 0
               : 1;
}
