// The files in data/format-1 stand for those that users hold, so they are never made anew.
#include "support/vendors.hpp"

#include <pagewalk/send/idempotency_key.hpp>
#include <pagewalk/store/sqlite.hpp>

#include <fstream>

namespace formats_test {
namespace {

using namespace check;

std::string line_of(const std::string& name) {
    std::string line;
    std::getline(std::ifstream("data/format-1/" + name), line);
    return line;
}

std::string copy_of(const std::string& name, const folder& into) {
    std::filesystem::copy_file("data/format-1/" + name, into / name);
    return into / name;
}

std::string locco_page(const std::string& ids, int total) {
    std::string rows;
    for (const char id : ids)
        rows += (rows.empty() ? R"({"id":")" : R"(,{"id":")") +
                (id + std::string(R"(","updatedAt":"2026-03-01T10:00:00Z"})"));
    return R"({"items":[)" + rows + R"(],"total":)" + std::to_string(total) + '}';
}

TEST_CASE("a checkpoint of format 1 resumes") {
    const folder home;
    pagewalk::checkpoint_file file(copy_of("checkpoint", home), [](const pagewalk::batch<>&) {});
    script http{ok(locco_page("", 0))};
    pagewalk::sync(locco_at(http).changes("employees"), file, on_virtual_time());
    CHECK(asked(http.requests().at(0), "modifiedSince") == "2026-03-01T10:00:01Z");
}

TEST_CASE("a position of format 1 resumes after the rows that were read") {
    script http{ok(locco_page("abc", 3))};
    const pagewalk::options resumed{.from = pagewalk::position::parse(line_of("position"))};
    CHECK(keys(pagewalk::rows(locco_at(http).list("employees"), resumed)) == "c");
}

TEST_CASE("an idempotency key of format 1 is read") {
    const auto key = pagewalk::idempotency_key::parse(line_of("idempotency-key"));
    CHECK(key.value == "invoice 2026/17");
    CHECK(key.created.to_string() == "2026-04-30T00:00:00Z");
}

TEST_CASE("a SQLite mirror of format 1 resumes the stream of each vendor") {
    const folder home;
    pagewalk::sqlite_store db(copy_of("mirror.sqlite", home));
    script http{ok(locco_page("cd", 2)),
                ok(R"({"items":[],"totalCount":0,"nextFrom":"2026-04-01T00:00:00Z"})"),
                ok(R"({"dados":[],"paginacao":{"proximoCursor":"c2","temMais":false}})")};
    const auto employees = locco_at(http).changes("employees");
    CHECK(pagewalk::sync(employees, db, on_virtual_time()).written == 1);
    CHECK(held(db, employees.stream()) == "abcd");
    pagewalk::sync(earhiva_at(http).changes("inbound"), db, on_virtual_time());
    pagewalk::sync(afflux_at(http).changes("fornecedores"), db, on_virtual_time());
    CHECK(asked(http.requests().at(0), "modifiedSince") == "2026-03-01T10:00:01Z");
    CHECK(asked(http.requests().at(1), "dateFrom") == "2026-03-01T09:55:00Z");
    CHECK(asked(http.requests().at(2), "cursor") == "q+w/e=");
}

TEST_CASE("a stream's lease keeps its name, so that two releases exclude each other") {
    const folder home;
    pagewalk::sqlite_store db(home / "db");
    const auto lease = db.try_lease({"locco", "acme", "employees", ""});
    CHECK(std::filesystem::exists(home / "db-lease-add749ea841070fd"));
}

} // namespace
} // namespace formats_test
