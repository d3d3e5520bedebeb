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
        proof_.start(at);
        planner_.start(at);
        detail::start_cursor(inner_, at);
    }

    step advance(position& at, const page_info& page) {
        detail::anchor_planner::require_versions(page);
        const position asked{.since = at.since};
        step made{.discard = true};
        const bool admitted = proof_.admits(asked, page);
        if (admitted)
            made = inner_.advance(at, page);
        proof_.seal(asked, page, made);
        if (admitted ? planner_.moves_on(at, page, made) : planner_.goes_back(at, !page.rows.empty()))
            detail::start_cursor(inner_, at);
        return made;
    }

    void write(const position& at, request& into)
        requires http_cursor<Inner>
    {
        inner_.write(at, into);
    }

    void read(const reply& answer, page_facts& facts) {
        if constexpr (requires { inner_.read(answer, facts); })
            inner_.read(answer, facts);
    }

    std::optional<step> recover(position& at, const error_details& fault) {
        const position asked{.since = at.since};
        auto made = detail::recover_cursor(inner_, at, fault);
        if (made)
            proof_.seal(asked, {}, *made);
        return made;
    }

private:
    friend detail::shipped_cursor<reanchor>;

    Inner inner_;
    detail::anchor_proof proof_;
    detail::anchor_planner planner_;
};

template <class Inner>
struct detail::shipped_cursor<reanchor<Inner>> {
    static const Inner& inner(const reanchor<Inner>& it) { return it.inner_; }
};

} // namespace pagewalk
