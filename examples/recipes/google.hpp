#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

/// The changes to a calendar's events. Sync it with `restart_when_expired`. Other Google APIs page alike.
inline http_source google_events(any_transport http, std::string base_url, auth user,
                                 std::string_view calendar) {
    const auto judge = [](const reply& answer, error_details& fault) {
        if (answer.status() == 403 && answer.text("/error/errors/0/domain") == "usageLimits") {
            fault.kind = error_kind::throttled;
            fault.transient = true;
        }
    };
    const api google(std::move(http),
                     {.base_url = std::move(base_url), .auth = std::move(user), .errors = {.judge = judge}});
    // A cancelled instance of a recurring event names that event, and must be kept.
    const endpoint events{.path = path("calendars", calendar, "events"),
                          .rows = "/items",
                          .rows_optional = true,
                          .removed = {field("/recurringEventId").or_else("/status"), "cancelled"}};
    const by_token tokens({.next = "/nextPageToken", .param = "pageToken", .size_param = "maxResults"});
    return changes(google.list(events, tokens), sync_token({.at = "/nextSyncToken", .param = "syncToken"}));
}

} // namespace recipes
