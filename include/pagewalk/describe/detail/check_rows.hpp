#pragma once

#include <pagewalk/describe/detail/survey.hpp>

#include <chrono>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The claims about rows: where they stand, their keys, their versions and their order.
namespace pagewalk::detail::describing {

/// Returns whether there are rows to test the other claims on.
inline bool check_rows(survey& on) {
    const sample& got = on.first;
    const endpoint& where = on.list.where;
    if (got.is_absent) {
        on.untested("rows", "the list is absent, so nothing else can be tested either");
        return false;
    }
    if (!got.refusal.empty()) {
        on.fails("rows", got.status / 100 == 2 ? "endpoint.decoder" : "endpoint.path", got.refusal);
        return false;
    }
    if (!got.rows_problem.empty()) {
        on.fails("rows", "endpoint.rows", got.rows_problem);
        return false;
    }
    // An array that is empty, or of plain values, may only stand beside the rows.
    const bool unlike_rows =
        got.rows.empty() || (!got.key_problem.empty() && !got.rows.front().json.starts_with('{'));
    const auto elsewhere = find_rows(got.document, {.each = where.each, .key = where.key});
    if ((unlike_rows || !got.key_problem.empty()) && elsewhere && *elsewhere != where.rows &&
        !elsewhere->starts_with(where.rows + '/') && !where.key.parts().empty() &&
        !is_scattered(
            {.rows = where.rows, .more_rows = where.more_rows, .removed_rows = where.removed_rows})) {
        on.fails("rows", "endpoint.rows",
                 cat({"no row with the key stands at \"", where.rows, "\", but some do at \"",
                      excerpt(*elsewhere), "\""}));
        return false;
    }
    if (got.rows.empty()) {
        on.untested("rows", "the first page is empty, so nothing else can be tested either");
        return false;
    }
    on.holds("rows", cat({got.rows.size(), " in the first page"}));
    return true;
}

/// A feed may tell of one row twice.
inline bool is_feed(const list_spec& list) {
    return list.where.partial || !list.where.removed_rows.empty() || list.policy.name == "sync_token" ||
           list.cursor.durable;
}

inline std::string key_fault(const survey& on, const sample& got) {
    if (!got.key_problem.empty() || !got.version_problem.empty())
        return got.key_problem;
    if (is_feed(on.list) || on.list.where.key.parts().empty())
        return {};
    std::set<std::string> keys;
    for (const seen_row& each : got.rows) {
        if (!keys.insert(each.key).second)
            return cat({"two rows of one page have the key \"", excerpt(each.key, 40), "\""});
    }
    return {};
}

/// A key in two pages may be one row that was edited in between, unless both pages still hold what they did.
inline std::string key_of_two_rows(survey& on, const std::vector<sample>& pages) {
    std::map<std::string_view, std::pair<const seen_row*, const sample*>> earlier;
    const auto still_holds = [&on](const sample& page, const seen_row& held) {
        const sample again = on.server.fetch(page.at);
        return again.find(held.key) != nullptr && again.find(held.key)->json == held.json;
    };
    for (const sample& got : pages) {
        for (const seen_row& each : got.rows) {
            const auto [row, page] = earlier.try_emplace(each.key, &each, &got).first->second;
            if (row->json != each.json)
                return still_holds(*page, *row) && still_holds(got, each) ? each.key : std::string();
        }
    }
    return {};
}

inline void check_key(survey& on, const std::vector<sample>& pages) {
    const std::vector<field>& parts = on.list.where.key.parts();
    if (parts.empty())
        return;
    for (const field& part : parts) {
        if (part.places() == on.list.versions.at.places() && on.list.versions.kind == version_kind::time) {
            on.fails("key", "endpoint.key", "the key holds the version, so every edit would make a new row");
            return;
        }
    }
    std::size_t count = 0;
    for (const sample& got : pages) {
        if (const std::string fault = key_fault(on, got); !fault.empty()) {
            on.fails("key", "endpoint.key", fault);
            return;
        }
        count += got.rows.size();
    }
    const std::string shared = is_feed(on.list) || on.failed("position") ? "" : key_of_two_rows(on, pages);
    if (shared.empty())
        on.holds("key", cat({"present and unique in the ", count, " rows read"}));
    else
        on.fails("key", "endpoint.key",
                 cat({"rows of two pages have the key \"", excerpt(shared, 40), "\""}));
}

inline void check_versions(survey& on, const std::vector<sample>& pages) {
    if (on.list.versions.kind == version_kind::none)
        return;
    version newest;
    for (const sample& got : pages) {
        if (!got.version_problem.empty()) {
            on.fails("version", "version", got.version_problem);
            return;
        }
        for (const seen_row& each : got.rows)
            newest = std::max(newest, each.version);
    }
    if (!newest) {
        on.untested("version", "no row that was read has one");
        return;
    }
    on.holds("version", cat({"the newest read is ", newest.to_string()}));
    const auto now = pages.back().facts.time;
    if (now && newest.kind() == version_kind::time && newest.time() > *now + std::chrono::minutes(10))
        on.note("a row is dated after the server's own clock; is the version's `zone` or `unit` right?");
}

inline void check_order(survey& on) {
    if (on.list.order == order::other)
        return;
    const bool rising = on.list.order == order::oldest_first;
    bool differ = false;
    for (const sample& got : on.walked.pages) {
        const seen_row* last = nullptr;
        for (const seen_row& each : got.rows) {
            if (!each.version)
                continue;
            if (last != nullptr && last->version != each.version &&
                (last->version < each.version) != rising) {
                on.fails("order", "version.order",
                         cat({row_name(each), " of ", each.version.to_string(), " follows ", row_name(*last),
                              " of ", last->version.to_string(), ", so the list is not ",
                              rising ? "oldest" : "newest",
                              " first; ask for that order in `endpoint.query`, or declare none"}));
                return;
            }
            differ = differ || (last != nullptr && last->version != each.version);
            last = &each;
        }
    }
    if (differ)
        on.holds("order", "every page that was read is sorted as declared");
    else
        on.untested("order", "the rows of each page share one version");
}

/// `again` is a later read of the first page. Only an edit between the two can show the claim to be true.
inline void check_stable_order(survey& on, const sample& again) {
    if (!on.list.where.stable_order)
        return;
    const seen_row* last = nullptr;
    bool edited = false;
    for (const seen_row& each : again.rows) {
        const seen_row* before = on.first.find(each.key);
        if (before == nullptr)
            continue;
        if (last != nullptr && before < last) {
            on.fails("stable_order", "endpoint.stable_order",
                     cat({row_name(each), " and ", row_name(*last), " have changed places"}));
            return;
        }
        last = before;
        edited = edited || before->version != each.version;
    }
    if (edited)
        on.holds("stable_order", "a row was edited meanwhile, and kept its place");
    else
        on.untested("stable_order", "no row of the first page was seen to be edited meanwhile");
}

/// Names the fields that differ between two reads of most rows, though their versions do not.
inline void note_restless_fields(survey& on, const sample& again) {
    std::size_t compared = 0;
    std::size_t differing = 0;
    std::set<std::string> places;
    for (const seen_row& each : again.rows) {
        const seen_row* before = on.first.find(each.key);
        if (before == nullptr || before->version != each.version)
            continue;
        ++compared;
        differing += before->json != each.json ? 1U : 0U;
        for (const leaf& value : before->json != each.json ? leaves_of(each.json) : std::vector<leaf>()) {
            if (find_value(before->json, value.pointer) != value.json)
                places.insert(value.pointer);
        }
    }
    std::string names;
    for (const std::string& place : places)
        names += cat({names.empty() ? "" : ", ", place});
    if (differing * 10 > compared * 9 && !names.empty())
        on.note(cat({"these fields differ on every read, so each read of a row counts as a change: ",
                     excerpt(names, 200)}));
}

} // namespace pagewalk::detail::describing
