#pragma once

#include <pagewalk/describe/detail/survey.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

// The claims about paging: the size, `next` and the position. Pages of a few rows make a short list show
// them.
namespace pagewalk::detail::describing {

/// Sets `on.short_page` if the server heeds a small size.
inline void check_size(survey& on) {
    const std::size_t known = on.first.rows.size();
    if (!on.list.cursor.sized)
        return;
    if (known < 3) {
        on.untested("size", "the first page has too few rows");
        return;
    }
    const std::uint64_t few = std::clamp<std::uint64_t>(known / 3, 2, 5);
    sample got = on.server.fetch({.size = few});
    if (got.fault().empty() && got.rows.size() <= few) {
        on.holds("size", cat({"asked for ", few, " rows, and got ", got.rows.size()}));
        on.short_page = std::move(got);
        return;
    }
    bool heeded = known == on.list.cursor.size && got.rows.size() != known;
    for (const std::uint64_t size : {10U, 25U, 50U})
        heeded = heeded || (size != got.rows.size() && size < known &&
                            on.server.fetch({.size = size}).rows.size() == size);
    if (heeded)
        on.holds("size", cat({"some sizes are heeded, though ", few, " is not"}));
    else if (!got.fault().empty())
        on.untested("size", got.fault());
    else
        on.fails("size", on.cursor_setting("size_param"),
                 cat({"asked for ", few, " rows, and got ", got.rows.size()}));
}

/// Whether the list had rows after `on.short_page` both before and after that was read.
inline bool rows_follow_short_page(survey& on) {
    return !on.short_page.rows.empty() && on.server.fetch(on.top()).rows.size() > on.short_page.at.size;
}

inline void check_next(survey& on) {
    const paging kind = on.list.cursor.kind;
    const sample& got = on.short_page.rows.empty() ? on.first : on.short_page;
    const std::string setting =
        kind == paging::single ? "cursor" : on.cursor_setting(kind == paging::last_key ? "last" : "next");
    const std::string sign = sign_of_next(got);
    const bool signalled = got.facts.more == true || got.facts.remaining > 0U || got.facts.pages > 1U ||
                           got.facts.total > got.rows.size();
    if (!got.next_problem.empty()) {
        on.fails("next", on.by_position() ? on.cursor_setting("size_echo") : setting, got.next_problem);
    } else if (on.by_position()) {
        return;
    } else if (got.facts.next) {
        on.holds("next", "a page that more rows follow leads to them");
    } else if (!sign.empty() || signalled || rows_follow_short_page(on)) {
        on.fails("next", setting,
                 cat({"more rows follow the first ", got.rows.size(), ", but nothing leads to them",
                      sign.empty() ? "" : "; the reply has a next page at ", sign}));
    } else if (kind != paging::single) {
        on.untested("next", "the list seems to fit one page, and no smaller one can be asked for");
    }
    if (kind != paging::link || !got.facts.next)
        return;
    for (const name_value& moved : moved_by(*got.facts.next, got)) {
        if (is_plain_position(moved))
            on.note(cat(
                {"the link only holds a position in `", excerpt(moved.name),
                 "`, so a deletion can hide a row from it; by_page or by_offset would overlap the pages"}));
    }
}

/// Whether `one` begins `whole`, and `two` goes on where `one` ends.
inline bool pages_join(const sample& whole, const sample& one, const sample& two, bool repeats) {
    if (whole.rows.empty() || one.rows.empty() || two.rows.empty() ||
        whole.rows.front().key != one.rows.front().key)
        return false;
    const seen_row* edge = whole.find(one.rows.back().key);
    if (edge == nullptr || (!repeats && edge == &whole.rows.back()))
        return false;
    return edge[repeats ? 0 : 1].key == two.rows.front().key;
}

inline std::string why_pages_do_not_join(const survey& on, const sample& whole, const sample& one,
                                         const sample& two) {
    const paging kind = on.list.cursor.kind;
    if (!two.fault().empty())
        return cat({"the second page failed: ", two.fault()});
    if (!whole.rows.empty() && whole.rows.front().key != one.rows.front().key)
        return "the first page does not begin the list; do pages count from 0 (`from_zero`)?";
    if (two.rows.empty())
        return "the second page is empty, though more rows follow the first";
    if (two.rows.front().key == one.rows.front().key)
        return cat({"the second page is the first again, so the server ignores the position",
                    on.by_position() ? "" : ", or it is taken from the wrong field (`next`, `last`)"});
    if (two.rows.front().key == one.rows.back().key && kind == paging::last_key)
        return "the second page repeats the last row of the first; set `inclusive`";
    if (two.rows.front().key == one.rows.back().key && kind == paging::offset)
        return "the second page repeats the last row of the first; if offsets count from 1, spell them {+1}";
    return cat({"the second page does not go on where the first ends",
                on.by_position() ? "; is it a page number or an offset?" : ""});
}

inline void check_position(survey& on) {
    const cursor_spec& cursor = on.list.cursor;
    if (cursor.kind == paging::single)
        return;
    const std::uint64_t few = on.short_page.rows.empty() ? 0 : on.short_page.at.size;
    const position wide = few > 0 ? position{.size = (2 * few) + 1} : on.top();
    unsigned strikes = 0;
    sample before = on.server.fetch(wide);
    for (unsigned round = 0; round < 5 && !on.failed("next"); ++round) {
        const sample one = few > 0 ? on.server.fetch({.size = few}) : before;
        if (one.rows.empty() || (!on.by_position() && !one.facts.next))
            break;
        const sample two = on.server.fetch(on.after(one, few > 0 ? few : one.rows.size()));
        sample later = on.server.fetch(wide);
        const std::size_t again = std::min(shared_rows(two, one), shared_rows(two, later, one.rows.size()));
        const std::size_t allowed = cursor.repeats ? 1 : 0;
        if (few > 0
                ? pages_join(before, one, two, cursor.repeats) || pages_join(later, one, two, cursor.repeats)
                : two.rows.size() > allowed && again <= allowed) {
            on.holds("position", few > 0 ? "the second page goes on where the first ends"
                                         : "the second page brings other rows");
            return;
        }
        // Past its end, a list may give nothing, an error, or its only page again.
        const bool goes_on = few > 0 ? later.rows.size() > few
                                     : one.facts.more == true || one.facts.total > one.rows.size() ||
                                           !sign_of_next(one).empty();
        if (!goes_on)
            break;
        const bool quiet = keys_of(before) == keys_of(later);
        if ((quiet || !two.fault().empty() || again * 2 > two.rows.size() + allowed) && ++strikes == 3) {
            on.fails("position", on.cursor_setting(cursor.kind == paging::link ? "next" : "param"),
                     why_pages_do_not_join(on, later, one, two));
            return;
        }
        before = std::move(later);
    }
    on.untested("position", "no second page was seen, or the list moved under every try");
}

} // namespace pagewalk::detail::describing
