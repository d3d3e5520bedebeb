#pragma once

#include <pagewalk/views/detail/walk_view.hpp>

#include <concepts>
#include <cstddef>
#include <optional>
#include <utility>

namespace pagewalk {

/// The range that `batches` returns.
template <std::movable Row = row>
class batch_view : public detail::walk_view<batch_view<Row>, Row> {
public:
    using value_type = batch<Row>;

    explicit batch_view(any_source<Row> source, std::optional<checkpoint> saved = {}, options settings = {})
        : base(std::move(source),
               {.options = std::move(settings), .as_batches = true, .saved = std::move(saved)}) {}

private:
    using base = detail::walk_view<batch_view, Row>;
    friend base;

    static std::size_t measure(const batch<Row>& page) { return page.empty() ? 0 : 1; }
    static batch<Row>& read(detail::view_state<Row>& walk) { return walk.current; }
};

/// The changes since `saved`, for your own storage, without repeats within the walk. Across runs it is
/// at-least-once: the margin is read again. A batch is overwritten by the next unless you move it out.
/// Stop at the first batch that you cannot apply, since any later checkpoint would pass its rows.
template <page_source Source>
[[nodiscard]] batch_view<detail::row_of<Source>>
batches(Source&& source, std::optional<checkpoint> saved = {}, options settings = {}) {
    return batch_view<detail::row_of<Source>>(detail::erased(std::forward<Source>(source)), std::move(saved),
                                              std::move(settings));
}

} // namespace pagewalk
