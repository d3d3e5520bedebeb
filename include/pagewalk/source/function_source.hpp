#pragma once

#include <pagewalk/core/row_traits.hpp>
#include <pagewalk/cursor/by_last_key.hpp>
#include <pagewalk/cursor/by_token.hpp>
#include <pagewalk/source/any_source.hpp>
#include <pagewalk/source/detail/function_walk.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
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

template <class Function>
using fetched_by = fetched<std::remove_cvref_t<std::invoke_result_t<Function&, const position&>>>;

} // namespace detail

/// A callable that takes a `const position&` and returns a `page<Row>` or a `std::vector<Row>`. Each
/// page must be one consistent slice of the list. What it throws ends the walk, and is not retried.
template <class T>
concept page_function = requires { typename detail::fetched_by<T>::row; };

namespace detail {

template <class Function>
class function_walker final : public walker<typename fetched_by<Function>::row> {
public:
    using row_type = typename fetched_by<Function>::row;

    function_walker(std::shared_ptr<Function> fetch, bool fixed_size, std::shared_ptr<const walk_plan> plan,
                    walk_request wanted)
        : fetch_(std::move(fetch)), fixed_size_(fixed_size), walk_(std::move(plan), std::move(wanted)) {}

    void next(batch<row_type>& into) override {
        batch_state& state = access::state(into);
        std::vector<row_type> fetched;
        walk_.next(state, [&](const position& at, const options& settings) {
            fetched = fetch(at, settings, state);
        });
        std::vector<row_type>& rows = access::rows(into);
        rows.clear();
        for (const std::uint32_t index : state.kept)
            rows.push_back(std::move(fetched[index]));
    }

private:
    std::vector<row_type> fetch(const position& at, const options& settings, batch_state& state) {
        page<row_type> got;
        if constexpr (fetched_by<Function>::has_facts)
            got = (*fetch_)(at);
        else
            got.rows = (*fetch_)(at);
        state.facts = {.next = std::move(got.next),
                       .more = got.more,
                       .total = got.total,
                       .fixed_size = fixed_size_,
                       .mark = std::move(got.mark),
                       .time = got.time,
                       .notes = {.end_stated = true}};
        page_bytes& bytes = state.reuse();
        for (const row_type& each : got.rows) {
            row_id& id = bytes.ids.emplace_back(detail::identify(each, bytes.keys));
            if (!keyed_row<row_type> || !id.key.empty())
                continue;
            if (!settings.set_aside_bad_rows)
                fail(error_kind::bad_row, {"row ", bytes.ids.size() - 1, " of a page has an empty key"});
            id = bytes.unusable_row(detail::digest(id) | 1U, "a row has an empty key");
        }
        return std::move(got.rows);
    }

    std::shared_ptr<Function> fetch_;
    bool fixed_size_;
    function_walk walk_;
};

} // namespace detail

struct source_settings {
    stream_id stream{};         ///< Needed for stores and checkpoints.
    bool stable_order = false;  ///< As in `endpoint`.
    bool never_deletes = false; ///< As in `endpoint`.
    /// The function cannot choose how many rows it gets. Otherwise it must honour `position::size`, which
    /// `by_page` varies to make pages overlap.
    bool fixed_size = false;
    trust_settings trust{}; ///< As in `endpoint`.
};

/// A source of your own rows, with no HTTP or JSON. The function reads the members of `position` that the
/// cursor moves, and may narrow by `since`. `source<order::oldest_first>(...)` declares the order.
/// All copies and walks of the source share the one function.
template <order Order = order::other, page_function Function, cursor Cursor>
auto source(Function fetch, Cursor steer, const source_settings& settings = {}) {
    using row_type = typename detail::fetched_by<Function>::row;
    constexpr detail::source_traits traits{Order, detail::versions_of<row_type>, detail::is_durable<Cursor>};
    detail::require_usable_traits<row_type>();
    detail::require_suitable_cursor<Cursor, Order>();
    static_assert(Order == order::other || traits.versions != version_kind::none,
                  "pagewalk: an order is by version, but these rows have none. See row_traits");
    static_assert(
        detail::fetched_by<Function>::has_facts ||
            !(std::same_as<Cursor, by_token> || std::same_as<Cursor, by_durable_token>),
        "pagewalk: a token cursor needs the next token, so the function must return pagewalk::page<Row>. "
        "For a std::vector, use source(function, by_offset()) or by_page or by_last_key");
    static_assert(keyed_row<row_type> || detail::fetched_by<Function>::has_facts ||
                      !std::derived_from<Cursor, by_last_key>,
                  "pagewalk: by_last_key needs rows with a key. See row_traits");

    auto plan =
        std::make_shared<detail::walk_plan>(detail::walk_plan{.stream = settings.stream,
                                                              .traits = traits,
                                                              .has_content = detail::has_content<row_type>,
                                                              .stable_order = settings.stable_order,
                                                              .never_deletes = settings.never_deletes,
                                                              .trust = settings.trust});
    plan->set_cursor(std::move(steer));
    auto open = [shared = std::make_shared<Function>(std::move(fetch)),
                 fixed_size = settings.fixed_size](auto walked, detail::walk_request wanted) {
        return std::make_unique<detail::function_walker<Function>>(shared, fixed_size, std::move(walked),
                                                                   std::move(wanted));
    };
    return detail::listing<any_source<row_type>, traits>(detail::access::make<any_source<row_type>>(
        detail::source_parts<row_type>{std::move(plan), std::move(open)}));
}

} // namespace pagewalk
