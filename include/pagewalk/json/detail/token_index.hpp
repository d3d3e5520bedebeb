#pragma once

#include <pagewalk/core/error.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

// All that pagewalk asks of simdjson, which only token_index.ipp includes.
namespace pagewalk::detail {

/// Points into the offsets of a document's tokens: brackets, colons, commas and the first byte of each value.
/// After the last token comes the offset of the text's end.
using token_ptr = const std::uint32_t*;

/// Zero bytes that must follow a text that is indexed.
inline constexpr std::size_t json_padding = 64;

/// Finds the tokens of one text after another, in memory that it reuses.
class token_index {
public:
    /// Checks the encoding, and that strings are closed and hold no control character. Throws
    /// `error_kind::bad_reply` or `limit`. The tokens are valid until the next call.
    PAGEWALK_DECL token_ptr find_tokens(std::string_view text);

    /// simdjson's parser, behind an interface because its size and type follow `-O` and `-march`.
    struct backend {
        virtual ~backend() = default;
        /// Returns a `simdjson::error_code`.
        virtual int index(std::string_view text, token_ptr& first) = 0;
    };

private:
    std::unique_ptr<backend> backend_;
};

/// Throws unless `candidate` finds in a known text the tokens that `grammar` relies on.
PAGEWALK_DECL void require_known_tokens(token_index::backend& candidate);

PAGEWALK_DECL bool is_utf8(std::string_view text);

/// Where the first run of non-ASCII bytes that is not UTF-8 begins.
PAGEWALK_DECL std::size_t first_bad_utf8(std::string_view text);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/json/detail/token_index.ipp>
#endif
