// OAuth2 client credentials: a token is fetched before the first request, and again when it has expired.

#include <pagewalk/pagewalk.hpp>

#include <functional>
#include <iostream>
#include <string>

namespace {

/// A server whose tokens are each good for two pages.
struct stand_in {
    pagewalk::response operator()(const pagewalk::request& question) {
        if (question.url.ends_with("/oauth/token")) {
            if (question.body != "grant_type=client_credentials&client_id=reports&client_secret=sesame")
                return {.status = 400, .body = R"({"error":"invalid_client"})"};
            pages_left = 2;
            return {.body = R"({"access_token":"token-)" + std::to_string(++issued) + R"("})"};
        }
        if (question.headers.find("Authorization") != "Bearer token-" + std::to_string(issued) ||
            pages_left-- == 0)
            return {.status = 401, .body = R"({"error":"invalid_token"})"};
        const std::size_t after = question.url.find("after=");
        const int id = after == std::string::npos ? 1 : std::stoi(question.url.substr(after + 6)) + 1;
        return {.body = id > 5 ? "[]" : R"([{"id":)" + std::to_string(id) + "}]"};
    }

    int issued = 0;
    int pages_left = 0;
};

} // namespace

int main() {
    stand_in http; // For a real server, a pagewalk::curl_transport.
    // [credentials]
    const pagewalk::auth client =
        pagewalk::oauth2(std::ref(http), {.token_url = "https://login.example/oauth/token",
                                          .client_id = "reports",
                                          .client_secret = "sesame",
                                          .secret_in_form = true});
    // [/credentials]
    const pagewalk::api api(std::ref(http), {.base_url = "https://api.example", .auth = client});

    std::string keys;
    for (const pagewalk::row& row :
         pagewalk::rows(api.list({.path = "reports"}, pagewalk::by_last_key({.param = "after"}))))
        keys += row.key();
    std::cout << "Read the rows " << keys << " with " << http.issued << " tokens.\n";
    return keys == "12345" && http.issued == 3 ? 0 : 1;
}
