#pragma once

#include <pagewalk/describe/detail/sources.hpp>
#include <pagewalk/http/detail/credential.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// Refuses the mistakes in a list that show only once all lists are read.
namespace pagewalk::detail::describing {

/// The names of its ancestors, from its parent up.
inline std::vector<std::string_view> ancestors_of(const api_spec& all, const list_spec& list) {
    constexpr std::size_t most_ancestors = 32;
    std::vector<std::string_view> names;
    for (const list_spec* each = parent_of(all, list); each != nullptr; each = parent_of(all, *each)) {
        if (names.size() == most_ancestors)
            fail(error_kind::bad_setting,
                 {"its `parent` leads round in a circle, or through more than ", most_ancestors, " lists"});
        names.emplace_back(each->name);
    }
    return names;
}

inline void require_ancestor(std::string_view name, const std::vector<std::string_view>& ancestors) {
    if (ancestors.empty())
        fail(error_kind::bad_setting, {"it takes a value of a parent's, but the list names no `parent`"});
    if (std::find(ancestors.begin(), ancestors.end(), name) == ancestors.end())
        fail(error_kind::bad_setting, {"no such ancestor: ", unknown_name(name, ancestors)});
}

class list_checks {
public:
    /// All must outlive it. `entry` is the list's place in the description.
    list_checks(const api_spec& all, list_spec& list, const node& entry)
        : all_(&all),
          list_(&list),
          entry_(&entry),
          ancestors_(entry.placed([&] { return ancestors_of(all, list); })) {}

    /// Also notes the variables that it takes. `earlier` has the lists before it, by their streams.
    void run(std::map<stream_id, std::string_view>& earlier) {
        check_endpoint(entry_->child("endpoint"));
        refuse_placeholders(entry_->child("cursor"));
        for (const auto& [name, value] : list_->for_each.front()) {
            if (!list_->variables.contains(name))
                entry_->child("for_each")
                    .child(name)
                    .refuse(cat({"the endpoint does not take {$", excerpt(name), "}"}));
        }
        if (const node listing = entry_->child("listing")) {
            const std::set<std::string> own = list_->variables;
            check_endpoint(listing.child("endpoint"));
            for (const auto& [name, value] : list_->for_each.front()) {
                if (listing.json().find(cat({"{$", name, "}"})) == std::string_view::npos)
                    listing.refuse(
                        cat({"it must list the same rows, but does not take {$", excerpt(name), "}"}));
            }
            list_->variables = own;
        }
        for (const column& each : list_->columns)
            entry_->child("columns").child(each.name).placed([&] { check_column(each); });
        entry_->child("endpoint").placed([&] { check_path(); });
        entry_->placed([&] { check_streams(earlier); });
    }

private:
    using name_set = std::set<std::string>;

    /// Calls `take` with each placeholder in every string below `place`.
    template <class Take>
    static void each_placeholder(const node& place, const Take& take) {
        if (place.is_text()) {
            const auto leave = [&take](const placeholder& wanted) {
                take(wanted);
                return std::nullopt;
            };
            place.placed([&] { describing::filled_in(place.text(), leave, as_it_is); });
        } else if (place.is_object() || place.is_array()) {
            for (const node& each : place.is_object() ? place.members() : place.elements())
                each_placeholder(each, take);
        }
    }

    void refuse_placeholders(const node& place) const {
        each_placeholder(place, [this](const placeholder& wanted) {
            if (!wanted.variable.empty() || !ancestors_.empty())
                fail(
                    error_kind::bad_setting,
                    {"a variable or a parent's value can stand only in `path`, `query`, `headers`, `body` and `filter`"});
        });
    }

    /// Adds the ancestors' values that it takes to `found`, each in one spelling.
    void check_placeholders(const node& place, name_set& found, bool is_path = false) {
        each_placeholder(place, [&](const placeholder& wanted) {
            if (!wanted.variable.empty()) {
                value_of(wanted.variable, all_->variables, list_->for_each.front());
                list_->variables.emplace(wanted.variable);
            } else if (is_path || !ancestors_.empty()) {
                const std::string_view owner = wanted.list.empty() ? list_->parent : wanted.list;
                require_ancestor(owner, ancestors_);
                found.insert(cat({"{", owner, ":", wanted.pointer, "}"}));
            }
        });
    }

    /// A `filter` names the stream in place of the query, headers and body, so it must take each ancestor's
    /// value that they do. Variables name the stream in any case.
    void check_endpoint(const node& where) {
        name_set naming;
        name_set asking;
        name_set others;
        for (const node& each : where.members()) {
            const std::string_view name = each.name();
            if (name == "path" || name == "filter")
                check_placeholders(each, naming, name == "path");
            else if (name == "query" || name == "headers" || name == "body")
                check_placeholders(each, asking);
            else if (name == "item")
                check_placeholders(each, others);
            else if (name != "$comment")
                refuse_placeholders(each);
        }
        for (const std::string& each : asking) {
            if (const node filter = where.child("filter"); filter && !naming.contains(each))
                filter.refuse(cat({"the request takes ", excerpt(each),
                                   ", so this must too, or two lists would be one stream"}));
        }
    }

    /// A `param` in the path needs its `{name}` there.
    void check_path() const {
        const api_settings& api = access::state(all_->api)->api;
        std::vector<param> params = list_->cursor.params;
        params.insert(params.end(), {list_->where.since, list_->where.until});
        for (const date_param& each : list_->where.today)
            params.push_back(each.param);
        for (const auto& each : access::state(api.auth))
            params.push_back(each->where());
        for (const param& each : params) {
            if (each.in_path() && cat({api.base_url, list_->where.path}).find(cat({"{", each.name(), "}"})) ==
                                      std::string::npos)
                fail(error_kind::bad_setting,
                     {"the path has no {", excerpt(each.name()), "} for the `param` of that name"});
        }
    }

    void check_column(const column& wanted) const {
        if (!wanted.of.empty())
            require_ancestor(wanted.of, ancestors_);
        if (wanted.variable.empty())
            return;
        const list_spec& owner = wanted.of.empty() ? *list_ : list_named(*all_, wanted.of);
        const std::vector<std::string_view> names(owner.variables.begin(), owner.variables.end());
        if (!owner.variables.contains(wanted.variable))
            fail(error_kind::bad_setting, {"the list \"", owner.name, "\" takes no such variable",
                                           names.empty() ? "" : ": " + unknown_name(wanted.variable, names)});
    }

    void check_streams(std::map<stream_id, std::string_view>& earlier) const {
        const auto stream_for = [this](const variable_values& own, const char* value) {
            return source_of(*all_, *list_, own,
                             [value](const placeholder& wanted) {
                                 return cat({value, wanted.list, wanted.pointer});
                             })
                .stream();
        };
        const variable_values& first = list_->for_each.front();
        if (!list_->parent.empty() && stream_for(first, "a") == stream_for(first, "b"))
            fail(error_kind::bad_setting,
                 {"a list with a `parent` needs a value of the parent's, such as {/id}, in "
                  "its path, query, headers or body, and in its `filter` if it has one"});
        const auto [other, is_new] = earlier.try_emplace(stream_for(first, "Any"), list_->name);
        if (!is_new && !list_->parent.empty())
            fail(error_kind::bad_setting,
                 {"its streams could not be told from those of \"", other->second,
                  "\"; give one of them an `endpoint.filter` with a value of the parent's, such as \"",
                  list_->name, " of {/id}\""});
        for (const variable_values& own : list_->for_each)
            stream_for(own, "a");
    }

    const api_spec* all_;
    list_spec* list_;
    const node* entry_;
    std::vector<std::string_view> ancestors_;
};

} // namespace pagewalk::detail::describing
