#pragma once

#include <pagewalk/detail/views/adaptor.hpp>
#include <pagewalk/detail/views/walk_view.hpp>
#include <pagewalk/json/mapping.hpp>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <ranges>
#include <utility>

namespace pagewalk {

namespace detail {

template <std::ranges::view Base, class Mapping>
class mapped_view : public adapted_view<mapped_view<Base, Mapping>, Base> {
public:
    mapped_view(Base below, Mapping map)
        : adapted_view<mapped_view, Base>(std::move(below)), map_(std::move(map)) {}

    class iterator {
    public:
        using iterator_concept = std::input_iterator_tag;
        using difference_type = std::ptrdiff_t;
        using value_type = std::invoke_result_t<const Mapping&, const row&>;

        value_type operator*() const { return view_->map_(*at_); }

        iterator& operator++() {
            ++at_;
            return *this;
        }
        void operator++(int) { ++*this; }

        friend bool operator==(const iterator& it, std::default_sentinel_t /*end*/) { return it.at_end(); }

    private:
        friend mapped_view;

        explicit iterator(mapped_view& view) : view_(&view), at_(std::ranges::begin(view.base_)) {}
        [[nodiscard]] bool at_end() const { return at_ == std::ranges::end(view_->base_); }

        mapped_view* view_;
        std::ranges::iterator_t<Base> at_;
    };

    iterator begin() { return iterator(*this); }

private:
    Mapping map_;
};

/// Asks the walk below our own adaptors to note these fields, if it has not begun.
template <class View>
void declare_fields(const View& view, const std::shared_ptr<const std::vector<std::string>>& pointers) {
    if constexpr (requires { unstarted(view); }) {
        if (auto* walk = unstarted(view))
            walk->wanted.declared = pointers;
    } else if constexpr (requires {
                             {
                                 view.base()
                             } -> std::same_as<const std::remove_cvref_t<decltype(view.base())>&>;
                         }) {
        declare_fields(view.base(), pointers);
    }
}

template <class Range>
concept json_rows = std::ranges::viewable_range<Range> &&
                    std::convertible_to<std::ranges::range_reference_t<Range>, const row&>;

template <class Mapping>
struct apply_mapping {
    Mapping map;

    template <json_rows Range>
    auto operator()(Range&& range) const {
        auto below = std::views::all(std::forward<Range>(range));
        declare_fields(below, access::state(map).pointers);
        return mapped_view<decltype(below), Mapping>(std::move(below), map);
    }
};

} // namespace detail

/// `rows(source) | as(mapping)`: each row as your struct. Behind pagewalk's own adaptors the fields are
/// found while the page is parsed, which is several times as fast as `row::get`.
template <detail::mappable Struct>
[[nodiscard]] auto as(mapping<Struct> map) {
    return detail::closure<detail::apply_mapping<mapping<Struct>>>{{std::move(map)}};
}

} // namespace pagewalk
