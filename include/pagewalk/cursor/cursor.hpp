#pragma once

#include <pagewalk/core/error.hpp>
#include <pagewalk/core/page.hpp>
#include <pagewalk/core/position.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pagewalk {

struct request;
class reply;

/// A cursor's verdict on a page.
struct step {
    bool last = false;       ///< The list ends with this page.
    bool discard = false;    ///< The page is of no use: hand none of it over.
    bool gap_free = true;    ///< Every row before the end of this page has been read.
    bool closes_gap = false; ///< That now holds too for the page before, which was not `gap_free`.
    bool stalled = false;    ///< The walk got no further.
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
/// Optional members:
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
    cursor<T> && requires(const T& steer, const position& at, request& into) { steer.write(at, into); };

namespace detail {

template <class Cursor>
inline constexpr bool is_durable = requires { requires Cursor::durable; };

template <class Cursor>
inline constexpr bool rereads = requires { requires Cursor::rereads; };

template <class Cursor, order Order>
// NOLINTNEXTLINE(*-c-style-cast): there is none
inline constexpr bool suits_order = !requires { requires Cursor::needs != Order; };

/// Whether a flag or a count of remaining rows says that more follow.
inline std::optional<bool> says_more(const page_facts& page) {
    if (page.more)
        return page.more;
    return page.remaining ? std::optional(*page.remaining > 0) : std::nullopt;
}

} // namespace detail
} // namespace pagewalk
