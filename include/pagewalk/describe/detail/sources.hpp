#pragma once

#include <pagewalk/describe/detail/node.hpp>
#include <pagewalk/describe/detail/placeholders.hpp>
#include <pagewalk/describe/detail/spec.hpp>
#include <pagewalk/source/detail/http_list.hpp>
#include <pagewalk/sync/reconcile.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Makes sources of the lists that a description holds.
namespace pagewalk::detail::describing {

inline const list_spec& list_named(const api_spec& all, std::string_view name) {
    if (const auto found = all.places.find(name); found != all.places.end())
        return all.lists[found->second];
    std::vector<std::string_view> names;
    names.reserve(all.lists.size());
    for (const list_spec& each : all.lists)
        names.emplace_back(each.name);
    fail(error_kind::bad_setting, {"the description has no such list: ", unknown_name(name, names)});
}

inline const list_spec* parent_of(const api_spec& all, const list_spec& list) {
    return list.parent.empty() ? nullptr : &list_named(all, list.parent);
}

/// Gives the JSON of the row of the ancestor list of this name.
using ancestor_rows = std::function<std::string_view(const std::string&)>;

/// `rows` are those of the list's nearest ancestors, from the top down. All three must outlive the result.
inline ancestor_rows rows_above(const api_spec& all, const list_spec& list,
                                const std::vector<std::string_view>& rows) {
    return [&](const std::string& name) {
        auto row = rows.rbegin();
        for (const list_spec* each = parent_of(all, list); each != nullptr && row != rows.rend(); ++row) {
            if (each->name == name)
                return trimmed(*row);
            each = parent_of(all, *each);
        }
        fail(error_kind::bad_setting, {"the list \"", list.name, "\" needs a row of \"", name, "\""});
    };
}

inline std::string value_in(std::string_view row, std::string_view pointer) {
    const std::string_view value = find_value(row, pointer);
    if (!is_number(value) && (!value.starts_with('"') || value.size() == 2))
        fail_at(error_kind::bad_row, pointer,
                {"a child list needs a number or some text in its parent's row, and found ",
                 value.starts_with('"') ? "an empty string" : type_name(value)});
    return scalar_text(value);
}

inline std::string value_of(std::string_view name, const variable_values& common,
                            const variable_values& own = {}) {
    std::vector<std::string_view> names;
    for (const variable_values* values : {&own, &common}) {
        if (const auto found = values->find(name); found != values->end())
            return found->second;
    }
    for (const variable_values* values : {&own, &common}) {
        for (const auto& each : *values)
            names.emplace_back(each.first);
    }
    if (names.empty())
        fail(error_kind::bad_setting, {"{$", excerpt(name), "} needs `variables` or `for_each`"});
    fail(error_kind::bad_setting, {"no such variable: ", unknown_name(name, names)});
}

/// Values as the members of a JSON object, each with a comma in front.
inline std::string members_of(const variable_values& values) {
    std::string members;
    for (const auto& [name, value] : values)
        members += cat({",", json_string(name), ":", json_string(value)});
    return members;
}

/// The variables of one of the list's streams as a JSON object, with those of `for_each` last; empty if it
/// takes none. Fixed by the stored format.
inline std::string variables_of(const api_spec& all, const list_spec& list, const variable_values& own) {
    variable_values common;
    for (const std::string& name : list.variables) {
        if (!own.contains(name))
            common[name] = value_of(name, all.variables);
    }
    const std::string members = members_of(common) + members_of(own);
    return members.empty() ? members : cat({"{", members.substr(1), "}"});
}

/// `part` is the list itself or its `listing`. `own` is one of its `for_each`.
inline http_source feed_of(const api_spec& all, const list_spec& list, const list_spec& part,
                           const variable_values& own, const filler& from_ancestor) {
    endpoint where = filled_in(part.where, [&](const placeholder& wanted) -> std::optional<std::string> {
        if (!wanted.variable.empty())
            return value_of(wanted.variable, all.variables, own);
        return list.parent.empty() ? std::nullopt : from_ancestor(wanted);
    });
    // Variables name the stream, even where its own `filter` leaves them out.
    if (where.filter)
        *where.filter += variables_of(all, list, own);
    const auto wire = std::make_shared<const http_list>(access::state(all.api), std::move(where),
                                                        version_layout(part.versions));
    walk_plan plan = wire->plan({part.order, part.versions.kind, part.cursor.durable});
    part.cursor.install(plan);
    if (part.policy.install)
        part.policy.install(plan);
    return access::make<http_source>(wire, std::move(plan));
}

/// Both must outlive the result.
inline filler values_from(const list_spec& list, const ancestor_rows& rows) {
    return [&](const placeholder& wanted) {
        return value_in(rows(wanted.list.empty() ? list.parent : std::string(wanted.list)), wanted.pointer);
    };
}

inline http_source source_of(const api_spec& all, const list_spec& list, const variable_values& own,
                             const filler& from_ancestor) {
    http_source feed = feed_of(all, list, list, own, from_ancestor);
    if (!list.listing)
        return feed;
    return with_listing(std::move(feed), feed_of(all, list, *list.listing, own, from_ancestor));
}

} // namespace pagewalk::detail::describing
