// Defines what source/api.hpp declares.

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

http_source::http_source(const std::shared_ptr<const detail::http_list>& list, detail::walk_plan&& plan)
    : any_source({std::make_shared<const detail::walk_plan>(std::move(plan)),
                  [list](std::shared_ptr<const detail::walk_plan> walked, detail::walk_request wanted) {
                      return std::make_unique<detail::driver<detail::http_wire>>(std::move(walked),
                                                                                 std::move(wanted), list);
                  }}),
      state_(list) {}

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
