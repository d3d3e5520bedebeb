// Defines what describe/description.hpp declares.

#include <pagewalk/describe/detail/api_reader.hpp>
#include <pagewalk/describe/detail/list_reader.hpp>
#include <pagewalk/describe/detail/select.hpp>
#include <pagewalk/describe/detail/syntax.hpp>

#include <map>

namespace pagewalk {
namespace detail::describing {

/// Refuses a list whose parent or endpoint cannot work. `earlier` has the lists before it, by their streams.
inline void require_usable(const api_spec& all, const list_spec& list,
                           std::map<stream_id, std::string_view>& earlier) {
    constexpr std::size_t most_ancestors = 32;
    const list_spec* ancestor = &list;
    for (std::size_t depth = 0; !ancestor->parent.empty(); ++depth) {
        if (depth == most_ancestors)
            fail(error_kind::bad_setting,
                 {"its `parent` leads round in a circle, or through more than ", most_ancestors, " lists"});
        ancestor = &list_named(all, ancestor->parent);
    }
    const stream_id plain = feed_of(all, list, {}).stream();
    const bool varies = source_of(all, list, any_parent_value).stream() != plain;
    if (!list.parent.empty() && !varies)
        fail(error_kind::bad_setting,
             {"a list with a `parent` needs a value of the parent's, such as {/id}, in "
              "its path, query or body, and in its `filter` if it has one"});
    if (list.parent.empty() && list.where.path.find("{/") != std::string::npos)
        fail(error_kind::bad_setting, {"its path takes a value of a parent's, but it names no `parent`"});
    const auto [other, is_new] = earlier.try_emplace(stream_pattern(all, list), list.name);
    if (!is_new && !list.parent.empty())
        fail(error_kind::bad_setting,
             {"its streams could not be told from those of \"", other->second,
              "\"; give one of them an `endpoint.filter` with a value of the parent's, such as \"", list.name,
              " of {/id}\""});
}

} // namespace detail::describing

description::description(std::string_view json, any_transport http, const description_settings& settings) {
    using namespace detail::describing;
    const node root(checked_json(json));
    node schema;
    node server;
    node lists;
    read_object(root, {{"$schema", schema}, {"api", server}, {"lists", lists}});
    if (!server || !lists || lists.members().empty())
        root.refuse("a description needs an `api`, and at least one list in `lists`");
    std::vector<quota_window> limits;
    api_settings common = read_api(server, settings, limits);
    const auto made = std::make_shared<api_spec>(
        api_spec{server.placed([&] { return api(std::move(http), std::move(common)); }), std::move(limits)});
    const std::vector<node> entries = lists.members();
    for (const node& each : entries) {
        made->places.emplace(each.name(), made->lists.size());
        made->lists.push_back(read_list(each, settings));
    }
    std::map<stream_id, std::string_view> streams;
    for (std::size_t i = 0; i < entries.size(); ++i)
        entries[i].placed([&] { require_usable(*made, made->lists[i], streams); });
    state_ = made;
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
    const detail::describing::list_spec& list = detail::describing::list_named(*state_, name);
    if (!list.parent.empty())
        detail::fail(error_kind::bad_setting,
                     {"the list \"", name, "\" needs a row of \"", list.parent, "\""});
    return detail::describing::source_of(*state_, list, {});
}

http_source description::source(std::string_view name, std::string_view parent_json) const {
    const detail::describing::list_spec& list = detail::describing::list_named(*state_, name);
    if (list.parent.empty())
        detail::fail(error_kind::bad_setting, {"the list \"", name, "\" has no `parent`"});
    return detail::describing::source_of(*state_, list,
                                         detail::describing::values_of(detail::trimmed(parent_json)));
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
