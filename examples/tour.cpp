// The ways to read a list, against a stand-in on loopback.

#include "support/loopback.hpp"

#include <pagewalk/apis/locco.hpp>
#include <pagewalk/http/curl.hpp>
#include <pagewalk/pagewalk.hpp>
#include <pagewalk/store/sqlite.hpp>
#include <pagewalk/testing/server.hpp>

#include <cstdint>
#include <filesystem>
#include <iostream>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

namespace {

constexpr std::size_t employees_on_server = 250;

bool first_steps(const std::string& url, const std::string& token, const std::string& company) {
    pagewalk::curl_transport http;
    pagewalk::apis::locco locco(http, {.token = token, .company_id = company, .base_url = url});

    // Read: lazy, one page in memory, and one request for these ten rows.
    for (const pagewalk::row& row : pagewalk::rows(locco.list("employees")) | pagewalk::limit(10))
        std::cout << row.key() << ' ' << row.get<std::string_view>("/name") << '\n';

    // [mirror]
    pagewalk::sqlite_store db("mirror.db");
    pagewalk::report done = pagewalk::sync(locco.changes("employees"), db); // Only what has changed.
    // [/mirror]
    return done.written == employees_on_server && pagewalk::sync(locco.changes("employees"), db).written == 0;
}

pagewalk::http_source describe(const std::string& url, const std::string& token) {
    pagewalk::api hr(pagewalk::curl_transport(),
                     {.base_url = url, .auth = pagewalk::bearer(token), .scope = "acme"});
    auto employees =
        hr.list({.path = "employees", .rows = "/items", .total = "/total", .since = "modifiedSince"},
                pagewalk::by_page({.size_param = "pageSize"}), pagewalk::timestamp("/updatedAt"));
    auto changed = pagewalk::changes(employees, pagewalk::newest_seen());
    return changed;
}

bool read_orders(const std::string& token) {
    const auto http = [](const pagewalk::request& /*question*/) {
        return pagewalk::response{.body = R"({"data": [{"id": 7, "updated_at": "2031-03-01T10:00:00Z"}]})"};
    };
    // [orders]
    const pagewalk::api shop(http, {.base_url = "https://shop.example", .auth = pagewalk::bearer(token)});
    const auto orders =
        shop.list({.path = "orders", .rows = "/data", .since = "updated_since"},
                  pagewalk::by_token({.next = "/next_cursor", .param = "cursor", .size_param = "limit"}),
                  pagewalk::timestamp("/updated_at"));
    const auto changed = pagewalk::changes(orders, pagewalk::newest_seen());
    // [/orders]
    return pagewalk::sync(changed, pagewalk::memory_store()).written == 1;
}

struct employee {
    std::string id;
    std::string name;
    std::optional<std::int64_t> grade; // May be null or missing.
    pagewalk::instant updated;
};

bool read_structs(const pagewalk::http_source& employees) {
    // [map]
    const pagewalk::mapping to_employee{
        pagewalk::member("/id", &employee::id), pagewalk::member("/name", &employee::name),
        pagewalk::member("/grade", &employee::grade), pagewalk::member("/updatedAt", &employee::updated)};
    std::vector<employee> all;
    for (employee each : pagewalk::rows(employees) | pagewalk::dedupe | pagewalk::as(to_employee))
        all.push_back(std::move(each));
    // [/map]
    return all.size() == employees_on_server;
}

bool stop_and_resume(const pagewalk::http_source& employees) {
    // [resume]
    std::vector<pagewalk::owned_row> kept;
    auto first = pagewalk::rows(employees);
    for (const pagewalk::row& row : first | pagewalk::limit(120))
        kept.push_back(row.own());
    const std::string bookmark = first.position().to_string();

    auto rest = pagewalk::rows(employees, {.from = pagewalk::position::parse(bookmark)});
    for (const pagewalk::row& row : rest)
        kept.push_back(row.own());
    std::cout << "completeness: " << to_string(rest.report().completeness) << '\n';
    // [/resume]
    return kept.size() == employees_on_server;
}

bool own_the_storage(const pagewalk::http_source& changed) {
    std::map<std::string, std::string> table;
    std::optional<pagewalk::checkpoint> saved;
    // [batches]
    for (const auto& batch : pagewalk::batches(changed, saved) | pagewalk::prefetch()) {
        for (const std::string& key : batch.removals())
            table.erase(key);
        for (const pagewalk::row& row : batch.upserts())
            table[std::string(row.key())] = row.json();
        if (batch.checkpoint()) // Only when saving it is safe. Store its to_string().
            saved = batch.checkpoint();
    }
    // [/batches]
    return table.size() == employees_on_server && saved.has_value();
}

} // namespace

int main() {
    pagewalk::testing::server vendor({.rows = employees_on_server, .token = "secret"});
    const support::loopback http(std::ref(vendor));
    std::string folder = std::filesystem::temp_directory_path() / "pagewalk-tour-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr)
        return 1;
    std::filesystem::current_path(folder);
    const pagewalk::http_source employees = describe(http.url(), "secret");
    const bool worked = first_steps(http.url(), "secret", "acme") && read_structs(employees) &&
                        stop_and_resume(employees) && own_the_storage(employees) && read_orders("secret");
    std::filesystem::remove_all(folder);
    return worked ? 0 : 1;
}
