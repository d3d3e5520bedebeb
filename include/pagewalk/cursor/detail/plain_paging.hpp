#pragma once

// Pages by position with no overlap: as set, or because the rows have no key.

#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/cursor/detail/page_size.hpp>
#include <pagewalk/proof/chain.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

namespace pagewalk::detail {

class plain_paging {
public:
    void start(const position& at) {
        *this = {};
        proof_.start(at, true);
    }

    PAGEWALK_NOINLINE step advance(position& at, page_info page) {
        std::uint64_t content = 0;
        for (const row_id& id : page.rows)
            content = id.content != 0 ? combine(content, fingerprint(id)) : 0;
        // Rows without a key may be equal, and so may pages.
        repeats_ = content != 0 && content == std::exchange(last_content_, content) ? repeats_ + 1 : 0;
        if (repeats_ > 2)
            fail(error_kind::broken_contract, {"the server ignores the position, and gives the same rows for "
                                               "each; check the cursor's `param`"});
        if (repeats_ > 0 && (proof_.is_short() || proof_.total_met()) && says_more(page) != true)
            return end_at(beyond::repeated);
        page.notes.token_always = true;
        page.next.reset();
        proof_.take_plain(at, page);
        if (!proof_.ended()) {
            at.offset += page.rows.empty() ? at.size : page.rows.size();
            ++at.page;
        }
        return {.last = proof_.ended(),
                .remaining = page.total ? *page.total - std::min(*page.total, at.offset) : page.remaining,
                .evidence = proof_.shown()};
    }

    step end_at(beyond what) {
        proof_.take_nothing(what);
        return {.last = true, .discard = true, .evidence = proof_.shown()};
    }

private:
    chain_proof proof_;
    std::uint64_t last_content_ = 0;
    unsigned repeats_ = 0;
};

} // namespace pagewalk::detail
