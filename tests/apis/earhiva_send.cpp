#include "support/vendors.hpp"

#include <pagewalk/apis/earhiva_send.hpp>

namespace earhiva_send_test {
namespace {

using namespace check;
using pagewalk::idempotency_key;

pagewalk::receipt post(server& remote, pagewalk::apis::outbound_settings settings = {},
                       std::string xml = "<Invoice/>") {
    return send_outbound(earhiva_at(remote), std::move(xml), std::move(settings), remote.options());
}

TEST_CASE("send_outbound makes the request of eArhiva's guide") {
    script http{{.status = 201, .body = R"({"docUid":"d1","status":300,"ujp":{"euid":"E"}})"}};
    send_outbound(earhiva_at(http), "<Invoice/>",
                  {.key = idempotency_key{"k1", std::chrono::system_clock::now()}, .wait = 45s});
    const pagewalk::request& sent = http.requests().at(0);
    CHECK(sent.method + ' ' + sent.url == "POST " + base_url + "/outbound");
    CHECK(sent.body == "<Invoice/>");
    CHECK(sent.headers.find("Content-Type") == "application/xml");
    CHECK(sent.headers.find("X-Idempotency-Key") == "k1");
    CHECK(sent.headers.find("Prefer") == "wait=30");
    CHECK(sent.timeout == pagewalk::limits().timeout + 30s);
}

TEST_CASE("the assumed content type and status field can be changed") {
    script http{{.status = 201, .body = R"({"docUid":"d1","status":210,"state":400,"ujp":null})"}};
    const pagewalk::apis::earhiva earhiva(
        http, {.base_url = base_url, .assumed = {.document_status = "/state", .document_type = "text/xml"}});
    send_outbound(earhiva, "<Invoice/>", {.wait = 5s}, on_virtual_time());
    REQUIRE(http.requests().size() == 1); // A final status is not polled.
    CHECK(http.requests().front().headers.find("Content-Type") == "text/xml");
}

TEST_CASE("an invoice whose reply is cut at any byte is created once") {
    for (std::size_t kept = 0, whole = 1; kept < whole; ++kept) {
        server remote({.vendor = vendor::earhiva});
        const auto cutting = [&](const pagewalk::request& question) {
            auto answer = remote(question);
            whole = answer.body.size();
            answer.body.resize(remote.requests() == 1 ? kept : whole);
            return answer;
        };
        CHECK(send_outbound(earhiva_at(cutting), "<Invoice/>", {}, remote.options()).replayed);
        CHECK(remote.documents_sent() == 1);
    }
}

TEST_CASE("invoices with stored keys are created once each, through lost replies and crashes") {
    server remote({.vendor = vendor::earhiva,
                   .faults = {.gateway = 0.2, .cut_body = 0.2, .lost_reply = 0.3, .crash = 0.2}});
    std::size_t replays = 0;
    for (std::size_t invoice = 0; invoice < 200; ++invoice) {
        const std::string stored = idempotency_key::make(remote.clock().runtime()).to_string();
        for (bool recorded = false; !recorded;) {
            try {
                const auto sent = post(remote, {.key = idempotency_key::parse(stored), .wait = 2s});
                remote.maybe_crash();
                recorded = true;
                replays += sent.replayed ? 1U : 0U;
            } catch (const pagewalk::outcome_unknown& problem) {
                REQUIRE(problem.details().transient);
            } catch (const pagewalk::testing::crash&) {
                remote.clock().advance(5s);
            }
        }
        REQUIRE(remote.documents_sent() == invoice + 1);
    }
    CHECK((replays > 50 && replays < 200));
}

TEST_CASE("a key is not sent again when its hour may be over") {
    server remote({.vendor = vendor::earhiva});
    const auto key = idempotency_key::make(remote.clock().runtime());
    CHECK(!post(remote, {.key = key}).replayed);
    remote.clock().advance(57min);
    CHECK(post(remote, {.key = key}).replayed);
    remote.clock().advance(2min); // The request itself may take two more.
    const auto problem = failure([&] { return post(remote, {.key = key}); });
    is_error(problem, error_kind::outcome_unknown, "forgotten");
    CHECK(!problem.details().transient);
    CHECK(remote.requests() == 2);
}

TEST_CASE("a retry is not made after a stall that outlasts the key") {
    server remote({.vendor = vendor::earhiva, .faults = {.lost_reply = 1}});
    pagewalk::options settings = remote.options();
    settings.runtime.sleep = [&remote](pagewalk::duration, const pagewalk::cancellation&) {
        remote.clock().advance(2h);
    };
    CHECK_THROWS_AS(send_outbound(earhiva_at(remote), "<Invoice/>", {}, settings), pagewalk::outcome_unknown);
    CHECK(remote.documents_sent() == 1);
}

TEST_CASE("409 and 413 are typed errors, and are not retried") {
    server remote({.vendor = vendor::earhiva, .document_megabytes = 1});
    const auto key = idempotency_key::make(remote.clock().runtime());
    post(remote, {.key = key});
    CHECK_THROWS_AS(post(remote, {.key = key}, "<Other/>"), pagewalk::key_reused);
    std::optional<double> limit;
    try {
        post(remote, {}, std::string(1'100'000, 'x'));
    } catch (const pagewalk::too_large& problem) {
        limit = problem.limit_megabytes();
        CHECK(problem.details().code == "EARH-2012");
    }
    CHECK(limit == 1);
    CHECK(remote.requests() == 3);
}

TEST_CASE("the tax authority's answer is waited for, then polled for, then left pending") {
    const auto after = [](pagewalk::duration processing, std::chrono::seconds wait) {
        server remote({.vendor = vendor::earhiva, .latency = {}, .processing = processing});
        return post(remote, {.wait = wait, .poll_for = 1min});
    };
    const auto quick = after(5s, 10s);
    CHECK(quick.wait_applied);
    CHECK(quick.report.requests == 1);
    CHECK(quick.document.get<std::string_view>("/ujp/euid") == "E1");
    const auto slow = after(15s, 10s);
    CHECK(slow.report.requests == 4);
    CHECK(slow.document.get<std::string_view>("/ujp/euid") == "E1");
    CHECK(!slow.pending);
    CHECK(after(1h, 10s).pending);
    CHECK(after(1h, 0s).report.requests == 1);
}

TEST_CASE("a final status with no ujp ends the polling") {
    script http{{.status = 201, .body = R"({"docUid":"d1","status":220,"ujp":null})"},
                ok(R"({"docUid":"d1","status":400,"ujp":null})")};
    CHECK(!send_outbound(earhiva_at(http), "<Invoice/>", {.wait = 1s}, on_virtual_time()).pending);
    CHECK(http.requests().at(1).url == base_url + "/outbound/d1");
}

} // namespace
} // namespace earhiva_send_test
