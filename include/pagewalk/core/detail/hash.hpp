#pragma once

#include <pagewalk/core/detail/entropy.hpp>
#include <pagewalk/core/detail/macros.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace pagewalk::detail {

static_assert(std::endian::native == std::endian::little, "pagewalk reads words as little-endian");

template <class Word = std::uint64_t>
Word load_word(const char* at) {
    Word word{};
    std::memcpy(&word, at, sizeof word);
    return word;
}

/// `fold`, for compilers without a 128-bit integer.
constexpr std::uint64_t fold_by_halves(std::uint64_t a, std::uint64_t b) {
    constexpr std::uint64_t low = 0xFFFFFFFF;
    const std::uint64_t first = ((a >> 32U) * (b & low)) + (((a & low) * (b & low)) >> 32U);
    const std::uint64_t second = ((a & low) * (b >> 32U)) + (first & low);
    return (a * b) ^ (((a >> 32U) * (b >> 32U)) + (first >> 32U) + (second >> 32U));
}

/// The two halves of the 128-bit product, folded together.
constexpr std::uint64_t fold(std::uint64_t a, std::uint64_t b) {
#ifdef __SIZEOF_INT128__
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
#else
    return fold_by_halves(a, b);
#endif
}

// The first 64 bits of the fractional parts of the square roots of 2, 3, 5, 7 and 11.
inline constexpr std::uint64_t root2 = 0x6a09e667f3bcc908;
inline constexpr std::uint64_t root3 = 0xbb67ae8584caa73b;
inline constexpr std::uint64_t root5 = 0x3c6ef372fe94f82b;
inline constexpr std::uint64_t root7 = 0xa54ff53a5f1d36f1;
inline constexpr std::uint64_t root11 = 0x510e527fade682d1;

/// Hashes two words. Fixed by the stored formats.
constexpr std::uint64_t combine(std::uint64_t a, std::uint64_t b) {
    return fold(fold(a ^ root2, b ^ root3) ^ a ^ std::rotl(b, 32), root5);
}

/// The state of `hash_bytes`: two lanes, each of which absorbs 16 bytes with one product.
struct hash_lanes {
    explicit hash_lanes(std::uint64_t seed)
        : salt(seed ^ root2), a(std::rotl(seed, 23) ^ root3), b(std::rotl(seed, 41) ^ root5) {}

    [[nodiscard]] PAGEWALK_ALWAYS_INLINE std::uint64_t absorb(std::uint64_t lane, const char* sixteen) const {
        return fold(load_word(sixteen) ^ salt, load_word(sixteen + 8) ^ lane);
    }

    /// More than 64 bytes, in four lanes.
    PAGEWALK_ALWAYS_INLINE void absorb_long(const char* at, const char* end) {
        std::uint64_t c = a ^ root7;
        std::uint64_t d = b ^ root11;
        const auto absorb_block = [&](const char* block) PAGEWALK_INLINE_LAMBDA {
            a = absorb(a, block);
            b = absorb(b, block + 16);
            c = absorb(c, block + 32);
            d = absorb(d, block + 48);
        };
        for (; end - at > 64; at += 64)
            absorb_block(at);
        absorb_block(end - 64);
        a += std::rotl(c, 17);
        b += std::rotl(d, 29);
    }

    /// Fewer than 16 bytes.
    PAGEWALK_ALWAYS_INLINE void absorb_short(const char* at, std::size_t size) {
        const auto byte = [at](std::size_t i) { return std::uint64_t{static_cast<unsigned char>(at[i])}; };
        if (size >= 8)
            a = fold(load_word(at) ^ salt, load_word(at + size - 8) ^ a);
        else if (size >= 4)
            a = fold(load_word<std::uint32_t>(at) ^ salt, load_word<std::uint32_t>(at + size - 4) ^ a);
        else if (size > 0)
            a = fold((byte(0) | (byte(size / 2) << 8U) | (byte(size - 1) << 16U)) ^ salt, a);
    }

    std::uint64_t salt;
    std::uint64_t a;
    std::uint64_t b;
};

/// `hash_bytes`, for the two loops in which a call would cost as much as the hash.
PAGEWALK_ALWAYS_INLINE inline std::uint64_t hash_bytes_inline(std::string_view bytes,
                                                              std::uint64_t seed = 0) {
    const char* const at = bytes.data();
    const char* const end = at + bytes.size();
    hash_lanes state(seed);
    if (bytes.size() > 64) {
        state.absorb_long(at, end);
    } else if (bytes.size() >= 16) {
        if (bytes.size() > 32) {
            state.a = state.absorb(state.a, at + 16);
            state.b = state.absorb(state.b, end - 32);
        }
        state.a = state.absorb(state.a, at);
        state.b = state.absorb(state.b, end - 16);
    } else {
        state.absorb_short(at, bytes.size());
    }
    return fold(state.a ^ root7, state.b ^ (bytes.size() * root11));
}

/// With seed 0 the result is fixed by the stored formats. Any other seed enters both factors of every
/// product, so no input that is chosen without knowing it cancels a factor.
PAGEWALK_NOINLINE inline std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0) {
    return hash_bytes_inline(bytes, seed);
}

} // namespace pagewalk::detail
