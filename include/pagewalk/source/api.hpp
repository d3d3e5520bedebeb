#pragma once

#include <pagewalk/detail/walk/http_machine.hpp>
#include <pagewalk/json/version_field.hpp>

#include <memory>
#include <string>
#include <utility>

namespace pagewalk {

namespace detail {

/// A base URL as streams name it: the same with or without a last slash, and without secrets.
inline std::string default_name(std::string_view base_url) {
    std::string name = secrets().hide_in_url(base_url);
    name.resize(name.find_last_not_of('/') + 1);
    return name;
}

} // namespace detail

/// A source of JSON rows over HTTP, of whatever cursor and policy. Unlike an `any_source`, it can also be
/// given to `http_walk`, `fetch` and `refresh`.
class http_source : public any_source<row> {
private:
    friend detail::access;

    PAGEWALK_NOINLINE http_source(const std::shared_ptr<const detail::http_list>& list,
                                  detail::walk_plan&& plan)
        : any_source({std::make_shared<const detail::walk_plan>(std::move(plan)),
                      [list](std::shared_ptr<const detail::walk_plan> walked, detail::walk_request wanted) {
                          return std::make_unique<detail::http_walker>(list, std::move(walked),
                                                                       std::move(wanted));
                      }}),
          state_(list) {}

    std::shared_ptr<const detail::http_list> state_;
};

/// One JSON API and tenant, from which its lists are described.
class api {
public:
    PAGEWALK_NOINLINE api(any_transport http, api_settings settings) {
        if (detail::origin_of(settings.base_url).empty()) {
            detail::fail(error_kind::bad_setting, {"the base URL must be http:// or https:// and a host, "
                                                   "with no user name or password (use `auth`): \"",
                                                   detail::secrets().hide_in_url(settings.base_url), "\""});
        }
        if (settings.name.empty())
            settings.name = detail::default_name(settings.base_url);
        state_ = std::make_shared<const detail::connection>(
            detail::connection{std::move(http), std::move(settings)});
    }

    /// A list whose rows have a version: `timestamp(...)` or `sequence(...)`, within `oldest_first` or
    /// `newest_first` if the list is sorted by it.
    template <http_cursor Cursor, version_kind Kind, order Order>
    [[nodiscard]] auto list(endpoint where, Cursor steer, detail::version_field<Kind, Order> versions) const {
        detail::require_suitable_cursor<Cursor, Order>();
        constexpr detail::source_traits traits{Order, Kind, detail::is_durable<Cursor>};
        if (!detail::suits_order<Cursor, order::other> && (!where.since || versions.layout.keep_missing))
            detail::fail(error_kind::bad_setting,
                         {"reanchor needs the endpoint's `since`, and a version in every row"});
        if (Kind != version_kind::none && !versions.layout.at && !versions.layout.keep_missing)
            detail::fail(error_kind::bad_setting, {"the version names no field"});
        const auto described =
            std::make_shared<const detail::http_list>(state_, std::move(where), std::move(versions.layout));
        detail::walk_plan plan = described->plan(traits);
        plan.set_cursor(std::move(steer));
        return detail::listing<http_source, traits>(
            detail::access::make<http_source>(described, std::move(plan)));
    }

    /// A list whose rows have none.
    template <http_cursor Cursor>
    [[nodiscard]] auto list(endpoint where, Cursor steer) const {
        return list(std::move(where), std::move(steer), detail::version_field<version_kind::none>());
    }

private:
    friend detail::access;

    std::shared_ptr<const detail::connection> state_;
};

} // namespace pagewalk
