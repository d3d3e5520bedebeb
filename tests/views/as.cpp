#include "support/served_list.hpp"

#include <ranges>

namespace as_test {
namespace {

using namespace check;

struct item {
    std::string id;
    int unit = 0;
    std::optional<std::string> first_tag;
    std::optional<double> long_name;

    bool operator==(const item&) const = default;
};

auto to_item() {
    return pagewalk::mapping{pagewalk::member("/id", &item::id), pagewalk::member("/unit/id", &item::unit),
                             pagewalk::member("/tags/0", &item::first_tag),
                             pagewalk::member("/a_name_of_over_16_bytes", &item::long_name)};
}

template <class Range>
std::vector<item> collect(Range&& range) {
    std::vector<item> all;
    for (item each : range)
        all.push_back(std::move(each));
    return all;
}

TEST_CASE("as: fields noted while parsing equal those found afterwards") {
    served_list list(
        {R"({"id":"a","unit":{"x":{"id":9},"id":1},"tags":["t\n"],"a_name_of_over_16_bytez":7,"a_name_of_over_16_bytes":1.5})",
         R"({"unit" : { "\u0069d" : 2 } , "id" : "b" , "id" : "z", "tags":[]})"});
    const std::vector<item> expected{{"a", 1, "t\n", 1.5}, {"b", 2, {}, {}}};
    CHECK(collect(pagewalk::rows(list.source()) | pagewalk::dedupe | pagewalk::as(to_item())) == expected);
    CHECK(collect(pagewalk::rows(list.source()) | std::views::transform(to_item())) == expected);
    CHECK(collect(pagewalk::rows(list.source()) | std::views::take(9) | pagewalk::as(to_item())) == expected);
}

TEST_CASE("as: a missing field is an error, and never the value of the row before") {
    served_list list({R"({"id":"a","unit":{"id":1}},{"id":"b","unit":null})"});
    const auto problem =
        failure([&] { return collect(pagewalk::rows(list.source()) | pagewalk::as(to_item())); });
    is_error(problem, error_kind::bad_row, "row \"b\"");
    CHECK(problem.details().path == "/unit/id");
}

TEST_CASE("as: under set_aside_bad_rows, a row that the mapping refuses is left out, counted and told") {
    served_list list({R"({"id":"a"},{"id":"b","unit":{"id":2}})",
                      R"({"id":"c","unit":{"id":"x"}},{"id":"d","unit":{"id":4}},{"id":"e"})"});
    std::string told;
    const pagewalk::options settings{.observer =
                                         [&told](const pagewalk::event& what) {
                                             if (what.kind == pagewalk::event_kind::set_aside)
                                                 told += what.json.substr(7, 1);
                                         },
                                     .set_aside_bad_rows = true};
    auto items = pagewalk::rows(list.source(), settings) | pagewalk::dedupe | pagewalk::as(to_item());
    CHECK((collect(items) == std::vector<item>{{"b", 2, {}, {}}, {"d", 4, {}, {}}}));
    CHECK(told == "ace");
    CHECK(items.report().set_aside == 3);
    CHECK(items.report().rows == 2);

    list.requests = 0;
    CHECK(collect(pagewalk::rows(list.source(), settings) | pagewalk::as(to_item()) | pagewalk::limit(1))
              .size() == 1);
    CHECK(list.requests == 1);
    is_error(failure([&] { return collect(pagewalk::rows(list.source()) | pagewalk::as(to_item())); }),
             error_kind::bad_row);
}

} // namespace
} // namespace as_test
