#pragma once

#include <pagewalk/core/detail/latest_reads.hpp>
#include <pagewalk/core/row_traits.hpp>
#include <pagewalk/views/detail/adaptor.hpp>
#include <pagewalk/views/rows.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <ranges>
#include <utility>

namespace pagewalk {

class owned_row;

namespace detail {

/// A keyed row in which a change shows: it has a version, content, or both. See `row_traits`.
template <class Row>
concept comparable_row = keyed_row<Row> && (has_content<Row> || versions_of<Row> != version_kind::none);

} // namespace detail

/// The last read of each recent key. Copies share it, so a poller can keep one between runs; drop it if
/// applying a row fails, since that row counts as seen.
class dedupe_memory {
public:
    /// Remembers at least `keys` keys. Forgetting may repeat a row, but never drops one.
    explicit dedupe_memory(std::size_t keys = options{}.remember) : state_(std::make_shared<state>(keys)) {}

    /// Records a read, and returns whether it differs from the last one of its key. The later read wins,
    /// not the greater version.
    template <detail::comparable_row Row>
    [[nodiscard]] bool admit(const Row& read) const {
        state_->keys.clear();
        const row_id id = detail::identify(read, state_->keys);
        if constexpr (std::same_as<Row, row> || std::same_as<Row, owned_row>) {
            if (id.key.empty()) // Its list has no key, so equal rows may well be two.
                return true;
        }
        return state_->reads.admit(id.key, detail::digest(id));
    }

private:
    struct state {
        explicit state(std::size_t capacity) : reads(capacity) {}
        detail::latest_reads reads;
        detail::text_arena keys;
    };

    std::shared_ptr<state> state_;
};

namespace detail {

template <std::ranges::view Base>
class dedupe_view : public adapted_view<dedupe_view<Base>, Base> {
public:
    /// With no memory, the range below does the work.
    dedupe_view(Base below, std::optional<dedupe_memory> memory)
        : adapted_view<dedupe_view, Base>(std::move(below)), memory_(std::move(memory)) {}

    class iterator {
    public:
        using iterator_concept = std::input_iterator_tag;
        using difference_type = std::ptrdiff_t;
        using value_type = std::ranges::range_value_t<Base>;

        decltype(auto) operator*() const {
            settle();
            return *at_;
        }

        iterator& operator++() {
            settle();
            ++at_;
            view_->admitted_ = false;
            return *this;
        }
        void operator++(int) { ++*this; }

        friend bool operator==(const iterator& it, std::default_sentinel_t /*end*/) { return it.at_end(); }

    private:
        friend dedupe_view;

        explicit iterator(dedupe_view& view) : view_(&view), at_(std::ranges::begin(view.base_)) {}

        [[nodiscard]] bool at_end() const {
            settle();
            return at_ == std::ranges::end(view_->base_);
        }

        /// Skips repeats when a row is asked for, and not in `++`, which must not fetch.
        void settle() const {
            if (view_->memory_)
                skip_repeats();
        }

        PAGEWALK_NOINLINE void skip_repeats() const {
            while (!view_->admitted_ && at_ != std::ranges::end(view_->base_)) {
                view_->admitted_ = view_->memory_->admit(*at_);
                if (!view_->admitted_) {
                    ++view_->dropped_;
                    ++at_;
                }
            }
        }

        dedupe_view* view_;
        mutable std::ranges::iterator_t<Base> at_;
    };

    iterator begin() { return iterator(*this); }

    [[nodiscard]] pagewalk::report report() const
        requires requires(const Base& below) { below.report(); }
    {
        pagewalk::report counts = this->base_.report();
        counts.rows -= dropped_;
        counts.duplicates += dropped_;
        return counts;
    }

private:
    std::optional<dedupe_memory> memory_;
    std::uint64_t dropped_ = 0;
    bool admitted_ = false; // The row in hand has been recorded.
};

template <class Range>
concept comparable_rows =
    std::ranges::viewable_range<Range> && comparable_row<std::ranges::range_value_t<Range>>;

struct apply_dedupe_with {
    dedupe_memory memory;

    template <comparable_rows Range>
    auto operator()(Range&& range) const {
        return dedupe_view<std::views::all_t<Range>>(std::views::all(std::forward<Range>(range)), memory);
    }
};

struct apply_dedupe {
    template <comparable_rows Range>
    auto operator()(Range&& range) const {
        auto below = std::views::all(std::forward<Range>(range));
        // Directly on `rows`, the walk does it a page at a time, which is much faster.
        if constexpr (std::same_as<decltype(below), row_view<std::ranges::range_value_t<Range>>>) {
            if (auto* walk = detail::unstarted(below)) {
                walk->wanted.dedupe = true;
                return dedupe_view<decltype(below)>(std::move(below), std::nullopt);
            }
        }
        const options* settings = detail::options_below(below);
        const dedupe_memory memory =
            settings != nullptr ? dedupe_memory(settings->remember) : dedupe_memory();
        return dedupe_view<decltype(below)>(std::move(below), memory);
    }

    closure<apply_dedupe_with> operator()(dedupe_memory memory) const { return {{std::move(memory)}}; }
};

} // namespace detail

/// `range | dedupe` drops each row whose key, version and content repeat the last read of its key.
/// `range | dedupe(memory)` does so with a memory that you keep.
inline constexpr detail::closure<detail::apply_dedupe> dedupe{};

} // namespace pagewalk
