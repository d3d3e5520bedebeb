#pragma once

#include <pagewalk/source/any_source.hpp>
#include <pagewalk/sync/lineage.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// Empty if the rows have none.
template <class Row>
std::string parent_key(const Row& parent) {
    if constexpr (keyed_row<Row>)
        return pagewalk::key_of(parent);
    return {};
}

/// One of a list's streams at the top, or one of those that it has under each parent.
template <class Row>
struct branch {
    std::string variables;
    source_parts<Row> source{};                                    ///< At the top.
    std::function<source_parts<Row>(const lineage<Row>&)> under{}; ///< Elsewhere.
};

template <class Row>
struct tree_list {
    std::string name; ///< Empty in `sync(parents, list, store)`.
    std::optional<std::size_t> parent{};
    std::size_t depth = 0;
    std::vector<branch<Row>> branches{};
    std::vector<std::size_t> children{};
    bool wanted = true;
};

/// What a `tree` holds. Lists are named by their places, and a parent comes before its children.
template <class Row>
struct tree_plan {
    std::vector<tree_list<Row>> lists;
    std::map<std::string, std::size_t, std::less<>> places;
    std::set<std::pair<std::size_t, std::string>> branch_names;

    [[nodiscard]] std::size_t place_of(std::string_view name) const {
        const auto found = places.find(name);
        if (found == places.end())
            detail::fail(error_kind::bad_setting, {"the tree has no list \"", name, "\""});
        return found->second;
    }

    void add(const std::string& name, std::optional<std::size_t> parent, branch<Row> made) {
        if (name.empty() || name.starts_with('#'))
            detail::fail(error_kind::bad_setting, {"a list needs a name, which does not begin with #"});
        const auto [place, is_new] = places.try_emplace(name, lists.size());
        if (is_new) {
            lists.push_back({name, parent, parent ? lists[*parent].depth + 1 : 0});
            if (parent)
                lists[*parent].children.push_back(place->second);
        }
        tree_list<Row>& list = lists[place->second];
        if (list.parent != parent || !branch_names.emplace(place->second, made.variables).second)
            detail::fail(
                error_kind::bad_setting,
                {"the list \"", name, "\" can be added again only with the same parent and other variables"});
        list.branches.push_back(std::move(made));
    }

    /// The list and branch of each stream at the top.
    [[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> roots() const {
        std::vector<std::pair<std::size_t, std::size_t>> all;
        for (std::size_t i = 0; i < lists.size(); ++i) {
            for (std::size_t k = 0; lists[i].wanted && !lists[i].parent && k < lists[i].branches.size(); ++k)
                all.emplace_back(i, k);
        }
        return all;
    }
};

} // namespace pagewalk::detail
