// Defines what describe/check.hpp declares.

#include <pagewalk/describe/detail/check_bounds.hpp>
#include <pagewalk/describe/detail/check_ends.hpp>
#include <pagewalk/describe/detail/check_rows.hpp>
#include <pagewalk/describe/detail/sources.hpp>

#include <algorithm>
#include <functional>

namespace pagewalk {
namespace detail::describing {

/// Calls `visit` with the JSON of a line of ancestors, from the top down, until that returns true. It tries
/// the first few rows of each, since most parents may have no children.
inline bool try_lines_above(const api_spec& all, const list_spec& list, const options& settings,
                            const std::function<bool(const std::vector<std::string_view>&)>& visit) {
    const list_spec* parent = parent_of(all, list);
    if (parent == nullptr)
        return visit({});
    constexpr std::size_t most_rows = 10;
    std::size_t left = 3 * most_rows;
    return try_lines_above(all, *parent, settings, [&](const std::vector<std::string_view>& above) {
        const ancestor_rows rows = rows_above(all, *parent, above);
        for (auto own = parent->for_each.begin(); own != parent->for_each.end() && left > 0; ++own) {
            const sample got =
                probe(feed_of(all, *parent, *parent, *own, values_from(*parent, rows)), settings)
                    .fetch({.size = parent->cursor.size});
            std::vector<std::string_view> line = above;
            line.emplace_back();
            for (std::size_t i = 0; i < std::min(got.rows.size(), most_rows) && left > 0; ++i, --left) {
                line.back() = got.rows[i].json;
                if (visit(line))
                    return true;
            }
        }
        return false;
    });
}

/// Each test relies on the claims before it, so it is left out if one of those has failed.
inline void check_all(survey& on) {
    if (!check_rows(on))
        return;
    const bool usable = key_fault(on, on.first).empty() && on.first.version_problem.empty();
    const bool is_grouped = has_wildcard(on.list.where.rows); // A page's size is then not that of its rows.
    const bool paged = usable && !on.list.cursor.scroll && !is_grouped;
    if (paged) {
        check_size(on);
        check_next(on);
        check_position(on);
    } else {
        const char* why = is_grouped ? "the server pages by groups" : "every request moves a scroll on";
        on.untested("position", usable ? why : "rows cannot be told apart");
    }
    const bool walkable = paged && !on.failed("next") && !on.failed("position") && !on.failed("size");
    on.walked = walkable ? on.read_from(on.first) : pages_read{.pages = {on.first}};
    check_key(on, on.walked.pages);
    check_versions(on, on.walked.pages);
    check_order(on);
    if (check_signals_present(on) && walkable) {
        check_flags(on);
        if (!on.failed("more") && !on.failed("key"))
            check_total(on);
    }
    check_mark(on);
    if (!paged || on.failed("key") || on.failed("version") || on.failed("position"))
        return;
    check_bound(on, true);
    check_bound(on, false);

    const sample again = on.server.fetch(on.top());
    check_stable_order(on, again);
    note_restless_fields(on, again);
    const std::size_t size = on.first.rows.size();
    if (on.list.cursor.sized && size < on.list.cursor.size && on.walked.pages.size() > 1 &&
        on.walked.keys.size() > size + (size / 10))
        on.note(cat({"a page of ", on.list.cursor.size, " rows is cut to ", size}));
    if (!on.first.facts.time)
        on.note("the server sends no Date, so a watermark can only stay behind the newest row");
}

/// Columns that take an ancestor's value show only NULL if that has no such member.
inline void check_ancestor_columns(survey& on, const ancestor_rows& rows) {
    for (const column& each : on.list.columns) {
        if (!each.of.empty() && each.variable.empty() && find_value(rows(each.of), each.at).empty())
            on.note(cat({"the column \"", each.name, "\" is NULL here: the row of \"", each.of,
                         "\" has nothing at ", each.at}));
    }
}

/// One of the list's `for_each`, under the first ancestors whose list has rows.
inline std::vector<finding> check_stream(const api_spec& all, const list_spec& list,
                                         const variable_values& own, const options& settings) {
    std::vector<finding> found{{"rows", verdict::untested, "its parent gives no row"}};
    const auto visit = [&](const std::vector<std::string_view>& above) {
        const ancestor_rows rows = rows_above(all, list, above);
        survey on(list, feed_of(all, list, list, own, values_from(list, rows)), settings);
        check_all(on);
        check_ancestor_columns(on, rows);
        found = std::move(on.findings);
        if (found.front().verdict == verdict::untested)
            return false;
        if (list.listing) {
            survey listed(*list.listing, feed_of(all, list, *list.listing, own, values_from(list, rows)),
                          settings);
            check_all(listed);
            for (finding& each : listed.findings) {
                each.text.insert(0, "in its listing, ");
                each.setting.insert(0, each.setting.empty() ? "" : "listing.");
                found.push_back(std::move(each));
            }
        }
        return true;
    };
    try {
        try_lines_above(all, list, settings, visit);
    } catch (const error& problem) {
        if (problem.kind() != error_kind::bad_row)
            throw;
        return {{"rows", verdict::fails, problem.what(), "endpoint"}};
    }
    return found;
}

} // namespace detail::describing

std::vector<finding> check(const description& described, std::string_view name, const options& settings) {
    using namespace detail::describing;
    const api_spec& all = *detail::access::state(described);
    const list_spec& list = list_named(all, name);
    constexpr std::size_t most_values = 10;
    std::vector<finding> found;
    for (std::size_t i = 0; i < std::min(list.for_each.size(), most_values); ++i) {
        for (finding& each : check_stream(all, list, list.for_each[i], settings)) {
            if (list.for_each.size() > 1)
                each.text.insert(0, detail::cat({"for ", variables_of(all, list, list.for_each[i]), ", "}));
            found.push_back(std::move(each));
        }
    }
    if (all.signs_in && std::any_of(found.begin(), found.end(),
                                    [](const finding& each) { return each.verdict == verdict::holds; }))
        found.push_back({"auth", verdict::holds, "signing in gave a token that the server takes"});
    return found;
}

} // namespace pagewalk
