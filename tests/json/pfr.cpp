#include "support/replies.hpp"

#include <pagewalk/apis/github.hpp>
#include <pagewalk/json/pfr.hpp>
#include <pagewalk/testing/make.hpp>

#include <map>
#include <variant>

namespace pfr_test {

struct user {
    std::string login;
};

struct label {
    std::string name;
};

struct issue {
    std::int64_t id;
    std::string title;
    std::optional<user> assignee;
    std::vector<label> labels;
    pagewalk::instant updated_at;
};

struct node {
    std::variant<user, label, int> value;
    std::map<std::string, std::vector<node>> below;
    pagewalk::epoch_time<> at;
};

struct repository {
    int id;
    bool is_private;
    std::filesystem::path home;
};

struct renamed {
    int id;
    std::string owner;
};

struct holder {
    std::vector<renamed> all;
};

struct misspelt {
    int id;
};

} // namespace pfr_test

template <>
struct pagewalk::json_traits<pfr_test::misspelt> {
    static mapping<pfr_test::misspelt> member_list();
};

template <>
struct pagewalk::json_traits<pfr_test::renamed> {
    static auto members() { return by_name({member("/owner/login", &pfr_test::renamed::owner)}); }
};

namespace pfr_test {
namespace {

using namespace check;
using pagewalk::member;
using pagewalk::testing::make_row;

static_assert(pagewalk::json_struct<issue> && pagewalk::json_readable<std::vector<issue>>);
static_assert(!pagewalk::json_readable<misspelt>);
static_assert(!pagewalk::json_struct<pagewalk::raw_json> && !pagewalk::json_struct<std::array<int, 2>> &&
              !pagewalk::json_struct<std::filesystem::path>);

TEST_CASE("a plain aggregate maps by the names of its members") {
    const pagewalk::apis::github github(always(ok(R"([
        {"id":1,"title":"a","assignee":{"login":"x"},"labels":[{"name":"bug"}],"updated_at":"1970-01-01T00:00:01Z"},
        {"updated_at":"1970-01-01T00:00:02Z","labels":[],"assignee":null,"title":"b","id":2,"other":0}])")),
                                        {.token = "test", .base_url = base_url});
    std::vector<issue> all;
    for (const issue& each : pagewalk::rows<issue>(github.list("repos/o/r/issues")))
        all.push_back(each);
    REQUIRE(all.size() == 2);
    CHECK(all[0].assignee.value().login == "x");
    CHECK(all[0].labels.at(0).name == "bug");
    CHECK(all[1].id == 2);
    CHECK(all[1].title == "b");
    CHECK(!all[1].assignee);
    CHECK(all[1].updated_at == pagewalk::instant() + 2s);
}

TEST_CASE("aggregates nest in maps, variants and themselves, and are written as they are read") {
    const std::string json = R"({"value":3,"below":{"k":[{"value":{"name":"n"},"below":{},"at":2}]},"at":1})";
    const auto top = make_row(json, {}).get<node>("");
    CHECK(std::get<label>(top.below.at("k").at(0).value).name == "n");
    CHECK(pagewalk::detail::write_value(top, {}) == json);
}

TEST_CASE("a member that does not fit an aggregate names its row and its place") {
    const auto row = make_row(R"({"id":7,"title":"a","labels":[{"name":"b"},{"name":4}]})");
    is_error(failure([&] { return pagewalk::by_name<issue>()(row); }), error_kind::bad_row,
             R"(row "7": expected a string, found 4 at /labels/1/name)");
}

TEST_CASE("by_name takes exceptions, and asks for those that it needs") {
    const auto is_private = member("/private", &repository::is_private);
    const auto home = member("/home", &repository::home,
                             [](const std::string& text) { return std::filesystem::path(text); });
    const repository made =
        pagewalk::by_name({home, is_private})(make_row(R"({"id":7,"private":true,"home":"h"})"));
    CHECK(made.id == 7);
    CHECK(made.is_private);
    CHECK(made.home == "h");
    is_error(failure([&] { return pagewalk::by_name({is_private}); }), error_kind::bad_setting, "`home`");
    is_error(failure([&] { return pagewalk::by_name({home, home}); }), error_kind::bad_setting, "twice");
}

TEST_CASE("the exceptions in json_traits hold wherever the struct stands") {
    CHECK(make_row(R"({"id":1,"all":[{"id":2,"owner":{"login":"x"}}]})").get<holder>("").all.at(0).owner ==
          "x");
}

struct hidden {
    int id;
};

TEST_CASE("an aggregate in an unnamed namespace maps too") {
    CHECK(make_row(R"({"id":1})").get<hidden>("").id == 1);
}

} // namespace
} // namespace pfr_test
