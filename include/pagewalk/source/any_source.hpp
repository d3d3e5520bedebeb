#pragma once

#include <pagewalk/core/batch.hpp>
#include <pagewalk/source/detail/walk_plan.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <utility>

namespace pagewalk {

namespace detail {

class dispatcher;

/// One walk. Neither member is called after the last page, or after one has thrown.
template <class Row>
struct walker {
    virtual ~walker() = default;
    /// Fills `into` with the next page to hand over, reusing its memory.
    virtual void next(batch<Row>& into) = 0;
    /// The same if it can be done without waiting for `via`. A walk that makes no use of one blocks.
    virtual bool poll(batch<Row>& into, dispatcher& via) = 0;
};

template <class Row>
struct source_parts {
    std::shared_ptr<const walk_plan> plan;
    std::function<std::unique_ptr<walker<Row>>(std::shared_ptr<const walk_plan>, walk_request)> open;
    std::shared_ptr<const source_parts> listing{}; ///< What `reconcile` lists in place of this source.
};

/// Gives an error a report. Follow it with `throw;`, which keeps the error's class.
PAGEWALK_COLD inline void attach_report(error& caught, const report& counts) {
    error_details details = caught.details();
    details.report = counts;
    amend(caught, std::move(details));
}

} // namespace detail

/// Any source of `Row`s, for connectors that are chosen at run time. Every source converts to it, and a plain
/// function once `source` has wrapped it. Copies share their settings, and each walk of one starts afresh.
template <std::movable Row = row>
class any_source {
public:
    using row_type = Row;

    [[nodiscard]] const stream_id& stream() const { return state_.plan->stream; }

    void begin() const = delete; // A source is no range: loop over rows(source).
    void end() const = delete;

protected:
    explicit any_source(detail::source_parts<Row> given) : state_(std::move(given)) {}

private:
    friend detail::access;

    detail::source_parts<Row> state_;
};

namespace detail {

template <class Row>
auto& parts_of(any_source<Row>& source) {
    return access::state(source);
}

template <class Row>
const auto& parts_of(const any_source<Row>& source) {
    return access::state(source);
}

template <class Row>
std::unique_ptr<walker<Row>> open(const any_source<Row>& source, walk_request wanted) {
    return detail::parts_of(source).open(detail::parts_of(source).plan, std::move(wanted));
}

/// A source whose type still says what it promises, so that `changes` can check a policy against it.
template <class Erased, source_traits Traits>
class listing : public Erased {
public:
    using erased_type = Erased;
    static constexpr source_traits traits = Traits;

    explicit listing(Erased source) : Erased(std::move(source)) {}
};

template <class Cursor, order Order>
constexpr void require_suitable_cursor() {
    static_assert(suits_order<Cursor, Order>,
                  "pagewalk: this cursor would skip rows on a list in this order. reanchor needs one that is "
                  "declared oldest first");
}

} // namespace detail
} // namespace pagewalk
