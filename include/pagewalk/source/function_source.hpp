#pragma once

#include <pagewalk/cursor/by_last_key.hpp>
#include <pagewalk/cursor/by_token.hpp>
#include <pagewalk/source/detail/own_wire.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace pagewalk {

namespace detail {

template <class Result>
struct fetched {};
template <class Row>
struct fetched<page<Row>> {
    using row = Row;
    static constexpr bool has_facts = true;
};
template <class Row>
struct fetched<std::vector<Row>> {
    using row = Row;
    static constexpr bool has_facts = false;
};

/// Calls a function, or the `fetch` of a class. Beside a position of the cursor's own type, either may take
/// the walk's, for its `since` and `until`.
template <class Source, class At>
    requires requires(Source& it, const At& at) { it(at); } || requires(Source& it, const At& at) { it.fetch(at); } ||
             (!std::same_as<At, position> && (requires(Source& it, const At& at, const position& run) { it(at, run); } ||
                                              requires(Source& it, const At& at, const position& run) { it.fetch(at, run); }))
decltype(auto) fetch_page(Source& from, const At& at, [[maybe_unused]] const position& run) {
    if constexpr (requires { from.fetch(at); })
        return from.fetch(at);
    else if constexpr (requires { from(at); })
        return from(at);
    else if constexpr (requires { from.fetch(at, run); })
        return from.fetch(at, run);
    else
        return from(at, run);
}

template <class Source, class At = position>
using fetched_by =
    fetched<std::remove_cvref_t<decltype(detail::fetch_page(std::declval<std::unwrap_reference_t<Source>&>(),
                                                            std::declval<const At&>(),
                                                            std::declval<const position&>()))>>;

/// Holds a user's source.
template <class Source>
struct held_source {
    using plain = std::remove_cvref_t<std::unwrap_reference_t<Source>>;
    static_assert(
        !requires { &plain::thread_safe; } || requires { typename std::bool_constant<plain::thread_safe>; },
        "pagewalk: a source's `thread_safe` must be a static constexpr bool");
    static constexpr bool thread_safe = requires { requires plain::thread_safe; };

    template <class Row, class At>
    page<Row> fetch(const At& at, const position& run) {
        std::unwrap_reference_t<Source>& from = held;
        if constexpr (fetched_by<Source, At>::has_facts)
            return detail::fetch_page(from, at, run);
        else
            return {.rows = detail::fetch_page(from, at, run)};
    }

    Source held;
};

template <class Function>
struct thread_safe_function {
    static constexpr bool thread_safe = true;

    template <class... Arguments>
    auto operator()(const Arguments&... given) -> std::invoke_result_t<Function&, const Arguments&...> {
        return function(given...);
    }

    Function function;
};

} // namespace detail

/// Gives a `page<Row>` or a `std::vector<Row>` for a position: a callable, or a class with a member `fetch`.
/// Each page must be one consistent slice of the list. If it throws a transient `error`, it is called again.
template <class T, class At = position>
concept page_function = requires { typename detail::fetched_by<T, At>::row; };

struct source_settings {
    stream_id stream{};         ///< Needed for stores and checkpoints.
    bool stable_order = false;  ///< As in `endpoint`.
    bool never_deletes = false; ///< As in `endpoint`.
    /// The function cannot choose how many rows it gets. Otherwise it must honour `position::size`, which
    /// `by_page` varies to make pages overlap.
    bool fixed_size = false;
    trust_settings trust{}; ///< As in `endpoint`.
    retry_settings retry{}; ///< For a transient `error`.
    any_budget budget{};    ///< Such as a `quota`, which counts each call.
};

/// Says that a function may be called from several threads at once, so that `options::concurrency` applies. A
/// class says so by `static constexpr bool thread_safe = true`.
template <std::move_constructible Function>
[[nodiscard]] auto thread_safe(Function fetch) {
    return detail::thread_safe_function<Function>{std::move(fetch)};
}

/// A source of your own rows, with no HTTP or JSON. `fetch` is given the cursor's position, and may narrow by
/// `since`. `source<order::oldest_first>(...)` declares the order. All copies and walks of the source share
/// the one `fetch`; `std::ref` lends it.
template <order Order = order::other, cursor Cursor, page_function<detail::position_of<Cursor>> Function>
PAGEWALK_COLD auto source(Function fetch, Cursor steer, const source_settings& settings = {}) {
    using result = detail::fetched_by<Function, detail::position_of<Cursor>>;
    using row_type = typename result::row;
    constexpr detail::source_traits traits{Order, detail::versions_of<row_type>, detail::is_durable<Cursor>};
    detail::require_usable_traits<row_type>();
    detail::require_suitable_cursor<Cursor, Order>();
    static_assert(Order == order::other || traits.versions != version_kind::none,
                  "pagewalk: an order is by version, but these rows have none. See row_traits");
    static_assert(
        result::has_facts || !std::derived_from<Cursor, detail::token_cursor>,
        "pagewalk: a token cursor needs the next token, so the function must return pagewalk::page<Row>. "
        "For a std::vector, use source(function, by_offset()) or by_page or by_last_key");
    static_assert(keyed_row<row_type> || result::has_facts || !std::derived_from<Cursor, by_last_key>,
                  "pagewalk: by_last_key needs rows with a key. See row_traits");

    const auto plan = std::make_shared<detail::walk_plan>();
    plan->stream = settings.stream;
    plan->traits = traits;
    plan->has_content = detail::has_content<row_type>;
    plan->stable_order = settings.stable_order;
    plan->never_deletes = settings.never_deletes;
    plan->trust = settings.trust;
    plan->describe_cursor(steer);

    using wire = detail::own_wire<detail::held_source<Function>, Cursor, row_type>;
    using parts = typename wire::parts;
    auto open =
        [shared = std::make_shared<parts>(parts{
             {std::move(fetch)}, std::move(steer), settings.fixed_size, settings.retry, settings.budget})](
            std::shared_ptr<const detail::walk_plan> walked, detail::walk_request wanted) {
            return std::make_unique<detail::driver<wire>>(std::move(walked), std::move(wanted), shared);
        };
    return detail::listing<any_source<row_type>, traits>(
        detail::access::make<any_source<row_type>>(detail::source_parts<row_type>{plan, std::move(open)}));
}

} // namespace pagewalk
