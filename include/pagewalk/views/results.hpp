#pragma once

#include <pagewalk/core/result.hpp>
#include <pagewalk/views/detail/adaptor.hpp>

#include <cstddef>
#include <iterator>
#include <optional>
#include <ranges>
#include <utility>

namespace pagewalk {

namespace detail {

template <std::ranges::view Base>
class results_view : public adapted_view<results_view<Base>, Base> {
public:
    explicit results_view(Base below) : adapted_view<results_view, Base>(std::move(below)) {}

    class iterator {
    public:
        using iterator_concept = std::input_iterator_tag;
        using difference_type = std::ptrdiff_t;
        using value_type = result_for<std::ranges::range_reference_t<Base>>;

        value_type& operator*() const {
            if (!settle())
                fail(error_kind::bad_setting, {"a range was read past its end"});
            return *current_;
        }
        value_type* operator->() const { return &**this; }

        iterator& operator++() {
            settle();
            current_.reset();
            if (at_)
                guarded([this] { ++*at_; });
            return *this;
        }
        void operator++(int) { ++*this; }

        friend bool operator==(const iterator& it, std::default_sentinel_t /*end*/) { return !it.settle(); }

    private:
        friend results_view;

        explicit iterator(Base& below) : end_(std::ranges::end(below)) {
            guarded([&] { at_.emplace(std::ranges::begin(below)); });
        }

        /// Reads the next element unless it is in hand. Returns false at the end.
        bool settle() const {
            if (!current_ && at_) {
                guarded([this] {
                    if (*at_ == end_)
                        at_.reset();
                    else
                        current_.emplace(access::make<value_type>(
                            std::in_place, static_cast<typename value_type::value_type>(**at_)));
                });
            }
            return current_.has_value();
        }

        template <class Step>
        void guarded(Step step) const {
            try {
                step();
            } catch (const error& problem) {
                current_.emplace(access::make<value_type>(caught_error{problem}));
                at_.reset();
            }
        }

        mutable std::optional<std::ranges::iterator_t<Base>> at_; // Empty after the end or a failure.
        std::ranges::sentinel_t<Base> end_;
        mutable std::optional<value_type> current_;
    };

    iterator begin() { return iterator(this->base_); }
};

struct apply_results {
    template <std::ranges::viewable_range Range>
    auto operator()(Range&& range) const {
        return results_view<std::views::all_t<Range>>(std::views::all(std::forward<Range>(range)));
    }
};

} // namespace detail

/// `range | as_results` gives each element as a `result`, which is valid until the next. If the range throws
/// an `error`, that is the last element. Put it last, so that it covers the other adaptors too.
inline constexpr detail::closure<detail::apply_results> as_results{};

} // namespace pagewalk
