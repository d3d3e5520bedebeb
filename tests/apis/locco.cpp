#include "support/vendors.hpp"

namespace locco_test {

using namespace check;

const pagewalk::response empty = ok(R"({"items":[],"page":1,"pageSize":100,"total":0,"totalPages":0})");

TEST_CASE("locco's first load sends modifiedSince, the token and the company") {
    script http{empty};
    const auto changes = locco_at(http).changes("cost-centers");
    CHECK(keys(pagewalk::rows(changes)).empty());
    const pagewalk::request& sent = http.requests().at(0);
    CHECK(sent.url ==
          base_url + "/api/v1/cost-centers?modifiedSince=2000-01-01T00%3A00%3A00Z&page=1&pageSize=100");
    CHECK(sent.headers.find("Authorization") == "Bearer secret-token");
    CHECK(sent.headers.find("X-Company-Id") == "acme");
    CHECK(changes.stream().to_string() == "locco cost-centers of acme");
}

TEST_CASE("locco needs a company") {
    is_error(failure([] { return pagewalk::apis::locco(script(), {.token = "t", .base_url = base_url}); }),
             error_kind::bad_setting, "company_id");
}

TEST_CASE("locco lists in an explicit order, and dates a row by createdAt if it must") {
    script http{ok(R"({"items":[{"id":1,"updatedAt":null,"createdAt":"2026-01-02T00:00:00Z"}],"total":1})")};
    auto all = pagewalk::rows(locco_at(http).list("vehicles", {.by = "plate", .descending = true}));
    CHECK((*all.begin()).version().to_string() == "2026-01-02T00:00:00Z");
    CHECK(http.requests().at(0).url ==
          base_url + "/api/v1/vehicles?sort=plate&sortDir=desc&page=1&pageSize=100");
}

TEST_CASE("locco's deliveries take no modifiedSince, and a store reports only the new ones") {
    server remote({.rows = 150});
    std::string url;
    remote.before_request([&url](const pagewalk::request& question) {
        url = question.url;
        return std::nullopt;
    });
    pagewalk::memory_store db;
    const auto all = locco_at(remote).deliveries("w/1");
    CHECK(pagewalk::sync(all, db, remote.options()).written == 150);
    remote.table().insert();
    CHECK(pagewalk::sync(all, db, remote.options()).written == 1);
    CHECK(url.starts_with(base_url + "/api/v1/webhooks/w%2F1/deliveries?page="));
    const auto failed = locco_at(remote).deliveries("w/1", "failed");
    pagewalk::sync(failed, db, remote.options());
    CHECK(contains(url, "deliveries?status=failed&"));
    CHECK(failed.stream() != all.stream());
}

TEST_CASE("one of locco's deliveries is polled by its id, and a 404 at that assumed path removes nothing") {
    const auto serve = [](const pagewalk::request& question) {
        if (question.url == base_url + "/api/v1/webhooks/w/deliveries/d1")
            return ok(R"({"id":"d1","status":"delivered"})");
        if (contains(question.url, "deliveries/"))
            return pagewalk::response{404, {}, R"({"code":"NOT_FOUND"})"};
        return asked(question, "page") == "1" ? ok(R"({"items":[{"id":"d2"}],"total":1})") : empty;
    };
    const auto failed = locco_at(serve).deliveries("w", "failed");
    CHECK(pagewalk::fetch(failed, "d1")->get<std::string>("/status") == "delivered");
    pagewalk::memory_store db;
    pagewalk::sync(failed, db);
    pagewalk::refresh(failed, {"d2"}, db);
    CHECK(db.snapshot(failed.stream()).contains("d2"));
}

TEST_CASE("locco's assumed status parameter can be renamed") {
    script http{empty};
    const pagewalk::apis::locco locco(http,
                                      {.company_id = "acme", .base_url = base_url, .status_param = "state"});
    CHECK(keys(pagewalk::rows(locco.deliveries("w", "failed"))).empty());
    CHECK(asked(http.requests().at(0), "state") == "failed");
}

TEST_CASE("locco's errors keep their codes, and only a 500 is retried") {
    for (const auto& [status, code] : {std::pair(400, "VALIDATION_FAILED"),
                                       {401, "UNAUTHORIZED"},
                                       {402, "API_ACCESS_NOT_ENABLED"},
                                       {403, "FORBIDDEN"},
                                       {404, "NOT_FOUND"}}) {
        script http{{.status = 500},
                    {.status = status, .body = R"({"code":")" + std::string(code) + R"(","title":"no"})"}};
        const auto problem =
            failure([&] { return keys(pagewalk::rows(locco_at(http).list("payouts"), on_virtual_time())); });
        CHECK(problem.details().code == code);
        CHECK(problem.details().vendor_message == "no");
        CHECK(problem.kind() == (status == 400 || status == 404 ? error_kind::refused : error_kind::denied));
    }
}

TEST_CASE("a locco mirror is whole though the server cuts the page size and rows move") {
    server remote({.rows = 600, .writers = {.edits = 3, .inserts = 1, .deletes = 1, .slowest_commit = 1min}});
    pagewalk::memory_store db;
    const auto changes = locco_at(remote, 1000).changes("employees");
    pagewalk::sync(changes, db, remote.options());
    remote.settle();
    pagewalk::sync(changes, db, remote.options());
    CHECK(remote.lost(db.snapshot(changes.stream())) == 0);
}

} // namespace locco_test
