#pragma once

#include <pagewalk/describe/settings.hpp>
#include <pagewalk/http/quota_window.hpp>
#include <pagewalk/source/api.hpp>
#include <pagewalk/sync/tree.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk {

namespace detail::describing {
struct api_spec;
} // namespace detail::describing

/// An API and its lists, read at run time from JSON that holds the settings under their C++ names. The
/// pairings that do not compile in C++ are refused here too. Copies share their state, which never changes.
class description {
public:
    /// Sends nothing. Throws `error_kind::bad_setting`, whose `path` is the mistake's place in `json`.
    PAGEWALK_DECL description(std::string_view json, any_transport http,
                              const description_settings& settings = {});

    /// Of the lists, in the order that they are written.
    [[nodiscard]] PAGEWALK_DECL std::vector<std::string> names() const;

    /// The list whose every row has one such list; empty if there is none.
    [[nodiscard]] PAGEWALK_DECL std::string parent(std::string_view name) const;

    /// All lists, to sync, reconcile or poll. The views of child lists, and of those that take variables,
    /// show what was stored through this.
    [[nodiscard]] PAGEWALK_DECL tree<> lists() const;

    /// The list's changes if it has a policy, and else all of its rows.
    [[nodiscard]] PAGEWALK_DECL http_source source(std::string_view name) const;

    /// The same for a list that has a parent, under the row of that whose JSON is given.
    [[nodiscard]] PAGEWALK_DECL http_source source(std::string_view name, std::string_view parent_json) const;

    /// Any list's sources, one for each value of its `for_each`, under the JSON of each of its ancestors from
    /// the top down.
    [[nodiscard]] PAGEWALK_DECL std::vector<http_source>
    sources(std::string_view name, const std::vector<std::string_view>& ancestors = {}) const;

    /// The API's limits, which the sources already keep to.
    [[nodiscard]] PAGEWALK_DECL std::vector<quota_window> windows() const;

    /// A `SELECT` of the list's `columns` from a store's tables, to make a view of. Empty if it has none.
    [[nodiscard]] PAGEWALK_DECL std::string select(std::string_view name, sql_dialect dialect) const;

    /// A `SELECT` for a store's `count_misfits`: of each column, how many values that view shows as `NULL`
    /// because they do not fit its type. Empty if none can.
    [[nodiscard]] PAGEWALK_DECL std::string select_misfits(std::string_view name, sql_dialect dialect) const;

private:
    friend detail::access;

    std::shared_ptr<const detail::describing::api_spec> state_;
};

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/describe/detail/description.ipp>
#endif
