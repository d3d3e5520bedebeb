#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

// [recipe]
/// The changes to a calendar's events. Sync it with `restart_when_expired`.
inline http_source google_events(any_transport http, std::string base_url, auth user,
                                 std::string_view calendar) {
    const api google(std::move(http), {.base_url = std::move(base_url), .auth = std::move(user)});
    const endpoint events{.path = path("calendars", calendar, "events"),
                          .rows = "/items",
                          .rows_optional = true,
                          .removed = {"/status", "cancelled"}};
    const by_token tokens({.next = "/nextPageToken", .param = "pageToken", .size_param = "maxResults"});
    return changes(google.list(events, tokens), sync_token({.at = "/nextSyncToken", .param = "syncToken"}));
}
// [/recipe]

} // namespace recipes
