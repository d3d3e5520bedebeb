#pragma once

#include "replies.hpp"

#include <pagewalk/describe/description.hpp>

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

namespace check {

/// Repositories, their issues and each issue's comments. Paths hold a repository's name, and an issue's
/// number within it. Every id is unique, and is also its row's version.
struct forge {
    using issues = std::map<int, std::set<int>>;
    struct repository {
        std::string name;
        issues held{};
    };

    std::map<int, repository> repos;
    int last_id = 0;
    /// Sees each path first, and may answer in the server's place.
    std::function<std::optional<pagewalk::response>(const std::string&)> hook;
    std::mutex mutex;

    static constexpr const char* text =
        R"({"api": {"base_url": "https://api.example", "traffic": {"retry": {"attempts": 1}}},
      "lists": {
        "repos": {"endpoint": {"path": "repos"}, "cursor": {"single_page": {}}, "columns": {"id": "integer"}},
        "issues": {"parent": "repos", "endpoint": {"path": "repos/{/name}/issues", "since": "since"},
                   "cursor": {"single_page": {}}, "version": {"sequence": {"at": "/id"}}, "policy": {"highest_seen": {"margin": 0}},
                   "columns": {"id": "integer"}},
        "comments": {"parent": "issues", "endpoint": {"path": "repos/{repos:/name}/issues/{/id}"},
                     "cursor": {"single_page": {}},
                     "columns": {"id": "integer", "issue": {"of": "issues", "at": "/id", "type": "integer"},
                                 "repo": {"of": "repos", "at": "/name"}}}}})";

    pagewalk::description described{
        text, [this](const pagewalk::request& question) { return answer(question.url); }};
    pagewalk::tree<> lists = described.lists();

    int add(const std::string& name, int issue_count = 2, int comments_each = 1) {
        const int id = ++last_id;
        repos[id].name = name;
        for (int i = 0; i < issue_count; ++i) {
            std::set<int>& comments = repos[id].held[++last_id];
            for (int k = 0; k < comments_each; ++k)
                comments.insert(++last_id);
        }
        return id;
    }

    pagewalk::response answer(const std::string& url) {
        using pagewalk::detail::take_until;
        const std::scoped_lock lock(mutex);
        std::string_view rest = pagewalk::detail::url_parts(url).path.substr(1);
        if (auto given = hook ? hook(std::string(rest)) : std::nullopt)
            return *given;
        std::string rows;
        const auto put = [&rows](int id, const std::string& name = {}) {
            rows += pagewalk::detail::cat(
                {rows.empty() ? "" : ",", R"({"id":)", id, R"(,"name":")", name, "\"}"});
        };
        take_until(rest, '/');
        const std::string_view name = take_until(rest, '/');
        take_until(rest, '/');
        bool found = name.empty();
        for (const auto& [id, repo] : repos) {
            if (name.empty())
                put(id, repo.name);
            if (repo.name != name)
                continue;
            found = rest.empty() || repo.held.contains(std::stoi(std::string(rest)));
            for (const auto& [issue, comments] : repo.held) {
                if (rest.empty() &&
                    issue >= std::stoi(pagewalk::detail::query_value(url, "since").value_or("0")))
                    put(issue);
                for (const int comment : rest == std::to_string(issue) ? comments : std::set<int>())
                    put(comment);
            }
        }
        return found ? ok('[' + rows + ']') : status(404);
    }

    /// Each row, as the ids on the way to it.
    [[nodiscard]] std::multiset<std::string> truth() const {
        using pagewalk::detail::cat;
        std::multiset<std::string> all;
        for (const auto& [id, repo] : repos) {
            all.insert(cat({"/", id}));
            for (const auto& [issue, comments] : repo.held) {
                all.insert(cat({"/", id, "/", issue}));
                for (const int comment : comments)
                    all.insert(cat({"/", id, "/", issue, "/", comment}));
            }
        }
        return all;
    }

    /// The same of a store, by its links. The test fails if it holds any other stream.
    template <class Store>
    std::multiset<std::string> mirrored(Store& store) const {
        std::multiset<std::string> all;
        std::set<pagewalk::stream_id> reached;
        const std::function<void(const pagewalk::stream_id&, const std::string&)> below =
            [&](const pagewalk::stream_id& stream, const std::string& way) {
                reached.insert(stream);
                for (const auto& [key, body] : store.snapshot(stream))
                    all.insert(pagewalk::detail::cat({way, "/", key}));
                for (const pagewalk::stream_link& each : store.links_under(stream))
                    below(each.stream, way + '/' + each.parent_key);
            };
        below(described.source("repos").stream(), "");
        CHECK(reached.size() == store.streams().size());
        return all;
    }
};

} // namespace check
