#include "support/shape_trial.hpp"

#include <initializer_list>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

namespace learned_shape_test {
namespace {

using pagewalk::detail::combine;

/// Makes rows that mostly share a shape. Two dice of one seed give the same names and spacing.
class dice {
public:
    explicit dice(std::uint64_t seed) : seed_(seed) {}

    std::size_t below(std::size_t count) { return combine(seed_, ++throws_) % count; }
    std::string pick(std::initializer_list<std::string_view> choices) {
        return std::string(std::data(choices)[below(choices.size())]);
    }

    std::string space() {
        return below(4) > 0 ? "" : pick({" ", "\n    ", "\t", "\r\n                    "});
    }

    std::string name() {
        if (below(4) == 0)
            return std::string().append(below(40), 'n'); // Leads of every length.
        return pick({"id", "a", "a", "b", "c", "0", "\\u0069d", "\\\"", "\\\\", R"(,\"id\":)", "ж",
                     "a name of more than 16 bytes"});
    }

    std::string value() {
        return pick({R"("x")", R"("")", R"("\"},{\"id\":")", R"("\\")", "0", "-1.5e3", "123456789012", "true",
                     "false", "null", "[]", R"([1,{"id":2}])", "{}", R"({"b":1})", R"({"id":{"b":"y"}})",
                     "[[[[1]]]]"});
    }

    std::string object(dice& values, unsigned levels) {
        std::string text;
        for (std::size_t left = 1 + below(4); left > 0; --left) {
            text += text.empty() ? '{' : ',';
            text += space() + '"';
            text += name() + '"';
            text += space() + ':';
            text += space();
            const std::string inner = levels > 0 && below(3) == 0 ? object(values, levels - 1) : "";
            text += inner.empty() || values.below(10) == 0 ? values.value() : inner;
            text += values.below(10) == 0 ? " " : "";
        }
        return text + space() + '}';
    }

    void damage(std::string& text) {
        const std::size_t at = below(text.size());
        const std::size_t erased = below(3);
        text.replace(
            at, erased,
            pick({"", "", "{", "}", "[", "]", ",", ":", "\"", "\"\"", "\\", " ", "x", "0", ".", "e"}));
        if (below(8) == 0)
            text.resize(at);
    }

private:
    std::uint64_t seed_;
    std::uint64_t throws_ = 0;
};

TEST_CASE("rows that are read by their shape are accepted, refused and noted as by the grammar") {
    check::shape_trial trial;
    for (std::uint64_t seed = 0; seed < 3000; ++seed) {
        dice values(~seed);
        const bool in_array = seed % 4 > 0;
        std::string rows;
        for (std::size_t left = 2 + values.below(seed % 50 == 0 ? 100 : 8); left > 0; --left) {
            dice names(values.below(10) == 0 ? seed + 1 : seed);
            if (!rows.empty())
                rows += in_array ? ',' : '\n';
            rows += values.below(40) == 0 ? values.value() : names.object(values, 5);
        }
        if (seed % 3 > 0)
            values.damage(rows);
        if (const char* problem = trial.run(rows, in_array))
            FAIL("seed ", seed, " breaks that ", std::string(problem), ": ", rows);
    }
    CHECK(trial.fits > 5000);
    CHECK(trial.misfits > 2000);
    CHECK(trial.fits_in_tables > 2000);
    CHECK(trial.refused > 500);
}

TEST_CASE("no change of one byte in a row gets past its shape") {
    const std::string row =
        R"({"id":"k","a":{"b":12.5,"id":null}, "a name of more than 16 bytes" : [true] })";
    check::shape_trial trial;
    for (std::size_t at = 0; at < row.size(); ++at) {
        for (const std::string_view byte : {"", "{", "}", "[", "]", ",", ":", "\"\"", "\\", " ", "x", "0"}) {
            for (const std::size_t erased : {0U, 1U}) {
                const std::string rows = row + ',' + std::string(row).replace(at, erased, byte);
                if (const char* problem = trial.run(rows, true))
                    FAIL("it breaks that ", std::string(problem), ": ", rows);
            }
        }
    }
    CHECK(trial.refused > 500);
}

/// How many of 4,000 rows a table reads by a shape.
template <class Make>
std::uint64_t fitted(Make row) {
    std::string rows = row(0);
    for (unsigned i = 1; i < 4000; ++i)
        rows += ',' + row(i);
    check::shape_trial trial;
    CHECK(trial.run(rows, true) == nullptr);
    return trial.fits_in_tables;
}

std::string with_member(std::uint64_t name) {
    return R"({"id":1,"m)" + std::to_string(name) + R"(":2})";
}

TEST_CASE("a shape outlasts odd rows, and is learned again when the rows change") {
    CHECK(fitted([](unsigned) { return with_member(0); }) == 3998);
    CHECK(fitted([](unsigned i) { return with_member(i % 10 == 9 ? i : 0); }) == 3598);
    CHECK(fitted([](unsigned i) { return with_member(i / 1000); }) > 3900);
    CHECK(fitted([](unsigned i) { return with_member(i < 2000 ? i : 0); }) > 950);
}

TEST_CASE("a shape that seldom fits is not kept") {
    CHECK(fitted([](unsigned i) { return with_member(combine(i, 1) % 3); }) < 100);
}

TEST_CASE("a row of more members than a shape holds is left to the grammar") {
    std::string wide = R"({"id":1)";
    for (int i = 0; i < 1100; ++i)
        wide += R"(,"m":0)";
    wide += '}';
    for (const bool is_inside : {false, true}) {
        const std::string row = is_inside ? R"({"x":)" + wide + '}' : wide;
        check::shape_trial trial;
        CHECK(trial.run(pagewalk::detail::cat({row, ",", row, ",", row}), true) == nullptr);
        CHECK(trial.fits_in_tables == (is_inside ? 1 : 0));
    }
}

} // namespace
} // namespace learned_shape_test
