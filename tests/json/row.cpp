#include "support/replies.hpp"

#include <cstdint>
#include <future>
#include <optional>

namespace row_test {
namespace {

using namespace check;

pagewalk::owned_row sample() {
    return owned_rows(
               whole_list(R"([{"id":"k\n1","n":-12,"big":18446744073709551615,"f":2.5,"whole":12.0,"yes":true,
        "none":null,"s":"a\"b\u00e9","t":"\tz","at":"2026-03-01T09:00:00+02:00","list":[1, 2 ,3],"half":"\ud800",
        "deep":{"a/b":[{"x":"]}"}]},"\u0065sc":1}])"))
        .at(0);
}

TEST_CASE("a row's fields are read as the type that is asked for") {
    const pagewalk::owned_row row = sample();
    CHECK(row.key() == "k\n1");
    CHECK(row.get<int>("/n") == -12);
    CHECK(row.get<std::uint64_t>("/big") == UINT64_MAX);
    CHECK(row.get<double>("/f") == 2.5);
    CHECK(row.get<int>("/whole") == 12);
    CHECK(row.get<bool>("/yes"));
    CHECK(row.get<std::string>("/s") == "a\"bé");
    CHECK(row.get<pagewalk::instant>("/at").to_string() == "2026-03-01T07:00:00Z");
    CHECK(row.get<std::vector<int>>("/list") == std::vector{1, 2, 3});
    CHECK(row.get<pagewalk::raw_json>("/list").text == "[1, 2 ,3]");
    CHECK(row.get<std::string_view>("/deep/a~1b/0/x") == "]}");
    CHECK(row.get<int>("/esc") == 1);
}

TEST_CASE("numbers may stand in quotes, and a date needs no time") {
    const pagewalk::owned_row row =
        owned_rows(whole_list(R"([{"id":1,"big":"18446744073709551615","price":"19.90",
        "due":"2031-02-28","never":"2031-02-29","at":"\/Date(1000+0000)\/","empty":"","odd":"-inf","half":"12x"}])"))
            .at(0);
    CHECK(row.get<std::uint64_t>("/big") == UINT64_MAX);
    CHECK(row.get<double>("/price") == 19.9);
    CHECK(row.get<std::chrono::year_month_day>("/due") == std::chrono::year(2031) / 2 / 28);
    CHECK(row.get<pagewalk::instant>("/at").to_string() == "1970-01-01T00:00:01Z");
    is_error(failure([&] { return row.get<std::chrono::year_month_day>("/never"); }), error_kind::bad_row,
             "a date");
    for (const char* pointer : {"/empty", "/odd", "/half"}) {
        is_error(failure([&] { return row.get<int>(pointer); }), error_kind::bad_row, pointer);
        is_error(failure([&] { return row.get<double>(pointer); }), error_kind::bad_row, pointer);
    }
}

TEST_CASE("an optional field may be null or missing") {
    CHECK(!sample().get<std::optional<int>>("/none"));
    CHECK(!sample().get<std::optional<std::string>>("/no/such"));
    CHECK(sample().get<std::optional<int>>("/list/2") == 3);
}

TEST_CASE("a field of another type is an error that names the row and the place") {
    const pagewalk::owned_row row = sample();
    is_error(failure([&] { return row.get<int>("/s"); }), error_kind::bad_row, "found a string at /s");
    is_error(failure([&] { return row.get<int>("/f"); }), error_kind::bad_row, "found 2.5");
    is_error(failure([&] { return row.get<unsigned>("/n"); }), error_kind::bad_row, "fits");
    is_error(failure([&] { return row.get<std::int64_t>("/big"); }), error_kind::bad_row, "fits");
    is_error(failure([&] { return row.get<bool>("/none"); }), error_kind::bad_row, "row \"k 1\"");
    is_error(failure([&] { return row.get<std::string>("/gone"); }), error_kind::bad_row, "found nothing");
    is_error(failure([&] { return row.get<std::string>("/half"); }), error_kind::bad_row, "surrogate");
    is_error(failure([&] { return row.get<int>("n"); }), error_kind::bad_setting, "JSON Pointer");
}

TEST_CASE("a decoded string stays valid while other fields are read") {
    const pagewalk::owned_row row = sample();
    const auto first = row.get<std::string_view>("/s");
    CHECK(row.get<std::string_view>("/t") == "\tz");
    CHECK(first == "a\"bé");
}

TEST_CASE("an owned row outlives its page and its walk") {
    script http{ok(R"({"rows":[{"id":"\u0061","s":"x\ty"}],"next":"t"})"),
                ok(R"({"rows":[{"id":"\u0062","s":"z\tw"}]})")};
    const auto kept = owned_rows(token_list(http));
    REQUIRE(kept.size() == 2);
    CHECK(kept[0].key() == "a");
    CHECK(kept[0].get<std::string_view>("/s") == "x\ty");
    CHECK(kept[1].get<std::string_view>("/s") == "z\tw");
}

TEST_CASE("copies of an owned row can be read on two threads" * doctest::test_suite("threads")) {
    const pagewalk::owned_row row = sample();
    const auto read = [](const pagewalk::owned_row& copy) { return copy.get<std::string>("/s"); };
    auto other = std::async(std::launch::async, read, row);
    CHECK(read(row) == "a\"bé");
    CHECK(other.get() == "a\"bé");
}

TEST_CASE("a number is read to the nearest double, and one that does not fit is refused") {
    const pagewalk::owned_row row =
        owned_rows(whole_list(R"([{"id":1,"a":0.1,"b":-25E-1,"tiny":4.9e-324,"huge":1e999,"wide":1e39}])"))
            .at(0);
    CHECK(row.get<double>("/a") == 0.1);
    CHECK(row.get<float>("/b") == -2.5F);
    CHECK(row.get<double>("/tiny") == 4.9e-324);
    is_error(failure([&] { return row.get<double>("/huge"); }), error_kind::bad_row, "fits");
    is_error(failure([&] { return row.get<float>("/wide"); }), error_kind::bad_row, "fits");
}

} // namespace
} // namespace row_test
