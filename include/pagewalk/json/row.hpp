#pragma once

#include <pagewalk/core/batch.hpp>
#include <pagewalk/core/row_traits.hpp>
#include <pagewalk/json/convert.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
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
    /// Reading a string with escapes decodes it into the row's own memory, so two threads must not
    /// read strings of the same row at once.
    template <json_readable T>
    [[nodiscard]] T get(std::string_view pointer) const {
        return located_value{find_value(json(), pointer), *state_.page, pointer, key()}.as<T>();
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
    [[nodiscard]] owned_row own() const;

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

/// Makes `into` a page that holds only a copy of `from`.
inline void copy_row(const row_accessors& from, page_bytes& into) {
    const row_place& place = access::state(from);
    into.body = cat({from.json(), from.key()});
    into.texts = {std::string_view(into.body).substr(0, from.json().size())};
    into.ids = {place.page->ids[place.index]};
    into.ids.front().key = std::string_view(into.body).substr(from.json().size());
    if (from.json().find('\\') != std::string_view::npos)
        into.make_room_to_decode();
}

/// Makes `into`, which is empty, a batch of one row.
inline void hold_copy(batch<row>& into, const row_accessors& from) {
    page_bytes& bytes = access::state(into).reuse();
    copy_row(from, bytes);
    access::rows(into).push_back(access::make<row>(row_place{&bytes, 0}));
}

inline std::uint64_t content_hash(const row_accessors& which) {
    const row_place& place = access::state(which);
    return place.page->ids[place.index].content;
}

} // namespace detail

inline owned_row row::own() const {
    auto copy = std::make_shared<owned_row::held>();
    detail::copy_row(*this, copy->bytes);
    return owned_row(std::move(copy));
}

template <>
struct row_traits<row> {
    static constexpr auto content = &detail::content_hash;
};

template <>
struct row_traits<owned_row> : row_traits<row> {};

} // namespace pagewalk
