#pragma once

#include <pagewalk/views/rows.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>

namespace pagewalk {

namespace detail {

/// Gives the source of one parent's own list.
template <class Function, class Parents>
concept child_lister = std::ranges::input_range<Parents> && std::move_constructible<Function> &&
                       page_source<std::invoke_result_t<Function&, std::ranges::range_reference_t<Parents>>>;

template <std::ranges::view Parents, class Function>
class child_view : public std::ranges::view_interface<child_view<Parents, Function>> {
    using child_row = row_of<std::invoke_result_t<Function&, std::ranges::range_reference_t<Parents>>>;

    struct state {
        Parents parents;
        Function list;
        options settings;
        std::optional<std::ranges::iterator_t<Parents>> parent{};
        std::optional<row_view<child_row>> current{};

        bool ready() {
            if (!parent)
                parent.emplace(std::ranges::begin(parents));
            while (!current || current->begin() == current->end()) {
                if (std::exchange(current, std::nullopt))
                    ++*parent;
                if (*parent == std::ranges::end(parents))
                    return false;
                current = rows(std::invoke(list, **parent), settings);
            }
            return true;
        }
    };

public:
    static constexpr bool increments_lazily = true;

    child_view(Parents parents, Function list, options settings)
        : state_(std::make_shared<state>(state{std::move(parents), std::move(list), std::move(settings)})) {}

    struct iterator {
        using iterator_concept = std::input_iterator_tag;
        using difference_type = std::ptrdiff_t;
        using value_type = child_row;

        element<child_row>& operator*() const {
            if (!walk->ready())
                fail(error_kind::bad_setting, {"a range was read past its end"});
            return *walk->current->begin();
        }
        iterator& operator++() {
            if (walk->ready())
                ++walk->current->begin();
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t /*end*/) const { return !walk->ready(); }

        state* walk;
    };

    [[nodiscard]] iterator begin() const { return {state_.get()}; }
    [[nodiscard]] std::default_sentinel_t end() const { return {}; }

    /// The parent of the row in hand.
    [[nodiscard]] decltype(auto) parent() const {
        if (!state_->current)
            fail(error_kind::bad_setting, {"`parent()` was called with no row in hand"});
        return **state_->parent;
    }

private:
    std::shared_ptr<state> state_;
};

} // namespace detail

/// The rows of each parent's own list, one list after another and only as they are read. The range's
/// `parent()` is the parent of the row in hand. To mirror them, `sync` each list: its path makes it a
/// stream with a watermark of its own.
template <std::ranges::viewable_range Parents, detail::child_lister<Parents> Function>
[[nodiscard]] auto children(Parents&& parents, Function list, options settings = {}) {
    if (settings.from)
        detail::fail(error_kind::bad_setting,
                     {"`options::from` is a position in one list, so `children` takes none"});
    return detail::child_view<std::views::all_t<Parents>, Function>(
        std::views::all(std::forward<Parents>(parents)), std::move(list), std::move(settings));
}

} // namespace pagewalk
