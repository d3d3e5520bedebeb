#pragma once

#include <pagewalk/describe/detail/check_paging.hpp>

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <utility>

// The claims about a list's end: its flags, its totals, and the mark for the next run.
namespace pagewalk::detail::describing {

/// Returns whether the declared signals could be read.
inline bool check_signals_present(survey& on) {
    const endpoint& where = on.list.where;
    const sample& got = on.first.signal_problem.empty() ? on.short_page : on.first;
    if (got.signal_problem.empty())
        return true;
    for (const auto& [name, signal] : {std::pair("total", &where.total),
                                       {"pages", &where.pages},
                                       {"remaining", &where.remaining},
                                       {"more", &where.more},
                                       {"last", &where.last.at}}) {
        if (*signal && signal->places().front() == got.signal_place) {
            on.fails(signal == &where.total || signal == &where.pages ? "total" : "more",
                     cat({"endpoint.", name}), got.signal_problem);
            return false;
        }
    }
    on.fails("more", "endpoint", got.signal_problem);
    return false;
}

inline void check_flags(survey& on) {
    const endpoint& where = on.list.where;
    if (!where.more && !where.last.at && !where.remaining)
        return;
    const char* flag = where.more ? "endpoint.more" : "endpoint.last";
    const std::string setting = where.more || where.last.at ? flag : "endpoint.remaining";
    const auto more = says_more(on.short_page.facts);
    const bool over = on.walked.ended && !on.walked.pages.empty();
    if (more == false && rows_follow_short_page(on))
        on.fails(
            "more", setting,
            cat({"it says that the list ends after ", on.short_page.rows.size(), " rows, and it does not"}));
    else if (over && on.walked.pages.back().rows.empty() && says_more(on.walked.pages.back().facts) == true &&
             !on.by_position() && !on.walked.pages.back().facts.next)
        on.fails("more", setting, "it still says that more rows follow when the list has ended");
    else if (more == true || says_more(on.first.facts) == true)
        on.holds("more", "it says that more rows follow when they do");
    else
        on.untested("more", "no page that more rows follow was seen to say so");
}

/// Whether two counts differ by more than the changes during a check can explain.
inline bool far_apart(std::uint64_t a, std::uint64_t b) {
    return std::max(a, b) - std::min(a, b) > 20 + (std::min(a, b) / 2);
}

inline void total_fails(survey& on, std::uint64_t total, std::string_view found) {
    on.fails("total", "endpoint.total", cat({"it says ", total, ", but the list ", found}));
}

/// Asks for the page that the total makes the last. That reply's own total is of the same moment as its rows.
inline void check_total_by_position(survey& on) {
    const std::uint64_t size = on.first.rows.size();
    std::uint64_t total = *on.first.facts.total;
    unsigned strikes = 0;
    for (unsigned round = 0; round < 5; ++round) {
        const std::uint64_t before = (std::max<std::uint64_t>(total, 1) - 1) / size;
        const sample last = on.server.fetch(survey::numbered(before, size));
        if (!last.refusal.empty() && last.status != 404 && last.status != 416) {
            on.untested("total", "the last page was refused");
            on.note(cat({"the server may have a cap on results (`cap.rows`): ", last.refusal}));
            return;
        }
        const std::uint64_t stated =
            last.facts.total ? *last.facts.total : on.server.fetch(on.top()).facts.total.value_or(total);
        const std::uint64_t end = (before * size) + last.rows.size();
        std::string found = last.rows.empty()
                                ? cat({"has no row ", end + 1, ", or a cap on results hides it"})
                                : cat({last.rows.size() == size ? "has at least " : "has ", end, " rows"});
        if (end == stated && !last.rows.empty()) {
            const sample past =
                last.rows.size() < size ? sample() : on.server.fetch(survey::numbered(before + 1, size));
            if (past.rows.empty() ||
                shared_rows(past, last) + shared_rows(past, on.first) >= past.rows.size()) {
                on.holds("total", cat({"the list ends at row ", end}));
                return;
            }
            if (past.facts.total > end)
                continue;
            found = cat({"has at least ", end + past.rows.size(), " rows"});
        }
        if ((stated == total || far_apart(end, stated)) && ++strikes == 3) {
            total_fails(on, stated, found);
            return;
        }
        total = stated;
    }
    on.untested("total", "the list's length changed under every try");
}

/// Counts the rows. A wrong count fails only if a second reading gives the very same rows, or it is far off.
inline void check_total_by_count(survey& on) {
    pages_read read = on.walked;
    // Larger pages may reach the end of a long list.
    if (!read.ended && on.list.cursor.sized && on.first.rows.size() == on.list.cursor.size) {
        sample large = on.server.fetch({.size = std::max<std::uint64_t>(on.list.cursor.size, 1000)});
        if (large.rows.size() > on.first.rows.size() && large.facts.total)
            read = on.read_from(std::move(large));
    }
    const std::set<std::string> counted = read.keys;
    for (unsigned round = 0; !read.pages.empty(); ++round) {
        const std::uint64_t total = read.pages.front().facts.total.value_or(0);
        const std::uint64_t count = read.keys.size();
        if (!read.ended && (count < total || !far_apart(count, total))) {
            on.untested("total", "the list is too long to count in a few requests");
            return;
        }
        sample top = on.server.fetch(read.pages.front().at);
        const std::uint64_t later = top.facts.total.value_or(total);
        if (read.ended && std::min(total, later) <= count && count <= std::max(total, later)) {
            on.holds("total", cat({"the list has ", count, " rows"}));
            return;
        }
        if (round == 1 && ((read.keys == counted && total == later) ||
                           (far_apart(count, total) && far_apart(count, later)))) {
            total_fails(on, total, cat({read.ended ? "has " : "has at least ", count, " rows"}));
            return;
        }
        read = round == 0 ? on.read_from(std::move(top)) : pages_read();
    }
    on.untested("total", "the list changed while its rows were counted");
}

inline void check_page_count(survey& on) {
    const auto count = static_cast<std::uint64_t>(std::count_if(
        on.walked.pages.begin(), on.walked.pages.end(), [](const sample& got) { return !got.rows.empty(); }));
    const std::uint64_t stated = *on.first.facts.pages;
    // A page more or less may have come or gone meanwhile, or be the last one again.
    if (count > stated + 2 || (on.walked.ended && stated > count + 2))
        on.fails("total", "endpoint.pages", cat({"it says ", stated, " pages, but ", count, " were read"}));
    else if (on.short_page.facts.pages <= 1U && on.short_page.facts.pages && rows_follow_short_page(on))
        on.fails("total", "endpoint.pages", "it says that there is one page when there are more");
    else if (!on.first.facts.total && on.walked.ended)
        on.holds("total", cat({"the list has about the ", stated, " pages that it says"}));
    else if (!on.first.facts.total)
        on.untested("total", "the list is too long to count in a few requests");
}

inline void check_total(survey& on) {
    if (!on.list.where.total && !on.list.where.pages)
        return;
    const std::uint64_t cap = on.list.where.cap.rows;
    const std::uint64_t stated =
        on.first.facts.total.value_or(on.first.facts.pages.value_or(0) * on.first.rows.size());
    if (cap > 0 && stated + on.first.rows.size() > cap) {
        on.untested("total", "the end of the list lies beyond `cap.rows`");
        return;
    }
    if (on.first.facts.pages)
        check_page_count(on);
    if (!on.first.facts.total) {
        if (on.list.where.total && !on.list.where.signals_optional)
            on.fails("total", "endpoint.total", "the reply lacks it");
        else if (!on.first.facts.pages)
            on.untested("total", "the reply has none");
    } else if (on.short_page.facts.total && *on.short_page.facts.total <= on.short_page.at.size &&
               rows_follow_short_page(on)) {
        total_fails(on, *on.short_page.facts.total, "has more rows; is it the page's length?");
    } else if (on.by_position()) {
        check_total_by_position(on);
    } else {
        check_total_by_count(on);
    }
}

/// For the policies whose mark the server gives.
inline void check_mark(survey& on) {
    const std::string& name = on.list.policy.name;
    if (name != "server_mark" && name != "sync_token")
        return;
    const std::string setting = cat({"policy.", name, ".at"});
    const bool at_the_end = name == "sync_token";
    const auto has_mark = [](const sample& got) { return got.facts.mark.has_value(); };
    if (!on.first.mark_problem.empty())
        on.fails("policy", setting, on.first.mark_problem);
    else if (has_mark(on.first) ||
             (at_the_end && std::any_of(on.walked.pages.begin(), on.walked.pages.end(), has_mark)))
        on.holds("policy", "the server says where the next run starts");
    else if (at_the_end && !on.walked.ended)
        on.untested("policy", "the last page, which has the token, was not reached");
    else
        on.fails("policy", setting, "the server does not say there where the next run starts");
}

} // namespace pagewalk::detail::describing
