// An integration with each of locco, eArhiva and Afflux, against stand-ins.
// For the real service, `http` is a pagewalk::curl_transport and `options` is `{}`.
#include <pagewalk/apis/afflux.hpp>
#include <pagewalk/apis/earhiva_send.hpp>
#include <pagewalk/apis/locco.hpp>
#include <pagewalk/http/quota.hpp>
#include <pagewalk/store/sqlite.hpp>
#include <pagewalk/sync/refresh.hpp>
#include <pagewalk/sync/sync.hpp>
#include <pagewalk/testing/server.hpp>
#include <pagewalk/views/rows.hpp>

#include <chrono>
#include <iostream>
#include <string>

namespace {

using namespace std::chrono_literals;
using pagewalk::testing::server;
using pagewalk::testing::vendor;

const std::string token = "test";
const std::string base_url = "https://api.example";

bool mirror_locco(pagewalk::sqlite_store& db) {
    server http({.rows = 500, .quota = pagewalk::apis::locco::windows()});
    const pagewalk::options options = http.options();

    // [locco]
    const pagewalk::quota quota(pagewalk::apis::locco::windows());
    const pagewalk::apis::locco locco(
        http,
        {.token = token, .company_id = "9c4e0d70-9d59-4a4a-a7d9-1e5ff6f1e3ec", .traffic = {.budget = quota}});

    const auto employees = locco.changes("employees");
    const pagewalk::report done = pagewalk::sync(employees, db, options);
    std::cout << done.written << " employees changed\n";
    // [/locco]

    http.table().remove(7);
    // [reconcile]
    const pagewalk::reconcile_report found = pagewalk::reconcile(employees, db, {.dry_run = false}, options);
    std::cout << found.missing << " missing, " << found.differing << " differing, " << found.walk.removed
              << " removed\n";
    if (!found.kept_because.empty())
        std::cout << found.surplus << " were kept: " << found.kept_because << '\n';
    // [/reconcile]
    return done.written == 500 && found.walk.removed == 1;
}

bool exchange_with_earhiva(pagewalk::sqlite_store& db) {
    server http({.vendor = vendor::earhiva, .rows = 700, .quota = pagewalk::apis::earhiva::windows(60)});
    const pagewalk::options options = http.options();
    int imported = 0;
    const auto import_document = [&](const pagewalk::row& document) {
        http.take(document.key());
        ++imported;
    };

    // [earhiva]
    const pagewalk::quota quota(pagewalk::apis::earhiva::windows(60));
    const pagewalk::apis::earhiva earhiva(
        http, {.token = token, .base_url = base_url, .traffic = {.budget = quota}});

    pagewalk::sync(earhiva.changes("outbound"), db, options);

    for (const pagewalk::row& document : pagewalk::rows(earhiva.not_imported(), options))
        import_document(document); // The queue shrinks, and nothing is skipped.
    // [/earhiva]

    http.set({}, {.lost_reply = 0.5});
    const std::string xml = "<Invoice/>";
    // [send]
    // Store this with the invoice before the first attempt, and use it again after a crash.
    const std::string stored_key = pagewalk::idempotency_key::make(options.runtime).to_string();

    const pagewalk::receipt sent = pagewalk::apis::send_outbound(
        earhiva, xml, {.key = pagewalk::idempotency_key::parse(stored_key), .wait = 20s}, options);
    std::cout << sent.document.key() << (sent.replayed ? " existed already" : " was created") << '\n';
    if (const auto euid = sent.document.get<std::optional<std::string>>("/ujp/euid"))
        std::cout << "the tax authority knows it as " << *euid << '\n';
    // [/send]
    return db.snapshot(earhiva.changes("outbound").stream()).size() == 700 && imported == 700 &&
           http.documents_sent() == 1 && !sent.pending;
}

bool mirror_afflux(pagewalk::sqlite_store& db) {
    server http({.vendor = vendor::afflux, .rows = 300});
    const pagewalk::options options = http.options();
    const std::string id = http.table().at(3).key();

    // [afflux]
    const pagewalk::apis::afflux afflux(http, {.token = token, .base_url = base_url});

    const auto suppliers = afflux.changes("fornecedores");
    pagewalk::sync(suppliers, db, options);

    // Fields that are worked out at read time are stale in a mirror, so ask just before acting.
    const std::optional<pagewalk::owned_row> current = pagewalk::fetch(suppliers, id, options);
    if (current)
        std::cout << current->json() << '\n';
    // [/afflux]
    return current && http.lost(db.snapshot(suppliers.stream())) == 0;
}

} // namespace

int main() {
    pagewalk::sqlite_store db(":memory:");
    return mirror_locco(db) && exchange_with_earhiva(db) && mirror_afflux(db) ? 0 : 1;
}
