#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

namespace recipes {

using namespace pagewalk;

/// A database's change feed. Each row holds its document at `/doc`. Deletions come in the feed, so the mirror
/// needs no reconcile.
inline http_source couchdb_changes(any_transport http, std::string base_url, auth user,
                                   std::string_view database) {
    const api couch(std::move(http), {.base_url = std::move(base_url), .auth = std::move(user)});
    const endpoint feed{.path = path(database, "_changes"),
                        .query = {{"include_docs", "true"}},
                        .rows = "/results",
                        .remaining = "/pending",
                        .removed = {"/deleted"}};
    const by_durable_token sequences({.next = "/last_seq", .param = "since", .size_param = "limit"});
    return changes(couch.list(feed, sequences), durable_cursor());
}

} // namespace recipes
