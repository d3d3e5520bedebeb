#pragma once

// The rules of evidence by name. Each place that enforces one asks `applies`, which is always true in a
// program. The simulation defines PAGEWALK_WAIVABLE_RULES to show that rows are lost without each.

#include <cstdint>

namespace pagewalk::detail {

enum class rule : std::uint8_t {
    shared_row,        ///< A window counts only if it shares a row with those before it.
    unmoved_row,       ///< That row must be unchanged, not only of the same key and version...
    settled_row,       ///< ...and not so recent that an index may show it in its old place.
    anchor_shares_row, ///< A page from a new anchor obeys the same proof.
    bridge,            ///< An edge with no overlap counts only if the page before it still ends on its row.
    hidden_position,   ///< A token or link that holds a position is not followed on trust.
    sign_of_more,      ///< A token or link is followed whatever the total says.
    short_page_alone,  ///< A short page is no end without a second sign...
    total_alone,       ///< ...nor is a total that is met...
    nothing_alone,     ///< ...nor is an empty, refused or repeated page.
    test_chain,        ///< A chain that may be misdescribed or cut is tested with another size.
    test_cap,          ///< A length that may be a cap is tested with a narrower query.
    count_rows,        ///< The rows read are held against the total.
    heed_age,          ///< A reply from a cache is as old as it says.
    doubt_holds_mark,  ///< A checkpoint passes a doubt only after a second walk.
    test_since,        ///< The `since` filter is tested before a checkpoint relies on it.
    test_until,        ///< So is `until`, before slices do.
    test_access,       ///< So is the list itself, under another credential.
    settled_mark,      ///< A mark in mid-walk lies before every row that may be stale or rounded.
    server_clock,      ///< The client's clock may only lower a watermark.
    later_read_wins,   ///< A reply that waited does not replace a later read.
    complete_listing,  ///< Only a complete listing is a witness to a removal...
    two_witnesses,     ///< ...and a second one is needed.
    none,
};

#ifdef PAGEWALK_WAIVABLE_RULES
inline rule waived_rule = rule::none;

inline bool applies(rule which) {
    return which != waived_rule;
}
#else
constexpr bool applies(rule /*which*/) {
    return true;
}
#endif

} // namespace pagewalk::detail
