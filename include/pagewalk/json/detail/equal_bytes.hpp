#pragma once

#include <pagewalk/core/detail/hash.hpp>

#include <cstdint>

#ifdef PAGEWALK_SSE2
#include <emmintrin.h>
#elif defined(PAGEWALK_NEON)
#include <arm_neon.h>
#endif

namespace pagewalk::detail {

/// `equal_bytes`, for processors without vectors.
inline std::uint32_t equal_bytes_by_words(const char* a, const char* b) {
    constexpr std::uint64_t low_bits = 0x7F7F7F7F7F7F7F7F;
    std::uint64_t found = 0;
    for (unsigned i = 0; i < 16; i += 8) {
        const std::uint64_t word = load_word(a + i) ^ load_word(b + i);
        const std::uint64_t zero_bytes = ~(((word & low_bits) + low_bits) | word | low_bits);
        found |= (((zero_bytes >> 7U) * 0x0102040810204080) >> 56U) << i; // Gathers the bytes' bits.
    }
    return static_cast<std::uint32_t>(found);
}

/// One bit for each of 16 places at which `a` and `b` hold the same byte.
PAGEWALK_ALWAYS_INLINE inline std::uint32_t equal_bytes(const char* a, const char* b) {
#ifdef PAGEWALK_SSE2
    const __m128i hits = _mm_cmpeq_epi8(load_word<__m128i>(a), load_word<__m128i>(b));
    return static_cast<std::uint32_t>(_mm_movemask_epi8(hits));
#elif defined(PAGEWALK_NEON)
    // Each hit keeps the bit for its place among eight, and a sum gathers each eight.
    const uint8x16_t place = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    const uint8x16_t hits = vandq_u8(vceqq_u8(load_word<uint8x16_t>(a), load_word<uint8x16_t>(b)), place);
    return vaddv_u8(vget_low_u8(hits)) | (std::uint32_t{vaddv_u8(vget_high_u8(hits))} << 8U);
#else
    return equal_bytes_by_words(a, b);
#endif
}

} // namespace pagewalk::detail
