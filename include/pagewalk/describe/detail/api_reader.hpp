#pragma once

#include <pagewalk/describe/detail/values.hpp>
#include <pagewalk/describe/settings.hpp>
#include <pagewalk/http/detail/reply_errors.hpp>
#include <pagewalk/http/quota.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// Reads a description's `api`. A credential comes from the environment or a file, never from the text.
namespace pagewalk::detail::describing {

inline std::optional<std::string> process_variable(const std::string& name) {
    const char* value = std::getenv(name.c_str()); // NOLINT(concurrency-mt-unsafe): pagewalk sets none
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

/// `{"env": NAME}` or `{"file": PATH}`.
inline std::string read_secret(const node& from, const description_settings& given) {
    if (!from.is_object())
        from.refuse(R"(a secret is given as {"env": NAME} or {"file": PATH})");
    const node place = chosen(from, {"env", "file"});
    if (place.name() == "env") {
        const auto value =
            given.environment ? given.environment(place.text()) : process_variable(place.text());
        if (!value)
            place.refuse(cat({"the environment variable ", excerpt(place.text()), " is not set"}));
        return *value;
    }
    const std::filesystem::path path = std::filesystem::path(given.folder) / place.text();
    std::error_code unused;
    std::ifstream file(path, std::ios::binary);
    if (!file || std::filesystem::is_directory(path, unused))
        place.refuse(cat({"cannot read the file ", path.string()}));
    constexpr std::size_t longest = 65'536;
    std::string text(longest + 1, '\0');
    file.read(text.data(), static_cast<std::streamsize>(text.size()));
    text.resize(static_cast<std::size_t>(file.gcount()));
    if (text.size() > longest)
        place.refuse(cat({"the secret's file ", path.string(), " is longer than ", longest, " bytes"}));
    if (text.find('\0') != std::string::npos)
        place.refuse(
            cat({"the secret's file ", path.string(), " holds NUL: it may have been saved as UTF-16"}));
    return std::string(trimmed(std::string_view(text).substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0)));
}

/// A string, or a secret's place. Empty if it is absent.
inline std::string read_text_or_secret(const node& from, const description_settings& given) {
    if (!from)
        return {};
    return from.is_object() ? read_secret(from, given) : from.text();
}

inline auth read_auth(const node& from, const description_settings& given) {
    const node kind = chosen(from, {"bearer", "basic", "api_key"});
    if (kind.name() == "bearer")
        return bearer(read_secret(kind, given));
    node secret;
    if (kind.name() == "basic") {
        node user;
        read_object(kind, {{"user", user}, {"password", secret}});
        return basic(read_text_or_secret(user, given), secret ? read_secret(secret, given) : "");
    }
    param where;
    read_object(kind, {{"where", where}, {"key", secret}});
    if (!where || !secret)
        kind.refuse("an API key needs both `where` and `key`");
    return api_key(std::move(where), read_secret(secret, given));
}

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
    constexpr std::array kinds{error_kind::denied, error_kind::throttled, error_kind::expired,
                               error_kind::page_size, error_kind::refused};
    into = kinds.at(from.one_of({"denied", "throttled", "expired", "page_size", "refused"}));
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

/// Also gives the `windows` of its quota.
inline api_settings read_api(const node& from, const description_settings& given,
                             std::vector<quota_window>& windows) {
    api_settings made;
    node base_url;
    node credential;
    node lines;
    node scope;
    node traffic;
    read_object(from, {{"base_url", base_url},
                       {"auth", credential},
                       {"headers", lines},
                       {"scope", scope},
                       {"name", made.name},
                       {"errors", made.errors},
                       {"traffic", traffic}});
    if (!base_url)
        from.refuse("`base_url` is required");
    made.base_url = read_text_or_secret(base_url, given);
    made.scope = read_text_or_secret(scope, given);
    if (credential)
        made.auth = read_auth(credential, given);
    for (const node& line : lines ? lines.members() : std::vector<node>())
        made.headers.add(line.name(), read_text_or_secret(line, given));
    node budget;
    if (traffic)
        read_object(traffic, {{"retry", made.traffic.retry},
                              {"limits", made.traffic.limits},
                              {"origins", made.traffic.origins},
                              {"budget", budget}});
    if (budget) {
        setting("quota", windows).read(chosen(budget, {"quota"}));
        made.traffic.budget = quota(windows);
    }
    if (given.amend)
        given.amend(made);
    return made;
}

} // namespace pagewalk::detail::describing
