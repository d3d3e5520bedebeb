#pragma once

#include <pagewalk/core/error.hpp>
#include <pagewalk/core/page.hpp>
#include <pagewalk/core/place.hpp>
#include <pagewalk/core/position.hpp>
#include <pagewalk/proof/step.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

namespace pagewalk {

namespace detail {

template <class Cursor>
struct position_named {
    using type = position;
};
template <class Cursor>
    requires requires { typename Cursor::position_type; }
struct position_named<Cursor> {
    using type = typename Cursor::position_type;
};

template <class Cursor>
using position_of = typename position_named<Cursor>::type;

template <class T>
concept advances_by_page = requires(T& steer, position_of<T>& at, const page_info& page) {
    { steer.advance(at, page) } -> std::convertible_to<step>;
};

template <class T>
concept advances_by_rows = requires(T& steer, position_of<T>& at, const page_info& page,
                                    std::span<const typename T::row_type> rows) {
    { steer.advance(at, page, rows) } -> std::convertible_to<step>;
};

} // namespace detail

/// From this page, where is the next? `advance(at, page)` is given the position that the page was fetched
/// at, and moves it. Each walk works on its own copy of the cursor, but only the position is saved, so
/// whatever a resumed walk needs belongs there.
///
/// Optional members. One of these names that does not fit is a compile error:
/// - `void start(position&)`: prepares the first position, which may be a saved one.
/// - `void read(const reply&, page_facts&) const`: takes what `advance` needs from an HTTP reply.
/// - `std::optional<step> recover(position&, const error_details&)`: turns an error reply into a step.
/// - `static constexpr bool durable`: the token still holds in later walks.
/// - `static constexpr bool rereads`: pages overlap, so the walk must drop repeats.
/// - `static constexpr order needs`: the only order that it is safe on.
///
/// A cursor may name a `position_type` of its own, which a source of your rows is then given. The first is
/// made by `{}`. Its optional members are:
/// - `row_type`: `advance` then takes a third argument, the page's `std::span<const row_type>`.
/// - `void start(position_type&, const position& run)`, where `run` has the watermark's `since`.
/// - `std::string save(const position_type&)` and `position_type load(std::string_view)`, to be resumed.
///
/// Shipped: `by_offset`, `by_page`, `by_token`, `by_link`, `by_last_key`, `by_keyset`, `single_page`,
/// `reanchor`.
template <class T>
concept cursor = std::copy_constructible<T> && (detail::advances_by_page<T> || detail::advances_by_rows<T>);

/// A cursor that can put its position into an HTTP request.
template <class T>
concept http_cursor = cursor<T> && std::same_as<detail::position_of<T>, position> &&
                      requires(T& steer, const position& at, request& into) { steer.write(at, into); };

namespace detail {

template <class Cursor>
inline constexpr bool is_durable = requires { requires std::bool_constant<Cursor::durable>::value; };

template <class Cursor>
inline constexpr bool rereads = requires { requires std::bool_constant<Cursor::rereads>::value; };

/// What only shipped cursors have, by a specialisation, so that no member of a user's is taken for it.
template <class Cursor>
struct shipped_cursor {};

/// How much a walk may read ahead.
struct lead {
    std::size_t width;   ///< Requests in flight.
    std::size_t planned; ///< Pages that are read ahead already.
};

/// What becomes of the first of the pages that were read ahead.
enum class fate : std::uint8_t { keep, use, drop };

template <class Cursor, order Order>
// NOLINTNEXTLINE(*-c-style-cast): there is none
inline constexpr bool suits_order = !requires { requires Cursor::needs != Order; };

/// Stands for any argument, to ask whether a member of some name can be called at all.
struct any_argument {
    template <class T>
    operator T&() const;
};

// An optional member that is there and does not fit would never be called. Each of these is true if `T` has a
// member of that name: one that is not overloaded, or one that takes the right number of arguments.
template <class T>
concept names_start = requires { &T::start; } || requires(T& it, any_argument any) { it.start(any); };
template <class T>
concept names_write = requires { &T::write; } || requires(T& it, any_argument any) { it.write(any, any); };
template <class T>
concept names_read = requires { &T::read; } || requires(T& it, any_argument any) { it.read(any, any); };
template <class T>
concept names_recover =
    requires { &T::recover; } || requires(T& it, any_argument any) { it.recover(any, any); };

/// Binds to a `const T&`, and is ambiguous as a `T`. So a parameter that takes `{}` and not this is a copy.
template <class T>
struct no_copy {
    operator const T&() const;
    operator T() const;
};

template <class T>
concept reads_into_copy = requires(T& it, const reply& answer) {
    it.read(answer, {});
} && !requires(T& it, const reply& answer, no_copy<page_facts> facts) { it.read(answer, facts); };

template <class T>
concept writes_into_copy = requires(T& it, const position& at) { it.write(at, {}); };

template <class T, class At = no_copy<position_of<T>>>
concept moves_a_copy =
    (requires(T& it, const page_info& page) { it.advance({}, page); } && !requires(T& it, At at, const page_info& page) { it.advance(at, page); }) ||
    (requires(T& it, const page_info& page) { it.advance({}, page, {}); } && !requires(T& it, At at, const page_info& page) { it.advance(at, page, {}); }) ||
    (requires(T& it) { it.start({}); } && !requires(T& it, At at) { it.start(at); }) ||
    (requires(T& it, const position& run) { it.start({}, run); } && !requires(T& it, At at, const position& run) { it.start(at, run); }) ||
    (requires(T& it, const error_details& fault) { it.recover({}, fault); } && !requires(T& it, At at, const error_details& fault) { it.recover(at, fault); });

template <class T>
concept recovers = requires(T& it, position& at, const error_details& fault) {
    { it.recover(at, fault) } -> std::convertible_to<std::optional<step>>;
};

/// `write` and `read` are called whether or not they are const.
template <class T>
constexpr void require_fitting_hooks() {
    static_assert(
        !names_write<T> || requires(T& it, const position& at, request& into) { it.write(at, into); },
        "pagewalk: `write` would never be called. It must take (const position&, request&)");
    static_assert(
        !names_read<T> || requires(T& it, const reply& answer, page_facts& facts) { it.read(answer, facts); },
        "pagewalk: `read` would never be called. It must take (const reply&, page_facts&)");
    static_assert(
        !reads_into_copy<T> && !writes_into_copy<T>,
        "pagewalk: `read` and `write` would fill in a copy. Take the page_facts or the request by reference");
}

template <class T>
constexpr void require_fitting_cursor() {
    require_fitting_hooks<T>();
    static_assert(!moves_a_copy<T>, "pagewalk: this cursor would move a copy of its position. `advance`, "
                                    "`start` and `recover` must take it by reference");
    static_assert(
        !names_start<T> || requires(T& it, position& at) { it.start(at); } ||
            (!std::same_as<position_of<T>, position> &&
             requires(T& it, position_of<T>& at, const position& run) { it.start(at, run); }),
        "pagewalk: this cursor's `start` would never be called. It must take (position&)");
    static_assert(!names_recover<T> || recovers<T>,
                  "pagewalk: this cursor's `recover` would never be called. It must take (position&, const "
                  "error_details&) "
                  "and return std::optional<step>");
    static_assert(
        (!requires { &T::durable; } || requires { typename std::bool_constant<T::durable>; }) &&
            (!requires { &T::rereads; } || requires { typename std::bool_constant<T::rereads>; }) &&
            (!requires { &T::needs; } || requires { typename std::integral_constant<order, T::needs>; }),
        "pagewalk: a cursor's `durable`, `rereads` and `needs` must be static constexpr: two of bool, and an order");
}

template <class Cursor>
void start_cursor(Cursor& steer, position& at) {
    if constexpr (requires { steer.start(at); })
        steer.start(at);
}

template <class Cursor>
std::optional<step> recover_cursor(Cursor& steer, position& at, const error_details& fault) {
    if constexpr (recovers<Cursor>)
        return steer.recover(at, fault);
    else
        return std::nullopt;
}

/// Whether it can name pages before it has read those before them.
template <class Cursor>
concept reads_ahead = requires { &shipped_cursor<Cursor>::plan_after; };

} // namespace detail
} // namespace pagewalk
