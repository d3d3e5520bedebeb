#pragma once

#include <pagewalk/core/error.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk {

namespace detail {

/// A count that fell short of a steady total, in the 64 bits that a checkpoint keeps of it. Rows that are
/// filtered out or listed twice explain one. What two of them in a row mean is in `cause_after`.
struct shortfall {
    std::uint64_t bits = 0;

    shortfall() = default;
    explicit shortfall(std::uint64_t saved) : bits(saved) {}
    /// `state` and `keys` are hashes: one that moves when the list changes, and one of the keys in their
    /// order.
    shortfall(std::uint64_t total, std::uint64_t state, std::uint64_t keys, bool shuffled, bool round)
        : bits((total << 40U) | (state & of_state) | (keys & of_keys) | 4U | (shuffled ? 2U : 0U) |
               (round ? 1U : 0U)) {}

    /// Of one known row, by a hash of it.
    static shortfall of_row(std::uint64_t identity) { return shortfall((identity & ~std::uint64_t{7}) | 8U); }

    /// Rows were seen to change places, so those that it lacks are not merely filtered out.
    [[nodiscard]] bool shuffled() const { return (bits & 2U) != 0; }

    /// It ended at a length that may be a cap.
    [[nodiscard]] bool is_round() const { return (bits & 1U) != 0; }

    /// Whether the walk before, which gave `earlier`, got other rows under the same total. Unless the list
    /// changed between them, each has lost some.
    [[nodiscard]] bool differs_from(shortfall earlier) const {
        return follows(earlier) && ((bits ^ earlier.bits) & ~of_state) != 0;
    }

    /// Why rows are missing; null if that is not known.
    [[nodiscard]] const char* cause_after(shortfall earlier) const {
        const bool list_changed = ((bits ^ earlier.bits) & of_state) != 0;
        if ((shuffled() && (earlier.shuffled() || follows(earlier))) ||
            (differs_from(earlier) && !list_changed && !earlier.shuffled()))
            return "rows change their order between requests, and two walks running have lost some; sort by something unique";
        return !follows(earlier) || !is_round() || !earlier.is_round()
                   ? nullptr
                   : "two walks running gave a round number of rows, and fewer than the list's total; declare the "
                     "server's `cap` on results, or leave `total` out if it counts another list";
    }

private:
    static constexpr std::uint64_t of_state = 0xFFF0000000;
    static constexpr std::uint64_t of_keys = 0xFFFFFF8;

    [[nodiscard]] bool follows(shortfall earlier) const {
        return bits != 0 && earlier.bits != 0 && bits >> 40U == earlier.bits >> 40U;
    }
};

/// What the replies to one query have shown, as of the latest. It starts with nothing shown.
struct findings {
    bool covered = false;       ///< No row that stayed put lies unread before the end of this page...
    bool ended = false;         ///< ...nor after it.
    bool on_trust = false;      ///< That rests on a token of the server's.
    bool may_be_cut = false;    ///< The end may be that of a cap on results.
    bool rejected = false;      ///< It rests on a refusal, as a cap gives.
    bool owes_cap_test = false; ///< Rows are missing, unless a narrower query shows that there is no cap.
    bool lacking = false;       ///< Fewer rows have come than lie before this page.

    const char* doubt = nullptr; ///< Why a row may have been missed.
    bool only_bridges = true;    ///< All doubt is about bridged edges.
    detail::shortfall shortfall{};
    bool has_holes =
        false;          ///< The places that were read outnumber the rows, so no wrong total explains that.
    bool lasts = false; ///< Reading the same again would not settle it.
    const char* missing = nullptr; ///< Why rows are known to be missing.
    error_kind kind = error_kind::incomplete;
    std::uint64_t rows = 0;  ///< At the end, how many have come...
    std::uint64_t total = 0; ///< ...and how many the server said, if it did.

    void suspect(const char* why, bool is_bridge = false) {
        if (doubt == nullptr || (only_bridges && !is_bridge))
            doubt = why;
        only_bridges = only_bridges && is_bridge;
    }
};

/// Findings that the proof has made. Nothing outside it can write them.
class evidence {
public:
    evidence() = default;
    /// Null in a step that a user's cursor made, which is taken at its word.
    [[nodiscard]] const findings* get() const { return found_ ? &*found_ : nullptr; }

private:
    friend class anchor_proof;
    friend class chain_proof;
    friend class window_proof;

    explicit evidence(const findings& found) : found_(found) {}

    std::optional<findings> found_;
};

/// A copy of any text.
struct kept_text : std::string {
    kept_text() = default;
    kept_text(const char* text) : std::string(text) {}
    kept_text(std::string_view text) : std::string(text) {}
    kept_text(std::string text) : std::string(std::move(text)) {}
};

} // namespace detail

/// A cursor's verdict on a page.
struct step {
    bool last = false;       ///< The list ends with this page.
    bool discard = false;    ///< The page is of no use: hand none of it over. It may still be the `last`.
    bool gap_free = true;    ///< Every row before the end of this page has been read.
    bool closes_gap = false; ///< That now holds for the page before, though this one is discarded.
    bool stalled = false;    ///< The walk got no further, as when inserts push the list on.
    /// Rows are known to have been passed over. Unless a later step denies it, the walk ends in an error.
    std::optional<bool> missing{};
    completeness known = completeness::server_cursor; ///< `unproven` raises a doubt.
    detail::kept_text reason{};                       ///< Why it is unproven, or why rows are missing.
    std::optional<std::uint64_t> remaining{};         ///< How many rows follow this page.

    detail::evidence evidence{}; ///< For pagewalk alone.
};

} // namespace pagewalk
