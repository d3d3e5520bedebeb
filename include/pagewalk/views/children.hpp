#pragma once

#include <pagewalk/json/row.hpp>
#include <pagewalk/views/detail/list_queue.hpp>
#include <pagewalk/views/rows.hpp>

#include <concepts>
#include <cstddef>
#include <deque>
#include <exception>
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

    using parent_type = std::remove_cvref_t<std::ranges::range_reference_t<Parents>>;
    /// To read ahead, parents must be kept while their range moves on.
    using kept_parent = std::conditional_t<std::same_as<parent_type, row>, owned_row, parent_type>;
    static constexpr bool can_read_ahead = std::copy_constructible<kept_parent>;

    /// The lists of the parents from the one in hand on.
    struct read_ahead {
        explicit read_ahead(const options& settings) : lists(settings) {}

        list_queue<child_row> lists;
        std::deque<kept_parent> parents;
        std::exception_ptr parents_failure; // It waits for the lists before it.
        batch<child_row> page;
        std::size_t index = 0;
        bool parent_taken = false;
    };

    struct state {
        Parents parents;
        Function list;
        options settings;
        std::optional<std::ranges::iterator_t<Parents>> parent{};
        std::optional<row_view<child_row>> current{};
        std::unique_ptr<read_ahead> ahead{};
        bool stops_early = false;

        bool ready() {
            if (!parent)
                parent.emplace(std::ranges::begin(parents));
            if constexpr (can_read_ahead) {
                if (settings.concurrency > 1)
                    return ready_ahead();
            }
            while (!current || current->begin() == current->end()) {
                if (std::exchange(current, std::nullopt))
                    ++*parent;
                if (*parent == std::ranges::end(parents))
                    return false;
                current = pagewalk::rows(std::invoke(list, **parent), settings);
            }
            return true;
        }

        bool ready_ahead() {
            if (!ahead)
                ahead = std::make_unique<read_ahead>(settings);
            while (ahead->index >= ahead->page.upserts().size()) {
                queue_lists();
                if (ahead->lists.empty() && ahead->parents_failure)
                    std::rethrow_exception(ahead->parents_failure);
                if (ahead->lists.empty())
                    return false;
                if (ahead->lists.next(ahead->page))
                    ahead->index = 0;
                else
                    ahead->parents.pop_front();
            }
            return true;
        }

        void queue_lists() try {
            while (!ahead->parents_failure && ahead->lists.has_room(stops_early)) {
                if (std::exchange(ahead->parent_taken, false))
                    ++*parent;
                if (*parent == std::ranges::end(parents))
                    return;
                ahead->parent_taken = true;
                if constexpr (std::same_as<parent_type, row>)
                    ahead->parents.push_back((**parent).own());
                else
                    ahead->parents.push_back(**parent);
                ahead->lists.add(detail::erased(std::invoke(list, as_given(ahead->parents.back()))));
            }
        } catch (...) {
            ahead->parents_failure = std::current_exception();
        }

        static std::ranges::range_reference_t<Parents> as_given(kept_parent& kept) {
            return static_cast<std::ranges::range_reference_t<Parents>>(kept);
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
            return walk->ahead ? walk->ahead->page.upserts()[walk->ahead->index] : *walk->current->begin();
        }
        iterator& operator++() {
            if (!walk->ready())
                return *this;
            if (walk->ahead)
                ++walk->ahead->index;
            else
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
    [[nodiscard]] std::ranges::range_reference_t<Parents> parent() const {
        if constexpr (can_read_ahead) {
            if (state_->ahead && !state_->ahead->lists.empty())
                return state::as_given(state_->ahead->parents.front());
        }
        if (!state_->current)
            fail(error_kind::bad_setting, {"`parent()` was called with no row in hand"});
        return **state_->parent;
    }

    /// For pagewalk alone.
    void note_early_stop() const { state_->stops_early = true; }

private:
    std::shared_ptr<state> state_;
};

} // namespace detail

/// The rows of each parent's own list, one list after another and only as they are read. The range's
/// `parent()` is the parent of the row in hand. Under `options::concurrency` the lists of the next parents
/// are read meanwhile, if those can be copied. To mirror them, see sync/children.hpp.
template <std::ranges::viewable_range Parents, detail::child_lister<Parents> Function>
[[nodiscard]] auto children(Parents&& parents, Function list, options settings = {}) {
    if (settings.from)
        detail::fail(error_kind::bad_setting,
                     {"`options::from` is a position in one list, so `children` takes none"});
    return detail::child_view<std::views::all_t<Parents>, Function>(
        std::views::all(std::forward<Parents>(parents)), std::move(list), std::move(settings));
}

} // namespace pagewalk
