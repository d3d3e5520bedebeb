#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

/// The changes to a repository's issues. The base URL ends in `/api/v1`. The server cuts a page to 50 rows
/// without saying so, which the cursor learns.
inline http_source gitea_issues(any_transport http, std::string base_url, auth user, std::string_view owner,
                                std::string_view repository, newest_seen policy = newest_seen()) {
    const api gitea(std::move(http), {.base_url = std::move(base_url), .auth = std::move(user)});
    const endpoint issues{.path = path("repos", owner, repository, "issues"),
                          .query = {{"state", "all"}},
                          .total = field::header("X-Total-Count"),
                          .since = "since",
                          .stable_order = true};
    return changes(gitea.list(issues, by_page({.size_param = "limit"}), timestamp("/updated_at")), policy);
}

} // namespace recipes
