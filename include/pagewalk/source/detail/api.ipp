// Defines what source/api.hpp declares.

#include <pagewalk/source/detail/absent_list.hpp>
#include <pagewalk/source/detail/http_wire.hpp>
#include <pagewalk/source/detail/wire.ipp>

namespace pagewalk {

std::string detail::default_name(std::string_view base_url) {
    std::string name = secrets().hide_in_url(base_url);
    name.resize(name.find_last_not_of('/') + 1);
    return name;
}

const endpoint& detail::endpoint_of(const http_source& source) {
    return access::state(source)->where();
}

namespace detail {

inline std::unique_ptr<walker<row>> open_walk(const std::shared_ptr<const http_list>& list,
                                              const std::shared_ptr<const walk_plan>& plan,
                                              walk_request&& wanted) {
    // Under a cap the first query is of one range only, and says nothing of the others.
    const bool may_be_absent = list->via().api.errors.judge && !wanted.item && !plan->capped();
    auto walk = std::make_unique<driver<http_wire>>(plan, std::move(wanted), list);
    if (may_be_absent)
        return std::make_unique<unless_absent>(std::move(walk), plan->stream);
    return walk;
}

/// Under `*` the server pages by groups, which a cursor that counts rows would skip.
inline void require_fit_for_groups(const endpoint& where, const walk_plan& plan) {
    const auto asked_at = [&](std::uint64_t offset, std::uint64_t page) {
        request made{.url = where.path, .body = where.body};
        plan.cursor->clone()->write({.offset = offset, .page = page, .size = 1}, made);
        for (const name_value& line : made.headers)
            made.body += line.value;
        return made.url + made.body;
    };
    const bool has_end = where.more || where.last.at;
    if (asked_at(0, 1) != asked_at(1, 1) || (!has_end && asked_at(0, 1) != asked_at(0, 2)))
        fail(
            error_kind::bad_setting,
            {"rows under `*` cannot be counted off by position: page by a token or link, or by_page with the endpoint's `more` or `last`"});
}

} // namespace detail

http_source::http_source(const std::shared_ptr<const detail::http_list>& list, detail::walk_plan&& plan)
    : any_source(
          {std::make_shared<const detail::walk_plan>(std::move(plan)),
           [list](const std::shared_ptr<const detail::walk_plan>& walked, detail::walk_request wanted) {
               return detail::open_walk(list, walked, std::move(wanted));
           }}),
      state_(list) {
    if (detail::is_grouped(list->layout()))
        detail::require_fit_for_groups(list->where(), *detail::parts_of(*this).plan);
}

api::api(any_transport http, api_settings settings) {
    if (detail::origin_of(settings.base_url).empty()) {
        detail::fail(error_kind::bad_setting, {"the base URL must be http:// or https:// and a host, "
                                               "with no user name or password (use `auth`): \"",
                                               detail::secrets().hide_in_url(settings.base_url), "\""});
    }
    if (settings.name.empty())
        settings.name = detail::default_name(settings.base_url);
    state_ =
        std::make_shared<const detail::connection>(detail::connection{std::move(http), std::move(settings)});
}

std::string api::name() const {
    return state_->api.name;
}

http_source api::make_source(endpoint&& where, detail::version_layout&& versions,
                             const detail::source_traits& traits,
                             const std::function<void(detail::walk_plan&)>& set_cursor) const {
    if (versions.kind != version_kind::none && !versions.at && !versions.keep_missing)
        detail::fail(error_kind::bad_setting, {"the version names no field"});
    const auto list =
        std::make_shared<const detail::http_list>(state_, std::move(where), std::move(versions));
    detail::walk_plan plan = list->plan(traits);
    set_cursor(plan);
    return detail::access::make<http_source>(list, std::move(plan));
}

} // namespace pagewalk
