#include "support/check.hpp"

#include <ranges>

namespace children_test {

using namespace check;

struct shop {
    script http;
    pagewalk::api api{http, {.base_url = base_url}};

    [[nodiscard]] pagewalk::http_source customers() const {
        return api.list({.path = "customers", .rows = "/rows"}, tokens());
    }
    [[nodiscard]] pagewalk::http_source orders_of(std::string_view customer) const {
        const pagewalk::endpoint where{.path = pagewalk::path("customers", customer, "orders"),
                                       .rows = "/rows",
                                       .since = "since",
                                       .trust = {.since = true}};
        return pagewalk::changes(api.list(where, tokens(), pagewalk::sequence("/v")),
                                 pagewalk::highest_seen());
    }
    [[nodiscard]] auto all_orders() const {
        // [children]
        auto orders = pagewalk::children(pagewalk::rows(customers()), [this](const pagewalk::row& customer) {
            return orders_of(customer.key());
        });
        // [/children]
        return orders;
    }
    [[nodiscard]] std::string url(std::size_t index) const {
        return http.requests().at(index).url.substr(base_url.size());
    }

    static pagewalk::by_token tokens() { return pagewalk::by_token({.next = "/next", .param = "at"}); }
};

static_assert(std::ranges::view<decltype(shop().all_orders())>);
static_assert(std::ranges::input_range<decltype(shop().all_orders())>);

TEST_CASE_FIXTURE(shop, "children: each parent has its own cursor, and one without children is passed") {
    http.then(ok(R"({"rows":[{"id":"a"},{"id":"b"}],"next":"p"})"))
        .then(ok(R"({"rows":[{"id":1,"v":1}],"next":"x"})"))
        .then(ok(R"({"rows":[{"id":2,"v":1}]})"))
        .then(ok(R"({"rows":[]})"))
        .then(ok(R"({"rows":[{"id":"c/.."}]})"))
        .then(ok(R"({"rows":[{"id":1,"v":1}]})"));
    auto orders = all_orders();
    std::string seen;
    for (const pagewalk::row& order : orders)
        seen.append(orders.parent().key()).append(":").append(order.key()).append(" ");
    CHECK(seen == "a:1 a:2 c/..:1 ");
    CHECK(url(2) == "/customers/a/orders?at=x");
    CHECK(url(3) == "/customers/b/orders");
    CHECK(url(5) == "/customers/c%2F../orders");
}

TEST_CASE_FIXTURE(shop, "children: nothing is asked until it is read, and no more than a limit needs") {
    http.then(ok(R"({"rows":[{"id":"a"},{"id":"b"}],"next":"p"})"))
        .then(ok(R"({"rows":[{"id":1,"v":1},{"id":2,"v":1}],"next":"x"})"));
    auto first_two = all_orders() | pagewalk::limit(2);
    CHECK(http.requests().empty());
    CHECK(keys(first_two) == "1 2");
    CHECK(http.requests().size() == 2);
}

TEST_CASE_FIXTURE(shop, "children: parents may be any range, and the rows pipe into standard views") {
    http.then(ok(R"({"rows":[{"id":1,"v":1},{"id":2,"v":5}]})")).then(ok(R"({"rows":[{"id":3,"v":5}]})"));
    const std::vector<std::string> names{"a", "b"};
    CHECK(keys(pagewalk::children(names, [this](const std::string& name) { return orders_of(name); }) |
               std::views::filter([](const pagewalk::row& order) { return order.get<int>("/v") == 5; })) ==
          "2 3");
}

TEST_CASE_FIXTURE(shop, "children: a failed list is an error each time, and is never passed over") {
    http.then(ok(R"({"rows":[{"id":"a"},{"id":"b"}]})")).then({404, {}, "{}"});
    auto orders = all_orders();
    is_error(failure([&] { return keys(orders); }), error_kind::refused, "/customers/a/orders");
    is_error(failure([&] { return keys(orders); }), error_kind::refused, "/customers/a/orders");
}

TEST_CASE_FIXTURE(shop, "children: misuse is an error") {
    is_error(failure([&] { return all_orders().parent().key(); }), error_kind::bad_setting, "no row in hand");
    const auto list = [this](const std::string& name) { return orders_of(name); };
    is_error(failure([&] {
                 return pagewalk::children(std::vector<std::string>(), list, {.from = pagewalk::position()});
             }),
             error_kind::bad_setting, "options::from");
}

TEST_CASE_FIXTURE(shop, "children: each parent has its own watermark") {
    const auto parents = ok(R"({"rows":[{"id":"a"},{"id":"b"}]})");
    http.then(parents).then(ok(R"({"rows":[{"id":1,"v":90}]})")).then(ok(R"({"rows":[{"id":1,"v":20}]})"));
    http.then(parents).then(ok(R"({"rows":[]})")).then(ok(R"({"rows":[{"id":2,"v":21}]})"));
    pagewalk::memory_store<> store;
    for (int run = 0; run < 2; ++run) {
        // [sync]
        const auto orders = [this](const pagewalk::row& customer) { return orders_of(customer.key()); };
        pagewalk::sync(customers(), orders, store);
        // [/sync]
    }
    CHECK(url(4) == "/customers/a/orders?since=90");
    CHECK(url(5) == "/customers/b/orders?since=20");
    CHECK(store.snapshot(orders_of("a").stream()).size() == 1);
    CHECK(store.snapshot(orders_of("b").stream()).size() == 2);
}

} // namespace children_test
