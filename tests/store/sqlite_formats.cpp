#include "support/stored_samples.hpp"

#include <pagewalk/store/sqlite.hpp>

namespace sqlite_formats_test {
namespace {

using namespace check;
using namespace check::samples;

TEST_CASE("a SQLite mirror of format 1 resumes the stream of each vendor") {
    const folder home;
    pagewalk::sqlite_store db(copy_of("mirror.sqlite", home));
    script http{ok(locco_page("cd", 2)), ok(locco_page("cd", 2)), // The second is for the test of the filter.
                ok(R"({"items":[],"totalCount":0,"nextFrom":"2026-04-01T00:00:00Z"})"),
                ok(R"({"dados":[],"paginacao":{"proximoCursor":"c2","temMais":false}})")};
    const auto employees = locco_at(http).changes("employees");
    CHECK(pagewalk::sync(employees, db, on_virtual_time()).written == 1);
    CHECK(held(db, employees.stream()) == "abcd");
    pagewalk::sync(earhiva_at(http).changes("inbound"), db, on_virtual_time());
    pagewalk::sync(afflux_at(http).changes("fornecedores"), db, on_virtual_time());
    CHECK(asked(http.requests().at(0), "modifiedSince") == "2026-03-01T10:00:01Z");
    // Format 1 kept 09:55:00, but not the server's own text. A bound that we spell goes a second wider.
    CHECK(asked(http.requests().at(2), "dateFrom") == "2026-03-01T09:54:59Z");
    CHECK(asked(http.requests().at(3), "cursor") == "q+w/e=");
}

TEST_CASE("a stream's lease keeps its name, so that two releases exclude each other") {
    const folder home;
    pagewalk::sqlite_store db(home / "db");
    const auto lease = db.try_lease({"locco", "acme", "employees", ""});
    CHECK(std::filesystem::exists(home / "db-lease-add749ea841070fd"));
}

} // namespace
} // namespace sqlite_formats_test
