#pragma once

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

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/source/detail/fetch.ipp>
#endif
