#pragma once

#include <pagewalk/core/detail/http_date.hpp>
#include <pagewalk/http/settings.hpp>
#include <pagewalk/json/detail/token_index.hpp>
#include <pagewalk/json/detail/truth.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk::detail {

inline field field_at(const std::string& place) {
    return is_header(place) ? field::header(place) : field(place);
}

/// The first of the field's places that holds text or a number.
PAGEWALK_COLD inline std::string first_scalar(const reply& answer, const field& where) {
    for (const std::string& place : where.places()) {
        const auto value = answer.json(field_at(place));
        if (value && (value->starts_with('"') || is_number(*value)))
            return value->starts_with('"') ? decoded_name(*value) : *value;
    }
    return {};
}

/// Whether any of the marker's places marks the reply as an error. Other text is the error's words.
inline bool is_marked(const reply& answer, const marker& failed) {
    for (const std::string& place : failed.at.places()) { // NOLINT(readability-use-anyofallof)
        if (read_marker(failed, answer.json(field_at(place)).value_or("")).value_or(true))
            return true;
    }
    return false;
}

/// Whether a reply holds an error's code, or with no code its words. 0 and the status stand for success.
inline bool complains(const reply& answer, const error_rules& rules) {
    const std::string code = first_scalar(answer, rules.code);
    if (code.empty())
        return !first_scalar(answer, rules.message).empty();
    return code != "0" && code != cat({answer.status()});
}

/// The error that stands where the rows should, or in a wrapper round them, as it must in XML: a text, or a
/// member that is named like one of `failed` or is SOAP's `Fault`. Empty if there is none.
PAGEWALK_COLD inline std::string_view error_on_the_way(std::string_view value, std::string_view rows,
                                                       const marker& failed) {
    const auto names_error = [&failed](std::string_view name) {
        name.remove_prefix(name.starts_with('@') ? 1 : 0);
        const auto is_name = [name](const std::string& place) {
            return equal_ignoring_case(place, cat({"/", name}));
        };
        return (name == "Fault" && failed.at && failed.equals.empty()) ||
               std::any_of(failed.at.places().begin(), failed.at.places().end(), is_name);
    };
    for (; !rows.empty(); value = find_child(value, take_pointer_name(rows))) {
        if (value.starts_with('"') && !trimmed(decoded_name(value)).empty())
            return value;
        for (json_children member(value); value.starts_with('{') && member.next();) {
            if (names_error(decoded_name(member.name)) && read_marker(failed, member.value).value_or(true))
                return member.value;
        }
    }
    return {};
}

/// `Retry-After`. A number within a day of the time since 1970, in seconds or milliseconds, is a time.
inline std::optional<duration> stated_wait(std::string_view text, instant now) {
    constexpr duration a_day = std::chrono::days(1);
    const std::int64_t number = to_integer<std::int64_t>(trimmed(text)).value_or(0);
    for (const std::int64_t unit : {1'000'000, 1'000}) {
        if (number < 1'000'000'000 || number > INT64_MAX / unit)
            continue;
        if (const duration wait = duration(number * unit) - (now - instant()); wait > -a_day && wait < a_day)
            return std::max(wait, duration::zero());
    }
    return read_retry_after(text, now);
}

/// Whether only a judge gives this kind.
constexpr bool is_verdict(error_kind kind) {
    return kind == error_kind::absent || kind == error_kind::token_expired;
}

/// What an error reply means. `body` is quoted when the rules find nothing in it.
PAGEWALK_COLD inline error_details classify(const reply& answer, const error_rules& rules,
                                            std::string_view body, instant server_time) {
    const int status = answer.status();
    error_details fault{.kind = error_kind::refused,
                        .cause =
                            cat({"the server answered ", status, status / 100 == 2 ? " with an error" : ""}),
                        .transient = status / 100 == 2 || status == 408 || status == 425 || status == 429 ||
                                     (status >= 500 && status != 501 && status != 505),
                        .status = status,
                        .code = first_scalar(answer, rules.code),
                        .vendor_message = first_scalar(answer, rules.message)};
    if (fault.code.empty() && fault.vendor_message.empty() && !trimmed(body).starts_with('<') &&
        body.size() <= 4096 && is_utf8(body))
        fault.vendor_message = trimmed(body);
    if (status >= 401 && status <= 403)
        fault.kind = error_kind::denied;
    if (!rules.size_code.empty() && fault.code == rules.size_code)
        fault.kind = error_kind::page_size;
    if (status == 429)
        fault.kind = error_kind::throttled;
    if (status == 410) {
        fault.kind = error_kind::expired;
        fault.cause += ": any cursor or sync token that it was sent has expired, so start again without it "
                       "(`options::restart_when_expired`)";
    }
    if (const auto wait = answer.headers().find("Retry-After"))
        fault.retry_after = stated_wait(*wait, server_time);
    if (rules.judge)
        rules.judge(answer, fault);
    fault.transient = fault.transient && !is_verdict(fault.kind);
    return fault;
}

} // namespace pagewalk::detail
