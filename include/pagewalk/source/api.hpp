#pragma once

#include <pagewalk/http/any_transport.hpp>
#include <pagewalk/http/settings.hpp>
#include <pagewalk/json/row.hpp>
#include <pagewalk/json/version_field.hpp>
#include <pagewalk/source/any_source.hpp>
#include <pagewalk/source/detail/erased_cursor.hpp>
#include <pagewalk/source/endpoint.hpp>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk {

namespace detail {

struct connection;
class http_list;

/// A base URL as streams name it: the same with or without a last slash, and without secrets.
PAGEWALK_DECL std::string default_name(std::string_view base_url);

} // namespace detail

/// A source of JSON rows over HTTP, of whatever cursor and policy. Unlike an `any_source`, it can also be
/// given to `http_walk`, `fetch` and `refresh`.
class http_source : public any_source<row> {
private:
    friend detail::access;

    PAGEWALK_DECL http_source(const std::shared_ptr<const detail::http_list>& list, detail::walk_plan&& plan);

    std::shared_ptr<const detail::http_list> state_;
};

/// One JSON API and tenant, from which its lists are described.
class api {
public:
    PAGEWALK_DECL api(any_transport http, api_settings settings);

    /// What names this API in its streams: `api_settings::name`, or else the base URL without secrets.
    [[nodiscard]] PAGEWALK_DECL std::string name() const;

    /// A list whose rows have a version: `timestamp(...)` or `sequence(...)`, within `oldest_first` or
    /// `newest_first` if the list is sorted by it.
    template <http_cursor Cursor, version_kind Kind, order Order>
    [[nodiscard]] auto list(endpoint where, Cursor cursor,
                            detail::version_field<Kind, Order> versions) const {
        detail::require_suitable_cursor<Cursor, Order>();
        constexpr detail::source_traits traits{Order, Kind, detail::is_durable<Cursor>};
        if (!detail::suits_order<Cursor, order::other> && (!where.since || versions.layout.keep_missing))
            detail::fail(error_kind::bad_setting,
                         {"reanchor needs the endpoint's `since`, and a version in every row"});
        const auto set_cursor = [&cursor](detail::walk_plan& plan) { plan.set_cursor(std::move(cursor)); };
        return detail::listing<http_source, traits>(
            make_source(std::move(where), std::move(versions.layout), traits, set_cursor));
    }

    /// A list whose rows have none.
    template <http_cursor Cursor>
    [[nodiscard]] auto list(endpoint where, Cursor cursor) const {
        return list(std::move(where), std::move(cursor), detail::version_field<version_kind::none>());
    }

private:
    friend detail::access;

    /// The part of `list` that is the same for every cursor.
    [[nodiscard]] PAGEWALK_DECL http_source
    make_source(endpoint&& where, detail::version_layout&& versions, const detail::source_traits& traits,
                const std::function<void(detail::walk_plan&)>& set_cursor) const;

    std::shared_ptr<const detail::connection> state_;
};

namespace detail {

PAGEWALK_DECL const endpoint& endpoint_of(const http_source& source);

} // namespace detail
} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/source/detail/api.ipp>
#endif
