// Defines what http/reply.hpp declares.

#include <pagewalk/core/detail/http_date.hpp>
#include <pagewalk/json/detail/truth.hpp>

namespace pagewalk {

namespace detail {

inline std::string_view unquoted(std::string_view value) {
    return value.starts_with('"') ? trimmed(inside_quotes(value)) : value;
}

[[noreturn]] PAGEWALK_COLD inline void refuse_field(const field& where, const char* expected,
                                                    std::string_view value) {
    fail_at(error_kind::bad_reply, where.places().front(),
            {"expected ", expected, ", found ", is_number(value) ? excerpt(value) : type_name(value)});
}

std::optional<std::string> token_for(const param& destination, std::optional<std::string> json) {
    if (json && (*json == R"("")" || is_empty_container(*json)))
        return std::nullopt;
    if (json && !destination.in_body() && json->starts_with('"'))
        return decoded_name(*json);
    return json;
}

void fail_missing(const field& where, const char* what) {
    fail_at(error_kind::bad_reply, where.places().front(), {"the reply lacks ", what});
}

} // namespace detail

std::optional<instant> reply::date() const {
    const auto text = headers().find("Date");
    return text ? detail::read_http_date(*text, std::chrono::system_clock::now()) : std::nullopt;
}

bool reply::has(const field& where) const {
    for (const std::string& place : where.places()) { // NOLINT(readability-use-anyofallof)
        if (detail::is_header(place) ? headers().find(place).has_value() : !in_body(place).empty())
            return true;
    }
    return false;
}

std::optional<std::string> reply::json(const field& where) const {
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

std::optional<std::string> reply::text(const field& where) const {
    auto value = json(where);
    if (value && value->starts_with('"'))
        return detail::decoded_name(*value);
    if (value && !detail::is_number(*value))
        detail::refuse_field(where, "a string or a number", *value);
    return value;
}

std::optional<std::uint64_t> reply::count(const field& where) const {
    const auto value = json(where);
    if (!value)
        return std::nullopt;
    std::string_view fraction = detail::unquoted(*value);
    const auto number = detail::to_integer<std::uint64_t>(detail::take_until(fraction, '.'));
    if (!number || fraction.find_first_not_of('0') != std::string_view::npos)
        detail::refuse_field(where, "a count", *value);
    return number;
}

std::optional<bool> reply::flag(const field& where) const {
    const auto value = json(where);
    if (!value)
        return std::nullopt;
    const auto said = detail::read_flag(*value);
    if (!said)
        detail::refuse_field(where, "true or false", *value);
    return said;
}

std::optional<std::string> reply::last_row(std::string_view pointer) const {
    if (state_.body.last_item.empty())
        return std::nullopt;
    const std::string_view value = detail::find_value(state_.body.last_item, pointer);
    if (value.empty() || value == "null")
        detail::fail_at(error_kind::bad_reply, pointer, {"the last row has no value to go on from"});
    return std::string(value);
}

std::string reply::resolve(std::string_view link) const {
    return state_.hidden.strip(detail::resolve_url(state_.url, link), state_.secret_param);
}

std::string_view reply::in_body(std::string_view pointer) const {
    return detail::find_value(state_.body.document, pointer, state_.body.rows);
}

} // namespace pagewalk
