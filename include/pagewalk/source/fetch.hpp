#pragma once

#include <pagewalk/core/result.hpp>
#include <pagewalk/json/mapping.hpp>
#include <pagewalk/source/api.hpp>
#include <pagewalk/source/detail/fetched_row.hpp>

#include <optional>
#include <string_view>
#include <utility>

namespace pagewalk {

namespace detail {

PAGEWALK_DECL fetched_row fetch_row(const http_list& list, std::string_view id, const options& settings,
                                    report& counts);

} // namespace detail

/// The row at `{path}/{id}` of a list, as it is now. Nothing if the server answers 404 or 410.
template <detail::path_part Id>
[[nodiscard]] std::optional<owned_row> fetch(const http_source& list, const Id& id,
                                             const options& settings = {}) {
    report counts;
    return detail::fetch_row(*detail::access::state(list), detail::cat({id}), settings, counts).row;
}

/// `fetch<issue>(list, id)`: the same as a `json_struct`.
template <detail::mappable Struct, detail::path_part Id>
[[nodiscard]] std::optional<Struct> fetch(const http_source& list, const Id& id,
                                          const options& settings = {}) {
    const std::optional<owned_row> found = pagewalk::fetch(list, id, settings);
    if (!found)
        return std::nullopt;
    const auto& [page, index] = detail::access::state<const detail::row_accessors>(*found);
    return detail::members_of<Struct>().read_row({.page = *page, .index = index, .lends = false});
}

/// Either, with a failure returned and not thrown.
template <detail::path_part Id>
result<std::optional<owned_row>> try_fetch(const http_source& list, const Id& id,
                                           const options& settings = {}) {
    return pagewalk::attempt([&] { return pagewalk::fetch(list, id, settings); });
}
template <detail::mappable Struct, detail::path_part Id>
result<std::optional<Struct>> try_fetch(const http_source& list, const Id& id, const options& settings = {}) {
    return pagewalk::attempt([&] { return pagewalk::fetch<Struct>(list, id, settings); });
}

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/source/detail/fetch.ipp>
#endif
