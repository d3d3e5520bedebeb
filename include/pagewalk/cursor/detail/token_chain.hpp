#pragma once

// Follows the tokens or links that a server hands out, and refuses to go round in circles. `chain_proof` says
// where they end.

#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/cursor/detail/page_size.hpp>
#include <pagewalk/proof/chain.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk::detail {

/// Pages that mostly repeat the one before come from a token that the server takes for something else.
class repeat_guard {
public:
    /// Returns whether this page ends on the row that the one before did.
    PAGEWALK_NOINLINE bool note(std::span<const row_id> rows) {
        if (rows.empty() || rows.back().key.empty())
            return false;
        std::size_t repeated = rows.size();
        while (repeated * 2 > rows.size() &&
               (digest(rows[repeated - 1]) != digest_ || rows[repeated - 1].key != key_))
            --repeated;
        pages_ = repeated * 2 > rows.size() ? pages_ + 1 : 0;
        key_ = rows.back().key;
        digest_ = digest(rows.back());
        if (pages_ >= 5)
            fail_repeats();
        return repeated == rows.size();
    }

    /// Call it at what looks like the end.
    void require_no_repeats() const {
        if (pages_ >= 2)
            fail_repeats();
    }

private:
    [[noreturn]] static void fail_repeats() {
        fail(error_kind::broken_contract,
             {"the server ignores the position, or takes the token for another: each page "
              "mostly repeats the one before. Check the cursor's `next` and `param`"});
    }

    std::string key_;
    std::uint64_t digest_ = 0;
    unsigned pages_ = 0;
};

class token_chain {
public:
    enum class ending : std::uint8_t {
        no_token,   ///< An empty page with a token goes on.
        empty_page, ///< There is always a token.
        same_token, ///< As `no_token`, but an empty page that gives back its own token ends too.
        scroll,     ///< As `empty_page`, but one token may serve for every page.
    };

    /// `sized`: the server is sent the size. `lasting`: a token is a key or is durable, so it can be sent
    /// again.
    token_chain(ending end, std::uint64_t size, bool sized, bool lasting)
        : ending_(end), size_(size), sized_(sized), lasting_(lasting) {}

    void start(position& at) {
        at.size = at.token && at.size > 0 ? std::min(at.size, size_) : size_;
        proof_.start(at, sized_);
        walk_ = {};
    }

    PAGEWALK_NOINLINE step advance(position& at, const page_info& given) {
        page_info page = given;
        if (page.next && page.next->empty())
            page.next.reset();
        if (proof_.owes_test())
            return test(at, &page);
        if (says_more(page) == true && !page.next)
            fail(error_kind::bad_reply,
                 {"the reply says that more rows follow, but gives no token or link to them"});
        page.notes.token_always = ending_ == ending::empty_page || ending_ == ending::scroll;
        if (!says_more(page) && (page.notes.token_always ? !page.next
                                                         : ending_ == ending::same_token &&
                                                               page.rows.empty() && page.next == at.token))
            page.more = false;

        if (asks_again(at, page)) {
            proof_.take_early(at, page);
            return {.discard = true, .evidence = proof_.shown()};
        }

        // Past the end, a server may give a page again, or empty ones, without end. Inserts repeat a page
        // too.
        const bool repeats = walk_.repeats.note(page.rows);
        const bool is_idle = proof_.total_met() && !says_more(page) && page.next &&
                             (repeats || (page.rows.empty() && !page.notes.token_always));
        walk_.idle_pages = is_idle ? walk_.idle_pages + 1 : 0;
        if (walk_.idle_pages >= (repeats ? 4U : 10U)) {
            proof_.take_nothing(beyond::repeated);
            if (proof_.ended())
                return {.last = true, .discard = true, .evidence = proof_.shown()};
        }

        is_idle&& repeats ? proof_.pass(at, page) : proof_.take(at, page);
        if (!proof_.ended() && page.next && loops(at, *page.next)) {
            proof_.take_nothing(beyond::repeated);
            if (!proof_.ended())
                fail(error_kind::no_progress, {"the cursor loops: the server hands out a token that was "
                                               "followed before, and claims more rows"});
        }
        if (page.next) {
            at.token = std::move(page.next);
            at.offset += page.rows.size();
            ++at.page;
        }
        if (proof_.owes_test())
            return begin_test(at);
        if (proof_.ended() && !is_idle)
            walk_.repeats.require_no_repeats();
        const bool total_holds = page.total > at.offset && !page.remaining;
        const auto remaining = total_holds ? *page.total - at.offset : page.remaining;
        return {
            .last = proof_.ended(), .remaining = proof_.ended() ? 0 : remaining, .evidence = proof_.shown()};
    }

    PAGEWALK_COLD std::optional<step> recover(position& at, const error_details& fault,
                                              std::string_view size_param) {
        if (proof_.owes_test() && is_refusal(fault))
            return test(at, nullptr);
        if (refuses_size(fault, size_param, at.size) &&
            (fault.kind == error_kind::page_size || proof_.rows() == 0)) {
            at.size = size_ = smaller_size(at.size, fault);
            return step{.discard = true, .evidence = proof_.shown()};
        }
        const bool may_be_end = kind_of_refusal(fault) == beyond::absent || ending_ == ending::empty_page;
        if (is_refusal(fault) && may_be_end && !looks_like_page_size(proof_.rows()))
            proof_.take_nothing(kind_of_refusal(fault));
        return proof_.ended() ? std::optional(step{.last = true, .discard = true, .evidence = proof_.shown()})
                              : std::nullopt;
    }

    [[nodiscard]] evidence shown() const { return proof_.shown(); }
    [[nodiscard]] bool is_testing() const { return proof_.owes_test(); }

private:
    struct walk_state {
        repeat_guard repeats{};
        hash_set tokens{};
        std::uint64_t steps = 0;
        std::uint64_t landmark = 0;
        std::uint64_t idle_pages = 0;  // In a row, since the total was met.
        std::uint64_t short_pages = 0; // In a row. At so many...
        std::uint64_t next_watch = 16; // ...the end may be growing.
        unsigned readings = 0;         // Of the page that is watched for that.
        std::uint64_t end_offset = 0;  // Where the first reading stopped, during a test.
        std::uint64_t end_page = 1;
        std::optional<std::string> end_token{};
    };

    /// While a row is added before each request, no page is empty. A function may give its next page whatever
    /// it is asked, and so is not asked again.
    bool asks_again(const position& at, const page_info& page) {
        if (walk_.readings == 1 && proof_.has_grown(page)) {
            ++walk_.readings;
            return true;
        }
        if (std::exchange(walk_.readings, 0) > 0)
            walk_.next_watch = 2 * walk_.short_pages;
        walk_.short_pages =
            looks_like_tail(page.rows.size(), proof_.longest(), at.size) ? walk_.short_pages + 1 : 0;
        walk_.readings = lasting_ && walk_.short_pages >= walk_.next_watch && !says_more(page) && page.next &&
                                 page.notes.rows == nullptr && !page.rows.back().key.empty()
                             ? 1
                             : 0;
        return walk_.readings > 0;
    }

    /// Reads the chain again with half the size: a right description then shows a token.
    step begin_test(position& at) {
        if (!sized_) {
            proof_.take_test(at, nullptr);
            return {.last = true, .remaining = 0, .evidence = proof_.shown()};
        }
        walk_.end_offset = std::exchange(at.offset, 0);
        walk_.end_page = std::exchange(at.page, 1);
        walk_.end_token = std::exchange(at.token, std::nullopt);
        at.size = proof_.rows() / 2;
        return {.gap_free = false, .evidence = proof_.shown()};
    }

    step test(position& at, const page_info* page) {
        proof_.take_test(at, page);
        if (proof_.owes_test()) {
            at.token = page->next;
            ++at.page;
        } else {
            at.offset = walk_.end_offset;
            at.page = walk_.end_page;
            at.token = walk_.end_token;
            at.size = size_;
        }
        return {.last = proof_.ended(), .discard = true, .evidence = proof_.shown()};
    }

    /// Whether this token was followed before. A cycle too long for the set is found by Brent's method.
    bool loops(const position& at, std::string_view token) {
        if (ending_ == ending::scroll)
            return false;
        if (walk_.tokens.size() >= 4096)
            walk_.tokens = {};
        const std::uint64_t next = hash_bytes(token);
        if (token == at.token || !walk_.tokens.insert(next) || next == walk_.landmark)
            return true;
        walk_.landmark = std::has_single_bit(++walk_.steps) ? next : walk_.landmark;
        return false;
    }

    ending ending_;
    std::uint64_t size_;
    bool sized_;
    bool lasting_;
    chain_proof proof_;
    walk_state walk_;
};

} // namespace pagewalk::detail
