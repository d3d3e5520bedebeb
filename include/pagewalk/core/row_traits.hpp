#pragma once

#include <pagewalk/core/hash.hpp>
#include <pagewalk/core/page_bytes.hpp>

#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace pagewalk {

/// Says which members of your struct identify it. Without a specialisation, members named `key`,
/// `version`, `content` and `change` are used. Each is optional, and is a pointer to a member or a function:
///
///     template <> struct pagewalk::row_traits<invoice> {
///         static constexpr auto key = &invoice::number;      // text or an integer
///         static constexpr auto version = &invoice::changed; // an instant, sys_time or integer, or an
///         optional one static constexpr auto content = &invoice::body;    // anything that std::hash takes
///     };
template <std::movable Row>
struct row_traits {};

namespace detail {

template <class T>
concept key_value = std::integral<T> || std::convertible_to<const T&, std::string_view>;

struct absent {};

// Each gives the row's value for one trait, or `absent`. A plain string or integer is its own key and
// content.
template <class Row>
decltype(auto) key_part(const Row& row) {
    if constexpr (requires { row_traits<Row>::key; })
        return std::invoke(row_traits<Row>::key, row);
    else if constexpr (requires { std::invoke(&Row::key, row); })
        return std::invoke(&Row::key, row);
    else if constexpr (key_value<Row>)
        return row;
    else
        return absent{};
}

template <class Row>
decltype(auto) version_part(const Row& row) {
    if constexpr (requires { row_traits<Row>::version; })
        return std::invoke(row_traits<Row>::version, row);
    else if constexpr (requires { std::invoke(&Row::version, row); })
        return std::invoke(&Row::version, row);
    else
        return absent{};
}

template <class Row>
decltype(auto) content_part(const Row& row) {
    if constexpr (requires { row_traits<Row>::content; })
        return std::invoke(row_traits<Row>::content, row);
    else if constexpr (requires { std::invoke(&Row::content, row); })
        return std::invoke(&Row::content, row);
    else if constexpr (requires { std::hash<Row>{}(row); })
        return row;
    else
        return absent{};
}

template <class Row>
change change_part(const Row& row) {
    if constexpr (requires { row_traits<Row>::change; })
        return std::invoke(row_traits<Row>::change, row);
    else if constexpr (requires { change{std::invoke(&Row::change, row)}; })
        return std::invoke(&Row::change, row);
    else
        return change::upsert;
}

template <class Row>
using key_type = std::remove_cvref_t<decltype(key_part(std::declval<const Row&>()))>;
template <class Row>
using version_type = std::remove_cvref_t<decltype(version_part(std::declval<const Row&>()))>;
template <class Row>
using content_type = std::remove_cvref_t<decltype(content_part(std::declval<const Row&>()))>;

template <class T>
constexpr version_kind kind_of_value() {
    if constexpr (requires(const T& value) { value.has_value(); })
        return kind_of_value<typename T::value_type>();
    else if constexpr (std::integral<T>)
        return version_kind::integer;
    else if constexpr (std::convertible_to<T, instant>)
        return version_kind::time;
    else
        return version_kind::none;
}

template <class Row>
inline constexpr version_kind versions_of = kind_of_value<version_type<Row>>();

template <class Row>
inline constexpr bool has_content = !std::same_as<content_type<Row>, absent>;

} // namespace detail

/// A row whose `key` is text or an integer; see `row_traits`.
template <class Row>
concept keyed_row = std::movable<Row> && detail::key_value<detail::key_type<Row>>;

/// The row's key as stores hold it.
template <keyed_row Row>
std::string key_of(const Row& row) {
    return detail::cat({detail::key_part(row)});
}

namespace detail {

/// The identity of a user's row. The key is copied to `keys`, because rows move.
template <class Row>
row_id identify(const Row& row, text_arena& keys) {
    row_id id{.change = change_part(row)};
    if constexpr (std::integral<key_type<Row>>)
        id.key = keys.keep(key_of(row));
    else if constexpr (keyed_row<Row>)
        id.key = keys.keep(key_part(row));
    if constexpr (versions_of<Row> != version_kind::none || std::same_as<version_type<Row>, version>) {
        const auto& value = version_part(row);
        if constexpr (requires { value.has_value(); })
            id.version = value ? version(*value) : version();
        else
            id.version = value;
    }
    if constexpr (has_content<Row>)
        id.content = combine(std::hash<content_type<Row>>{}(content_part(row)), 0) | 1U;
    return id;
}

} // namespace detail
} // namespace pagewalk
