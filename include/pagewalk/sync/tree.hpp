#pragma once

#include <pagewalk/source/page_source.hpp>
#include <pagewalk/store/detail/store_checks.hpp>
#include <pagewalk/sync/detail/tree_job.hpp>
#include <pagewalk/sync/lineage.hpp>
#include <pagewalk/sync/tree_report.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace pagewalk {

namespace detail {

template <class Source, class Row>
concept source_of_rows = page_source<Source> && std::same_as<row_of<Source>, Row>;

/// Gives the source of a list of `Row`s, from what stands `Above` it.
template <class Function, class Above, class Row>
concept gives_list = std::invocable<Function&, const Above&> &&
                     source_of_rows<std::invoke_result_t<Function&, const Above&>, Row>;

template <class Source>
auto parts_from(Source&& given) {
    const auto source = detail::erased(std::forward<Source>(given));
    return detail::parts_of(source);
}

} // namespace detail

/// Named lists, of which some have one stream for each row of another. A store knows a list by its name.
///
/// A list may be added several times, each with other `variables`: a text that tells its streams apart.
template <std::movable Row = row>
class tree {
public:
    template <detail::source_of_rows<Row> Source>
    tree& add(const std::string& name, Source&& source, std::string variables = {}) {
        state_.add(name, std::nullopt,
                   {std::move(variables), detail::parts_from(std::forward<Source>(source))});
        return *this;
    }

    /// `list` is given the `lineage` of each row of `parent`, and returns that row's own source.
    template <detail::gives_list<lineage<Row>, Row> Function>
    tree& add_under(std::string_view parent, const std::string& name, Function list,
                    std::string variables = {}) {
        const auto under = [held = std::make_shared<Function>(std::move(list))](const lineage<Row>& above) {
            return detail::parts_from(std::invoke(*held, above));
        };
        state_.add(name, state_.place_of(parent), {std::move(variables), {}, under});
        return *this;
    }

    /// A copy that reads only this list and its ancestors. A parent that it removes still takes all with it.
    [[nodiscard]] tree only(std::string_view name) const {
        tree made = *this;
        auto& lists = made.state_.lists;
        for (detail::tree_list<Row>& each : lists)
            each.wanted = false;
        for (std::optional<std::size_t> place = state_.place_of(name); place; place = lists[*place].parent)
            lists[*place].wanted = true;
        return made;
    }

private:
    friend detail::access;

    detail::tree_plan<Row> state_;
};

namespace detail {

template <class Row, class Store>
tree_report keep_or_throw(const tree<Row>& lists, Store& target,
                          const std::optional<reconcile_settings>& wanted, const options& settings) {
    const tree_plan<Row>& plan = access::state(lists);
    tree_report done = detail::keep_tree(plan, plan.roots(), target, wanted, settings);
    if (const stream_failure* failed = detail::first_failure(done)) {
        error_details first = failed->problem.details();
        first.report = done.walk;
        throw tree_error(std::move(first), std::move(done));
    }
    return done;
}

} // namespace detail

/// Syncs every list, with `options::concurrency` requests in flight across all of them. If streams fail, the
/// others are still kept, and then it throws `tree_error`. A parent that is removed takes all below it along.
template <std::movable Row, store<Row> Store>
tree_report sync(const tree<Row>& lists, Store&& target, const options& settings = {}) {
    return detail::keep_or_throw(lists, target, std::nullopt, settings);
}

/// The same for `reconcile`. The removable share is that of all streams of a list together.
template <std::movable Row, auditable_store<Row> Store>
tree_report reconcile(const tree<Row>& lists, Store&& target, const reconcile_settings& wanted = {},
                      const options& settings = {}) {
    return detail::keep_or_throw(lists, target, wanted, settings);
}

} // namespace pagewalk
