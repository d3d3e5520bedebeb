#pragma once

#include <pagewalk/source/any_source.hpp>
#include <pagewalk/source/function_source.hpp>

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>

namespace pagewalk {

namespace detail {

template <class T>
concept erased_source =
    std::derived_from<std::remove_cvref_t<T>, any_source<typename std::remove_cvref_t<T>::row_type>>;

template <class Source>
constexpr order declared_order() {
    if constexpr (requires { requires std::convertible_to<decltype(Source::order), order>; })
        return Source::order;
    else
        return order::other;
}

template <class Source>
auto cursor_for(Source& given) {
    if constexpr (requires { given.cursor(); })
        return given.cursor();
    else
        return by_token();
}

template <class T>
using bare_source = std::remove_reference_t<std::unwrap_ref_decay_t<T>>;

/// A function or a class that brings its own cursor, or else is paged by token.
template <class T>
concept own_source =
    page_function<bare_source<T>,
                  position_of<decltype(detail::cursor_for(std::declval<bare_source<T>&>()))>> &&
    (std::constructible_from<std::decay_t<T>, T> || std::is_lvalue_reference_v<T>);

} // namespace detail

/// Gives the page at a position. It is a list of an `api`, the result of `source`, `changes` or `prefetch`,
/// or a `page_function` of your own. That is copied, or referred to if it cannot be. A class may have:
///
/// - `cursor()`, which gives its cursor. Without one, `page::next` comes back as `position::token`.
/// - `settings()`, which gives its `source_settings`.
/// - `static constexpr pagewalk::order order`, if it is sorted by version.
/// - `static constexpr bool thread_safe`, if `fetch` may be called from several threads at once.
template <class T>
concept page_source =
    detail::erased_source<T> || detail::own_source<T>; // A list, or a function `page<Row>(const position&)`.

namespace detail {

/// The source with its traits still in its type, as `changes` needs it.
template <own_source Source>
auto listed(Source&& given) {
    using plain = bare_source<Source>;
    auto held = [&given] {
        if constexpr (std::constructible_from<std::decay_t<Source>, Source>)
            return std::decay_t<Source>(std::forward<Source>(given));
        else
            return std::ref(given);
    }();
    plain& it = held;
    static_assert(
        !requires { &plain::cursor; } || requires { it.cursor(); },
        "pagewalk: a source's `cursor` must be a function with no parameters");
    source_settings settings;
    if constexpr (requires { settings = it.settings(); })
        settings = it.settings();
    auto steer = detail::cursor_for(it);
    return pagewalk::source<detail::declared_order<plain>()>(std::move(held), std::move(steer), settings);
}

template <class Source>
auto erased(Source&& given) {
    if constexpr (erased_source<Source>)
        return any_source<typename std::remove_cvref_t<Source>::row_type>(std::forward<Source>(given));
    else
        return detail::erased(detail::listed(std::forward<Source>(given)));
}

template <page_source Source>
using row_of = typename decltype(detail::erased(std::declval<Source>()))::row_type;

} // namespace detail
} // namespace pagewalk
