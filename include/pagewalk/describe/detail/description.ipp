// Defines what describe/description.hpp declares.

#include <pagewalk/describe/detail/api_reader.hpp>
#include <pagewalk/describe/detail/list_checks.hpp>
#include <pagewalk/describe/detail/list_reader.hpp>
#include <pagewalk/describe/detail/select.hpp>
#include <pagewalk/describe/detail/syntax.hpp>

#include <map>

namespace pagewalk {
namespace detail::describing {

/// The places of the lists, with each parent before its children.
inline std::vector<std::size_t> parents_first(const api_spec& all) {
    std::multimap<std::size_t, std::size_t> by_depth;
    for (std::size_t i = 0; i < all.lists.size(); ++i)
        by_depth.emplace(ancestors_of(all, all.lists[i]).size(), i);
    std::vector<std::size_t> places;
    places.reserve(by_depth.size());
    for (const auto& [depth, place] : by_depth)
        places.push_back(place);
    return places;
}

inline http_source only_source(std::vector<http_source> all, std::string_view name) {
    if (all.size() > 1)
        fail(error_kind::bad_setting,
             {"the list \"", name, "\" has a source for each of its values; use `sources` or `lists`"});
    return std::move(all.front());
}

} // namespace detail::describing

description::description(std::string_view json, any_transport http, const description_settings& settings) {
    using namespace detail::describing;
    const node root(checked_json(json));
    node schema;
    node variables;
    node server;
    node lists;
    read_object(root, {{"$schema", schema}, {"variables", variables}, {"api", server}, {"lists", lists}});
    if (!server || !lists || lists.members().empty())
        root.refuse("a description needs an `api`, and at least one list in `lists`");
    const auto made = std::make_shared<api_spec>(
        read_api(server, read_variables(variables, settings), std::move(http), settings));
    const std::vector<node> entries = lists.members();
    for (const node& each : entries) {
        const std::size_t place = made->lists.size();
        made->places.emplace(each.name(), place);
        if (!made->lists.emplace_back(read_list(each, settings)).columns.empty())
            made->views.emplace(rough_identity(each.name()), place);
    }
    for (std::size_t i = 0; i < entries.size(); ++i)
        entries[i].placed([&] { ancestors_of(*made, made->lists[i]); });
    std::map<stream_id, std::string_view> streams;
    for (const std::size_t i : parents_first(*made))
        list_checks(*made, made->lists[i], entries[i]).run(streams);
    state_ = made;
}

tree<> description::lists() const {
    using namespace detail::describing;
    tree<> made;
    std::map<stream_id, std::string_view> roots;
    for (const std::size_t place : parents_first(*state_)) {
        const list_spec& list = state_->lists[place];
        for (const variable_values& own : list.for_each) {
            if (!list.parent.empty()) {
                const auto under = [all = state_, &list, &own](const lineage<>& above) {
                    const ancestor_rows rows = [&above](const std::string& name) {
                        return above.of(name).json();
                    };
                    return source_of(*all, list, own, values_from(list, rows));
                };
                made.add_under(list.parent, list.name, under, variables_of(*state_, list, own));
                continue;
            }
            const http_source source = source_of(*state_, list, own, {});
            if (const auto [owner, is_new] = roots.emplace(source.stream(), list.name); !is_new)
                detail::fail(
                    error_kind::bad_setting,
                    {"the lists ", owner->second, " and ", list.name,
                     " would share their rows and checkpoint; give one of them an `endpoint.filter`"});
            made.add(list.name, source, variables_of(*state_, list, own));
        }
    }
    return made;
}

std::vector<std::string> description::names() const {
    std::vector<std::string> all;
    all.reserve(state_->lists.size());
    for (const detail::describing::list_spec& each : state_->lists)
        all.push_back(each.name);
    return all;
}

std::string description::parent(std::string_view name) const {
    return detail::describing::list_named(*state_, name).parent;
}

http_source description::source(std::string_view name) const {
    return detail::describing::only_source(sources(name), name);
}

http_source description::source(std::string_view name, std::string_view parent_json) const {
    if (parent(name).empty())
        detail::fail(error_kind::bad_setting, {"the list \"", name, "\" has no `parent`"});
    return detail::describing::only_source(sources(name, {parent_json}), name);
}

std::vector<http_source> description::sources(std::string_view name,
                                              const std::vector<std::string_view>& ancestors) const {
    using namespace detail::describing;
    const list_spec& list = list_named(*state_, name);
    const ancestor_rows rows = rows_above(*state_, list, ancestors);
    std::vector<http_source> all;
    all.reserve(list.for_each.size());
    for (const variable_values& own : list.for_each)
        all.push_back(source_of(*state_, list, own, values_from(list, rows)));
    return all;
}

std::vector<quota_window> description::windows() const {
    return state_->windows;
}

std::string description::select(std::string_view name, sql_dialect dialect) const {
    return detail::describing::select_of(*state_, detail::describing::list_named(*state_, name), dialect);
}

std::string description::select_misfits(std::string_view name, sql_dialect dialect) const {
    return detail::describing::misfits_of(*state_, detail::describing::list_named(*state_, name), dialect);
}

} // namespace pagewalk
