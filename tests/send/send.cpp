#include "support/vendors.hpp"

#include <pagewalk/send/send.hpp>

namespace send_test {
namespace {

using namespace check;
using pagewalk::response;

const response dropped{.status = 0};
const response created{.status = 201, .body = R"({"id":"n/1"})"};

pagewalk::submission keyed() {
    return {.path = "orders", .body = "{}", .key_param = pagewalk::param::header("Idempotency-Key")};
}

pagewalk::receipt post(script& http, pagewalk::submission what = keyed()) {
    return pagewalk::send(pagewalk::api(http, {.base_url = base_url}), std::move(what), on_virtual_time());
}

TEST_CASE("send repeats one key and one body, and takes a new key for the next document") {
    script http{dropped, {.status = 503}, {.status = 201, .body = R"({"id":)"}, ok(created.body), created};
    const auto sent = post(http);
    CHECK(sent.replayed);
    CHECK(sent.report.retries == 3);
    for (const auto& each : http.requests()) {
        CHECK(each.method + each.body == "POST{}");
        CHECK(each.headers.find("Idempotency-Key") == sent.key->value);
    }
    const auto next = post(http);
    CHECK(!next.replayed);
    CHECK(next.key->value != sent.key->value);
}

TEST_CASE("a send with no key is never repeated") {
    for (const response& answer : {dropped, response{.status = 502}, ok(R"({"id":)"),
                                   response{.status = 303, .headers = {{"Location", "/v9/orders/1"}}}}) {
        script http{answer};
        const auto problem = failure([&] { return post(http, {.path = "orders", .body = "{}"}); });
        is_error(problem, error_kind::outcome_unknown);
        CHECK(!problem.details().transient);
        CHECK(!http.requests().at(0).replayable);
    }
    script http{{.status = 429}, {.status = 409}};
    is_error(failure([&] { return post(http, {.path = "orders"}); }), error_kind::throttled);
    is_error(failure([&] { return post(http, {.path = "orders"}); }), error_kind::refused);
}

TEST_CASE("a refusal is certain only if no attempt before it may have taken effect") {
    script refused{{.status = 429}, {.status = 422}};
    is_error(failure([&] { return post(refused); }), error_kind::refused);
    script in_doubt{dropped, {.status = 401}};
    is_error(failure([&] { return post(in_doubt); }), error_kind::outcome_unknown, "401");
}

TEST_CASE("a 303 to the new document is neither a replay nor a refusal") {
    const response see_other{.status = 303, .headers = {{"Location", "/v9/orders/1"}}};
    script http{see_other, ok(created.body), see_other, {.status = 404}};
    CHECK(!post(http).replayed);
    is_error(failure([&] { return post(http); }), error_kind::outcome_unknown);
}

TEST_CASE("when attempts run out, the error holds the key with which to try again") {
    script http;
    http.then(dropped, 6).then(ok(created.body));
    pagewalk::submission again = keyed();
    try {
        post(http);
    } catch (const pagewalk::outcome_unknown& problem) {
        CHECK(problem.details().transient);
        again.key = problem.key();
    }
    CHECK(post(http, again).replayed);
    CHECK(http.requests().back().headers.find("Idempotency-Key") ==
          http.requests().front().headers.find("Idempotency-Key"));
}

TEST_CASE("a failure while polling does not hide that the document exists") {
    script http{created, {.status = 404}, {.status = 403}};
    pagewalk::submission what = keyed();
    what.pending = [](const pagewalk::row&) { return true; };
    const auto sent = post(http, what);
    CHECK(sent.document.key() == "n/1");
    CHECK(sent.pending);
    is_error(*sent.poll_failure, error_kind::denied);
    CHECK(http.requests().back().url == base_url + "/orders/n%2F1");
}

TEST_CASE("a key that could not be sent is refused before any request") {
    script http;
    is_error(
        failure([&] { return post(http, {.path = "orders", .key = pagewalk::idempotency_key::make()}); }),
        error_kind::bad_setting, "key_param");
}

TEST_CASE("an idempotency key survives as text, and damage is found") {
    const auto key = pagewalk::idempotency_key::make();
    CHECK(pagewalk::idempotency_key::parse(key.to_string()) == key);
    is_error(failure([&] { return pagewalk::idempotency_key::parse(key.to_string() + '0'); }),
             error_kind::bad_checkpoint, "damaged");
}

TEST_CASE("too_large finds the limit in the server's words") {
    const auto limit = [](const char* words) {
        return pagewalk::too_large({.vendor_message = words}).limit_megabytes();
    };
    CHECK(limit("EARH-2012: 12,4 MB is over 10MB") == 10);
    CHECK(limit("Дозволени се 1,5 МБ.") == 1.5);
    CHECK(!limit("too large by 7"));
}

TEST_CASE("after an attempt that may have taken effect, no refusal says that nothing was created") {
    for (const int doubtful : {0, 408, 502}) {
        for (const int refusal : {400, 401, 409, 413, 422, 429}) {
            script http{{.status = doubtful}};
            http.then({.status = refusal}, 5);
            CHECK_THROWS_AS(post(http), pagewalk::outcome_unknown);
        }
    }
    script gateway{{.status = 408}};
    CHECK_THROWS_AS(post(gateway, {.path = "orders"}), pagewalk::outcome_unknown);
}

TEST_CASE("a 409 is a reused key only where the server's code says so") {
    const response in_progress{.status = 409, .body = R"({"code":"busy"})"};
    pagewalk::submission what = keyed();
    what.key_reused_code = "other_content";
    script waits{dropped, in_progress, ok(created.body)};
    CHECK(post(waits, what).replayed);
    script refuses{in_progress};
    is_error(failure([&] { return post(refuses, what); }), error_kind::refused);
    for (const int status : {409, 422}) {
        script reused{dropped, {.status = status, .body = R"({"code":"other_content"})"}};
        CHECK_THROWS_AS(post(reused, what), pagewalk::key_reused);
    }
    what.key = pagewalk::idempotency_key::make(on_virtual_time().runtime);
    script after_a_crash{in_progress, {.status = 401}};
    CHECK_THROWS_AS(post(after_a_crash, what), pagewalk::outcome_unknown);
}

TEST_CASE("the key and the body's type follow a 307, and credentials do not leave home") {
    for (const char* location : {"https://eu.example/orders", "/v9/moved"}) {
        for (const auto& where : {pagewalk::param::header("Idempotency-Key"), pagewalk::param("once")}) {
            script http{{.status = 307, .headers = {{"Location", location}}}, {.status = 502}, created};
            const pagewalk::api api(http, {.base_url = base_url,
                                           .auth = pagewalk::bearer("sesame-sesame"),
                                           .traffic = {.origins = {.allowed = {"https://eu.example"}}}});
            const auto sent = pagewalk::send(api,
                                             {.path = "orders",
                                              .body = "<a/>",
                                              .headers = {{"Content-Type", "text/xml"}},
                                              .key_param = where},
                                             on_virtual_time());
            for (const auto& each : http.requests()) {
                CHECK(
                    contains(each.url + each.headers.find("Idempotency-Key").value_or(""), sent.key->value));
                CHECK(each.headers.find("Content-Type") == "text/xml");
                CHECK(each.headers.find("Authorization").has_value() == each.url.starts_with(base_url));
            }
        }
    }
}

struct own_error : pagewalk::error {
    using error::error;
};

TEST_CASE(
    "an error keeps its class while nothing was sent, and any exception after that is an unknown outcome") {
    const auto refuse = []() -> std::string { throw own_error(error_kind::denied, "locked"); };
    script unused;
    CHECK_THROWS_AS(pagewalk::send(pagewalk::api(unused, {.base_url = base_url,
                                                          .auth = pagewalk::refreshing_bearer(refuse)}),
                                   keyed()),
                    own_error);
    CHECK_THROWS_AS(post(unused), pagewalk::outcome_unknown); // The script throws a logic_error.

    const pagewalk::api broken(
        [](const pagewalk::request&) -> response { throw own_error(error_kind::transport, "down"); },
        {.base_url = base_url});
    CHECK_THROWS_AS(static_cast<void>(pagewalk::fetch(broken.list({}, pagewalk::single_page()), 1)),
                    own_error);

    script http{created};
    pagewalk::submission what = keyed();
    what.pending = [](const pagewalk::row&) -> bool { throw std::out_of_range("mine"); };
    CHECK_THROWS_AS(std::rethrow_exception(post(http, what).poll_exception), std::out_of_range);
}

TEST_CASE("a send with no key is not repeated after a 401, but the next one has a new token") {
    int issued = 0;
    script http{{.status = 401}, created};
    const pagewalk::api api(http, {.base_url = base_url, .auth = pagewalk::refreshing_bearer([&issued] {
                                                             return std::to_string(++issued);
                                                         })});
    is_error(failure([&] { return pagewalk::send(api, {.path = "orders"}); }), error_kind::denied);
    pagewalk::send(api, {.path = "orders"});
    CHECK(http.requests().at(1).headers.find("Authorization") == "Bearer 2");
}

TEST_CASE("a key ages though the calendar is set back") {
    const pagewalk::testing::virtual_clock steady;
    pagewalk::options settings = on_virtual_time();
    settings.runtime.steady = [&steady] { return steady.now(); };
    settings.runtime.sleep = [&steady](pagewalk::duration, const pagewalk::cancellation&) {
        steady.advance(2h);
    };
    script http{dropped};
    is_error(failure([&] {
                 return pagewalk::send(pagewalk::api(http, {.base_url = base_url}), keyed(), settings);
             }),
             error_kind::outcome_unknown, "forgotten");
}

} // namespace
} // namespace send_test
