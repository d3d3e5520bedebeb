// Defines what describe/check.hpp declares.

#include <pagewalk/describe/detail/check_bounds.hpp>
#include <pagewalk/describe/detail/check_ends.hpp>
#include <pagewalk/describe/detail/check_rows.hpp>
#include <pagewalk/describe/detail/sources.hpp>

#include <optional>

namespace pagewalk {
namespace detail::describing {

/// The list itself, or the one under its parent's first row. Nothing if the parent gives no row.
inline std::optional<http_source> source_to_check(const api_spec& all, const list_spec& list,
                                                  const options& settings) {
    if (list.parent.empty())
        return feed_of(all, list, {});
    const list_spec& parent = list_named(all, list.parent);
    const auto above = source_to_check(all, parent, settings);
    const sample got = above ? probe(*above, settings).fetch({.size = parent.cursor.size}) : sample();
    if (got.rows.empty())
        return std::nullopt;
    return feed_of(all, list, values_of(got.rows.front().json));
}

/// Each test relies on the claims before it, so it is left out if one of those has failed.
inline void check_all(survey& on) {
    if (!check_rows(on))
        return;
    const bool usable = key_fault(on, on.first).empty() && on.first.version_problem.empty();
    const bool paged = usable && !on.list.cursor.scroll;
    if (paged) {
        check_size(on);
        check_next(on);
        check_position(on);
    } else {
        on.untested("position", usable ? "every request moves a scroll on" : "rows cannot be told apart");
    }
    const bool walkable = paged && !on.failed("next") && !on.failed("position") && !on.failed("size");
    on.walked = walkable ? on.read_from(on.first) : reading{.pages = {on.first}};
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

} // namespace detail::describing

std::vector<finding> check(const description& described, std::string_view name, const options& settings) {
    using namespace detail::describing;
    const api_spec& all = *detail::access::state(described);
    const list_spec& list = list_named(all, name);
    std::optional<http_source> source;
    try {
        source = source_to_check(all, list, settings);
    } catch (const error& problem) {
        if (problem.kind() != error_kind::bad_row)
            throw;
        return {{"rows", verdict::fails, problem.what(), "endpoint"}};
    }
    if (!source)
        return {{"rows", verdict::untested, "its parent gives no row"}};
    survey on(list, *source, settings);
    check_all(on);
    if (list.listing && list.parent.empty()) {
        survey listed(*list.listing, feed_of(all, *list.listing, {}), settings);
        check_all(listed);
        for (finding& each : listed.findings) {
            each.text.insert(0, "in its listing, ");
            each.setting.insert(0, each.setting.empty() ? "" : "listing.");
            on.findings.push_back(std::move(each));
        }
    }
    return std::move(on.findings);
}

} // namespace pagewalk
