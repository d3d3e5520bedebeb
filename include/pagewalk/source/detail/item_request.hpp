#pragma once

// How one row of a list is asked for by its id, and where it stands in the reply.

#include <pagewalk/source/detail/http_list.hpp>

#include <string_view>

namespace pagewalk::detail {

inline request item_request(const http_list& list, std::string_view id, const cancellation& cancel) {
    // Ids come from webhooks, and many servers resolve these even when they are escaped.
    if (id == "." || id == "..")
        fail(error_kind::bad_setting, {"\"", id, "\" is not a row's id"});
    std::string_view below = list.where().path;
    below = take_until(below, '?');
    const bool slash = below.ends_with('/');
    request question =
        request_for(list.via().api, cat({below, slash ? "" : "/", path(id), slash ? "/" : ""}), cancel);
    append_query(question.url, list.where().item.query);
    list.ask_for_format(question);
    return question;
}

inline row_layout item_layout(const http_list& list) {
    row_layout layout = list.layout();
    layout.rows = list.where().item.row;
    layout.each.clear();
    layout.partial = false;
    layout.json_lines = false;
    layout.single = true;
    return layout;
}

} // namespace pagewalk::detail
