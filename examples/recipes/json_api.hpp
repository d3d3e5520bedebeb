#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

/// A collection. An id is unique only within its type, so the key has both.
inline http_source json_api_list(any_transport http, std::string base_url, std::string list) {
    const api server(std::move(http),
                     {.base_url = std::move(base_url), .headers = {{"Accept", "application/vnd.api+json"}}});
    return server.list({.path = std::move(list), .rows = "/data", .key = {"/type", "/id"}},
                       by_link({.next = "/links/next"}));
}

} // namespace recipes
