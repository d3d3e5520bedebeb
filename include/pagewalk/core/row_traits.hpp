#pragma once

#include <pagewalk/core/detail/hash.hpp>
#include <pagewalk/core/detail/page_bytes.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace pagewalk {

/// Says which members of your struct identify it. Each is optional, and is a pointer to a member or a
/// function of the row. For one that is left out, a member of the same name is used if its type fits.
///
/// - `key`: text or an integer, or a tuple of those: `std::tuple{&line::order, &line::number}`.
/// - `version`: an `instant`, a `sys_time` or an integer, or an optional one.
/// - `content`: anything that `std::hash` takes, and that differs when the row does.
/// - `change`: a `pagewalk::change`.
///
///     template <> struct pagewalk::row_traits<invoice> {
///         static constexpr auto key = &invoice::number;
///         static constexpr auto version = &invoice::changed;
///     };
template <std::movable Row>
struct row_traits {};

namespace detail {

template <class T>
concept text_value = std::convertible_to<const T&, std::string_view>;

template <class T>
concept integer_value = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char>;

template <class T>
concept simple_key = integer_value<T> || text_value<T>;

template <class T>
inline constexpr bool is_joint_key = false;
template <class... Parts>
inline constexpr bool is_joint_key<std::tuple<Parts...>> = (simple_key<std::remove_cvref_t<Parts>> && ...);
template <class First, class Second>
inline constexpr bool is_joint_key<std::pair<First, Second>> = is_joint_key<std::tuple<First, Second>>;

template <class T>
concept key_value = simple_key<T> || is_joint_key<T>;

template <class T>
concept tuple_like = requires { typename std::tuple_size<std::remove_cvref_t<T>>::type; };

/// The hash of a pointer is that of an address, which says nothing of the row.
template <class T>
concept hashable_value =
    text_value<T> ||
    (requires(const T& value) { std::hash<T>{}(value); } && !requires(const T& value) { value == nullptr; });

template <class Member, class Row>
using member_value = std::remove_cvref_t<std::invoke_result_t<Member, const Row&>>;

struct absent {};

// Each gives the row's value for one trait, or `absent`. A plain string or integer is its own key and
// content.
template <class Row>
decltype(auto) key_part(const Row& row) {
    if constexpr (requires { requires tuple_like<decltype(row_traits<Row>::key)>; }) {
        const auto parts = [&row](auto... each) {
            return std::tuple<std::invoke_result_t<decltype(each), const Row&>...>(std::invoke(each, row)...);
        };
        return std::apply(parts, row_traits<Row>::key);
    } else if constexpr (requires { row_traits<Row>::key; }) {
        return std::invoke(row_traits<Row>::key, row);
    } else if constexpr (requires { std::invoke(&Row::key, row); }) {
        return std::invoke(&Row::key, row);
    } else if constexpr (simple_key<Row>) {
        return row;
    } else {
        return absent{};
    }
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
    else if constexpr (requires { requires hashable_value<member_value<decltype(&Row::content), Row>>; })
        return std::invoke(&Row::content, row);
    else if constexpr (hashable_value<Row>)
        return row;
    else
        return absent{};
}

template <class Row>
change change_part(const Row& row) {
    if constexpr (requires { row_traits<Row>::change; })
        return std::invoke(row_traits<Row>::change, row);
    else if constexpr (requires { requires std::same_as<member_value<decltype(&Row::change), Row>, change>; })
        return std::invoke(&Row::change, row);
    else
        return change::upsert;
}

template <class Row>
using key_type = std::remove_cvref_t<decltype(detail::key_part(std::declval<const Row&>()))>;
template <class Row>
using version_type = std::remove_cvref_t<decltype(detail::version_part(std::declval<const Row&>()))>;
template <class Row>
using content_type = std::remove_cvref_t<decltype(detail::content_part(std::declval<const Row&>()))>;

template <class T>
constexpr version_kind kind_of_value() {
    if constexpr (requires { requires std::same_as<T, std::optional<typename T::value_type>>; })
        return kind_of_value<typename T::value_type>();
    else if constexpr (integer_value<T>)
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

/// A row that has a `key`; see `row_traits`.
template <class Row>
concept keyed_row = std::movable<Row> && detail::key_value<detail::key_type<Row>>;

/// The row's key as stores hold it. Several parts are joined as in a JSON pointer, like several fields.
template <keyed_row Row>
std::string key_of(const Row& row) {
    if constexpr (detail::is_joint_key<detail::key_type<Row>>) {
        const auto join = [](const auto&... parts) {
            std::string key;
            ((detail::append_pointer_name(key += '/', detail::cat({parts}))), ...);
            return key.erase(0, 1);
        };
        return std::apply(join, detail::key_part(row));
    } else {
        return detail::cat({detail::key_part(row)});
    }
}

namespace detail {

/// A getter that lacks only `const`.
template <class Member, class Row>
concept needs_mutable_row = std::invocable<Member, Row&> && !std::invocable<Member, const Row&> &&
                            !std::is_void_v<std::invoke_result_t<Member, Row&>>;

/// A trait that was declared and cannot be used would otherwise count as none, and changes would be dropped.
template <class Row>
constexpr void require_usable_traits() {
    static_assert(
        !requires { row_traits<Row>::key; } || key_value<key_type<Row>>,
        "pagewalk: row_traits::key must give text or an integer, or a tuple of those");
    static_assert(
        !requires { row_traits<Row>::version; } || versions_of<Row> != version_kind::none ||
            std::same_as<version_type<Row>, version>,
        "pagewalk: row_traits::version must give an instant, a sys_time or an integer. Text does not sort as "
        "time does: parse it");
    static_assert(
        !requires { row_traits<Row>::content; } || hashable_value<content_type<Row>>,
        "pagewalk: row_traits::content must give text, or a value that std::hash takes and that is no "
        "pointer");
    static_assert(
        (requires { row_traits<Row>::key; } || !requires { requires needs_mutable_row<decltype(&Row::key), Row>; }) &&
        (requires { row_traits<Row>::version; } || !requires { requires needs_mutable_row<decltype(&Row::version), Row>; }) &&
        (requires { row_traits<Row>::content; } || !requires { requires needs_mutable_row<decltype(&Row::content), Row>; }) &&
        (requires { row_traits<Row>::change; } || !requires { requires needs_mutable_row<decltype(&Row::change), Row>; }),
        "pagewalk: a row's key(), version(), content() or change() would never be called, because it is not const");
}

template <hashable_value T>
std::size_t hash_value(const T& value) {
    return std::hash<std::conditional_t<text_value<T>, std::string_view, T>>{}(value);
}

/// Fills in all of a user's row but its key.
template <class Row>
void identify(const Row& row, row_id& id) {
    require_usable_traits<Row>();
    id.change = detail::change_part(row);
    if constexpr (versions_of<Row> != version_kind::none || std::same_as<version_type<Row>, version>) {
        const auto& value = detail::version_part(row);
        if constexpr (requires { value.has_value(); })
            id.version = value ? version(*value) : version();
        else
            id.version = value;
    }
    if constexpr (hashable_value<content_type<Row>>)
        id.content = detail::combine(detail::hash_value(detail::content_part(row)), 0) | 1U;
}

/// The identity of a user's row. The key is copied to `keys`, because rows move.
template <class Row>
row_id identify(const Row& row, text_arena& keys) {
    row_id id;
    detail::identify(row, id);
    if constexpr (text_value<key_type<Row>>)
        id.key = keys.keep(detail::key_part(row));
    else if constexpr (keyed_row<Row>)
        id.key = keys.keep(pagewalk::key_of(row));
    return id;
}

} // namespace detail
} // namespace pagewalk
