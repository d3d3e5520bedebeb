#pragma once

#include "check.hpp"

#include <optional>
#include <string>
#include <utility>
#include <vector>

// Walks over prepared replies.
namespace check {

/// A list at `/r`, whose replies look like `{"rows":[{"id":1}],"next":"token"}`.
inline pagewalk::http_source token_list(pagewalk::any_transport http, pagewalk::api_settings settings = {}) {
    settings.base_url = settings.base_url.empty() ? base_url : settings.base_url;
    return pagewalk::api(std::move(http), std::move(settings))
        .list({.path = "r", .rows = "/rows"}, pagewalk::by_token({.next = "/next", .param = "cursor"}));
}

/// The same, where `next` is a URL.
inline pagewalk::http_source link_list(pagewalk::any_transport http, pagewalk::api_settings settings = {}) {
    settings.base_url = settings.base_url.empty() ? base_url : settings.base_url;
    return pagewalk::api(std::move(http), std::move(settings))
        .list({.path = "r", .rows = "/rows"}, pagewalk::by_link({.next = "/next"}));
}

/// A reply of such a list, with one row.
inline pagewalk::response one_row(int id, const std::string& next = "") {
    return ok(R"({"rows":[{"id":)" + std::to_string(id) + R"(}],"next":")" + next + "\"}");
}

inline pagewalk::response status(int code, pagewalk::headers lines = {}, std::string body = "") {
    return {.status = code, .headers = std::move(lines), .body = std::move(body)};
}

/// A transport that gives one response for ever.
inline auto always(pagewalk::response answer) {
    return [answer = std::move(answer)](const pagewalk::request& /*any*/) { return answer; };
}

inline std::string walk_keys(const pagewalk::http_source& list,
                             const pagewalk::options& settings = on_virtual_time()) {
    return keys(pagewalk::rows(list, settings));
}

inline pagewalk::error walk_failure(const pagewalk::http_source& list,
                                    const pagewalk::options& settings = on_virtual_time()) {
    return failure([&] { return walk_keys(list, settings); });
}

/// A list that comes whole in `body`, by default as an array of rows.
inline pagewalk::http_source whole_list(std::string body, pagewalk::endpoint where = {}) {
    return pagewalk::api(always(ok(std::move(body))), {.base_url = base_url})
        .list(std::move(where), pagewalk::single_page());
}

template <class Version>
pagewalk::http_source whole_list(std::string body, pagewalk::endpoint where, Version versions) {
    return pagewalk::api(always(ok(std::move(body))), {.base_url = base_url})
        .list(std::move(where), pagewalk::single_page(), std::move(versions));
}

inline std::vector<pagewalk::owned_row> owned_rows(const pagewalk::http_source& list) {
    std::vector<pagewalk::owned_row> kept;
    for (const pagewalk::row& row : pagewalk::rows(list, on_virtual_time()))
        kept.push_back(row.own());
    return kept;
}

} // namespace check
