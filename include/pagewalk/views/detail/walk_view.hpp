#pragma once

#include <pagewalk/source/page_source.hpp>

#include <concepts>
#include <cstddef>
#include <exception>
#include <iterator>
#include <memory>
#include <ranges>
#include <span>
#include <utility>

namespace pagewalk::detail {

/// One walk, opened at the first read.
template <class Row>
struct view_state {
    any_source<Row> source;
    walk_request wanted;
    batch<Row> current{};
    std::unique_ptr<walker<Row>> walk{};
    std::exception_ptr failure{};
    report counts{};
    position resume{}; ///< Where to go on once `current` has been passed.
    bool last = false;

    // How far the reader is in `current`: in rows for `rows`, else 0 of 1 or 1 of 1.
    std::size_t index = 0;
    std::size_t size = 0;

    [[nodiscard]] bool started() const { return walk || failure || last; }

    /// Fetches until `measure(current)` is not zero. Returns false at the end.
    template <class Measure>
    PAGEWALK_NOINLINE bool refill(Measure measure) {
        while (index >= size && !last) {
            if (failure)
                std::rethrow_exception(failure); // A failed walk must never look finished.
            index = size = 0;
            try {
                fetch();
            } catch (...) {
                failure = std::current_exception();
                throw;
            }
            size = measure(current);
        }
        return index < size;
    }

private:
    void fetch();
};

template <class Row>
void view_state<Row>::fetch() {
    if (!walk)
        walk = detail::open(source, wanted);
    try {
        walk->next(current);
    } catch (const error& caught) {
        counts = caught.details().report;
        throw;
    }
    const batch_state& page = access::state(current);
    counts = page.report;
    resume = page.after;
    last = page.last;
}

template <class Row>
PAGEWALK_COLD std::shared_ptr<view_state<Row>> new_walk(any_source<Row>&& source, walk_request&& wanted) {
    auto made = std::make_shared<view_state<Row>>(view_state<Row>{std::move(source), std::move(wanted)});
    made->resume = made->wanted.options.from.value_or(position{});
    return made;
}

/// What the three ranges over a source share. `Derived` gives `measure(batch)` and `read(state)`.
///
/// It is an input range, and a handle: copies read on from one another, as copies of an `istream_view` do.
/// `++` only moves, while `*` and `==` fetch, so that stopping at a page's edge costs no request.
template <class Derived, class Row>
class walk_view : public std::ranges::view_interface<Derived> {
public:
    static constexpr bool increments_lazily = true;

    class iterator {
    public:
        using iterator_concept = std::input_iterator_tag;
        using difference_type = std::ptrdiff_t;
        using value_type = typename Derived::value_type;

        iterator() = default;

        decltype(auto) operator*() const {
            if (!ready())
                fail(error_kind::bad_setting, {"a range was read past its end"});
            return Derived::read(*walk_);
        }
        /// A page is a temporary, which has no address.
        auto* operator->() const
            requires(!std::same_as<value_type, std::span<element<Row>>>)
        {
            return std::addressof(**this);
        }

        iterator& operator++() {
            // Stepping over a row that was never looked at is the one case that has to fetch.
            walk_->index += ready() ? 1U : 0U;
            return *this;
        }
        void operator++(int) { ++*this; }

        friend bool operator==(const iterator& at, std::default_sentinel_t /*end*/) { return !at.ready(); }

    private:
        friend walk_view;

        explicit iterator(view_state<Row>* walk) : walk_(walk) {}
        [[nodiscard]] bool ready() const {
            return walk_->index < walk_->size || walk_->refill(&Derived::measure);
        }

        view_state<Row>* walk_ = nullptr;
    };

    /// Goes on from wherever the range was left.
    [[nodiscard]] iterator begin() const { return iterator(state_.get()); }
    [[nodiscard]] std::default_sentinel_t end() const { return {}; }

    /// Its `completeness` is `unfinished` until everything has been read.
    [[nodiscard]] pagewalk::report report() const {
        pagewalk::report counts = state_->counts;
        if (state_->index < state_->size) {
            counts.completeness = completeness::unfinished;
            counts.caught_up = false;
        }
        return counts;
    }

    /// For pagewalk alone.
    void note_early_stop() const { state_->wanted.stops_early = true; }

protected:
    walk_view(any_source<Row>&& source, walk_request&& wanted)
        : state_(detail::new_walk(std::move(source), std::move(wanted))) {}

    [[nodiscard]] const view_state<Row>& walk() const { return *state_; }

private:
    friend access;

    std::shared_ptr<view_state<Row>> state_;
};

/// The walk of a view that no one else holds and that has not begun, whose settings can still be changed.
template <class Derived, class Row>
view_state<Row>* unstarted(const walk_view<Derived, Row>& view) {
    const auto& state = access::state(view);
    return state.use_count() == 1 && !state->started() ? state.get() : nullptr;
}

template <class Derived, class Row>
const options* options_of(const walk_view<Derived, Row>& view) {
    return &access::state(view)->wanted.options;
}

/// The options of the walk at the bottom of a chain of adaptors, ours or the standard's, or null if there is
/// none. They live as long as `view`.
template <class View>
const options* options_below(const View& view) {
    if constexpr (requires { detail::options_of(view); })
        return detail::options_of(view);
    else if constexpr (requires { requires std::ranges::range<std::remove_cvref_t<decltype(view.base())>>; })
        return detail::options_below(view.base());
    else
        return nullptr;
}

/// Tells the walk at the bottom of a chain of adaptors that only its first rows are wanted.
template <class View>
void stop_early(const View& view) {
    if constexpr (requires { view.note_early_stop(); })
        view.note_early_stop();
    else if constexpr (requires { requires std::ranges::range<std::remove_cvref_t<decltype(view.base())>>; })
        detail::stop_early(view.base());
}

} // namespace pagewalk::detail
