#include "support/replies.hpp"

#include <pagewalk/testing/make.hpp>

#include <array>
#include <deque>
#include <limits>
#include <map>
#include <set>
#include <unordered_map>
#include <variant>

namespace traits_test {

enum class state : std::uint8_t { open, closed, unnamed };
enum class level : std::uint8_t { low, high, other };

struct cents {
    long amount = 0;
    friend bool operator==(const cents&, const cents&) = default;
};

struct person {
    std::string name;
    friend bool operator==(const person&, const person&) = default;
};

struct robot {
    std::string name;
    int model = 0;
    friend bool operator==(const robot&, const robot&) = default;
};

struct pet {
    std::string name;
};

struct thread {
    int id = 0;
    std::vector<thread> replies;
};

} // namespace traits_test

template <>
struct pagewalk::json_traits<traits_test::state> {
    using enum traits_test::state;
    static constexpr std::array names{std::pair{"open", open}, std::pair{"closed", closed}};
};

template <>
struct pagewalk::json_traits<traits_test::level> {
    using enum traits_test::level;
    static constexpr std::array names{std::pair{"1", low}, std::pair{"2", high}};
    static constexpr auto unknown = other;
};

template <>
struct pagewalk::json_traits<traits_test::cents> {
    static traits_test::cents read(const std::string& text) { return {std::stol(text)}; }
    static std::string write(const traits_test::cents& value) { return std::to_string(value.amount); }
};

template <>
struct pagewalk::json_traits<traits_test::person> {
    static auto members() { return mapping{member("/name", &traits_test::person::name)}; }
};

template <>
struct pagewalk::json_traits<traits_test::pet> {
    static auto members() { return mapping{member("/name", &traits_test::pet::name)}; }
};

template <>
struct pagewalk::json_traits<traits_test::robot> {
    using robot = traits_test::robot;
    static mapping<robot> members() {
        return {member("/name", &robot::name), member("/spec/model", &robot::model)};
    }
};

template <>
struct pagewalk::json_traits<traits_test::thread> {
    using thread = traits_test::thread;
    static mapping<thread> members() {
        return {member("/id", &thread::id), member("/replies", &thread::replies)};
    }
};

namespace traits_test {
namespace {

using namespace check;
using pagewalk::epoch_time;
using pagewalk::testing::make_row;

template <class T>
T parsed(const std::string& json) {
    return make_row(R"({"id":7,"v":)" + json + "}").get<T>("/v");
}

template <class T>
void is_refused(const std::string& json, std::string_view words) {
    is_error(failure([&] { return parsed<T>(json); }), error_kind::bad_row, words);
}

template <class T>
std::string written(const T& value) {
    return pagewalk::detail::write_value(value, {});
}

template <class T>
bool comes_back(const T& value) {
    return parsed<T>(written(value)) == value;
}

TEST_CASE("an enum is read by its names, in any container") {
    CHECK(parsed<std::vector<state>>(R"(["closed","op\u0065n"])") == std::vector{state::closed, state::open});
    CHECK(parsed<std::deque<level>>(R"([2,"1",9])") == std::deque{level::high, level::low, level::other});
    is_refused<std::vector<state>>(R"(["open","gone"])",
                                   R"(row "7": expected one of open, closed; found "gone" at /v/1)");
    is_refused<level>("null", "found null");
}

TEST_CASE("maps, sets and arrays are read, and a misfit names its place") {
    using counts = std::map<std::string, std::optional<int>>;
    CHECK(parsed<counts>(R"({"a\n":1,"b":null,"a\n":2})") == counts{{"a\n", 1}, {"b", {}}});
    CHECK(parsed<std::map<int, bool>>(R"({"12":true})").at(12));
    CHECK(parsed<std::set<int>>("[2,1]") == std::set{1, 2});
    CHECK(parsed<std::array<double, 2>>("[1,2.5]") == std::array{1.0, 2.5});
    is_refused<counts>(R"({"a/b":"x"})", "at /v/a~1b");
    is_refused<counts>("[]", "expected an object");
    is_refused<std::map<int, bool>>(R"({"x":true})", "at /v/x");
    is_refused<std::array<int, 2>>("[1]", "expected 2 elements, found 1");
    is_refused<std::array<int, 2>>("[1,2,3]", "expected 2 elements, found 3");

    const pagewalk::error deep =
        failure([] { return parsed<std::map<std::string, std::vector<robot>>>(R"({"k":[{"name":"a"}]})"); });
    CHECK(deep.details().path == "/v/k/0/spec/model");
    CHECK(deep.details().row_key == "7");
}

TEST_CASE("a variant takes the alternative of the value's own type") {
    using any = std::variant<std::monostate, bool, int, double, std::string, std::vector<int>>;
    CHECK(parsed<any>("null") == any());
    CHECK(parsed<any>("true") == any(true));
    CHECK(parsed<any>("1") == any(1));
    CHECK(parsed<any>("1.0") == any(1.0));
    CHECK(parsed<any>("5000000000") == any(5e9));
    CHECK(parsed<any>(R"("1")") == any("1"));
    CHECK(parsed<any>("[1]") == any(std::vector{1}));
    CHECK(std::get<int>(parsed<std::variant<person, int>>(R"("12")")) == 12);
    is_refused<std::variant<int, person>>(
        "{}", "no alternative of the variant fits (expected an integer that fits its type, found an object; "
              "expected a string, found nothing at /v/name) at /v");
}

TEST_CASE("a variant changes no value that another alternative would keep") {
    using lists = std::variant<std::vector<int>, std::vector<std::string>>;
    CHECK(parsed<lists>(R"(["007"])").index() == 1);
    CHECK(parsed<lists>("[7]").index() == 0);
    CHECK(parsed<lists>("[]").index() == 0);
    CHECK(
        parsed<std::variant<std::map<std::string, bool>, std::map<std::string, std::string>>>(R"({"a":"1"})")
            .index() == 1);
    CHECK(comes_back(std::variant<double, std::int64_t>(std::int64_t{9'007'199'254'740'993})));
    CHECK(comes_back(std::variant<double, std::int64_t>(1e300)));
}

TEST_CASE("a variant takes the struct that finds most members, and refuses a tie") {
    using author = std::variant<person, robot>;
    CHECK(parsed<author>(R"({"name":"a"})") == author(person{"a"}));
    CHECK(parsed<author>(R"({"name":"a","spec":{"model":2}})") == author(robot{"a", 2}));
    is_refused<std::variant<person, pet>>(R"({"name":"a"})", "fit equally well");
    CHECK(parsed<std::variant<person, pet, robot>>(R"({"name":"a","spec":{"model":2}})").index() == 2);
}

TEST_CASE("an epoch number is read only in a unit that was named") {
    const pagewalk::instant time = pagewalk::parse_instant("2023-11-14T22:13:20.5Z");
    CHECK(parsed<epoch_time<>>("1700000000.5") == time);
    CHECK(parsed<epoch_time<std::chrono::milliseconds>>(R"("1700000000500")") == time);
    is_refused<epoch_time<>>("1700000000500", "is not a possible time");
    is_refused<pagewalk::instant>("1700000000", "use epoch_time");
    is_refused<std::chrono::sys_seconds>("1700000000", "use epoch_time");
}

struct diary {
    std::vector<std::chrono::sys_seconds> seen;
    std::optional<pagewalk::instant> due;
    std::map<std::string, std::vector<state>> moves;
};

TEST_CASE("a time format or a converter applies to each element of a member") {
    using pagewalk::member;
    const pagewalk::mapping to_diary{
        member("/seen", &diary::seen, {pagewalk::time_unit::epoch_millis}),
        member("/due", &diary::due, {.zone = 60min, .pattern = "%d.%m.%Y"}),
        member("/moves", &diary::moves, [](bool shut) { return shut ? state::closed : state::open; })};
    const diary made =
        to_diary(make_row(R"({"id":1,"seen":[2000],"due":"02.01.1970","moves":{"a":[true,false]}})"));
    CHECK(made.seen.at(0).time_since_epoch() == 2s);
    CHECK(made.due == pagewalk::instant() + 23h);
    CHECK(made.moves.at("a") == std::vector{state::closed, state::open});
}

TEST_CASE("a struct may hold others of its own type") {
    const auto top = parsed<thread>(R"({"id":1,"replies":[{"id":2,"replies":[{"id":3,"replies":[]}]}]})");
    CHECK(top.replies.at(0).replies.at(0).id == 3);
}

TEST_CASE("a type with `read` is made of its argument, and what that throws names the place") {
    CHECK(parsed<std::vector<cents>>(R"(["250"])") == std::vector{cents{250}});
    is_refused<std::vector<cents>>(R"(["much"])", "the converter refused the value");
}

TEST_CASE("what is written is read back the same") {
    using limits = std::numeric_limits<double>;
    CHECK(comes_back(std::vector{0.1, -0.0, 1e300, limits::denorm_min(), limits::max()}));
    CHECK(comes_back(std::numeric_limits<std::int64_t>::min()));
    CHECK(comes_back(std::numeric_limits<std::uint64_t>::max()));
    CHECK(comes_back(std::vector{true, false}));
    CHECK(comes_back(std::string("\"\\\n\0é", 6)));
    CHECK(comes_back(std::vector<std::variant<int, double, std::string, robot>>{2, 2.0, "2", robot{"r", 1}}));
    CHECK(comes_back(std::map<int, std::optional<cents>>{{-1, cents{5}}, {2, {}}}));
    CHECK(comes_back(std::vector{level::high, level::other}));
    CHECK(comes_back(std::vector{pagewalk::instant::min(), pagewalk::instant::max()}));
    CHECK(comes_back(epoch_time<>(pagewalk::instant() + 1500ms)));
    CHECK(comes_back(std::chrono::year(31) / 2 / 28));
}

TEST_CASE("the text that stores keep is fixed, whatever a hash map's order") {
    CHECK(written(robot{"r", 1}) == R"({"name":"r","spec":{"model":1}})");
    CHECK(written(epoch_time<>(pagewalk::instant() + 2s)) == "2");
    CHECK(written(std::unordered_map<std::string, state>{
              {"b", state::open}, {"c", state::open}, {"a", state::closed}}) ==
          R"({"a":"closed","b":"open","c":"open"})");
}

TEST_CASE("a value that could not be read back is not written") {
    const auto is_unwritten = [](const auto& value, std::string_view words) {
        is_error(failure([&] { return written(value); }), error_kind::bad_row, words);
    };
    is_unwritten(std::vector{1.0, std::numeric_limits<double>::infinity()}, "no number for inf at /1");
    is_unwritten(state::unnamed, "has no name");
    is_unwritten(std::variant<float, double>(0.123456789012345), "another alternative");
    is_unwritten(std::variant<std::string, pagewalk::instant>(pagewalk::instant()), "another alternative");
    is_unwritten(std::variant<person, pet>(pet{"a"}), "fit equally well");
    is_unwritten(std::optional<std::optional<int>>(std::in_place), "read back as empty");
    is_unwritten(std::chrono::sys_time<std::chrono::nanoseconds>::max(), "end of its type's range");
    is_unwritten(std::chrono::sys_days::max(), "end of its type's range");
    is_unwritten(std::chrono::sys_seconds::min(), "end of its type's range");
    is_unwritten(std::chrono::year(2031) / 2 / 30, "no such date");
    is_unwritten(std::chrono::sys_days(std::chrono::year(10'000) / 1 / 1), "years 1 to 9999");
}

TEST_CASE("a mapping that cannot be reversed is refused when it is written") {
    using pagewalk::member;
    const auto is_unwritten = [](const pagewalk::mapping<robot>& map, std::string_view words) {
        is_error(failure([&] { return pagewalk::detail::access::state(map).write({"r", 1}, {}); }),
                 error_kind::bad_setting, words);
    };
    is_unwritten({member("/a", &robot::name), member("/a", &robot::model)}, "share this place at /a");
    is_unwritten({member("/a", &robot::model, [](bool big) { return big ? 9 : 1; })}, "cannot be reversed");
}

TEST_CASE("a member that lies inside another is written in it, whichever is named first") {
    struct task {
        std::optional<std::string> owner;
        std::optional<robot> assignee;
    };
    using pagewalk::member;
    const pagewalk::mapping to_task{member("/to/name", &task::owner), member("/to", &task::assignee)};
    const auto write = [&](const task& each) {
        return pagewalk::detail::access::state(to_task).write(each, {});
    };
    CHECK(write({}) == R"({"to":null})");
    CHECK(write({"r", robot{"r", 1}}) == R"({"to":{"name":"r","spec":{"model":1}}})");
    is_error(failure([&] { return write({"r", {}}); }), error_kind::bad_setting, "share this place");
}

pagewalk::mapped_view<thread> threads(const std::string& json, const pagewalk::endpoint& where = {}) {
    return pagewalk::rows<thread>(whole_list(json, where));
}

pagewalk::error failure_in(pagewalk::mapped_view<thread> all) {
    return failure([&] {
        for (const thread& each : all)
            CHECK(each.id == 1);
    });
}

TEST_CASE("rows<T> has a type that a function can return") {
    auto all = threads(R"([{"id":1,"replies":[]},{"id":2,"replies":[]}])");
    int sum = 0;
    for (const thread& each : all)
        sum += each.id;
    CHECK(sum == 3);
    CHECK(all.report().rows == 2);
}

TEST_CASE("a misfit names a row that has no key, or is a tombstone, and carries the walk's report") {
    const std::string json = R"([{"id":1,"replies":[]},{"id":2,"gone":true}])";
    is_error(failure_in(threads(json, {.key = {}})), error_kind::bad_row,
             "row 2 of its page: expected an array");
    const pagewalk::error problem =
        failure_in(pagewalk::rows(whole_list(json, {.removed = {"/gone"}})) | pagewalk::as<thread>());
    is_error(problem, error_kind::bad_row, R"(row "2", a tombstone: expected an array)");
    CHECK(problem.details().report.requests == 1);
}

TEST_CASE("no tombstone passes for a live struct") {
    struct note {
        int id = 0;
        std::optional<bool> gone;
    };
    using pagewalk::member;
    const auto list =
        whole_list(R"([{"id":1,"gone":true},{"id":2},{"id":3,"gone":true}])", {.removed = {"/gone"}});
    for (const bool set_aside : {false, true}) {
        const auto ids = [&](const pagewalk::mapping<note>& map) {
            std::string all;
            for (const note& each : pagewalk::rows(list, map, {.set_aside_bad_rows = set_aside}))
                all += std::to_string(each.id) + (each.gone == true ? "x" : "");
            return all;
        };
        CHECK(ids({member("/id", &note::id)}) == "2");
        CHECK(ids({member("/id", &note::id), member("/gone", &note::gone)}) == "1x23x");
    }
}

TEST_CASE("fetch<T> gives a struct, or nothing") {
    CHECK(pagewalk::fetch<thread>(whole_list(R"({"id":4,"replies":[]})"), 4).value().id == 4);
    CHECK(!pagewalk::fetch<thread>(token_list(always(status(404, {}, R"({"message":"none"})"))), 4));
}

} // namespace
} // namespace traits_test
