#pragma once

#include <concepts>
#include <ranges>
#include <type_traits>
#include <utility>

namespace pagewalk::detail {

/// Lets `apply(x)` be written `x | closure`.
template <class Apply>
struct closure : Apply {
    template <class Left>
        requires std::invocable<const Apply&, Left>
    friend constexpr auto operator|(Left&& left, const closure& right) {
        return static_cast<const Apply&>(right)(std::forward<Left>(left));
    }

    template <class Left>
        requires(!std::invocable<const Apply&, Left> &&
                 requires { typename std::remove_cvref_t<Left>::row_type; })
    friend void operator|(Left&&, const closure&) = delete; // A source is no range: write rows(source) | ...
};

template <class First, class Second>
struct chained {
    First first;
    Second second;

    template <class Left>
        requires std::invocable<const Second&, std::invoke_result_t<const First&, Left>>
    constexpr auto operator()(Left&& left) const {
        return second(first(std::forward<Left>(left)));
    }
};

template <class First, class Second>
constexpr closure<chained<First, Second>> operator|(const closure<First>& first,
                                                    const closure<Second>& second) {
    return {{first, second}};
}

/// Whether `++` on the view's iterator never fetches a page that `*` has not.
template <class View>
inline constexpr bool increments_lazily = requires { requires View::increments_lazily; };

/// The base of our adaptors. It passes on the position and the report of the range below.
template <class Derived, class Base>
class adapted_view : public std::ranges::view_interface<Derived> {
public:
    static constexpr bool increments_lazily = detail::increments_lazily<Base>;

    [[nodiscard]] std::default_sentinel_t end() const { return {}; }

    [[nodiscard]] auto position() const
        requires requires(const Base& below) { below.position(); }
    {
        return base_.position();
    }

    [[nodiscard]] auto report() const
        requires requires(const Base& below) { below.report(); }
    {
        return base_.report();
    }

    [[nodiscard]] const Base& base() const { return base_; }

protected:
    explicit adapted_view(Base below) : base_(std::move(below)) {}

    Base base_;
};

} // namespace pagewalk::detail
