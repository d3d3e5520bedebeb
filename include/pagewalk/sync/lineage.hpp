#pragma once

#include <pagewalk/json/row.hpp>

#include <concepts>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

namespace pagewalk {

namespace detail {

/// A copy of a parent, for the lists below its children. Rows that only move are not kept.
template <class Row>
struct ancestor {
    ancestor(std::string_view name, const Row& parent, std::shared_ptr<const ancestor> rest)
        : list(name), above(std::move(rest)) {
        if constexpr (std::same_as<Row, row>)
            kept.emplace(parent.own());
        else if constexpr (std::copy_constructible<Row>)
            kept.emplace(parent);
    }

    std::string_view list; ///< The tree holds the text.
    std::optional<std::conditional_t<std::same_as<Row, row>, owned_row, Row>> kept;
    std::shared_ptr<const ancestor> above;
};

} // namespace detail

/// The rows that a child list stands under. It is valid during the call only.
template <std::movable Row = row>
class lineage {
public:
    [[nodiscard]] const Row& parent() const { return *parent_; }

    /// The row of the list of this name: the parent, or any ancestor.
    [[nodiscard]] const Row& of(std::string_view list) const {
        if (list == list_)
            return *parent_;
        for (const detail::ancestor<Row>* each = above_; each != nullptr; each = each->above.get()) {
            if (each->list == list && each->kept)
                return *each->kept;
        }
        detail::fail(error_kind::bad_setting,
                     {"no list \"", list, "\" of rows that can be copied stands above this one"});
    }

private:
    friend detail::access;

    lineage(std::string_view list, const Row& parent, const detail::ancestor<Row>* above)
        : list_(list), parent_(&parent), above_(above) {}

    std::string_view list_;
    const Row* parent_;
    const detail::ancestor<Row>* above_;
};

} // namespace pagewalk
