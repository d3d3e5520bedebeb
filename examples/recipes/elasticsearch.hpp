#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

/// An index, sorted by a field `serial` that no two documents share. A search that fails in part is an error.
/// An alias or a pattern spans indexes, and an `_id` is unique only in one, so the key has both.
/// The last hit's `sort` goes back byte for byte, so 64-bit values stay exact.
inline http_source elasticsearch_hits(any_transport http, std::string base_url, std::string_view index) {
    const api cluster(std::move(http),
                      {.base_url = std::move(base_url), .errors = {.failed = {"/timed_out"}}});
    return cluster.list(
        {.path = path(index, "_search"),
         .query = {{"allow_partial_search_results", "false"}},
         .body = R"({"sort": [{"serial": "asc"}]})",
         .rows = "/hits/hits",
         .key = {"/_index", "/_id"}},
        by_last_key(
            {.param = param::body("/search_after"), .last = "/sort", .size_param = param::body("/size")}));
}

} // namespace recipes
