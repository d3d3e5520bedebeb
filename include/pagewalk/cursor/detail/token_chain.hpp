#pragma once

// Follows the tokens or links that a server hands out, decides where they end, and refuses to go round in
// circles. A token is a sign of more, and is followed whatever the total says. A chain that stops at a round
// length with no word of its end is read again with half the size: a right description then shows a token.

#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/cursor/detail/fingerprint_set.hpp>
#include <pagewalk/http/reply.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace pagewalk::detail {

/// A `next` that is there and empty states the end. One that is not there may only be misspelled.
inline void note_stated_end(const reply& answer, const field& next, page_facts& facts) {
    facts.notes.end_stated = !facts.next && answer.has(next);
}

class token_chain {
public:
    enum class ending : std::uint8_t {
        no_token,   ///< An empty page with a token goes on.
        empty_page, ///< There is always a token.
        same_token, ///< As `no_token`, but an empty page that gives back the token it was asked with ends
                    ///< too.
        scroll,     ///< As `empty_page`, but one token may serve for every page.
    };

    /// `sized`: the server is sent the size.
    PAGEWALK_DECL token_chain(ending end, std::uint64_t size, bool sized);

    PAGEWALK_DECL void start(position& at);
    PAGEWALK_DECL step advance(position& at, const page_info& page);
    PAGEWALK_DECL std::optional<step> recover(position& at, const error_details& fault,
                                              std::string_view size_param);

private:
    /// The rows that the chain has brought, and what its totals have said.
    struct chain_count {
        bool from_top = true; // In a later run, a total may count the whole list and not what has changed.
        bool moved = false;   // The total or the count of pages has changed.
        std::uint64_t pages_read = 0;
        std::uint64_t rows = 0;
        std::uint64_t again = 0; // Rows whose key came before, as far as `keys_` remembers.
        std::uint64_t longest = 0;
        std::uint64_t last_rows = 0;
        std::uint64_t empty_pages = 0;        // In a row.
        std::optional<std::uint64_t> total{}; // The lowest that was given...
        std::uint64_t highest_total = 0;      // ...and the highest.
        std::optional<std::uint64_t> pages{};
        bool met = false;      // The last page reached the total.
        bool is_short = false; // It was short.
    };

    struct loop_guard {
        std::uint64_t steps = 0;
        std::uint64_t landmark = 0;
        std::uint64_t first_rows = 0; // A hash of the first page's rows...
        std::uint64_t last_rows = 0;  // ...and of the last one's.
        unsigned repeats = 0;
    };

    /// The second reading of a doubtful chain.
    struct chain_test {
        position end;     // Where the first one stopped...
        step verdict;     // ...and what it would have said.
        bool vouched_for; // A stated end or a total backs it, should the test show nothing.
        std::uint64_t rows = 0;
    };

    PAGEWALK_DECL void count(const position& at, const page_info& page);
    [[nodiscard]] PAGEWALK_DECL bool ends(const position& at, const page_info& page) const;
    [[nodiscard]] PAGEWALK_DECL bool lacks_rows() const;
    PAGEWALK_DECL step finish(position& at, const page_info& page);
    PAGEWALK_DECL step after_test(position& at, const page_info& page);
    PAGEWALK_DECL step end_test(position& at, bool passed);
    PAGEWALK_DECL bool loops(const position& at, const page_info& page);

    ending ending_;
    std::uint64_t size_;
    bool sized_;
    bool next_seen_ = false; // So its name is right. It outlasts `start`.
    fingerprint_set tokens_;
    fingerprint_set keys_;
    chain_count count_;
    loop_guard guard_;
    std::optional<chain_test> test_;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/cursor/detail/token_chain.ipp>
#endif
