#pragma once

#include <pagewalk/describe/detail/auth_reader.hpp>
#include <pagewalk/http/detail/reply_errors.hpp>
#include <pagewalk/http/quota.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// Reads a description's `variables` and its `api`.
namespace pagewalk::detail::describing {

/// One rule of `errors.judge`: the errors that it is for, and what it makes of them.
struct judge_rule {
    std::vector<int> status;
    std::vector<std::string> code;
    marker when;
    std::optional<error_kind> kind;
    std::optional<bool> transient;
    std::optional<duration> retry_after;

    void operator()(const reply& answer, error_details& fault) const {
        if ((!status.empty() && std::find(status.begin(), status.end(), fault.status) == status.end()) ||
            (!code.empty() && std::find(code.begin(), code.end(), fault.code) == code.end()) ||
            (when.at && !is_marked(answer, when)))
            return;
        fault.kind = kind.value_or(fault.kind);
        fault.transient = transient.value_or(fault.transient);
        fault.retry_after = fault.retry_after ? fault.retry_after : retry_after;
    }
};

template <>
inline void read_setting(const node& from, error_kind& into) {
    constexpr std::array kinds{error_kind::denied,       error_kind::throttled, error_kind::expired,
                               error_kind::page_size,    error_kind::refused,   error_kind::absent,
                               error_kind::token_expired};
    into = kinds.at(
        from.one_of({"denied", "throttled", "expired", "page_size", "refused", "absent", "token_expired"}));
}

template <>
inline void read_setting(const node& from, judge_rule& into) {
    read_object(from, {{"status", into.status},
                       {"code", into.code},
                       {"when", into.when},
                       {"kind", into.kind},
                       {"transient", into.transient},
                       {"retry_after", into.retry_after}});
}

template <>
inline void read_setting(const node& from, error_rules& into) {
    std::vector<judge_rule> rules;
    read_object(from, {{"failed", into.failed},
                       {"code", into.code},
                       {"message", into.message},
                       {"size_code", into.size_code},
                       {"judge", rules}});
    if (!rules.empty()) {
        into.judge = [rules](const reply& answer, error_details& fault) {
            for (const judge_rule& rule : rules)
                rule(answer, fault);
        };
    }
}

template <>
inline void read_setting(const node& from, retry_settings& into) {
    read_object(from, {{"attempts", into.attempts},
                       {"first_delay", into.first_delay},
                       {"max_delay", into.max_delay},
                       {"max_retry_after", into.max_retry_after},
                       {"max_total", into.max_total}});
}

template <>
inline void read_setting(const node& from, limits& into) {
    read_object(from, {{"timeout", into.timeout},
                       {"body_bytes", into.body_bytes},
                       {"header_bytes", into.header_bytes},
                       {"depth", into.depth},
                       {"key_bytes", into.key_bytes},
                       {"token_bytes", into.token_bytes},
                       {"redirects", into.redirects},
                       {"rows", into.rows}});
}

template <>
inline void read_setting(const node& from, origin_rules& into) {
    read_object(from, {{"allowed", into.allowed}, {"rebase", into.rebase}});
}

template <>
inline void read_setting(const node& from, quota_window& into) {
    read_object(from, {{"requests", into.requests},
                       {"per", into.per},
                       {"remaining_header", into.remaining_header},
                       {"reset_header", into.reset_header}});
    require_windows({into});
}

inline constexpr const char* not_for_secrets =
    "a variable names its streams, so it is stored and shown; give a secret in `auth`, whose `where` may be any place";

inline variable_values read_variables(const node& from, const description_settings& given) {
    variable_values all;
    for (const node& each : from ? from.members() : std::vector<node>()) {
        require_variable_name(each);
        for (const char* ending : {"token", "secret", "password", "api_key", "apikey"}) {
            if (lowered(each.name()).ends_with(ending))
                each.refuse(not_for_secrets);
        }
        const auto replaced = given.variables.find(each.name());
        if (replaced != given.variables.end())
            all[each.name()] = replaced->second;
        else
            all[each.name()] = each.is_object() ? read_secret(each, given).text() : read_scalar(each);
        if (const std::string& value = all[each.name()];
            !is_utf8(value) || value.find('\0') != std::string::npos)
            each.refuse("its value is not text in UTF-8");
    }
    for (const auto& [name, value] : given.variables) {
        if (all.empty())
            fail(error_kind::bad_setting, {"the description has no `variables`"});
        value_of(name, all);
    }
    return all;
}

inline void read_traffic(const node& from, traffic& into, std::vector<quota_window>& windows) {
    node budget;
    read_object(
        from,
        {{"retry", into.retry}, {"limits", into.limits}, {"origins", into.origins}, {"budget", budget}});
    if (budget) {
        setting("quota", windows).read(chosen(budget, {"quota"}));
        into.budget = quota(windows);
    }
}

/// It has no lists yet.
inline api_spec read_api(const node& from, variable_values variables, any_transport http,
                         const description_settings& given) {
    api_settings made;
    node base_url;
    node credential;
    node lines;
    node scope;
    node pacing;
    read_object(from, {{"base_url", base_url},
                       {"auth", credential},
                       {"headers", lines},
                       {"scope", scope},
                       {"name", made.name},
                       {"errors", made.errors},
                       {"traffic", pacing}});
    if (!base_url)
        from.refuse("`base_url` is required");
    variable_values taken;
    const filler fill = [&](const placeholder& wanted) -> std::optional<std::string> {
        if (wanted.variable.empty())
            return std::nullopt;
        return taken[std::string(wanted.variable)] = value_of(wanted.variable, variables);
    };
    const auto text_of = [&](const node& place) {
        return place.is_text() ? place.placed([&] { return filled_in(place.text(), fill, as_it_is, false); })
                               : read_text_or_secret(place, given).text();
    };
    made.base_url = base_url.is_text() ? base_url.placed([&] { return url_filled_in(base_url.text(), fill); })
                                       : text_of(base_url);
    if (!taken.empty() && made.name.empty()) // So that one view holds every tenant.
        made.name = default_name(base_url.text());
    std::vector<std::pair<name_value, secret>> in_files;
    for (const node& line : lines ? lines.members() : std::vector<node>()) {
        const secret value = line.is_text() ? text_of(line) : read_text_or_secret(line, given);
        if (line.is_text() && value.text() != line.text() &&
            (lowered(line.name()) == "authorization" || lowered(line.name()) == "cookie"))
            line.refuse(not_for_secrets);
        made.headers.add(line.name(), value.text());
        if (access::state(value))
            in_files.push_back({{line.name(), value.text()}, value});
    }
    auth_reader credentials(http, made, given, fill);
    if (credential)
        made.auth = credentials.read(credential);
    const bool signs_in = credentials.signs_in;
    variable_values tenant = std::exchange(taken, {});
    made.scope = text_of(scope);
    std::vector<quota_window> windows;
    if (pacing)
        read_traffic(pacing, made.traffic, windows);
    if (given.amend)
        given.amend(made);
    // Variables name the stream, so those that the scope leaves out are added to it.
    for (const auto& [name, value] : tenant) {
        if (!taken.contains(name))
            made.scope += cat({made.scope.empty() ? "" : "&", spelled({name, value})});
    }
    for (const auto& [line, value] : in_files) {
        if (made.headers.find(line.name) == line.value)
            made.auth = api_key(param::header(line.name), value).with(made.auth);
    }
    return {.api = from.placed([&] { return api(std::move(http), std::move(made)); }),
            .windows = std::move(windows),
            .variables = std::move(variables),
            .signs_in = signs_in};
}

} // namespace pagewalk::detail::describing
