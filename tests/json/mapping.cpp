#include "support/replies.hpp"

#include <pagewalk/testing/make.hpp>

#include <optional>

namespace mapping_test {
namespace {

using namespace check;
using pagewalk::testing::make_row;

struct employee {
    int id = 0;
    std::string unit;
    std::optional<double> rate;
    std::vector<std::string> tags;

    friend bool operator==(const employee&, const employee&) = default;
};

auto to_employee() {
    return pagewalk::mapping{
        pagewalk::member("/id", &employee::id), pagewalk::member("/unit/name", &employee::unit),
        pagewalk::member("/rate", &employee::rate), pagewalk::member("/tags", &employee::tags)};
}

TEST_CASE("a mapping fills the same struct in the parser's pass and from a kept row") {
    const auto list =
        whole_list(R"([{"node":{"id":1,"unit":{"name":"R\u0026D"},"rate":1.5,"tags":["a","b\n"]}},
                                     {"node":{"tags":[],"\u0075nit":{"name":"Ops"},"id":2}}])",
                   {.each = "/node"});
    const std::vector<employee> expected{{1, "R&D", 1.5, {"a", "b\n"}}, {2, "Ops", {}, {}}};
    std::vector<employee> in_pass;
    for (employee each : pagewalk::rows(list) | pagewalk::as(to_employee()))
        in_pass.push_back(std::move(each));
    std::vector<employee> later;
    for (const pagewalk::owned_row& row : owned_rows(list))
        later.push_back(to_employee()(row));
    CHECK(in_pass == expected);
    CHECK(later == expected);
}

TEST_CASE("a mapping does not take a missing field from the row before") {
    const auto list = whole_list(R"([{"id":1,"unit":{"name":"a"},"tags":[]},{"id":2,"tags":[]}])");
    is_error(failure([&] {
                 for (const employee& each : pagewalk::rows(list) | pagewalk::as(to_employee()))
                     CHECK(each.id == 1);
             }),
             error_kind::bad_row, "row \"2\": expected a string, found nothing at /unit/name");
}

struct line {
    int count = 0;
};

struct order {
    enum class stage : std::uint8_t { open, paid };

    std::string_view note;
    stage state = stage::open;
    double price = 0;
    std::chrono::sys_time<std::chrono::nanoseconds> placed;
    std::vector<line> lines;
    std::optional<line> gift;
};

pagewalk::mapping<order> to_order() {
    using pagewalk::member;
    const pagewalk::mapping to_line{member("/count", &line::count)};
    return {pagewalk::borrowed_member("/note", &order::note),
            member("/state", &order::state,
                   [](std::string_view name) {
                       return name == "paid" ? order::stage::paid : order::stage::open;
                   }),
            member("/price", &order::price, [](const std::string& text) { return std::stod(text); }),
            member("/placed", &order::placed),
            member("/lines", &order::lines, to_line),
            member("/gift", &order::gift, to_line)};
}

pagewalk::owned_row order_row(const std::string& placed, const std::string& lines) {
    return owned_rows(
               whole_list(R"([{"id":1,"note":"n","state":"paid","price":"1.50","gift":null,"placed":")" +
                          placed + R"(","lines":)" + lines + "}]"))
        .front();
}

TEST_CASE("a mapping converts values, and maps the objects inside a row") {
    const auto row = order_row("1970-01-02T00:00:00.25Z", R"([{"count":2},{"count":3}])");
    const order made = to_order()(row);
    CHECK(made.note == "n");
    CHECK(made.state == order::stage::paid);
    CHECK(made.price == 1.5);
    CHECK(made.placed.time_since_epoch() == 24h + 250ms);
    REQUIRE(made.lines.size() == 2);
    CHECK(made.lines[1].count == 3);
    CHECK(!made.gift);
}

TEST_CASE("a mapping names the place of a bad value inside a row, and refuses a time that does not fit") {
    is_error(failure([] { return to_order()(order_row("2026-01-01T00:00:00Z", "[{}]")); }),
             error_kind::bad_row, "at /lines/0/count");
    is_error(failure([] { return to_order()(order_row("2026-01-01T00:00:00Z", "[1]")); }),
             error_kind::bad_row, "expected an object");
    is_error(failure([] { return to_order()(order_row("9999-01-01T00:00:00Z", "[]")); }), error_kind::bad_row,
             "does not fit");
}

struct ticket {
    enum class level : std::uint8_t { low, high };

    std::optional<level> urgency = level::low;
};

pagewalk::mapping<ticket> to_ticket() {
    return {pagewalk::member("/urgency", &ticket::urgency, [](std::string_view name) {
        if (name != "high")
            throw std::invalid_argument("no such level");
        return ticket::level::high;
    })};
}

TEST_CASE("an optional member with a converter is empty for a null or missing value") {
    CHECK(to_ticket()(make_row(R"({"id":1,"urgency":"high"})")).urgency == ticket::level::high);
    CHECK(!to_ticket()(make_row(R"({"id":1,"urgency":null})")).urgency);
    CHECK(!to_ticket()(make_row(R"({"id":1})")).urgency);
}

TEST_CASE("a converter that takes an optional is asked about null too") {
    const pagewalk::mapping by_default{pagewalk::member(
        "/urgency", &ticket::urgency, [](std::optional<int> /*any*/) { return ticket::level::high; })};
    CHECK(by_default(make_row(R"({"id":1,"urgency":null})")).urgency == ticket::level::high);
}

TEST_CASE("what a converter throws names the row and the place, and is kept") {
    const pagewalk::owned_row row = make_row(R"({"id":7,"urgency":"dire"})");
    is_error(failure([&] { return to_ticket()(row); }), error_kind::bad_row,
             "row \"7\": the converter refused the value: no such level at /urgency");
    try {
        to_ticket()(row);
    } catch (const std::nested_exception& outer) {
        CHECK_THROWS_AS(outer.rethrow_nested(), std::invalid_argument);
    }
}

} // namespace
} // namespace mapping_test
