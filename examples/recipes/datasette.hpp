#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

// [recipe]
/// A table whose primary key is `id`.
inline http_source datasette_table(any_transport http, std::string base_url, std::string_view database,
                                   std::string_view table) {
    const api datasette(std::move(http), {.base_url = std::move(base_url)});
    return datasette.list(
        {.path = path(database, table) + ".json", .query = {{"_shape", "objects"}}, .rows = "/rows"},
        by_token({.next = "/next", .param = "_next", .size_param = "_size"}));
}
// [/recipe]

} // namespace recipes
