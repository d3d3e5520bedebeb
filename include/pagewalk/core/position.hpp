#pragma once

#include <pagewalk/core/detail/bound_spelling.hpp>
#include <pagewalk/core/detail/record.hpp>
#include <pagewalk/core/version.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk {

namespace detail {

inline constexpr std::size_t most_anchors = 64;

/// What lets a resumed walk prove that it joins the earlier one, and skip what that one handed over.
struct position_notes {
    std::vector<std::uint64_t> anchors{};    ///< The `fingerprint` of each of the last rows read...
    std::vector<std::uint64_t> identities{}; ///< ...and its `identity`.
    std::uint64_t passed = 0;                ///< Leading rows of this page that were handed over...
    std::uint64_t passed_hash = 0;           ///< ...and are skipped if they still hash to this.
    std::vector<std::uint64_t> handed{};     ///< The `identity` of the latest rows that were handed over.
    bool unproven = false;                   ///< Rows before this may have been missed.
    std::uint64_t largest = 0;               ///< The largest size to ask for; 0 if `position::size` is.
    bool fixed_size = false;                 ///< The server ignores the size.
    bound_spelling spelling{};               ///< Of `since` and `until`.
    std::vector<std::uint64_t> paging{};     ///< What else a shipped cursor has learned and counted.
    std::vector<version> earlier{};          ///< What `reanchor` can go back to.
    version rest{};                          ///< If the walk is in a slice, where those after it begin.
    bool pinned = false;                     ///< An `until` was set to stop the list from growing.
    std::string form{};                      ///< Where the server's tokens hold a position.
    bool rises =
        false; ///< The list is oldest first. Only a typed cursor's `start` is told, and it is not saved.
    bool made_up = false; ///< The token was written by the walk. It is not stored.

    friend bool operator==(const position_notes&, const position_notes&) = default;
};

} // namespace detail

/// Which page to fetch. A cursor moves it, and a source reads the members that its cursor uses.
struct position {
    std::uint64_t offset = 0;           ///< How many rows lie before the page.
    std::uint64_t page = 1;             ///< The page number, from 1.
    std::uint64_t size = 0;             ///< How many rows to ask for; 0 leaves it to the server.
    std::optional<std::string> token{}; ///< An opaque cursor, a next URL, or a last key.
    version since{};                    ///< Only rows at or after this version, if set.
    version until{};                    ///< Only rows at or before this version, if set.
    std::optional<std::string> mark{};  ///< The sync token that this run starts from.

    detail::position_notes notes{}; ///< For pagewalk alone.

    /// One line of ASCII.
    [[nodiscard]] PAGEWALK_DECL std::string to_string() const;

    /// Reads what `to_string` wrote. Throws `error_kind::bad_checkpoint` if it is damaged or too new.
    PAGEWALK_DECL static position parse(std::string_view text, std::size_t longest = detail::longest_record);

    friend bool operator==(const position&, const position&) = default;

private:
    static constexpr unsigned format = 3;
};

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/position.ipp>
#endif
