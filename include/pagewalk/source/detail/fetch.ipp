// Defines what source/fetch.hpp declares.

#include <pagewalk/source/detail/single_call.hpp>

namespace pagewalk::detail {

fetched_row fetch_row(const http_list& list, std::string_view id, const options& settings, report& counts) {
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

} // namespace pagewalk::detail
