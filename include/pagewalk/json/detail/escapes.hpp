#pragma once

#include <pagewalk/json/detail/equal_bytes.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#ifdef PAGEWALK_SSE2
#include <emmintrin.h>
#elif defined(PAGEWALK_NEON)
#include <arm_neon.h>
#endif

namespace pagewalk::detail {

/// `backslashes_in`, for processors without vectors.
inline std::uint64_t backslashes_by_words(const char* block) {
    constexpr std::uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
    std::uint64_t found = 0;
    for (unsigned i = 0; i < 64; i += 8) {
        const std::uint64_t word = load_word(block + i) ^ 0x5C5C5C5C5C5C5C5C;
        const std::uint64_t zero_bytes = ~(((word & low_bits) + low_bits) | word | low_bits);
        found |= (((zero_bytes >> 7U) * 0x0102040810204080) >> 56U) << i; // Gathers the bytes' bits.
    }
    return found;
}

/// One bit for each backslash among 64 bytes.
inline std::uint64_t backslashes_in(const char* block) {
#ifdef PAGEWALK_SSE2
    std::uint64_t found = 0;
    PAGEWALK_UNROLL
    for (unsigned i = 0; i < 64; i += 16) {
        const __m128i hits = _mm_cmpeq_epi8(load_word<__m128i>(block + i), _mm_set1_epi8('\\'));
        found |= std::uint64_t{static_cast<unsigned>(_mm_movemask_epi8(hits))} << i;
    }
    return found;
#elif defined(PAGEWALK_NEON)
    // Each hit keeps the bit for its place among eight, and three rounds of pairwise sums gather the eights.
    const uint8x16_t place = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    const auto hits = [&](unsigned at) {
        return vandq_u8(vceqq_u8(load_word<uint8x16_t>(block + at), vdupq_n_u8('\\')), place);
    };
    const uint8x16_t fours = vpaddq_u8(vpaddq_u8(hits(0), hits(16)), vpaddq_u8(hits(32), hits(48)));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0);
#else
    return backslashes_by_words(block);
#endif
}

/// For a short text inside a page, since it reads up to 15 bytes past the end.
PAGEWALK_ALWAYS_INLINE inline bool has_backslash(std::string_view text) {
    constexpr std::string_view backslashes = R"(\\\\\\\\\\\\\\\\)";
    for (std::size_t at = 0; at < text.size(); at += 16) {
        if (const std::uint32_t found = equal_bytes(text.data() + at, backslashes.data()); found != 0)
            return at + static_cast<std::size_t>(std::countr_zero(found)) < text.size();
    }
    return false;
}

/// Whether what follows a backslash is an escape of JSON's.
inline bool is_escape(const char* after) {
    enum : std::uint8_t { hex = 1, complete = 2 };
    static constexpr auto classes = [] {
        std::array<std::uint8_t, 256> table{};
        for (const char c : std::string_view("0123456789abcdefABCDEF"))
            table[static_cast<unsigned char>(c)] |= hex;
        for (const char c : std::string_view("\"\\/bfnrt"))
            table[static_cast<unsigned char>(c)] |= complete;
        return table;
    }();
    const auto of = [after](std::size_t i) { return classes[static_cast<unsigned char>(after[i])]; };
    // Without a branch, since which kind comes next cannot be predicted.
    return ((of(0) & complete) | (of(1) & of(2) & of(3) & of(4) & (*after == 'u' ? hex : 0))) != 0;
}

/// Where the first bad escape at or after the backslash at `first` stands, or `npos`. 64 zero bytes follow
/// `text`.
PAGEWALK_NOINLINE inline std::size_t find_bad_escape(std::string_view text, std::size_t first) {
    // Escapes are too irregular to branch on as they are found, so the blocks that hold any are listed first.
    struct block {
        std::size_t offset;
        std::uint64_t backslashes;
    };
    std::array<block, 256> blocks;
    std::size_t escaped = std::string_view::npos; // The byte after the last escape's backslash.
    for (std::size_t at = first; at < text.size();) {
        std::size_t count = 0;
        for (; at < text.size() && count < blocks.size(); at += 64) {
            blocks[count] = {at, backslashes_in(text.data() + at)};
            count += blocks[count].backslashes != 0 ? 1U : 0U;
        }
        for (std::size_t i = 0; i < count; ++i) {
            for (std::uint64_t left = blocks[i].backslashes; left != 0; left &= left - 1) {
                const std::size_t place = blocks[i].offset + static_cast<std::size_t>(std::countr_zero(left));
                const bool opens = place != escaped;
                if (static_cast<int>(opens) > static_cast<int>(is_escape(text.data() + place + 1)))
                    return place;
                escaped = place + static_cast<std::size_t>(opens);
            }
        }
    }
    return std::string_view::npos;
}

} // namespace pagewalk::detail
