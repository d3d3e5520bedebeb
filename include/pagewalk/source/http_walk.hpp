#pragma once

#include <pagewalk/source/api.hpp>
#include <pagewalk/source/need.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

namespace pagewalk {

namespace detail {
struct http_walk_state;
} // namespace detail

/// A walk that does no I/O, for your own event loop. Call `next`, do what it asks, and call it again:
///
/// - `need::request`: send `request()`, then give `receive` the response or `fail` the transport's error.
/// - `need::wait`: let `delay()` pass.
/// - `need::batch`: apply `batch()`, and then save its checkpoint if it has one.
/// - `need::nothing`: the walk is over.
///
/// With `options::concurrency` above 1 it offers several requests, each once and under a `ticket()`. Answer
/// them in any order, with their tickets, and call `next` after each:
///
/// - `need::reply`: wait for an answer, but no longer than `delay()`.
///
/// Any call may throw, and the walk then stays failed. The hooks that you gave (observer, token refresh,
/// budget) are called from inside it; `http_sync` has the last two run on other threads.
class http_walk {
public:
    PAGEWALK_DECL explicit http_walk(const http_source& source, std::optional<checkpoint> saved = {},
                                     options settings = {});
    PAGEWALK_DECL http_walk(http_walk&&) noexcept;
    PAGEWALK_DECL http_walk& operator=(http_walk&&) noexcept;
    PAGEWALK_DECL ~http_walk();

    PAGEWALK_DECL need next();

    /// Valid until it is answered. It holds the credentials.
    [[nodiscard]] PAGEWALK_DECL const pagewalk::request& request() const;
    [[nodiscard]] PAGEWALK_DECL duration delay() const;
    /// Names `request()`.
    [[nodiscard]] PAGEWALK_DECL std::uint64_t ticket() const;
    /// Valid until the next `receive`, or with several requests in flight the next `next`, unless you move it
    /// out.
    [[nodiscard]] PAGEWALK_DECL pagewalk::batch<row>& batch();
    [[nodiscard]] PAGEWALK_DECL const pagewalk::report& report() const;

    /// Takes the body, and leaves an old buffer in its place for the next response.
    PAGEWALK_DECL void receive(std::uint64_t ticket, response& answer);
    void receive(std::uint64_t ticket, response&& answer) { receive(ticket, answer); }
    void receive(response& answer) { receive(ticket(), answer); }
    void receive(response&& answer) { receive(ticket(), answer); }

    /// The walk fails unless the error is transient and attempts remain.
    PAGEWALK_DECL void fail(std::uint64_t ticket, const error& problem);
    void fail(const error& problem) { fail(ticket(), problem); }

private:
    friend detail::access;

    /// With `offloads`, a token refresh and a budget that blocks run on other threads.
    PAGEWALK_DECL http_walk(const http_source& source, std::optional<checkpoint> saved, options settings,
                            bool offloads);

    std::unique_ptr<detail::http_walk_state> state_;
};

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/source/detail/http_walk.ipp>
#endif
