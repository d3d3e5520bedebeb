#pragma once

#include <pagewalk/views/detail/walk_view.hpp>

#include <concepts>
#include <cstddef>
#include <span>
#include <utility>

namespace pagewalk {

/// The range that `pages` returns.
template <std::movable Row = row>
class page_view : public detail::walk_view<page_view<Row>, Row> {
public:
    using value_type = std::span<detail::element<Row>>;

    explicit page_view(any_source<Row> source, options settings = {})
        : base(std::move(source), {.options = std::move(settings)}) {}

    /// For `options::from`: a walk from here gives every page that `++` has not passed.
    [[nodiscard]] pagewalk::position position() const {
        const auto& walk = this->walk();
        return walk.index < walk.size ? detail::access::state(walk.current).before : walk.resume;
    }

    /// What the last page read says of the list, such as its total.
    [[nodiscard]] const page_facts& facts() const {
        return detail::access::state(this->walk().current).facts;
    }

private:
    using base = detail::walk_view<page_view, Row>;
    friend base;

    static std::size_t measure(const batch<Row>& page) { return page.upserts().empty() ? 0 : 1; }
    static value_type read(detail::view_state<Row>& walk) { return walk.current.upserts(); }
};

/// The source's rows, a span for each page that has any. A span is valid until the next page is read.
template <page_source Source>
[[nodiscard]] page_view<detail::row_of<Source>> pages(Source&& source, options settings = {}) {
    return page_view<detail::row_of<Source>>(detail::erased(std::forward<Source>(source)),
                                             std::move(settings));
}

} // namespace pagewalk
