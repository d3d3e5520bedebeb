#include "support/vendors.hpp"

namespace afflux_test {
namespace {

using namespace check;

pagewalk::response page(const std::string& rows, const std::string& cursor, bool more) {
    return ok(R"({"dados":[)" + rows + R"(],"paginacao":{"proximoCursor":)" + cursor + R"(,"temMais":)" +
              (more ? "true}}" : "false}}"));
}

std::string supplier(const char* overdue) {
    return R"({"id":7,"atualizadoEm":"2026-03-01T07:00:00.000001-03:00","vencida":)" + std::string(overdue) +
           '}';
}

TEST_CASE("Afflux starts with an old atualizadoDesde, and then sends only the cursor") {
    script http{page(supplier("false"), R"("q+w/e=")", true), page("", R"("q+w/e=")", false),
                page("", "null", false)};
    pagewalk::memory_store db;
    const auto changes = afflux_at(http).changes("fornecedores");
    CHECK(pagewalk::sync(changes, db).completeness == pagewalk::completeness::server_cursor);
    pagewalk::sync(changes, db);
    CHECK(http.requests().at(0).url ==
          base_url + "/fornecedores?atualizadoDesde=0001-01-01T00%3A00%3A00Z&limite=100");
    CHECK(http.requests().at(1).url == base_url + "/fornecedores?limite=100&cursor=q%2Bw%2Fe%3D");
    CHECK(http.requests().at(2).url == http.requests().at(1).url);
    CHECK(mark(db, changes.stream()) == "q+w/e=");
}

TEST_CASE("Afflux can be sent atualizadoDesde beside the cursor") {
    script http{page(supplier("false"), R"("c")", true), page("", R"("c")", false)};
    const pagewalk::apis::afflux api(http, {.token = "t", .base_url = base_url, .since_with_cursor = true});
    CHECK(keys(pagewalk::rows(api.changes("fornecedores"))) == "7");
    CHECK(asked(http.requests().at(1), "atualizadoDesde") != "absent");
}

TEST_CASE("a refresh stores Afflux's computed fields, which move no version") {
    script http{page(supplier("false"), R"("c")", false), ok(supplier("true"))};
    pagewalk::memory_store db;
    const auto changes = afflux_at(http).changes("fornecedores");
    pagewalk::sync(changes, db);
    pagewalk::refresh(changes, {"7"}, db);
    CHECK(http.requests().at(1).url == base_url + "/fornecedores/7");
    CHECK(db.snapshot(changes.stream()).at("7") == supplier("true"));
}

TEST_CASE("a slow commit during Afflux's first load is not passed") {
    server remote({.vendor = vendor::afflux, .rows = 3});
    remote.table().edit(0, 90s);
    remote.clock().advance(1s);
    remote.table().edit(1);
    pagewalk::memory_store db;
    const auto changes = afflux_at(remote).changes("fornecedores");
    pagewalk::sync(changes, db, remote.options());
    remote.settle();
    pagewalk::sync(changes, db, remote.options());
    CHECK(remote.lost(db.snapshot(changes.stream())) == 0);
}

TEST_CASE("a reconcile reads Afflux's plain listing, which holds nothing back") {
    server remote({.vendor = vendor::afflux, .rows = 5});
    pagewalk::memory_store db;
    const auto changes = afflux_at(remote).changes("fornecedores");
    pagewalk::sync(changes, db, remote.options());
    remote.table().edit(2);
    const auto done = pagewalk::reconcile(changes, db, {.force = true}, remote.options());
    CHECK(done.differing == 1);
    CHECK(done.surplus == 0);
    CHECK(remote.lost(db.snapshot(changes.stream())) == 0);
}

TEST_CASE("Afflux's row by id may stand in an envelope, and the stream keeps its name") {
    script http{ok(R"({"dados":)" + supplier("true") + '}')};
    const pagewalk::apis::afflux api(http, {.base_url = base_url + '/', .item_row = "/dados"});
    CHECK(pagewalk::fetch(api.changes("fornecedores"), 7)->json() == supplier("true"));
    CHECK(api.changes("fornecedores").stream().to_string() == "afflux fornecedores of " + base_url);
}

} // namespace
} // namespace afflux_test
