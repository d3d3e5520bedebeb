#pragma once

#include <pagewalk/json/mapping.hpp>
#include <pagewalk/views/detail/adaptor.hpp>
#include <pagewalk/views/rows.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <ranges>
#include <utility>

namespace pagewalk {

namespace detail {

/// Asks the walk below our own adaptors to note these fields, if it has not begun.
template <class View>
void declare_fields(const View& view, const std::shared_ptr<const std::vector<std::string>>& pointers) {
    if constexpr (requires { detail::unstarted(view); }) {
        if (auto* walk = detail::unstarted(view))
            walk->wanted.declared = pointers;
    } else if constexpr (requires {
                             {
                                 view.base()
                             } -> std::same_as<const std::remove_cvref_t<decltype(view.base())>&>;
                         }) {
        detail::declare_fields(view.base(), pointers);
    }
}

} // namespace detail

/// JSON rows as your structs: the range that `rows<Struct>` and `as` return. It has the `position()` and
/// `report()` of the range below. Each `*` maps the row anew, and gives a value that you may keep.
template <detail::mappable Struct, std::ranges::view Base = row_view<>>
class mapped_view : public detail::adapted_view<mapped_view<Struct, Base>, Base> {
    /// Under `options::set_aside_bad_rows`, a row has to be mapped before it is known to count.
    struct sieve {
        explicit sieve(const options* of_walk) : settings(of_walk) {}

        const options* settings;
        bool accepted = false;       ///< The row in hand.
        std::optional<Struct> value; ///< Its value, until that is read.
        std::uint64_t refused = 0;
    };

public:
    /// With `only_live`, a tombstone is left out unless the struct has a member that shows it to be one.
    mapped_view(Base below, mapping<Struct> how, bool only_live = false)
        : detail::adapted_view<mapped_view, Base>(std::move(below)),
          map_(std::move(how)),
          only_live_(only_live) {
        detail::declare_fields(this->base_, detail::access::state(map_).pointers);
        if (const options* settings = detail::options_below(this->base_);
            settings != nullptr && settings->set_aside_bad_rows)
            sieve_ = std::make_shared<sieve>(settings);
    }

    class iterator {
    public:
        using iterator_concept = std::input_iterator_tag;
        using difference_type = std::ptrdiff_t;
        using value_type = Struct;

        value_type operator*() const {
            if (sieve* passed = settle(); passed != nullptr && passed->value) {
                value_type value = std::move(*passed->value);
                passed->value.reset();
                return value;
            }
            return view_->map(*at_);
        }

        iterator& operator++() {
            if (sieve* passed = settle()) {
                passed->accepted = false;
                passed->value.reset();
            }
            ++at_;
            return *this;
        }
        void operator++(int) { ++*this; }

        friend bool operator==(const iterator& it, std::default_sentinel_t /*end*/) { return it.at_end(); }

    private:
        friend mapped_view;

        explicit iterator(mapped_view& view) : view_(&view), at_(std::ranges::begin(view.base_)) {}

        [[nodiscard]] bool at_end() const {
            settle();
            return at_ == std::ranges::end(view_->base_);
        }

        /// Skips refused rows when a row is asked for, and not after `++`, which must not fetch.
        sieve* settle() const {
            sieve* passed = view_->sieve_.get();
            while ((passed != nullptr ? !passed->accepted : view_->only_live_) &&
                   at_ != std::ranges::end(view_->base_) && !view_->takes(*at_))
                ++at_;
            return passed;
        }

        mapped_view* view_;
        mutable std::ranges::iterator_t<Base> at_;
    };

    iterator begin() { return iterator(*this); }

    [[nodiscard]] pagewalk::report report() const
        requires requires(const Base& below) { below.report(); }
    {
        return with_refused(this->base_.report());
    }

private:
    [[nodiscard]] pagewalk::report with_refused(pagewalk::report counts) const {
        const std::uint64_t refused = sieve_ ? sieve_->refused : 0;
        counts.rows -= std::min(counts.rows, refused);
        counts.set_aside += refused;
        return counts;
    }

    [[nodiscard]] Struct map(const row& read) const {
        try {
            return map_(read);
        } catch (error& caught) {
            if constexpr (requires { this->base_.report(); })
                detail::attach_report(caught, report());
            throw;
        }
    }

    bool takes(const row& read) {
        if (only_live_ && read.change() == change::removal) {
            const auto& [page, index] = detail::access::state<const detail::row_accessors>(read);
            if (!page->declares_marker)
                return false;
        }
        return !sieve_ || accept(read);
    }

    PAGEWALK_NOINLINE bool accept(const row& read) {
        try {
            sieve_->value.emplace(map_(read));
            sieve_->accepted = true;
        } catch (const error& problem) {
            if (problem.kind() != error_kind::bad_row)
                throw;
            ++sieve_->refused;
            pagewalk::report counts;
            if constexpr (requires { this->base_.report(); })
                counts = this->base_.report();
            detail::notify(*sieve_->settings, {.kind = event_kind::set_aside,
                                               .report = with_refused(std::move(counts)),
                                               .text = problem.what(),
                                               .json = read.json()});
        }
        return sieve_->accepted;
    }

    mapping<Struct> map_;
    bool only_live_;
    std::shared_ptr<sieve> sieve_;
};

namespace detail {

template <class Range>
concept json_rows = std::ranges::viewable_range<Range> &&
                    std::convertible_to<std::ranges::range_reference_t<Range>, const row&>;

template <class Struct>
struct apply_mapping {
    mapping<Struct> map;

    template <json_rows Range>
    auto operator()(Range&& range) const {
        return mapped_view<Struct, std::views::all_t<Range>>(std::views::all(std::forward<Range>(range)),
                                                             map);
    }
};

} // namespace detail

/// `rows(source) | as(mapping)`: each row as your struct. Behind pagewalk's own adaptors the fields are
/// found while the page is parsed, which is several times as fast as `row::get`. Under
/// `options::set_aside_bad_rows`, a row that the mapping refuses is left out and counted.
template <detail::mappable Struct>
[[nodiscard]] auto as(mapping<Struct> map) {
    return detail::closure<detail::apply_mapping<Struct>>{{std::move(map)}};
}

/// `range | as<issue>()`: the same for a `json_struct`, by its own mapping.
template <detail::mappable Struct>
[[nodiscard]] auto as() {
    return pagewalk::as(detail::mapping_of<Struct>());
}

/// `rows(source, mapping)`: the source's JSON rows as your structs. Tombstones are left out, unless the
/// struct has a member for `endpoint::removed`.
template <detail::mappable Struct>
[[nodiscard]] mapped_view<Struct> rows(any_source<row> source, mapping<Struct> map,
                                       const options& settings = {}) {
    return {row_view<>(std::move(source), settings), std::move(map), true};
}

/// `rows<issue>(source)`: the same for a `json_struct`, by its own mapping.
template <detail::mappable Struct>
[[nodiscard]] mapped_view<Struct> rows(any_source<row> source, const options& settings = {}) {
    return pagewalk::rows(std::move(source), detail::mapping_of<Struct>(), settings);
}

} // namespace pagewalk
