#pragma once

// Decides whether a window that has joined the stretch ends the list. One sign is never enough, unless it is
// the server's own flag: pages are short where rows are filtered after paging, and totals are capped, cached
// or estimated.

#include <pagewalk/core/detail/rules.hpp>

#include <cstdint>
#include <optional>

namespace pagewalk::detail {

/// What a total, or a count of pages, says of a window.
enum class count_says : std::uint8_t { nothing, more, met };

/// What came of the request for the page after a window.
enum class page_beyond : std::uint8_t { not_asked, empty, refused, repeated };

struct end_evidence {
    std::optional<bool> more{}; ///< The server's flag, or its count of remaining rows.
    count_says count = count_says::nothing;
    bool is_short = false;     ///< It has fewer rows than the server would have given.
    bool mostly_empty = false; ///< It has at most half as many.
    bool hides_rows = false;   ///< An earlier short page was not the last, so shortness means little.
    bool adds_nothing = false; ///< It ends on the row that the window before it did.
    bool follows_sign = false; ///< That window was short or met the total, and this one reaches further.
    page_beyond beyond = page_beyond::not_asked;
    bool read_after = false; ///< It was read after the page beyond, so no row slid back into it unseen.
    bool whole_list = false; ///< It begins the list, and was the same before and after that.
};

enum class ending : std::uint8_t {
    open,       ///< Ask on.
    confirmed,  ///< Two signs agree.
    unproven,   ///< They do, but rows that slid back and forth between three requests would not show.
    unexplained ///< The page beyond is refused or repeated, and nothing else says that the list ends.
};

inline ending judge(const end_evidence& seen) {
    const bool met = seen.count == count_says::met;
    if (seen.more == false || (seen.is_short && !applies(rule::short_page_alone)) ||
        (met && !applies(rule::total_alone)) ||
        (seen.beyond == page_beyond::refused && !applies(rule::refusal_alone)))
        return ending::confirmed;
    const bool more = seen.more == true || seen.count == count_says::more;
    // Filtering explains a short page, but is taken not to hide half of one unless it has shown itself.
    const bool surely_short = seen.mostly_empty && !seen.hides_rows && !more;

    if (seen.beyond == page_beyond::not_asked) {
        const bool agree = (seen.is_short && met && !seen.hides_rows && !more) ||
                           (surely_short && seen.follows_sign && seen.adds_nothing);
        return agree ? ending::confirmed : ending::open;
    }
    if (surely_short)
        return ending::confirmed;
    if (!seen.read_after || !(seen.adds_nothing || seen.mostly_empty))
        return ending::open;
    // Where only a total says more, the count of rows tells. But a lone page may be all that the server
    // gives.
    const bool contradicted = seen.more == true || (more && seen.whole_list);
    if (seen.beyond != page_beyond::empty && (contradicted || !(seen.is_short || met)))
        return ending::unexplained;
    return seen.is_short || seen.whole_list ? ending::confirmed : ending::unproven;
}

} // namespace pagewalk::detail
