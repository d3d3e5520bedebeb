#pragma once

#include <pagewalk/pagewalk.hpp>

#include <string>
#include <utility>

// Django REST framework's three paginators, over views that have an `OrderingFilter` and a `gte` filter.
namespace recipes {

using namespace pagewalk;

/// `PageNumberPagination` with a `page_size_query_param`, sorted by change.
inline http_source drf_pages(any_transport http, std::string base_url, std::string view) {
    const api django(std::move(http), {.base_url = std::move(base_url)});
    const endpoint where{.path = std::move(view),
                         .query = {{"ordering", "updated_at,id"}},
                         .rows = "/results",
                         .total = "/count",
                         .since = "updated_at__gte"};
    const reanchor cursor(by_page({.size_param = "page_size"}));
    return changes(django.list(where, cursor, oldest_first(timestamp("/updated_at"))), newest_seen());
}

/// `LimitOffsetPagination`, sorted by id.
inline http_source drf_offsets(any_transport http, std::string base_url, std::string view) {
    const api django(std::move(http), {.base_url = std::move(base_url)});
    const endpoint where{.path = std::move(view),
                         .query = {{"ordering", "id"}},
                         .rows = "/results",
                         .total = "/count",
                         .since = "updated_at__gte",
                         .stable_order = true};
    return changes(django.list(where, by_offset({.size_param = "limit"}), timestamp("/updated_at")),
                   newest_seen());
}

/// `CursorPagination` with `ordering = "updated_at"`. It steps through tied timestamps by offset, and after
/// 1,100 of them links to itself. That is an `error_kind::no_progress`; for such a table use `drf_pages`.
inline http_source drf_cursor(any_transport http, std::string base_url, std::string view) {
    const api django(std::move(http), {.base_url = std::move(base_url)});
    const endpoint where{.path = std::move(view), .rows = "/results", .since = "updated_at__gte"};
    return changes(django.list(where, by_link({.next = "/next"}), oldest_first(timestamp("/updated_at"))),
                   newest_seen());
}

} // namespace recipes
