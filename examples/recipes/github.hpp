#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

/// Any list of GitHub's REST API, such as `repos/octocat/hello-world/issues`.
inline http_source github_list(any_transport http, std::string base_url, std::string_view token,
                               std::string list) {
    const api github(std::move(http), {.base_url = std::move(base_url),
                                       .auth = bearer(token),
                                       .headers = {{"Accept", "application/vnd.github+json"}}});
    // Files and commits have no `id`, and equal files share a `sha`. An empty list may be a 204.
    const endpoint where{.path = std::move(list),
                         .rows_optional = true,
                         .key = field("/id").or_else("/filename").or_else("/path").or_else("/sha")};
    return github.list(where, by_link({.size_param = "per_page"}));
}

} // namespace recipes
