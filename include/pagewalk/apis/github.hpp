#pragma once

#include <pagewalk/cursor/by_link.hpp>
#include <pagewalk/cursor/by_position.hpp>
#include <pagewalk/cursor/reanchor.hpp>
#include <pagewalk/source/api.hpp>
#include <pagewalk/source/changes.hpp>
#include <pagewalk/watermark/newest_seen.hpp>

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk::apis {

struct github_settings {
    std::string token{};
    std::string base_url = "https://api.github.com";
    std::string scope{}; ///< Set it if two accounts that see different rows share a store.
    duration margin = std::chrono::minutes(5);
    pagewalk::headers headers{};
    pagewalk::traffic traffic{};
};

/// GitHub's REST API.
class github {
public:
    github(any_transport http, github_settings settings)
        : margin_(settings.margin), api_(std::move(http), common(std::move(settings))) {}

    /// Any list that is a bare array of rows, such as `repos/octocat/hello-world/issues`. A row's key is its
    /// `id`. Files have a `filename` or `path` instead, since equal ones share a `sha`; commits have a `sha`,
    /// and branches and tags a `name`.
    [[nodiscard]] http_source list(std::string path, std::vector<name_value> query = {}) const {
        return api_.list(
            {.path = std::move(path),
             .query = std::move(query),
             .rows_optional = true, // The contributors of an empty repository are a 204.
             .key = field("/id").or_else("/filename").or_else("/path").or_else("/sha").or_else("/name")},
            by_link({.size_param = "per_page"}));
    }

    /// The rows changed since the checkpoint, of a list that takes `since` and `sort=updated`: issues, and
    /// comments. Its links can hide a row behind an edit, so this re-anchors, and overlaps inside a tie.
    [[nodiscard]] http_source changes(std::string path,
                                      std::vector<name_value> query = {{"state", "all"}}) const {
        query.insert(query.end(), {{"sort", "updated"}, {"direction", "asc"}});
        endpoint where{.path = std::move(path), .query = std::move(query), .since = "since"};
        return pagewalk::changes(api_.list(std::move(where), reanchor(by_page({.size_param = "per_page"})),
                                           oldest_first(timestamp("/updated_at"))),
                                 newest_seen({.margin = margin_}));
    }

private:
    /// A rate limit is a 403 or a 429, told from a closed door by its headers or its words.
    static void judge(const reply& answer, error_details& fault) {
        const bool spent = answer.headers().find("x-ratelimit-remaining") == "0";
        const bool secondary = fault.vendor_message.find("secondary rate limit") != std::string::npos;
        if (fault.status != 429 && (fault.status != 403 || !(fault.retry_after || spent || secondary)))
            return;
        fault.kind = error_kind::throttled;
        fault.transient = true;
        if (fault.retry_after)
            return;
        fault.retry_after = std::chrono::minutes(1); // It is doubled while the limit is met again.
        const auto now = answer.date();
        if (const auto reset =
                spent && now ? answer.count(field::header("x-ratelimit-reset")) : std::nullopt) {
            const instant until = parse_instant(std::to_string(*reset), {time_unit::epoch_seconds});
            fault.retry_after = std::max(until - *now, duration::zero());
        }
    }

    static api_settings common(github_settings given) {
        if (!given.headers.find("Accept"))
            given.headers.add("Accept", "application/vnd.github+json");
        return {.base_url = std::move(given.base_url),
                .auth = bearer(given.token),
                .headers = std::move(given.headers),
                .scope = std::move(given.scope),
                .errors = {.judge = judge},
                .traffic = std::move(given.traffic)};
    }

    duration margin_;
    api api_;
};

} // namespace pagewalk::apis
