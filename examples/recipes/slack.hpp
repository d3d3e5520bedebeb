#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

// [recipe]
/// A workspace's channels, the private ones too. Errors come as a 200, and only a few are worth another try.
/// Private channels need the scope `groups:read`.
inline http_source slack_channels(any_transport http, std::string base_url, std::string_view token) {
    const auto judge = [](const reply& answer, error_details& fault) {
        if (answer.status() == 200)
            fault.transient = fault.code == "ratelimited" || fault.code == "internal_error" ||
                              fault.code == "fatal_error" || fault.code == "service_unavailable" ||
                              fault.code == "team_added_to_org";
    };
    const api slack(std::move(http), {.base_url = std::move(base_url),
                                      .auth = bearer(token),
                                      .errors = {.failed = {"/ok", "false"}, .judge = judge}});
    return slack.list(
        {.path = "conversations.list",
         .query = {{"types", "public_channel,private_channel"}},
         .rows = "/channels"},
        by_token({.next = "/response_metadata/next_cursor", .param = "cursor", .size_param = "limit"}));
}
// [/recipe]

} // namespace recipes
