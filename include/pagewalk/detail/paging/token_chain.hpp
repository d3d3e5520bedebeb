#pragma once

#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/detail/paging/fingerprint_set.hpp>
#include <pagewalk/detail/paging/page_size.hpp>
#include <pagewalk/http/reply.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pagewalk::detail {

/// A `next` that is there and empty states the end. One that is not there may only be misspelled.
inline void note_stated_end(const reply& answer, const field& next, page_facts& facts) {
    if (!facts.next && !says_more(facts) && answer.has(next))
        facts.more = false;
}

/// Follows tokens that the server hands out, decides where they end, and refuses to go round in circles.
class token_chain {
public:
    enum class ending : std::uint8_t {
        no_token,   ///< An empty page with a token goes on.
        empty_page, ///< There is always a token.
        same_token, ///< As `no_token`, but an empty page that gives back the token it was asked with ends
                    ///< too.
    };

    /// `sized`: the server is sent the size.
    token_chain(ending end, std::uint64_t size, bool sized) : ending_(end), size_(size), sized_(sized) {}

    void start(position& at) {
        at.size = size_;
        tokens_.clear();
        keys_.clear();
        // In a later run, a total may count the whole list and not what has changed.
        walk_ = {.steady = at.offset == 0 && !at.token && !at.mark};
    }

    PAGEWALK_NOINLINE step advance(position& at, const page_info& page) {
        const bool has_next = page.next && !page.next->empty();
        at.offset += page.rows.size();
        const std::uint64_t pages_read = at.page;
        const bool first = at.page == 1 && !at.token && !at.mark;
        const bool last = ends(at, page, has_next);
        if (!last && !has_next)
            fail(error_kind::bad_reply,
                 {"the reply says that more rows follow, but gives no token or link to them"});
        if (!last)
            refuse_loops(at, page);
        if (has_next)
            at.token = page.next;
        else
            at.offset -= page.rows.size();
        at.page += has_next ? 1 : 0;

        step made{.last = last, .remaining = page.remaining};
        if (last && walk_.steady && (walk_.total > walk_.rows - walk_.again || walk_.pages > pages_read)) {
            made.missing = true;
            made.known = completeness::unproven;
            made.reason = "the tokens ended before the list's total was reached";
        } else if (last && first && sized_ && page.rows.size() >= at.size && !says_more(page) &&
                   !page.total && !page.pages) {
            made.known = completeness::unproven;
            made.reason = "the only page is full and has no `next`; check where the reply gives it";
        } else if (page.total && !made.remaining) {
            made.remaining = *page.total > at.offset ? *page.total - at.offset : 0;
        }
        return made;
    }

    PAGEWALK_COLD std::optional<step> recover(position& at, const error_details& fault,
                                              std::string_view size_param) {
        if (!refuses_size(fault, size_param, at.size) ||
            (fault.kind != error_kind::page_size && walk_.rows > 0))
            return std::nullopt;
        at.size = size_ = smaller_size(at.size, fault);
        return step{.discard = true};
    }

private:
    struct walk_state {
        bool steady = true; // From the top, under totals that never changed.
        std::uint64_t rows = 0;
        std::uint64_t again = 0; // Rows whose key came before, as far as `keys_` remembers.
        std::uint64_t longest = 0;
        std::optional<std::uint64_t> total{};
        std::optional<std::uint64_t> pages{};
        std::uint64_t steps = 0;
        std::uint64_t landmark = 0;
        std::uint64_t content = 0;
        unsigned repeats = 0;
    };

    /// A total ends the walk before the token does only if it can be shown to be reached. When the list
    /// moves, the rows read say nothing of those that remain, so then an empty page must follow. A deletion
    /// and an insert leave the total as it was, so after the first page it ends only a short one.
    bool ends(const position& at, const page_info& page, bool has_next) {
        const bool may_be_last = walk_.rows == 0 || page.rows.size() < walk_.longest || page.next == at.token;
        walk_.longest = std::max<std::uint64_t>(walk_.longest, page.rows.size());
        walk_.rows += page.rows.size();
        walk_.total = walk_.total ? walk_.total : page.total;
        walk_.pages = walk_.pages ? walk_.pages : page.pages;
        walk_.steady = walk_.steady && (!page.total || page.total == walk_.total) &&
                       (!page.pages || page.pages == walk_.pages);
        if (walk_.steady && (walk_.total || walk_.pages))
            count_repeats(page);
        if (const auto more = says_more(page))
            return !*more;
        if (!has_next)
            return true;
        const bool reached = (walk_.total && at.offset >= page.total.value_or(*walk_.total)) ||
                             (walk_.pages && at.page >= page.pages.value_or(*walk_.pages));
        if (page.rows.empty())
            return reached || ending_ == ending::empty_page ||
                   (ending_ == ending::same_token && page.next == at.token);
        const bool distinct = walk_.again == 0 && walk_.rows <= keys_.room();
        return reached && may_be_last && walk_.steady && distinct && (page.total || page.pages);
    }

    void count_repeats(const page_info& page) {
        for (const row_id& id : page.rows) {
            const std::uint64_t key = hash_bytes(id.key);
            walk_.again += !id.key.empty() && keys_.contains(key) ? 1U : 0U;
            keys_.insert(key);
        }
    }

    void refuse_loops(const position& at, const page_info& page) {
        if (at.token)
            tokens_.insert(hash_bytes(*at.token));
        const std::uint64_t next = hash_bytes(page.next.value_or(""));
        if (tokens_.contains(next) || next == walk_.landmark)
            fail(error_kind::no_progress, {"the cursor loops: the server hands out a token that was followed "
                                           "before, and claims more rows"});
        // Finds a cycle that is longer than the set remembers (Brent's method).
        if (std::has_single_bit(++walk_.steps))
            walk_.landmark = next;

        if (page.rows.empty() || page.rows.front().key.empty())
            return;
        const std::uint64_t content = combine(fingerprint(page.rows.front()), fingerprint(page.rows.back()));
        walk_.repeats = content == walk_.content ? walk_.repeats + 1 : 0;
        walk_.content = content;
        if (walk_.repeats >= 5)
            fail(error_kind::broken_contract,
                 {"the server ignores the position: every token gives the same rows"});
    }

    ending ending_;
    std::uint64_t size_;
    bool sized_;
    fingerprint_set tokens_;
    fingerprint_set keys_;
    walk_state walk_;
};

} // namespace pagewalk::detail
