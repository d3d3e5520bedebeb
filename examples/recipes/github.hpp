#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

// [recipe]
/// Any list of GitHub's REST API, such as `repos/octocat/hello-world/issues`.
inline http_source github_list(any_transport http, std::string base_url, std::string_view token,
                               std::string list) {
    const api github(std::move(http), {.base_url = std::move(base_url),
                                       .auth = bearer(token),
                                       .headers = {{"Accept", "application/vnd.github+json"}}});
    return github.list({.path = std::move(list)}, by_link({.size_param = "per_page"}));
}
// [/recipe]

} // namespace recipes
