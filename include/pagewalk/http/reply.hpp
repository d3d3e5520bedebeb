#pragma once

#include <pagewalk/core/detail/access.hpp>
#include <pagewalk/http/detail/secrets.hpp>
#include <pagewalk/http/param.hpp>
#include <pagewalk/json/detail/row_layout.hpp>
#include <pagewalk/json/field.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk {

namespace detail {

struct reply_state {
    int status;
    const pagewalk::headers& headers;
    std::string_view url;
    std::string_view secret_param; ///< The query parameter that carries the credential, if one does.
    const secrets& hidden;
    parsed_body body;
};

} // namespace detail

/// A response whose body has been checked, as cursors, policies and error rules see it. It is valid
/// during the call only. A field that is missing or null reads as nothing; one of the wrong type throws
/// `error_kind::bad_reply`.
class reply {
public:
    reply(const reply&) = delete;
    reply& operator=(const reply&) = delete;
    ~reply() = default;

    [[nodiscard]] int status() const { return state_.status; }
    [[nodiscard]] const pagewalk::headers& headers() const { return state_.headers; }
    /// The server's clock, from the `Date` header.
    [[nodiscard]] PAGEWALK_DECL std::optional<instant> date() const;

    /// Whether the field is there, even as null.
    [[nodiscard]] PAGEWALK_DECL bool has(const field& where) const;

    /// The field's JSON; a header's value comes as a JSON string.
    [[nodiscard]] PAGEWALK_DECL std::optional<std::string> json(const field& where) const;

    /// A string's text, or the digits of a number.
    [[nodiscard]] PAGEWALK_DECL std::optional<std::string> text(const field& where) const;

    /// A whole number that is not negative, in quotes or not.
    [[nodiscard]] PAGEWALK_DECL std::optional<std::uint64_t> count(const field& where) const;

    /// `true`, `false`, 1 or 0, in quotes or not.
    [[nodiscard]] PAGEWALK_DECL std::optional<bool> flag(const field& where) const;

    /// The JSON at `pointer` in the last element of the rows, before any `each`. Nothing if there are no
    /// rows.
    [[nodiscard]] PAGEWALK_DECL std::optional<std::string> last_row(std::string_view pointer) const;

    /// A link made absolute, without the credential that the server may have copied into it.
    [[nodiscard]] PAGEWALK_DECL std::string resolve(std::string_view link) const;

private:
    friend detail::access;

    explicit reply(const detail::reply_state& state) : state_(state) {}

    [[nodiscard]] PAGEWALK_DECL std::string_view in_body(std::string_view pointer) const;

    detail::reply_state state_;
};

namespace detail {

/// A value in the form that `destination.write_verbatim` sends back exactly. `""`, `{}` and `[]` are nothing.
PAGEWALK_DECL std::optional<std::string> token_for(const param& destination, std::optional<std::string> json);

[[noreturn]] PAGEWALK_DECL void fail_missing(const field& where, const char* what);

} // namespace detail
} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/http/detail/reply.ipp>
#endif
