#pragma once

#include <pagewalk/describe/detail/node.hpp>
#include <pagewalk/describe/detail/spec.hpp>
#include <pagewalk/http/detail/literals.hpp>
#include <pagewalk/source/detail/http_list.hpp>
#include <pagewalk/sync/reconcile.hpp>

#include <functional>
#include <memory>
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

/// Gives the text at a JSON Pointer in the parent's row. Empty for a list that has no parent.
using parent_values = std::function<std::string(std::string_view)>;

inline parent_values values_of(std::string_view parent_json) {
    return [parent_json](std::string_view pointer) {
        const std::string_view value = find_value(parent_json, pointer);
        if (!is_number(value) && (!value.starts_with('"') || value.size() == 2))
            fail_at(error_kind::bad_row, pointer,
                    {"a child list needs a number or some text in its parent's row, and found ",
                     value.starts_with('"') ? "an empty string" : type_name(value)});
        return scalar_text(value);
    };
}

/// Stands for any value of a parent's. No escaping changes it.
inline constexpr std::string_view any_parent = "PagewalkAnyParent";

inline std::string any_parent_value(std::string_view /*pointer*/) {
    return std::string(any_parent);
}

/// `text` with each `{/pointer}` replaced by the parent's value, as `escape` writes it. If it is `a_query`,
/// the value is first escaped for any quotes that it stands between.
inline std::string with_parent(std::string_view text, const parent_values& value,
                               std::string (*escape)(std::string_view), bool a_query = true) {
    std::string out;
    literal_context context;
    for (std::size_t open = 0; (open = text.find("{/")) < text.size();) {
        const std::size_t close = text.find('}', open);
        if (close == std::string_view::npos)
            break;
        context.pass(a_query ? text.substr(0, open) : "");
        out += cat(
            {text.substr(0, open), escape(context.escaped(value(text.substr(open + 1, close - open - 1))))});
        text.remove_prefix(close + 1);
    }
    return cat({out, text});
}

/// The same in each string of `json`.
inline std::string strings_with_parent(std::string_view json, const parent_values& value) {
    const auto escape = [](std::string_view text) { return std::string(inside_quotes(json_string(text))); };
    std::string out;
    for (std::size_t open = 0; (open = json.find('"')) < json.size();) {
        const std::string_view rest = json.substr(open + 1, string_length(json.substr(open)) - 1);
        out += cat({json.substr(0, open + 1), with_parent(rest, value, escape)});
        json.remove_prefix(open + 1 + rest.size());
    }
    return cat({out, json});
}

inline endpoint endpoint_under(endpoint where, const parent_values& value) {
    if (!value)
        return where;
    where.path = with_parent(where.path, value, path_segment);
    const auto plain = [](std::string_view text) { return std::string(text); };
    for (name_value& each : where.query)
        each.value = with_parent(each.value, value, plain);
    if (where.filter)
        where.filter = with_parent(*where.filter, value, plain, false);
    where.body = strings_with_parent(where.body, value);
    return where;
}

/// The source without its `listing`.
inline http_source feed_of(const api_spec& all, const list_spec& list, const parent_values& value) {
    const auto wire = std::make_shared<const http_list>(
        access::state(all.api), endpoint_under(list.where, value), version_layout(list.versions));
    walk_plan plan = wire->plan({list.order, list.versions.kind, list.cursor.durable});
    list.cursor.install(plan);
    if (list.policy.install)
        list.policy.install(plan);
    return access::make<http_source>(wire, std::move(plan));
}

inline http_source source_of(const api_spec& all, const list_spec& list, const parent_values& value) {
    http_source feed = feed_of(all, list, value);
    if (!list.listing)
        return feed;
    return with_listing(std::move(feed), feed_of(all, *list.listing, value));
}

} // namespace pagewalk::detail::describing
