#include "support/replies.hpp"

#include <optional>

namespace mapping_test {
namespace {

using namespace check;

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

} // namespace
} // namespace mapping_test
