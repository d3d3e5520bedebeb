#pragma once

#include "random_planner.hpp"
#include "table.hpp"

#include <pagewalk/pagewalk.hpp>

// How a user would describe such a server: with no word of its habits.
namespace hostile {

struct sources {
    pagewalk::http_source listing;
    pagewalk::http_source changes; ///< The listing again, where the rows have no version.
};

template <class Cursor, class Versions, class Policy>
sources versioned(const pagewalk::api& api, const habits& bent, const pagewalk::endpoint& where,
                  const Cursor& cursor, const Versions& versions, const Policy& policy) {
    const auto both = [&policy](const auto& list) { return sources{list, pagewalk::changes(list, policy)}; };
    if (bent.anchors())
        return both(api.list(where, pagewalk::reanchor(cursor), pagewalk::oldest_first(versions)));
    if (bent.sorting == sorting::oldest_first)
        return both(api.list(where, cursor, pagewalk::oldest_first(versions)));
    if (bent.sorting == sorting::newest_first)
        return both(api.list(where, cursor, pagewalk::newest_first(versions)));
    return both(api.list(where, cursor, versions));
}

template <class Cursor>
sources described(const pagewalk::api& api, const habits& bent, const pagewalk::endpoint& where,
                  const Cursor& cursor) {
    if (bent.is(stamping::none))
        return {api.list(where, cursor), api.list(where, cursor)};
    if (bent.counts) {
        // Nothing but the margin tells a counter's reader how late a change may show.
        const std::int64_t margin = (bent.commits_late ? 3 : 0) + (bent.is(replicas::lagging) ? 100 : 0);
        return versioned(api, bent, where, cursor, pagewalk::sequence("/v"),
                         pagewalk::highest_seen({.margin = margin}));
    }
    return versioned(api, bent, where, cursor, pagewalk::timestamp("/v", {.zone = std::chrono::minutes(0)}),
                     pagewalk::newest_seen());
}

inline sources describe(pagewalk::any_transport http, const habits& bent, const std::string& token) {
    const pagewalk::api api(std::move(http), {.base_url = "https://api.example",
                                              .auth = pagewalk::bearer(token)}); // In-process only.
    pagewalk::endpoint where{.rows = "/rows", .stable_order = bent.sorting == sorting::by_id};
    if (!bent.is(stamping::none)) {
        where.since = "since";
        where.until = bent.with_until || bent.declares_cap() ? "until" : "";
    }
    if (bent.is(capping::declared_span)) {
        where.cap.span = bent.longest_span();
        where.bounds.earliest = pagewalk::parse_instant("2031-03-04T12:00:00Z") - (6 * bent.longest_span());
    } else if (bent.declares_cap()) {
        where.cap.rows = bent.cap;
    }
    if (bent.is(signal::flag))
        where.more = "/more";
    else if (bent.is(signal::pages))
        where.pages = "/pages";
    else if (!bent.is(signal::none))
        where.total = "/total";

    const pagewalk::position_settings position{
        .size_param = "size",
        .size = bent.size,
        .size_echo = bent.is(sizing::cut_with_echo) ? "/size" : pagewalk::field()};
    const bool numbered = bent.paging == paging::page || bent.paging == paging::anchor_page;
    if (bent.plans_at_random)
        return described(api, bent, where, random_cursor(numbered, position));
    if (bent.by_position() && numbered)
        return described(api, bent, where, pagewalk::by_page(position));
    if (bent.by_position())
        return described(api, bent, where, pagewalk::by_offset(position));
    if (bent.by_link()) {
        return described(api, bent, where,
                         pagewalk::by_link({.next = "/next",
                                            .size_param = bent.paging == paging::bare_link ? "" : "size",
                                            .size = bent.size}));
    }
    if (bent.paging == paging::last_key)
        return described(api, bent, where,
                         pagewalk::by_last_key({.param = "token", .size_param = "size", .size = bent.size}));
    return described(
        api, bent, where,
        pagewalk::by_token({.next = "/next", .param = "token", .size_param = "size", .size = bent.size}));
}

} // namespace hostile
