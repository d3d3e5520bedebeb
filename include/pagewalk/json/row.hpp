#pragma once

#include <pagewalk/core/batch.hpp>
#include <pagewalk/core/row_traits.hpp>
#include <pagewalk/json/convert.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace pagewalk {

class owned_row;

namespace detail {

struct row_place {
    const page_bytes* page;
    std::size_t index;
};

/// What `row` and `owned_row` share.
class row_accessors {
public:
    /// The key, with escapes decoded. A number is its digits.
    [[nodiscard]] std::string_view key() const { return id().key; }
    [[nodiscard]] pagewalk::version version() const { return id().version; }
    [[nodiscard]] pagewalk::change change() const { return id().change; }
    /// The row's JSON, byte for byte as the server sent it.
    [[nodiscard]] std::string_view json() const { return state_.page->texts[state_.index]; }

    /// The value at a JSON Pointer. Throws `error_kind::bad_row` if it is missing or of another type.
    /// Reading a string with escapes decodes it into the page, so two threads must not read the same
    /// borrowed `row` at once. They may share an `owned_row`.
    template <json_readable T>
    [[nodiscard]] T get(std::string_view pointer) const {
        return detail::value_as<T>(
            {find_value(json(), pointer), {*state_.page, state_.index}, {.pointer = pointer}});
    }

protected:
    explicit row_accessors(row_place place) : state_(place) {}

private:
    friend access;

    [[nodiscard]] const row_id& id() const { return state_.page->ids[state_.index]; }

    row_place state_;
};

} // namespace detail

/// One JSON row, borrowed from its page. It, and every view that it gives, is valid until the range
/// moves to the next page or the batch is destroyed.
class row : public detail::row_accessors {
public:
    row(const row&) = delete; // A row is borrowed: bind it as `const auto&`, or keep it with `.own()`.
    row& operator=(const row&) = delete;
    row(row&&) = default;
    row& operator=(row&&) = default;
    ~row() = default;

    /// A copy that outlives the page.
    [[nodiscard]] PAGEWALK_DECL owned_row own() const;

private:
    friend detail::access;

    explicit row(detail::row_place place) : row_accessors(place) {}
};

/// A row with bytes of its own, which its copies share.
class owned_row : public detail::row_accessors {
public:
    /// Valid as long as this object.
    operator const row&() const { return held_->borrowed; }

private:
    friend row;

    struct held {
        detail::page_bytes bytes;
        row borrowed = detail::access::make<row>(detail::row_place{&bytes, 0});
    };

    explicit owned_row(std::shared_ptr<const held> copy)
        : row_accessors({&copy->bytes, 0}), held_(std::move(copy)) {}

    std::shared_ptr<const held> held_;
};

namespace detail {

/// Makes `into`, which is empty, a batch of copies of these rows.
PAGEWALK_DECL void hold_copies(batch<row>& into, std::span<const row_accessors* const> originals);

inline void hold_copy(batch<row>& into, const row_accessors& original) {
    const row_accessors* const only = &original;
    hold_copies(into, {&only, 1});
}

inline std::uint64_t content_hash(const row_accessors& which) {
    const row_place& place = access::state(which);
    return place.page->ids[place.index].content;
}

} // namespace detail

template <>
struct row_traits<row> {
    static constexpr auto content = &detail::content_hash;
};

template <>
struct row_traits<owned_row> : row_traits<row> {};

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/json/detail/row.ipp>
#endif
