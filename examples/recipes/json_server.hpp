#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

/// A collection of json-server 0.17.
inline http_source json_server_list(any_transport http, std::string base_url, std::string list) {
    const api server(std::move(http), {.base_url = std::move(base_url)});
    return server.list({.path = std::move(list), .total = field::header("X-Total-Count")},
                       by_page({.param = "_page", .size_param = "_limit"}));
}

} // namespace recipes
