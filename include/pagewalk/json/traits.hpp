#pragma once

// Which types stand for JSON values, and how one of your own comes to.

#include <pagewalk/core/timestamp.hpp>

#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

namespace pagewalk {

/// A value's JSON text, as the server sent it. It lives as long as its row.
struct raw_json {
    std::string_view text{};
};

namespace detail {

template <class T>
concept epoch_unit = std::same_as<T, std::chrono::seconds> || std::same_as<T, std::chrono::milliseconds> ||
                     std::same_as<T, std::chrono::microseconds> || std::same_as<T, std::chrono::nanoseconds>;

struct no_traits {};

} // namespace detail

/// An instant that JSON gives as a count of `Unit` since 1970: seconds, milli-, micro- or nanoseconds.
template <detail::epoch_unit Unit = std::chrono::seconds>
struct epoch_time : instant {
    using instant::instant;
    constexpr epoch_time() = default;
    constexpr epoch_time(instant time) : instant(time) {}
};

/// Says how a type of your own stands in JSON, wherever it occurs. Give it one of these:
///
/// - `members()`, for a struct: its `mapping`.
/// - `names`, for an enum: pairs of a text and a value. A number matches its digits. Any other text is an
///   error, unless there is also an `unknown`, the value that it is read as.
/// - `read(value)`, for any type: makes it of one `json_readable` argument. A store also needs
///   `write(const T&)`, which gives that value back.
///
///     template <> struct pagewalk::json_traits<state> {
///         static constexpr std::array names{std::pair{"open", state::open}, std::pair{"done", state::done}};
///     };
template <std::movable T>
struct json_traits : detail::no_traits {};

namespace detail {

template <class T>
concept mappable = std::is_class_v<T> && std::default_initializable<T> && std::movable<T>;

template <class Result, class Argument>
std::remove_cvref_t<Argument> argument_of(const std::function<Result(Argument)>&);

template <class Function>
using converted_from = decltype(detail::argument_of(std::function(std::declval<Function>())));

template <class T>
concept has_read = requires { typename converted_from<decltype(&json_traits<T>::read)>; };

template <class T>
concept has_members = requires { json_traits<T>::members(); };

template <class T>
concept named_enum = std::is_enum_v<T> && requires { json_traits<T>::names; };

/// json/pfr.hpp gives it `members()` for aggregates.
template <class T>
struct reflection {};

/// A type whose traits do not fit must not be taken for one that has none.
template <class T>
concept reflected = std::derived_from<json_traits<T>, no_traits> && requires { reflection<T>::members(); };

template <class T>
inline constexpr time_unit epoch_unit_of = time_unit::rfc3339;
template <>
inline constexpr time_unit epoch_unit_of<epoch_time<>> = time_unit::epoch_seconds;
template <>
inline constexpr time_unit epoch_unit_of<epoch_time<std::chrono::milliseconds>> = time_unit::epoch_millis;
template <>
inline constexpr time_unit epoch_unit_of<epoch_time<std::chrono::microseconds>> = time_unit::epoch_micros;
template <>
inline constexpr time_unit epoch_unit_of<epoch_time<std::chrono::nanoseconds>> = time_unit::epoch_nanos;

template <class T>
concept json_epoch = epoch_unit_of<T> != time_unit::rfc3339;

template <class T>
concept json_time =
    std::same_as<T, instant> ||
    (whole_duration<typename T::duration> && std::same_as<T, std::chrono::sys_time<typename T::duration>>);

/// It points into its page.
template <class T>
concept json_view = std::same_as<T, std::string_view> || std::same_as<T, raw_json>;

template <class T>
concept json_scalar =
    std::is_arithmetic_v<T> || std::same_as<T, std::string> || json_view<T> || json_time<T> ||
    json_epoch<T> || std::same_as<T, std::chrono::year_month_day> || std::same_as<T, std::monostate>;

template <class T>
concept json_optional = std::same_as<T, std::optional<typename T::value_type>>;

template <class T>
inline constexpr bool json_array = false;
template <class T, std::size_t Size>
inline constexpr bool json_array<std::array<T, Size>> = true;

template <class T>
concept json_map = (std::same_as<typename T::key_type, std::string> || std::integral<typename T::key_type>) &&
                   requires(T& all, typename T::key_type key) { all.try_emplace(key); };

/// A `std::vector`, `deque`, `list` or `set`, or the like. Another library's JSON value holds its own type.
template <class T>
concept json_sequence =
    !requires { typename T::traits_type; } && !requires { typename T::mapped_type; } &&
    !std::same_as<T, typename T::value_type> &&
    requires(T& all, typename T::value_type one) { all.insert(all.end(), std::move(one)); };

template <class T>
concept json_container =
    !has_read<T> && !has_members<T> && (json_optional<T> || json_array<T> || json_map<T> || json_sequence<T>);

template <class T>
struct contents {
    using type = typename T::value_type;
};
template <json_map T>
struct contents<T> {
    using type = typename T::mapped_type;
};

template <class T>
struct innermost {
    using type = T;
};
template <json_container T>
struct innermost<T> : innermost<typename contents<T>::type> {};

/// `T` without the optionals, sequences and maps round it.
template <class T>
using leaf_of = typename innermost<T>::type;

template <class T>
inline constexpr bool is_variant = false;
template <class... Alternatives>
inline constexpr bool is_variant<std::variant<Alternatives...>> = true;

} // namespace detail

/// A struct with a mapping of its own: it has `json_traits::members`, or it is an aggregate and
/// <pagewalk/json/pfr.hpp> is included.
template <class T>
concept json_struct = detail::mappable<T> && !detail::json_scalar<T> && !detail::json_container<T> &&
                      !detail::has_read<T> && (detail::has_members<T> || detail::reflected<T>);

namespace detail {

template <class T>
inline constexpr bool is_readable = json_scalar<T> || has_read<T> || named_enum<T> || json_struct<T>;
template <class... Alternatives>
inline constexpr bool is_readable<std::variant<Alternatives...>> =
    (is_readable<leaf_of<Alternatives>> && ...);

template <class T>
inline constexpr bool is_borrowed = json_view<T>;
template <class... Alternatives>
inline constexpr bool is_borrowed<std::variant<Alternatives...>> =
    (is_borrowed<leaf_of<Alternatives>> || ...);

template <class T>
inline constexpr bool borrows = is_borrowed<leaf_of<T>>;

} // namespace detail

/// What a JSON value can be read as:
///
/// - `bool` or a number, which may stand in quotes; `std::string`, `std::string_view` or `raw_json`.
/// - `instant`, `sys_time`, `epoch_time` or `year_month_day`.
/// - A `json_struct`, or a type with `json_traits`.
/// - A `std::optional` of these, which may be null or missing; a sequence, set or `std::array`; or a map
///   whose keys are strings or integers.
/// - A `std::variant` of these, where `std::monostate` is null or missing. It takes the first alternative of
///   the value's own JSON type that fits, down to its elements, and else the first that fits at all. Of
///   structs it takes the one that finds most of its members, and a tie is an error.
template <class T>
concept json_readable = detail::is_readable<detail::leaf_of<T>>;

} // namespace pagewalk
