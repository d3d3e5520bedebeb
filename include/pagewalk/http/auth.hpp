#pragma once

#include <pagewalk/core/detail/access.hpp>
#include <pagewalk/http/param.hpp>
#include <pagewalk/http/secret.hpp>

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk {

namespace detail {
class credential;
} // namespace detail

/// How requests are authenticated. The secret goes to the API's own origin only, and reaches no error,
/// event or checkpoint. `{}` sends none. For OAuth2 and sessions, see http/sign_in.hpp.
class auth {
public:
    auth() = default;

    /// Sends both.
    [[nodiscard]] PAGEWALK_DECL auth with(const auth& other) const;

private:
    friend detail::access;

    explicit auth(std::shared_ptr<detail::credential> only) : state_{std::move(only)} {}

    std::vector<std::shared_ptr<detail::credential>> state_;
};

/// `Authorization: Bearer`. An empty token sends nothing.
PAGEWALK_DECL auth bearer(const secret& token);

/// A bearer token that `fetch` gives: before the first request, and once more after a 401.
/// It is called by one thread at a time. If it throws a transient `error`, it is retried as a request is.
PAGEWALK_DECL auth refreshing_bearer(std::function<std::string()> fetch);

PAGEWALK_DECL auth basic(const secret& user, const secret& password);

/// `api_key(param::header("X-Api-Key"), key)`, or `api_key("api_key", key)` for the query.
PAGEWALK_DECL auth api_key(param where, const secret& key);

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/http/detail/auth.ipp>
#endif
