#pragma once

#include <pagewalk/core/retry.hpp>
#include <pagewalk/http/auth.hpp>
#include <pagewalk/http/budget.hpp>
#include <pagewalk/http/reply.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace pagewalk {

/// Passing one gives `error_kind::limit`, but a time-out is a transient fault and a long key a `bad_row`.
struct limits {
    duration timeout =
        detail::default_timeout; ///< For one whole exchange, so it also ends a reply that trickles.
    std::size_t body_bytes = detail::default_body_bytes; ///< After decompression.
    std::size_t header_bytes = detail::default_header_bytes;
    std::size_t depth = 1024; ///< Each level takes about 100 bytes of stack.
    std::size_t key_bytes = 4096;
    std::size_t token_bytes = std::size_t{64} << 10U; ///< A cursor, next URL or sync token.
    unsigned redirects = 5;
    std::size_t rows = std::size_t{1} << 22U; ///< In one reply. Each takes about 150 bytes beside its text.
};

/// What to do with a next link or redirect that leaves the base URL's origin. By default it is refused.
struct origin_rules {
    /// Origins such as `https://cdn.example` that may be asked, without credentials or the API's headers.
    std::vector<std::string> allowed{};
    /// Ask the base URL's origin for its path and query instead: for a server behind a proxy.
    bool rebase = false;
};

/// How requests are paced, repeated and bounded.
struct traffic {
    retry_settings retry{};
    pagewalk::limits limits{};
    origin_rules origins{};
    any_budget budget{};
};

namespace detail {

PAGEWALK_DECL field any_of(std::string_view pointers);

} // namespace detail

/// How an API reports errors. The defaults fit most.
struct error_rules {
    /// Marks a 2xx reply as an error. `{}` switches the test off.
    marker failed{.at = detail::any_of("/error /errors")};
    field code = detail::any_of("/code /error/code /errors/0/code /errors/0/type /error");
    field message = detail::any_of("/message /error/message /errors/0/message /detail /reason /title");
    /// The code with which the server refuses a page size, if its message does not name the parameter.
    std::string size_code{};
    /// Has the last word on an error: it may change `kind`, `transient` and `retry_after`. Without it 408,
    /// 425, 429, most of 5xx and an error inside a 2xx are transient. The kind `token_expired` gets a new
    /// token as a 401 does, and `absent` makes the list empty for now.
    std::function<void(const reply&, error_details&)> judge{};
};

/// What all lists of one API and tenant share.
struct api_settings {
    std::string base_url{};
    pagewalk::auth auth{};
    pagewalk::headers headers{}; ///< Treated as credentials.
    /// Names the tenant. Tokens are no part of a stream, so it is what sets two accounts in one store apart.
    std::string scope{};
    std::string name{}; ///< Names the API in streams. The base URL by default.
    error_rules errors{};
    pagewalk::traffic traffic{};
};

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/http/detail/settings.ipp>
#endif
