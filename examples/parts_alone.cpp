// Adds a body format, and tests a mapping, a cursor and a store with no walk.

#include <pagewalk/pagewalk.hpp>
#include <pagewalk/testing/make.hpp>
#include <pagewalk/testing/script.hpp>

#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace {

void expect(bool holds) {
    if (!holds)
        throw std::logic_error("the example does not get what it shows");
}

// [decoder]
/// Reads one numeric id a line, up to the line "end".
std::string ids_as_json(std::string_view body, std::string_view /*content_type*/) {
    std::istringstream lines{std::string(body)};
    std::string rows;
    for (std::string line; std::getline(lines, line);) {
        if (line == "end")
            return '[' + rows + ']';
        rows += (rows.empty() ? R"({"id":)" : R"(,{"id":)") + std::to_string(std::stoull(line)) + '}';
    }
    throw std::runtime_error("the list is cut");
}
// [/decoder]

void read_another_format() {
    pagewalk::testing::script http{pagewalk::testing::ok("7\n8\nend\n")};
    const pagewalk::api shop(http, {.base_url = "https://shop.example"});
    const auto ids = shop.list({.path = "ids.txt", .decoder = ids_as_json}, pagewalk::single_page());
    expect(std::ranges::distance(pagewalk::rows(ids)) == 2);
}

void test_parts_alone() {
    const pagewalk::by_token cursor({.next = "/next", .param = "cursor"});
    pagewalk::memory_store store;
    const pagewalk::stream_id stream{.api = "shop", .resource = "orders"};
    // [alone]
    using namespace pagewalk::testing;
    const pagewalk::owned_row order = make_row(R"({"id":7,"total":12.5})");
    expect(order.get<double>("/total") == 12.5);

    pagewalk::page_facts facts;
    cursor.read(*make_reply(ok(R"({"items":[],"next":"b"})"), "/items"), facts);
    expect(facts.next == "b");

    store.commit(make_batch({.stream = stream, .removals = {"3"}, .upserts = {order}}), std::nullopt);
    expect(store.find(stream, "7") == order.json());
    // [/alone]
}

} // namespace

int main() {
    read_another_format();
    test_parts_alone();
    std::cout << "Each part worked alone.\n";
}
