#pragma once

// Lets the walk drive a cursor that names its own type of position. The source is given that position, and
// the walk's own holds its text, for a later walk to resume from.

#include <pagewalk/cursor/cursor.hpp>

#include <concepts>
#include <span>
#include <utility>
#include <vector>

namespace pagewalk::detail {

template <class Cursor, class Row>
class typed_cursor {
public:
    static constexpr bool rereads = detail::rereads<Cursor>;
    using position_type = position;
    using typed_position = position_of<Cursor>;

    typed_cursor(Cursor given, order sorted) : cursor_(std::move(given)), sorted_(sorted) {}

    [[nodiscard]] const typed_position& current() const { return current_; }

    void start(position& at) {
        if constexpr (saves)
            current_ = at.token ? cursor_.load(*at.token) : typed_position{};
        else if (at.page > 1 || at.token)
            fail(error_kind::bad_setting,
                 {"a cursor with a `position_type` needs `save` and `load` to be resumed"});
        if constexpr (requires { cursor_.start(current_, std::as_const(at)); }) {
            position run = at;
            run.notes.rises = sorted_ == order::oldest_first;
            cursor_.start(current_, std::as_const(run));
        }
    }

    step advance(position& at, const page_info& page) {
        const step made = [&]() -> step {
            if constexpr (advances_by_rows<Cursor>)
                return cursor_.advance(
                    current_, page,
                    std::span<const Row>(*static_cast<const std::vector<Row>*>(page.notes.rows)));
            else
                return cursor_.advance(current_, page);
        }();
        at.offset += page.rows.size();
        ++at.page;
        if constexpr (saves)
            at.token = cursor_.save(std::as_const(current_));
        return made;
    }

private:
    static constexpr bool saves = requires(Cursor& it, const typed_position& at, std::string_view text) {
        { it.save(at) } -> std::convertible_to<std::string>;
        { it.load(text) } -> std::convertible_to<typed_position>;
    };
    static constexpr bool means_to_save =
        requires { &Cursor::save; } || requires { &Cursor::load; } || is_durable<Cursor>;
    static_assert(saves || !means_to_save,
                  "pagewalk: to be resumed, a cursor needs both `std::string save(const position_type&)` "
                  "and `position_type load(std::string_view)`");
    static_assert(!names_recover<Cursor>,
                  "pagewalk: a cursor with a `position_type` has no `recover`: it would never be called");

    Cursor cursor_;
    order sorted_;
    typed_position current_{};
};

} // namespace pagewalk::detail
