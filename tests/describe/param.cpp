#include "support/check.hpp"

namespace param_test {
namespace {

using namespace check;
using pagewalk::param;

std::string param_of(const pagewalk::request& question, const char* name) {
    return pagewalk::testing::query_value(question, name).value_or("absent");
}

TEST_CASE("two spelled values share one parameter, with or without a text of the user's") {
    for (const std::string own : {"", "?$filter=kind+eq+1"}) {
        pagewalk::request made{.url = base_url + own};
        param("$filter").spelled("at ge {}", " and ").write(made, "2031-01-01T00:00:00+01:00");
        param("$filter").spelled("at le {}", " and ").write(made, 9);
        CHECK(param_of(made, "$filter") == (own.empty() ? "" : "kind eq 1 and ") +
                                               std::string("at ge 2031-01-01T00:00:00+01:00 and at le 9"));
    }
}

TEST_CASE("a spelled value goes in front of a query's last clause, and stays inside its quotes") {
    pagewalk::request made{.body = R"({"q":"SELECT * FROM t WHERE 1=1 ORDER BY id"})"};
    param::body("/q").spelled("id > '{}'", " AND ", " ORDER BY").write(made, "o'{size}\n");
    CHECK(made.body == R"({"q":"SELECT * FROM t WHERE 1=1 AND id > 'o''{size}\u000a' ORDER BY id"})");
    param::header("X-Q").spelled(R"(name > "{}" or {})").write(made, R"(a"\)");
    CHECK(made.headers.find("X-Q") == R"(name > "a\"\\" or a"\)");
}

TEST_CASE("a number that stands alone in a body stays a number") {
    pagewalk::request made{.body = R"({"startIndex":1})"};
    param::body("/startIndex").spelled("{+1}").write(made, 100);
    param::body("/from").spelled("#{}").write(made, 100);
    CHECK(made.body == R"({"startIndex":101,"from":"#100"})");
}

TEST_CASE("a spelling that cannot work is refused") {
    pagewalk::request made{.url = base_url};
    const auto writing = [&made](const param& where) {
        return failure([&] {
            where.write(made, "x");
            return 0;
        });
    };
    is_error(failure([] { return param("q").spelled("id > {id}"); }), error_kind::bad_setting, "{+1}");
    is_error(writing(param("q").spelled("{+1}")), error_kind::bad_setting, "integer");
    is_error(writing(param("q").spelled("{size}")), error_kind::bad_setting, "by_offset");
    is_error(writing(param("q").spelled("{}", " ", "ORDER")), error_kind::bad_setting, "ORDER");
    is_error(writing(param::members()), error_kind::bad_reply, "no JSON object");
}

} // namespace
} // namespace param_test
