#pragma once

#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/cursor/detail/anchor_planner.hpp>

#include <optional>
#include <utility>

namespace pagewalk {

/// For a list sorted oldest change first, with a `since` filter: after each page, asks for the first page
/// again from the last version seen. Nothing that happens to earlier rows can then move the reader. `Inner`
/// pages inside a tie that is longer than a page, and confirms the end.
template <cursor Inner>
class reanchor {
public:
    static constexpr order needs = order::oldest_first;
    static constexpr bool rereads = true;

    explicit reanchor(Inner inner) : inner_(std::move(inner)) { detail::require_fitting_cursor<Inner>(); }

    void start(position& at) {
        planner_.start(at);
        start_inner(at);
    }

    step advance(position& at, const page_info& page) {
        if (!planner_.admits(at, page)) {
            start_inner(at);
            return {.discard = true, .known = completeness::proven};
        }
        step made = inner_.advance(at, page);
        if (planner_.moves_on(at, page, made))
            start_inner(at);
        return made;
    }

    void write(const position& at, request& into) const
        requires http_cursor<Inner>
    {
        inner_.write(at, into);
    }

    void read(const reply& answer, page_facts& facts) const {
        if constexpr (requires { inner_.read(answer, facts); })
            inner_.read(answer, facts);
    }

    std::optional<step> recover(position& at, const error_details& fault) {
        if constexpr (requires { inner_.recover(at, fault); })
            return inner_.recover(at, fault);
        else
            return std::nullopt;
    }

private:
    void start_inner(position& at) {
        if constexpr (requires { inner_.start(at); })
            inner_.start(at);
    }

    mutable Inner inner_; // Its `write` and `read` need not be const.
    detail::anchor_planner planner_;
};

} // namespace pagewalk
