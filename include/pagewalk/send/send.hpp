#pragma once

#include <pagewalk/json/row.hpp>
#include <pagewalk/send/errors.hpp>
#include <pagewalk/source/api.hpp>

#include <chrono>
#include <exception>
#include <functional>
#include <optional>
#include <string>

namespace pagewalk {

/// A POST that creates one document, and whose reply is that document as JSON.
struct submission {
    std::string path{};
    std::string body{};
    pagewalk::headers headers{}; ///< `Content-Type` is JSON unless it is given here.
    field id = "/id";            ///< Where the reply names the document.

    /// Carries the idempotency key. Without one the request is not replayable, and is sent once.
    param key_param{};
    duration key_lifetime = std::chrono::hours(1); ///< How long the server remembers a key.
    std::optional<idempotency_key> key{};          ///< A new one by default.

    std::chrono::seconds prefer_wait{}; ///< Sends `Prefer: wait`, and lengthens the time-out by as much.
    /// While this holds for the document, it is fetched again from `{path}/{id}`...
    std::function<bool(const row&)> pending{};
    duration poll_every = std::chrono::seconds(2);
    duration poll_for = std::chrono::minutes(2); ///< ...for this long at most.

    /// The `error_details::code` with which the server says that a key was used with other content. No
    /// status says so, since a 409 also means that the first attempt is still in progress.
    std::string key_reused_code{};
};

struct receipt {
    owned_row document;
    bool replayed = false;               ///< An earlier attempt had created it (200, not 201).
    bool wait_applied = false;           ///< The server confirmed `Prefer: wait`.
    bool pending = false;                ///< It was still pending when polling ended.
    std::optional<error> poll_failure{}; ///< What ended the polling. The document exists all the same.
    std::optional<idempotency_key> key{};
    pagewalk::report report{};
    std::exception_ptr poll_exception{}; ///< `poll_failure` as it was thrown, with its own class.
};

/// Creates a document exactly once: every retry carries the same key, and none is made that could arrive
/// after the server has forgotten it. Throws `key_reused`, `too_large`, `outcome_unknown`, or a plain
/// `error` if this call certainly created nothing.
PAGEWALK_DECL receipt send(const api& to, submission what, const options& settings = {});

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/send/detail/send.ipp>
#endif
