#pragma once

#include <pagewalk/core/detail/access.hpp>
#include <pagewalk/http/param.hpp>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk {

namespace detail {
class credential;
} // namespace detail

/// How requests are authenticated. The secret goes to the API's own origin only, and reaches no error,
/// event or checkpoint. `{}` sends none.
class auth {
public:
    auth() = default;

private:
    friend detail::access;

    explicit auth(std::shared_ptr<detail::credential> state) : state_(std::move(state)) {}

    std::shared_ptr<detail::credential> state_;
};

/// `Authorization: Bearer`. An empty token sends nothing.
PAGEWALK_DECL auth bearer(std::string_view token);

/// A bearer token that `fetch` gives: before the first request, and once more after a 401.
/// It is called by one thread at a time. If it throws a transient `error`, it is retried as a request is.
PAGEWALK_DECL auth refreshing_bearer(std::function<std::string()> fetch);

PAGEWALK_DECL auth basic(std::string_view user, std::string_view password);

/// `api_key(param::header("X-Api-Key"), key)`, or `api_key("api_key", key)` for the query.
PAGEWALK_DECL auth api_key(param where, std::string_view key);

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/http/detail/auth.ipp>
#endif
