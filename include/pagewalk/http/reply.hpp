#pragma once

#include <pagewalk/detail/base/access.hpp>
#include <pagewalk/detail/http/secrets.hpp>
#include <pagewalk/detail/json/row_layout.hpp>
#include <pagewalk/http/param.hpp>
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

    /// Whether the field is there, even as null.
    [[nodiscard]] PAGEWALK_NOINLINE bool has(const field& where) const {
        for (const std::string& place : where.places()) { // NOLINT(readability-use-anyofallof)
            if (detail::is_header(place) ? headers().find(place).has_value() : !in_body(place).empty())
                return true;
        }
        return false;
    }

    /// The field's JSON; a header's value comes as a JSON string.
    [[nodiscard]] PAGEWALK_NOINLINE std::optional<std::string> json(const field& where) const {
        for (const std::string& place : where.places()) {
            if (detail::is_header(place)) {
                if (const auto value = headers().find(place))
                    return detail::json_string(*value);
            } else if (const auto value = in_body(place); !value.empty() && value != "null") {
                return std::string(value);
            }
        }
        return std::nullopt;
    }

    /// A string's text, or the digits of a number.
    [[nodiscard]] PAGEWALK_NOINLINE std::optional<std::string> text(const field& where) const {
        auto value = json(where);
        if (value && value->starts_with('"'))
            return detail::decoded_name(*value);
        if (value && !detail::is_number(*value))
            refuse(where, "a string or a number", *value);
        return value;
    }

    /// A whole number that is not negative, in quotes or not.
    [[nodiscard]] PAGEWALK_NOINLINE std::optional<std::uint64_t> count(const field& where) const {
        const auto value = json(where);
        if (!value)
            return std::nullopt;
        std::string_view fraction = bare(*value);
        const auto number = detail::to_integer<std::uint64_t>(detail::take_until(fraction, '.'));
        if (!number || fraction.find_first_not_of('0') != std::string_view::npos)
            refuse(where, "a count", *value);
        return number;
    }

    /// `true`, `false`, 1 or 0, in quotes or not.
    [[nodiscard]] PAGEWALK_NOINLINE std::optional<bool> flag(const field& where) const {
        const auto value = json(where);
        if (!value)
            return std::nullopt;
        const std::string word = detail::lowered(bare(*value));
        if (word != "true" && word != "false" && word != "1" && word != "0")
            refuse(where, "true or false", *value);
        return word == "true" || word == "1";
    }

    /// The JSON at `pointer` in the last element of the rows, before any `each`. Nothing if there are no
    /// rows.
    [[nodiscard]] std::optional<std::string> last_row(std::string_view pointer) const {
        if (state_.body.last_item.empty())
            return std::nullopt;
        const std::string_view value = detail::find_value(state_.body.last_item, pointer);
        if (value.empty() || value == "null")
            detail::fail_at(error_kind::bad_reply, pointer, {"the last row has no value to go on from"});
        return std::string(value);
    }

    /// A link made absolute, without the credential that the server may have copied into it.
    [[nodiscard]] std::string resolve(std::string_view link) const {
        return state_.hidden.strip(detail::resolve_url(state_.url, link), state_.secret_param);
    }

private:
    friend detail::access;

    explicit reply(const detail::reply_state& state) : state_(state) {}

    [[nodiscard]] std::string_view in_body(std::string_view pointer) const {
        return detail::find_value(state_.body.document, pointer, state_.body.rows);
    }

    static std::string_view bare(std::string_view value) {
        return value.starts_with('"') ? detail::trimmed(detail::inside_quotes(value)) : value;
    }

    [[noreturn]] PAGEWALK_COLD static void refuse(const field& where, const char* expected,
                                                  std::string_view value) {
        detail::fail_at(error_kind::bad_reply, where.places().front(),
                        {"expected ", expected, ", found ",
                         detail::is_number(value) ? detail::excerpt(value) : detail::type_name(value)});
    }

    detail::reply_state state_;
};

namespace detail {

/// A value in the form that `destination.write_verbatim` sends back exactly. An empty string is nothing.
PAGEWALK_NOINLINE inline std::optional<std::string> token_for(const param& destination,
                                                              std::optional<std::string> json) {
    if (json == "\"\"")
        return std::nullopt;
    if (json && !destination.in_body() && json->starts_with('"'))
        return decoded_name(*json);
    return json;
}

[[noreturn]] PAGEWALK_COLD inline void fail_missing(const field& where, const char* what) {
    fail_at(error_kind::bad_reply, where.places().front(), {"the reply lacks ", what});
}

} // namespace detail
} // namespace pagewalk
