#pragma once

#include <pagewalk/core/detail/sha256.hpp>
#include <pagewalk/json/detail/token_index.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace pagewalk::detail {

/// What stands for a key, or a part of a stream's name, in an indexed `text` column: itself, or its hash
/// where PostgreSQL would refuse it. Fixed by the stored format.
inline std::string postgres_name(std::string_view text) {
    constexpr std::size_t longest = 512; // Four of them fit an index entry.
    constexpr std::string_view hashed = "sha256:";
    const bool plain = text.size() <= longest && text.find('\0') == std::string_view::npos &&
                       !text.starts_with(hashed) && is_utf8(text);
    return plain ? std::string(text) : cat({hashed, sha256(text)});
}

} // namespace pagewalk::detail
