#include "support/replies.hpp"

namespace secrets_test {
namespace {

using namespace check;

const std::string secret = "Zq81/xK+w9=";

/// Everything that a failing walk tells its observer and its caller.
std::string all_told(pagewalk::any_transport http, pagewalk::api_settings api) {
    std::string told;
    pagewalk::options settings = on_virtual_time();
    settings.trace = true;
    settings.observer = [&told](const pagewalk::event& heard) { told.append(heard.text).append("\n"); };
    const pagewalk::error problem = walk_failure(link_list(std::move(http), std::move(api)), settings);
    const pagewalk::error_details& fault = problem.details();
    return told + problem.what() + fault.cause + fault.request + fault.code + fault.vendor_message +
           fault.path;
}

void is_masked(const std::string& told) {
    CAPTURE(told);
    CHECK(contains(told, "***"));
    CHECK(!contains(told, "Zq81"));
}

TEST_CASE("a secret that the server echoes reaches no error or event, in any spelling") {
    const std::vector<pagewalk::api_settings> apis{
        {.auth = pagewalk::bearer(secret)},
        {.auth = pagewalk::api_key("k", secret)},
        {.auth = pagewalk::basic("me", secret)},
        {.auth = pagewalk::refreshing_bearer([] { return secret; })},
        {.headers = {{"Authorization", "Token " + secret}}}};
    const std::vector<pagewalk::response> echoes{
        status(503, {}, R"({"code":"Zq81/xK+w9=","message":"bad key Zq81\/xK+w9="})"),
        status(503, {}, R"({"odd":"Zq81\/xK\u002Bw9\u003d"})"),
        status(400, {}, "no /r?k=Zq81%2fxK%2bw9%3d"),
        status(400, {}, "no Zq81&#x2F;xK+w9&#61;"),
        status(400, {}, std::string(495, '.') + secret),
        one_row(1, "https://other.example/" + secret)};
    for (const pagewalk::api_settings& api : apis) {
        for (const pagewalk::response& echo : echoes)
            is_masked(all_told(always(echo), api));
    }
}

TEST_CASE("a secret in a transport's own error is masked") {
    const auto http = [](const pagewalk::request& sent) -> pagewalk::response {
        throw pagewalk::error(
            {.kind = error_kind::transport, .cause = "no route to " + sent.url, .request = sent.url});
    };
    is_masked(all_told(http, {.auth = pagewalk::api_key("k", secret)}));
}

TEST_CASE("parameters that are named like credentials are masked") {
    is_masked(all_told(always(status(400)), {.base_url = base_url + "?access_token=Zq81"}));
}

TEST_CASE("a secret in a sync link reaches no checkpoint, and is sent again all the same") {
    for (const pagewalk::auth& how : {pagewalk::api_key("k", secret), pagewalk::bearer(secret)}) {
        script http;
        http.then(ok(R"({"rows":[],"delta":"/d?k=Zq81%2FxK%2Bw9%3D&t=5"})"), 2);
        const auto feed = pagewalk::changes(pagewalk::api(http, {.base_url = base_url, .auth = how})
                                                .list({.rows = "/rows"}, pagewalk::by_link()),
                                            pagewalk::sync_token({.at = "/delta"}));
        pagewalk::memory_store store;
        pagewalk::sync(feed, store, on_virtual_time());
        CHECK(!contains(store.load(feed.stream())->to_string(), "Zq81"));
        pagewalk::sync(feed, store, on_virtual_time());
        const pagewalk::request& second = http.requests().at(1);
        CHECK(second.url.starts_with("https://api.example/d?t=5"));
        CHECK(contains(second.url + second.headers.find("Authorization").value_or(""), "Zq81"));
    }
}

/// The mark that a sync saves when the server gives this link.
std::string saved_link(const std::string& link, pagewalk::api_settings api) {
    api.base_url = base_url;
    const auto feed =
        pagewalk::changes(pagewalk::api(always(ok(R"({"rows":[],"delta":")" + link + "\"}")), api)
                              .list({.rows = "/rows"}, pagewalk::by_link()),
                          pagewalk::sync_token({.at = "/delta"}));
    pagewalk::memory_store store;
    pagewalk::sync(feed, store, on_virtual_time());
    return store.load(feed.stream())->mark();
}

TEST_CASE("a credential of any kind is taken out of a sync link, or the link is not saved") {
    const std::vector<pagewalk::api_settings> apis{{.auth = pagewalk::api_key("key", secret)},
                                                   {.auth = pagewalk::basic(secret, "")},
                                                   {.headers = {{"X-Api-Key", secret}}},
                                                   {.headers = {{"Authorization", "Token " + secret}}}};
    for (const pagewalk::api_settings& api : apis) {
        CHECK(saved_link("/d?k=Zq81%2FxK%2Bw9%3D&t=5", api) == "https://api.example/d?t=5");
        for (const char* link : {"/Zq81%2FxK%2Bw9%3D/d", "/d?t=5:Zq81/xK+w9="}) {
            const auto problem = failure([&] { return saved_link(link, api); });
            is_error(problem, error_kind::bad_reply, "holds a credential");
            CHECK(!contains(problem.what(), "Zq81"));
        }
    }
}

TEST_CASE("a link keeps a parameter that only equals an ordinary header") {
    CHECK(saved_link("/d?since=2026-01-01", {.headers = {{"X-Api-Version", "2026-01-01"}}})
              .ends_with("2026-01-01"));
}

TEST_CASE("a row that echoes the token is set aside or refused without it, though the message cuts it") {
    const std::string token = "open-sesame-" + std::string(100, 'x');
    const auto list = pagewalk::api(always(ok(R"([{"id":")" + token + R"(","at":"by )" + token + "\"}]")),
                                    {.base_url = base_url, .auth = pagewalk::bearer(token)})
                          .list({}, pagewalk::single_page(), pagewalk::timestamp("/at"));
    std::string said;
    const auto hear = [&said](const pagewalk::event& what) { said += what.text; };
    CHECK(walk_keys(list, {.observer = hear, .set_aside_bad_rows = true}).empty());
    CHECK(contains(said, "no usable version"));
    CHECK(!contains(said + walk_failure(list).what(), "sesame"));
}

} // namespace
} // namespace secrets_test
