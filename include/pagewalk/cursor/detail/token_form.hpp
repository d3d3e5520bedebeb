#pragma once

// Finds a page number or an offset in a server's tokens or links, and writes others in its place. It only
// guesses: a window that is asked for by a wrong guess fails to join.

#include <pagewalk/core/detail/base64.hpp>
#include <pagewalk/core/detail/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

/// A number in a token, which may stand inside base64.
struct token_number {
    std::uint64_t value = 0;
    std::string name{}; ///< The word before it, in lower case and without punctuation.
    bool stands_alone =
        false; ///< It is no part of a longer run of letters and digits, but may end the token.
    std::string before{};
    std::string after{};
    std::string encoded_before{}; ///< With `encoded`, the text around it inside the base64...
    std::string encoded_after{};
    std::string padding{}; ///< ...and how that spells `=`.
    bool encoded = false;

    [[nodiscard]] PAGEWALK_DECL std::string with(std::uint64_t number) const;
    [[nodiscard]] PAGEWALK_DECL bool is_named(std::initializer_list<std::string_view> names) const;
};

/// The numbers of up to seven digits.
PAGEWALK_DECL std::vector<token_number> numbers_in(std::string_view token);

/// What a chain has shown so far.
struct chain_facts {
    std::string_view token;               ///< Led to the latest page.
    std::optional<std::string_view> next; ///< Leads on from it.
    std::string_view name;                ///< Of the parameter that carries tokens.
    std::uint64_t pages_before;
    std::uint64_t rows_before;
    std::uint64_t rows;
    std::uint64_t asked;
    std::string_view key_before; ///< The last one before the latest page.
    std::string_view first_key;
    std::string_view last_key;
};

struct token_form {
    token_number number{};
    bool numbered = false;
    std::int64_t origin = 0; ///< The number of the first page, or of the first row.
    bool may_be_key = false; ///< So far it is the last row's key too, and no row can lie between the pages.
    bool is_named = false;   ///< Its name says that it is a position.

    /// Whether a token could hold the position after a first page of so many rows.
    PAGEWALK_DECL static bool might_be_in(std::string_view token, std::uint64_t rows, std::uint64_t asked);
    PAGEWALK_DECL static std::optional<token_form> find(const chain_facts& chain);

    /// Whether another token is of this form. A link's other parameters may differ.
    [[nodiscard]] PAGEWALK_DECL bool fits(std::string_view token) const;

    /// Whether the token holds the page size too.
    [[nodiscard]] PAGEWALK_DECL bool holds_size(std::string_view size_name) const;

    /// The token of a page from 1, or of an offset. A size of 0 leaves the token's own.
    [[nodiscard]] PAGEWALK_DECL std::string write(std::uint64_t page, std::uint64_t offset,
                                                  std::uint64_t size, std::string_view size_name) const;

    /// As a position stores it.
    [[nodiscard]] PAGEWALK_DECL std::string to_string() const;
    PAGEWALK_DECL static std::optional<token_form> parse(std::string_view text);
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/cursor/detail/token_form.ipp>
#endif
