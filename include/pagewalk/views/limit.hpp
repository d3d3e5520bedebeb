#pragma once

#include <pagewalk/views/detail/adaptor.hpp>
#include <pagewalk/views/detail/walk_view.hpp>

#include <cstddef>
#include <iterator>
#include <optional>
#include <ranges>
#include <utility>

namespace pagewalk {

namespace detail {

template <std::ranges::view Base>
class limit_view : public adapted_view<limit_view<Base>, Base> {
public:
    limit_view(Base below, std::size_t count)
        : adapted_view<limit_view, Base>(std::move(below)), count_(count) {}

    class iterator {
    public:
        using iterator_concept = std::input_iterator_tag;
        using difference_type = std::ptrdiff_t;
        using value_type = std::ranges::range_value_t<Base>;

        decltype(auto) operator*() const { return **at_; }

        iterator& operator++() {
            // Past the last one, `++` on a standard adaptor would search on, and fetch pages for nothing.
            if (--left_ > 0 || detail::increments_lazily<Base>)
                ++*at_;
            return *this;
        }
        void operator++(int) { ++*this; }

        friend bool operator==(const iterator& it, std::default_sentinel_t /*end*/) {
            return it.left_ == 0 || *it.at_ == it.end_;
        }

    private:
        friend limit_view;

        iterator(Base& below, std::size_t count) : left_(count) {
            if (count > 0) {
                at_.emplace(std::ranges::begin(below));
                end_ = std::ranges::end(below);
            }
        }

        std::optional<std::ranges::iterator_t<Base>> at_;
        std::ranges::sentinel_t<Base> end_{};
        std::size_t left_;
    };

    iterator begin() { return {this->base_, count_}; }

private:
    std::size_t count_;
};

struct apply_limit {
    std::size_t count;

    template <std::ranges::viewable_range Range>
    auto operator()(Range&& range) const {
        auto below = std::views::all(std::forward<Range>(range));
        detail::stop_early(below);
        return limit_view<decltype(below)>(std::move(below), count);
    }
};

} // namespace detail

/// `range | limit(10)`: at most that many. Unlike `std::views::take`, it never reads past them, even
/// behind a filter.
[[nodiscard]] constexpr detail::closure<detail::apply_limit> limit(std::size_t count) {
    return {{count}};
}

} // namespace pagewalk
