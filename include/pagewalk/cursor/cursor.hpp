#pragma once

#include <pagewalk/core/error.hpp>
#include <pagewalk/core/page.hpp>
#include <pagewalk/core/position.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace pagewalk {

struct request;
class reply;

/// A cursor's verdict on a page.
struct step {
    bool last = false;       ///< The list ends with this page.
    bool discard = false;    ///< The page is of no use: hand none of it over. It may still be the `last`.
    bool gap_free = true;    ///< Every row before the end of this page has been read.
    bool closes_gap = false; ///< That now holds too for the page before, which was not `gap_free`.
    bool stalled = false;    ///< The walk got no further, as when inserts push the list on.
    /// Rows are known to have been passed over, so no checkpoint is given. It holds until a step denies it.
    std::optional<bool> missing{};
    completeness known = completeness::server_cursor; ///< The weakest over all pages is reported.
    std::string_view reason{};                        ///< Why it is unproven: a literal.
    std::optional<std::uint64_t> remaining{};         ///< How many rows follow this page.
};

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
template <class T>
concept cursor = std::copy_constructible<T> && requires(T& steer, position& at, const page_info& page) {
    { steer.advance(at, page) } -> std::convertible_to<step>;
};

/// A cursor that can put its position into an HTTP request.
template <class T>
concept http_cursor =
    cursor<T> && requires(T& steer, const position& at, request& into) { steer.write(at, into); };

namespace detail {

template <class Cursor>
inline constexpr bool is_durable = requires { requires std::bool_constant<Cursor::durable>::value; };

template <class Cursor>
inline constexpr bool rereads = requires { requires std::bool_constant<Cursor::rereads>::value; };

/// What only shipped cursors have, by a specialisation, so that no member of a user's is taken for it.
template <class Cursor>
struct shipped_cursor {};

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
}

template <class T>
constexpr void require_fitting_cursor() {
    require_fitting_hooks<T>();
    static_assert(
        !names_start<T> || requires(T& it, position& at) { it.start(at); },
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

/// Whether a flag or a count of remaining rows says that more follow.
inline std::optional<bool> says_more(const page_facts& page) {
    if (page.more)
        return page.more;
    return page.remaining ? std::optional(*page.remaining > 0) : std::nullopt;
}

} // namespace detail
} // namespace pagewalk
