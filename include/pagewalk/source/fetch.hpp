#pragma once

#include <pagewalk/detail/walk/single_call.hpp>
#include <pagewalk/source/api.hpp>

#include <optional>
#include <string_view>
#include <utility>

namespace pagewalk {

namespace detail {

inline fetched_row fetch_row(const http_list& list, std::string_view id, const options& settings,
                             report& counts) {
    // Ids come from webhooks, and many servers resolve these even when they are escaped.
    if (id == "." || id == "..")
        fail(error_kind::bad_setting, {"\"", id, "\" is not a row's id"});
    std::string_view below = list.where().path;
    below = take_until(below, '?');
    const bool slash = below.ends_with('/');
    request question = request_for(list.via().api, cat({below, slash ? "" : "/", path(id), slash ? "/" : ""}),
                                   settings.cancel);
    append_query(question.url, list.where().item.query);
    question.headers = list.where().headers;
    row_layout layout = list.layout();
    layout.rows = list.where().item.row;
    layout.each.clear();
    layout.partial = false;
    return get_row(list.via(), std::move(question), std::move(layout), settings, counts);
}

} // namespace detail

/// The row at `{path}/{id}` of a list, as it is now. Nothing if the server answers 404 or 410.
template <detail::path_part Id>
[[nodiscard]] std::optional<owned_row> fetch(const http_source& list, const Id& id,
                                             const options& settings = {}) {
    report counts;
    return detail::fetch_row(*detail::access::state(list), detail::cat({id}), settings, counts).row;
}

} // namespace pagewalk
