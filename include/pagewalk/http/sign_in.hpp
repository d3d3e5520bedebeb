#pragma once

#include <pagewalk/http/any_transport.hpp>
#include <pagewalk/http/auth.hpp>
#include <pagewalk/json/field.hpp>

#include <string>
#include <vector>

// Tokens that are fetched: before the first request, before they expire, and after a 401 or whatever a judge
// calls `token_expired`. One new token serves all requests in flight.
namespace pagewalk {

struct oauth2_settings {
    std::string token_url{};
    secret client_id{};
    secret client_secret{}; ///< Empty for a public client.
    /// Without one, the grant is client credentials. It must be a `secret::file` unless it is `reusable`: the
    /// token that replaces it is written there, durably, before the access token is used.
    secret refresh_token{};
    bool reusable = false; ///< The server never retires the refresh token for being used.
    std::string scope{};
    /// The client's secret goes in the form. Otherwise that is tried once the server refuses it in a header.
    bool secret_in_form = false;
    std::vector<name_value> form{}; ///< More fields, such as `audience`. One may replace `grant_type`.
    param where{};                  ///< Of the access token. `Authorization: Bearer` by default.
};

/// RFC 6749. Processes that share the file of a refresh token take turns, so that none is spent twice.
[[nodiscard]] PAGEWALK_DECL auth oauth2(any_transport http, oauth2_settings settings);

/// A secret, and its place in a request.
struct placed_secret {
    param where{};
    secret value{};
};

struct login_settings {
    std::string url{};
    pagewalk::headers headers{};
    std::string body{}; ///< JSON, which is sent by POST.
    bool form = false;  ///< As in `endpoint`.
    std::vector<placed_secret> secrets{};
    field token = "/token"; ///< In the reply. Of `Set-Cookie`, it is the cookies as `Cookie` takes them.
    param where{};          ///< `Authorization: Bearer` by default.
};

/// A session token that a request gives.
[[nodiscard]] PAGEWALK_DECL auth login(any_transport http, login_settings settings);

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/http/detail/login.ipp>
#include <pagewalk/http/detail/oauth2.ipp>
#endif
