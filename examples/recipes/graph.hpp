#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

/// A delta query such as `users/delta`. Sync it with `restart_when_expired`.
///
/// An update may hold only the fields that changed, and is merged. A drive gives each item's latest state
/// instead, and marks a deletion with `deleted`. An array is replaced, so a stored `members@delta` holds only
/// a group's latest changes: leave it out with `$select`, and mirror `groups/{id}/members` as a child list.
inline http_source graph_delta(any_transport http, std::string base_url, auth user, std::string list) {
    const auto judge = [](const reply& /*answer*/, error_details& fault) {
        if (fault.code == "syncStateNotFound" || fault.code == "SyncStateNotFound")
            fault.kind = error_kind::expired; // It may come as a 400.
    };
    const api graph(std::move(http),
                    {.base_url = std::move(base_url), .auth = std::move(user), .errors = {.judge = judge}});
    const bool is_drive = ('/' + list).find("/drive") != std::string::npos;
    const endpoint delta{.path = std::move(list),
                         .rows = "/value",
                         .removed = {field("/@removed").or_else("/deleted")},
                         .partial = !is_drive};
    return changes(graph.list(delta, by_link({.next = "/@odata.nextLink"})),
                   sync_token({.at = "/@odata.deltaLink"}));
}

} // namespace recipes
