#pragma once

#include <pagewalk/core/detail/access.hpp>
#include <pagewalk/core/detail/text.hpp>
#include <pagewalk/core/report.hpp>

#include <cstdint>
#include <exception>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace pagewalk {

enum class error_kind : std::uint8_t {
    bad_setting,     ///< The program's description of an API or store cannot work.
    transport,       ///< No whole reply arrived.
    denied,          ///< 401, 402 or 403: waiting changes nothing.
    throttled,       ///< The server asks for a longer wait than is allowed.
    expired,         ///< 410: the saved token is no longer honoured.
    page_size,       ///< The server refuses the page size, and no smaller one can be asked for.
    refused,         ///< Any other error from the server, inside a 200 too.
    bad_reply,       ///< A body that is broken, cut or of the wrong shape.
    bad_row,         ///< A key, version or field that is missing or unusable.
    no_progress,     ///< A cursor that is stuck or cycles, or a list that outruns its reader.
    broken_contract, ///< The server ignores the position or the filter, or sorts otherwise than declared.
    foreign_origin,  ///< A link or redirect leads to an origin that is not allowed.
    limit,           ///< A limit was passed; the message names its setting.
    bad_checkpoint,  ///< A checkpoint or position that is damaged, too new or another stream's.
    conflict,        ///< Someone else holds the stream or has moved its checkpoint.
    store,           ///< The store failed.
    cancelled,       ///< The caller's `cancellation` was triggered.
    outcome_unknown, ///< A send may or may not have taken effect, and cannot safely be repeated.
    incomplete,      ///< Rows are known to be missing. Those that came have been handed over.
    absent,          ///< A judge's word for "nothing here": the list is empty for now, which is no failure.
    token_expired,   ///< A judge's word for a token that a new one may replace, as after a 401.
};

/// `text` made safe for a terminal or a line of a log. Control characters, those that reorder a line, and
/// bytes that are not UTF-8 become escapes such as `\x1b`.
[[nodiscard]] inline std::string printable(std::string_view text) {
    return detail::escape_controls(text);
}

/// What is known of a failure. A member that does not apply is empty or zero. None holds a secret.
struct error_details {
    error_kind kind{};
    std::string cause{};
    bool transient = false;       ///< Trying again later may succeed.
    std::string request{};        ///< Method and URL.
    int status = 0;               ///< The HTTP status.
    std::string code{};           ///< The vendor's error code.
    std::string vendor_message{}; ///< The vendor's own words.
    std::string path{};           ///< The place in the body, as a JSON Pointer.
    std::optional<duration> retry_after{};
    pagewalk::report report{}; ///< What the walk had done before it failed.
    std::string row_key{};     ///< Of the row in which the value at `path` does not fit its type.
};

/// The base of everything that pagewalk throws.
class error : public std::exception {
public:
    PAGEWALK_DECL explicit error(error_details details);
    PAGEWALK_DECL error(error_kind kind, std::string cause);

    [[nodiscard]] const char* what() const noexcept override { return state_->message.c_str(); }
    [[nodiscard]] error_kind kind() const noexcept { return state_->details.kind; }
    [[nodiscard]] const error_details& details() const noexcept { return state_->details; }

private:
    friend detail::access;

    struct state {
        error_details details;
        std::string message;
    };
    std::shared_ptr<const state> state_; // Shared, so that copying an exception cannot throw.
};

namespace detail {

/// Gives an error other details and keeps its class: `catch (error& caught) { amend(caught, ...); throw; }`.
/// Copies that were made before keep the old ones.
PAGEWALK_DECL void amend(error& caught, error_details details);

/// Whether only a person can mend it.
constexpr bool lasts(error_kind kind) {
    return kind == error_kind::denied || kind == error_kind::expired || kind == error_kind::bad_setting ||
           kind == error_kind::bad_checkpoint;
}

[[noreturn]] PAGEWALK_DECL void fail_at(error_kind kind, std::string_view path,
                                        std::initializer_list<piece> cause);

[[noreturn]] PAGEWALK_DECL void fail(error_kind kind, std::initializer_list<piece> cause);

} // namespace detail
} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/error.ipp>
#endif
