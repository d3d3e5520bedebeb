#include "support/check.hpp"

#include <pagewalk/core/detail/pattern.hpp>

namespace timestamp_test {
namespace {

using namespace check;

using pagewalk::instant;
using pagewalk::parse_instant;
using pagewalk::time_unit;

TEST_CASE("a fraction makes an instant later, though its text sorts earlier") {
    CHECK(parse_instant("2026-03-01T07:30:00Z") < parse_instant("2026-03-01T07:30:00.5Z"));
}

TEST_CASE("every spelling of a moment is one instant") {
    const instant expected = std::chrono::sys_days(std::chrono::year(2026) / 3 / 1) + 7h;
    for (const std::string text :
         {"2026-03-01T07:00:00Z", "2026-03-01T09:00:00+02:00", "2026-03-01T07:00:00.000 +00:00",
          "2026-03-01T07:00:00+0000", "2026-03-01 07:00:00Z", "2026-03-01t07:00:00z",
          "2026-03-01 07:00:00+00", "2026-02-28T23:30:00-07:30", "2026-03-01T07:00:00,0-00:00",
          "2026-03-01 07:00:00 UTC", "2026-03-01T07:00:00Z[UTC]", "2026-03-01T08:00:00+01:00[Europe/Oslo]",
          "/Date(1772348400000)/", "/Date(1772348400000+0200)/", "Sun, 01 Mar 2026 07:00:00 +0000",
          "1 Mar 2026 02:00 -0500", "Sun, 01 Mar 2026 07:00:00 GMT"}) {
        CAPTURE(text);
        CHECK(parse_instant(text) == expected);
    }
}

TEST_CASE("a pattern reads and writes any other spelling, in its zone") {
    const auto both_ways = [](const std::string& pattern, const std::string& text) {
        const instant read = parse_instant(text, {.zone = -90min, .pattern = pattern});
        CHECK(pagewalk::detail::spell_pattern(read, pattern, -90min) == text);
        return read.to_string();
    };
    CHECK(both_ways("%d-%m-%Y", "28-02-2031") == "2031-02-28T01:30:00Z");
    CHECK(both_ways("%Y%m%d%H%M%S.%f 100%%", "20310228230001.050 100%") == "2031-03-01T00:30:01.05Z");
    CHECK(both_ways("%a %b %d %H:%M:%S %z %Y", "Fri Feb 28 10:00:00 -0130 2031") == "2031-02-28T11:30:00Z");
    CHECK(both_ways("/Date(%Q)/", "/Date(-1500)/") == "1969-12-31T23:59:58.5Z");
}

TEST_CASE("a text that does not fit its pattern is refused, and so is a pattern that fixes no day") {
    for (const char* text : {"", "28-02-31", "28-02-2031 ", "28/02/2031", "29-02-2031", "01-13-2031"})
        CHECK(failure([&] { return parse_instant(text, {.zone = 0h, .pattern = "%d-%m-%Y"}); }).kind() ==
              error_kind::bad_row);
    for (const char* text :
         {"/Date(99999999999999999)/", "/Date()/", "2026-03-01T07:00:00[UTC]", "1 Mar 2026 02:00 "})
        CHECK(failure([&] { return parse_instant(text); }).kind() == error_kind::bad_row);
    for (const char* pattern : {"%H:%M", "%Y-%m-%e", "%Y-%m-%d%"})
        is_error(failure([&] { return pagewalk::timestamp("/at", {.pattern = pattern}); }),
                 error_kind::bad_setting, pattern);
}

TEST_CASE("a time with no zone needs the zone setting") {
    is_error(failure([] { return parse_instant("2026-03-01T07:00:00"); }), error_kind::bad_row, "`zone`");
    CHECK(parse_instant("2026-03-01T07:00:00", {.zone = 2h}).to_string() == "2026-03-01T05:00:00Z");
    CHECK(parse_instant("2026-03-01T07:00:00Z", {.zone = 2h}).to_string() == "2026-03-01T07:00:00Z");
}

TEST_CASE("an epoch number is read exactly, in the declared unit") {
    const auto read = [](const char* text, time_unit unit) {
        return parse_instant(text, {unit}).to_string();
    };
    CHECK(read("1772348400", time_unit::epoch_seconds) == "2026-03-01T07:00:00Z");
    CHECK(read("1772348400", time_unit::epoch_millis) == "1970-01-21T12:19:08.4Z");
    CHECK(read("1772348400.000001", time_unit::epoch_seconds) == "2026-03-01T07:00:00.000001Z");
    CHECK(read("1.7723484E+15", time_unit::epoch_micros) == "2026-03-01T07:00:00Z");
    CHECK(read("1772348400000000001", time_unit::epoch_nanos) == "2026-03-01T07:00:00.000000001Z");
    CHECK(read("-0.25", time_unit::epoch_seconds) == "1969-12-31T23:59:59.75Z");
}

TEST_CASE("a wrong unit is named as the likely cause") {
    is_error(failure([] { return parse_instant("1772348400"); }), error_kind::bad_row, "`unit`");
    for (const char* text : {"1772348400000", "2026-03-01T07:00:00Z", "", "1e+-2", "1.", "0x10"})
        is_error(failure([&] { return parse_instant(text, {time_unit::epoch_seconds}); }),
                 error_kind::bad_row, "`unit`");
}

TEST_CASE("far years, leap seconds and long fractions are read and ordered") {
    const std::vector<std::string> rising{"0001-01-01T00:00:00Z",
                                          "1500-06-01T00:00:00Z",
                                          "2016-12-31T23:59:59.999999999999998Z",
                                          "2016-12-31T23:59:59.999999999999999Z",
                                          "2016-12-31T23:59:60Z",
                                          "2016-12-31T23:59:60.5Z",
                                          "2017-01-01T00:00:00Z",
                                          "9999-12-31T23:59:59Z"};
    for (std::size_t i = 0; i < rising.size(); ++i) {
        CHECK(parse_instant(rising[i]).to_string() == rising[i]);
        CHECK((i == 0 || parse_instant(rising[i - 1]) < parse_instant(rising[i])));
    }
}

TEST_CASE("an offset that passes the first or last year stops there") {
    CHECK(parse_instant("0001-01-01T00:00:00+02:00") == instant::min());
    CHECK(parse_instant("9999-12-31T23:59:59-05:00") == instant::max());
}

TEST_CASE("impossible and ambiguous times are refused") {
    for (const std::string text :
         {"2026-02-29T00:00:00Z", "2026-13-01T00:00:00Z", "2026-03-01T24:00:00Z", "2026-03-01T07:60:00Z",
          "2026-03-01T07:00:60Z", "2026-03-01T07:00:00+24:00", "2026-03-01T07:00:00.Z", "2026-03-01",
          "01/03/2026 07:00:00Z", "2026-03-01T07:00:00Zx", "0000-00-00 00:00:00Z"})
        is_error(failure([&] { return parse_instant(text); }), error_kind::bad_row, text);
}

TEST_CASE("an epoch bound is rounded down, in any year") {
    using pagewalk::detail::spell;
    CHECK(spell(parse_instant("1970-01-01T00:00:01.9999Z"), time_unit::epoch_millis) == "1999");
    CHECK(spell(parse_instant("2016-12-31T23:59:60.5Z"), time_unit::epoch_seconds) == "1483228799");
    CHECK(spell(instant::max(), time_unit::epoch_nanos) == "253402300799999999999");
    CHECK(spell(instant::min(), time_unit::epoch_nanos) == "-62135596800000000000");
}

} // namespace
} // namespace timestamp_test
