#pragma once

#include <pagewalk/source/any_source.hpp>
#include <pagewalk/source/function_source.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace pagewalk {

namespace detail {

template <class T>
concept function_or_source =
    (page_function<std::decay_t<T>> && std::constructible_from<std::decay_t<T>, T>) ||
    std::derived_from<std::remove_cvref_t<T>, any_source<typename std::remove_cvref_t<T>::row_type>>;

} // namespace detail

/// Gives the page at a position: a list of an `api`, the result of `source`, `changes` or `prefetch`, or a
/// plain `page_function`. A plain function is paged by token: it is given `page::next` back as
/// `position::token`, until it returns none.
template <class T>
concept page_source = detail::function_or_source<T>; // A list, or a function `page<Row>(const position&)`.

namespace detail {

template <class Source>
auto erased(Source&& given) {
    if constexpr (page_function<std::decay_t<Source>>)
        return detail::erased(
            pagewalk::source(std::decay_t<Source>(std::forward<Source>(given)), by_token()));
    else
        return any_source<typename std::remove_cvref_t<Source>::row_type>(std::forward<Source>(given));
}

template <class Source>
using row_of = typename decltype(detail::erased(std::declval<Source>()))::row_type;

} // namespace detail
} // namespace pagewalk
