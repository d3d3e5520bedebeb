#pragma once

#include <pagewalk/source/detail/passed_rows.hpp>
#include <pagewalk/views/detail/walk_view.hpp>

#include <concepts>
#include <cstddef>
#include <span>
#include <utility>

namespace pagewalk {

/// The range that `rows` returns.
template <std::movable Row = row>
class row_view : public detail::walk_view<row_view<Row>, Row> {
public:
    using value_type = Row;

    explicit row_view(any_source<Row> source, const options& settings = {});

    /// For `options::from`: a walk from here gives every row that `++` has not passed. If the list has
    /// changed meanwhile, it may repeat some that it has.
    [[nodiscard]] pagewalk::position position() const {
        const auto& walk = this->walk();
        if (walk.index >= walk.size)
            return walk.resume;
        const detail::batch_state& page = detail::access::state(walk.current);
        pagewalk::position at = page.before;
        detail::note_passed(at.notes, std::span(page.bytes->ids).first(page.kept[walk.index]));
        return at;
    }

private:
    using base = detail::walk_view<row_view, Row>;
    friend base;

    static std::size_t measure(const batch<Row>& page) { return page.upserts().size(); }
    static detail::element<Row>& read(detail::view_state<Row>& walk) {
        return detail::access::rows(walk.current)[walk.index];
    }
};

// Outside the class, so that the compiled mode need not instantiate it.
template <std::movable Row>
row_view<Row>::row_view(any_source<Row> source, const options& settings)
    : base(std::move(source), {.options = settings}) {}

/// The source's rows, across pages, one page in memory. Nothing is fetched until they are read. A row is
/// valid until the range moves to the next page. Tombstones and patches are among them: see `row::change`.
template <page_source Source>
[[nodiscard]] row_view<detail::row_of<Source>> rows(Source&& source, const options& settings = {}) {
    return row_view<detail::row_of<Source>>(detail::erased(std::forward<Source>(source)), settings);
}

} // namespace pagewalk
