// A locco mirror kept by webhooks, with an hourly poll for those that are dropped.
#include "support/loopback.hpp"

#include <pagewalk/apis/locco.hpp>
#include <pagewalk/http/curl.hpp>
#include <pagewalk/store/sqlite.hpp>
#include <pagewalk/sync/poller.hpp>
#include <pagewalk/testing/server.hpp>

#include <chrono>
#include <iostream>

using namespace std::chrono_literals;

int main() {
    pagewalk::testing::server vendor({.rows = 200});
    const pagewalk::apis::locco locco(vendor, {.token = "test", .company_id = "test"});
    pagewalk::sqlite_store db(":memory:");
    const pagewalk::options settings = vendor.options(); // On virtual time, so that the hour passes at once.

    // [poll]
    const auto employees = locco.changes("employees");
    pagewalk::poller poller(settings);
    poller.add(employees, db, {.every = 1h, .reconcile_every = 7 * 24h});

    // Any HTTP server will do. Here the body is the id; a real receiver first checks who sent it.
    const support::loopback receiver([&](const pagewalk::request& webhook) {
        if (webhook.body.empty())
            return pagewalk::response{.status = 400};
        poller.refresh(employees.stream(), webhook.body); // Returns at once.
        return pagewalk::response{.status = 202};
    });
    // [/poll]

    // After the first load the vendor edits two rows, and announces only one.
    const auto edit_two_rows = [&] {
        vendor.table().edit(1);
        vendor.table().edit(2);
        pagewalk::curl_transport()(
            {.method = "POST", .url = receiver.url(), .body = vendor.table().at(1).key()});
    };
    std::string history;
    int turns = 0;
    poller.run([&](const pagewalk::poll_result& turn) {
        history += turn.kind == pagewalk::poll_kind::refresh ? "webhook: " : "poll: ";
        history += turn.failure ? turn.failure->what() : std::to_string(turn.report.written) + " written\n";
        if (++turns == 1)
            edit_two_rows();
        else if (turns == 3)
            settings.cancel.cancel();
    });
    std::cout << history;
    const bool as_shown = history == "poll: 200 written\nwebhook: 1 written\npoll: 1 written\n";
    return as_shown && vendor.lost(db.snapshot(employees.stream())) == 0 ? 0 : 1;
}
