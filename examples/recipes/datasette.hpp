#pragma once

#include <pagewalk/pagewalk.hpp>

#include <chrono>
#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

/// A table whose primary key is `id`.
inline http_source datasette_table(any_transport http, std::string base_url, std::string_view database,
                                   std::string_view table) {
    const api datasette(std::move(http), {.base_url = std::move(base_url)});
    return datasette.list(
        {.path = path(database, table) + ".json", .query = {{"_shape", "objects"}}, .rows = "/rows"},
        by_token({.next = "/next", .param = "_next", .size_param = "_size"}));
}

/// Its changes, by a column `updated` that SQLite's `CURRENT_TIMESTAMP` fills, in UTC and with no zone.
inline http_source datasette_changes(any_transport http, std::string base_url, std::string_view database,
                                     std::string_view table) {
    const api datasette(std::move(http), {.base_url = std::move(base_url)});
    const endpoint where{.path = path(database, table) + ".json",
                         .query = {{"_shape", "objects"}},
                         .rows = "/rows",
                         .since = "updated__gte",
                         .stable_order = true};
    const by_token tokens({.next = "/next", .param = "_next", .size_param = "_size"});
    return changes(datasette.list(where, tokens, timestamp("/updated", {.zone = std::chrono::minutes(0)})),
                   newest_seen());
}

} // namespace recipes
