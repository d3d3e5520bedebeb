#include "support/replies.hpp"

#include <pagewalk/describe/check.hpp>

#include <fstream>
#include <future>
#include <mutex>

namespace sign_in_test {
namespace {

using namespace check;
namespace pw = pagewalk;
using pw::detail::cat;

/// Gives tokens at /token, and lists 40 rows, one a page, to whoever has the latest.
struct gate {
    folder home;
    std::mutex mutex;
    int issued = 0;
    int uses = 0;
    int good_for = 1000;
    int refusals = 0;
    std::string refresh = "refresh-0";
    std::string more; // Members of the token's reply.
    bool wants_form = false;
    pw::response expired = status(401);
    std::vector<pw::request> sign_ins;
    std::function<void()> on_list = [] {};

    pw::any_transport http = [this](const pw::request& question) {
        const std::scoped_lock lock(mutex);
        return contains(question.url, "/token") ? sign_in(question) : list(question);
    };

    gate() { std::ofstream(home / "refresh") << refresh << '\n'; }

    pw::response sign_in(const pw::request& question) {
        sign_ins.push_back(question);
        const auto field = [&](const char* name) {
            return pw::detail::query_value('?' + question.body, name);
        };
        const bool known = wants_form ? field("client_secret") == "s&cret:word"
                                      : question.headers.find("Authorization") ==
                                            "Basic " + pw::detail::base64("me:s%26cret%3Aword");
        if (!known)
            return status(401, {}, R"({"error":"invalid_client","error_description":"not s&cret:word"})");
        if (field("refresh_token").value_or(refresh) != refresh)
            return status(400, {}, R"({"error":"invalid_grant"})");
        uses = 0;
        refresh = cat({"refresh-", ++issued});
        return ok(
            cat({R"({"access_token":"access-)", issued, R"(","refresh_token":")", refresh, "\"", more, "}"}));
    }

    pw::response list(const pw::request& question) {
        on_list();
        if (question.headers.find("Authorization") != cat({"Bearer access-", issued}) || uses++ >= good_for) {
            ++refusals;
            return expired;
        }
        const int id = std::stoi(pw::detail::query_value(question.url, "offset").value_or("0"));
        return ok(cat({R"({"total":40,"rows":[)", id < 40 ? cat({R"({"id":)", id, "}"}) : "", "]}"}));
    }

    [[nodiscard]] pw::description described(const std::string& auth, const std::string& errors = "{}") const {
        return {
            cat({R"({"api": {"base_url": "https://api.example", "auth": )", auth, R"(, "errors": )", errors,
                 R"(}, "lists": {"l": {"endpoint": {"path": "l", "rows": "/rows", "total": "/total"},
                         "cursor": {"by_offset": {"size": 1, "overlap": 0}}}}})"}),
            http,
            {.folder = home / "",
             .environment = [](const std::string& name) { return name == "ID" ? "me" : "s&cret:word"; }}};
    }

    [[nodiscard]] pw::http_source source(const std::string& members = "",
                                         const std::string& errors = "{}") const {
        return described(
                   R"({"oauth2": {"token_url": "https://login.example/token", "client_id": {"env": "ID"},
                                        "client_secret": {"env": "SECRET"}, "scope": "read")" +
                       members + "}}",
                   errors)
            .source("l");
    }

    [[nodiscard]] std::string stored() const { return pw::secret::file(home / "refresh").text(); }
};

const std::string from_file = R"(, "refresh_token": {"file": "refresh"})";

std::ptrdiff_t count(const pw::http_source& list, const pw::options& settings = on_virtual_time()) {
    return std::ranges::distance(pw::rows(list, settings));
}

TEST_CASE_FIXTURE(gate, "oauth2: client credentials go in a header, or in the form once that is refused") {
    good_for = 15;
    SUBCASE("header") {}
    SUBCASE("form") {
        wants_form = true;
    }
    CHECK(count(source()) == 40);
    CHECK(issued == 3);
    CHECK(sign_ins.size() == (wants_form ? 4 : 3));
    CHECK(sign_ins[0].body == "grant_type=client_credentials&scope=read");
}

TEST_CASE_FIXTURE(gate, "oauth2: a token is replaced before its time is up") {
    more = R"(,"expires_in":100)";
    pw::instant now = pw::instant() + 1000h;
    on_list = [&now] { now = now + 10s; };
    CHECK(count(source(), {.runtime = {.now = [&now] { return now; }}}) == 40);
    CHECK((issued == 5 && refusals == 0));
}

TEST_CASE_FIXTURE(gate,
                  "an expiry may be announced in a 403 or inside a 200, and then no token helps for ever") {
    std::string errors = R"({"code": "/error/code", "judge": [{"code": "602", "kind": "token_expired"}]})";
    SUBCASE("403") {
        expired = status(403, {}, R"({"error":{"code":602}})");
    }
    SUBCASE("200") {
        expired = ok(R"({"error":{"code":"602"}})");
    }
    SUBCASE("200, not marked as failed") {
        expired = ok(R"({"status":602})");
        errors = R"({"code": "/status", "judge": [{"code": "602", "kind": "token_expired"}]})";
    }
    good_for = 15;
    CHECK(count(source("", errors)) == 40);
    CHECK(issued == 3);
    good_for = 0;
    is_error(walk_failure(source("", errors)), error_kind::denied, "602");
    CHECK(issued == 3 + 2);
}

TEST_CASE_FIXTURE(gate,
                  "oauth2: a new refresh token is on disk, and private, before the access token is used") {
    good_for = 15;
    on_list = [this] { CHECK(stored() == refresh); };
    CHECK(count(source(from_file)) == 40);
    CHECK(count(source(from_file)) == 40);
    CHECK(stored() == "refresh-6");
    CHECK(!sign_ins[0].replayable);
#ifndef _WIN32
    using std::filesystem::perms;
    CHECK(std::filesystem::status(home / "refresh").permissions() ==
          (perms::owner_read | perms::owner_write));
#endif
}

TEST_CASE_FIXTURE(gate, "oauth2: a refresh token is not spent if its successor has nowhere to go") {
    const std::string from_variable = R"(, "refresh_token": {"env": "R"})";
    is_error(failure([&] { return source(from_variable); }), error_kind::bad_setting, "nowhere to go");
    std::filesystem::create_directories(home / "refresh.new/in the way");
    is_error(walk_failure(source(from_file)), error_kind::bad_setting, "nowhere to go");
    CHECK(sign_ins.empty());

    good_for = 15;
    CHECK(count(source(from_file + R"(, "reusable": true)")) == 40);
    CHECK(stored() == "refresh-0");
}

TEST_CASE_FIXTURE(gate,
                  "oauth2: a refusal names its cause and no secret, and is not tried again for each list") {
    refresh = "another";
    const pw::http_source spent = source(from_file);
    const pw::options settings = on_virtual_time();
    for (int i = 0; i < 3; ++i)
        is_error(walk_failure(spent, settings), error_kind::denied, "invalid_grant");
    CHECK(sign_ins.size() == 1);

    const pw::auth wrong = pw::oauth2(
        always(status(404, {}, R"({"error":"x","error_description":"not s%26cret"})")),
        {.token_url = "https://login.example/token", .client_id = "me", .client_secret = "s&cret"});
    const pw::error problem = walk_failure(token_list(http, {.auth = wrong}));
    is_error(problem, error_kind::denied, "not ***");
    CHECK(problem.details().status == 0); // A reconcile would take a 404 for the API's word on a row.
}

TEST_CASE("oauth2: a token server that is busy is asked again") {
    script tokens{status(503), ok("<html>"), ok(R"({"access_token":"abc"})")};
    script rows{one_row(1)};
    CHECK(walk_keys(token_list(
              rows, {.auth = pw::oauth2(tokens, {.token_url = base_url, .client_id = "me"})})) == "1");
    CHECK(rows.requests().at(0).headers.find("Authorization") == "Bearer abc");
}

TEST_SUITE("threads") {
    TEST_CASE_FIXTURE(gate, "one new token serves all requests in flight") {
        good_for = 25;
        pw::options settings = on_virtual_time();
        settings.concurrency = 8;
        CHECK(count(source(), settings) == 40);
        CHECK(issued <= 3);
    }

    TEST_CASE_FIXTURE(gate, "oauth2: clients that share a file never spend one refresh token twice") {
        const pw::any_transport lenient = [this](const pw::request& question) {
            pw::response answer = one_row(1);
            if (contains(question.url, "/token"))
                http(question, answer);
            return answer;
        };
        std::vector<std::future<std::string>> clients;
        for (int i = 0; i < 6; ++i) {
            const pw::auth own = pw::oauth2(lenient, {.token_url = "https://login.example/token",
                                                      .client_id = "me",
                                                      .client_secret = "s&cret:word",
                                                      .refresh_token = pw::secret::file(home / "refresh")});
            clients.push_back(std::async(std::launch::async, [own, &lenient] {
                return walk_keys(token_list(lenient, {.auth = own}));
            }));
        }
        for (auto& each : clients)
            CHECK(each.get() == "1");
        CHECK((sign_ins.size() == 6 && stored() == "refresh-6"));
    }
}

TEST_CASE_FIXTURE(gate, "a login sends its secrets as values, and its token goes where it says") {
    script server{ok(R"({"token":"session-one"})"), status(401, {}, "session-one"),
                  ok(R"({"token":"session-two"})"),
                  status(403, {}, R"({"message":"session-two of s&cret:word"})")};
    http = server;
    const pw::description with_session = described(R"({"login": {"path": "session", "token": "/token",
        "body": {"user": "sync", "password": {"env": "SECRET"}}, "where": {"header": "X-Session"}}})");
    is_error(walk_failure(with_session.source("l")), error_kind::denied, "*** of ***");
    CHECK(server.requests().at(0).url == "https://api.example/session");
    CHECK(server.requests().at(0).body == R"({"user":"sync","password":"s&cret:word"})");
    CHECK(server.requests().at(3).headers.find("X-Session") == "session-two");
    is_error(failure([&] { return described(R"({"login": {"path": "s", "body": {"password": "plain"}}})"); }),
             error_kind::bad_setting, "a secret is given as");
}

TEST_CASE("a login may be a form that sets cookies, and one that gives no token is denied") {
    script server{status(302, {{"Set-Cookie", "sid=abc; Path=/"}, {"Set-Cookie", "csrf=d"}}), one_row(1),
                  ok(R"({"jwt":"private"})")};
    const pw::auth cookies = pw::login(server, {.url = base_url,
                                                .body = R"({"user":"a b"})",
                                                .form = true,
                                                .secrets = {{pw::param::body("/pass"), "x&y"}},
                                                .token = pw::field::header("Set-Cookie"),
                                                .where = pw::param::header("Cookie")});
    CHECK(walk_keys(token_list(server, {.auth = cookies})) == "1");
    CHECK(server.requests().at(0).body == "user=a%20b&pass=x%26y");
    CHECK(server.requests().at(1).headers.find("Cookie") == "sid=abc; csrf=d");
    const pw::error problem =
        walk_failure(token_list(server, {.auth = pw::login(server, {.url = base_url})}));
    is_error(problem, error_kind::denied, "no token at /token");
    CHECK(!contains(problem.what(), "private"));
}

TEST_CASE_FIXTURE(gate, "a secret's file is read again, and its last text stands while it is gone") {
    script server{one_row(1), one_row(1), one_row(1)};
    const pw::description kept(
        R"({"api": {"base_url": "https://api.example", "auth": {"bearer": {"file": "refresh"}},
        "headers": {"X-Key": {"file": "refresh"}}},
        "lists": {"l": {"endpoint": {"rows": "/rows"}, "cursor": {"single_page": {}}}}})",
        server, {.folder = home / ""});
    walk_keys(kept.source("l"));
    std::ofstream(home / "refresh") << "newer";
    walk_keys(kept.source("l"));
    std::filesystem::remove(home / "refresh");
    walk_keys(kept.source("l"));
    std::string sent;
    for (const pw::request& each : server.requests())
        sent += cat({*each.headers.find("Authorization"), "+", *each.headers.find("X-Key"), " "});
    CHECK(sent == "Bearer refresh-0+refresh-0 Bearer newer+newer Bearer newer+newer ");
}

TEST_CASE("secrets in the path and the query are sent, masked, and no part of the stream's name") {
    script server{status(403, {}, R"({"message":"not for 12:first/key or second-key"})")};
    const pw::auth both =
        pw::api_key(pw::param::path("key"), "12:first/key").with(pw::api_key("also", "second-key"));
    const pw::http_source list =
        token_list(server, {.base_url = "https://api.example/bot{key}", .auth = both});
    pw::options settings = on_virtual_time();
    std::string said = list.stream().to_string();
    settings.trace = true;
    settings.observer = [&said](const pw::event& what) { said += what.text; };
    said += walk_failure(list, settings).what();
    CHECK(server.requests().at(0).url == "https://api.example/bot12:first%2Fkey/r?also=second-key");
    CHECK((contains(said, "bot***/r") && !contains(said, "first") && !contains(said, "second")));
}

TEST_CASE_FIXTURE(gate, "check says that signing in works") {
    const auto found = pw::check(
        described(R"({"oauth2": {"token_url": "token", "client_id": "me", "client_secret": {"env": "S"}}})"),
        "l", on_virtual_time());
    CHECK((found.back().claim == "auth" && found.back().verdict == pw::verdict::holds));
}

} // namespace
} // namespace sign_in_test
