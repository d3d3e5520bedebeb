#pragma once

#include <pagewalk/core/detail/text.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace pagewalk::detail {

/// The first 32 bits of the fractional parts of the first primes' roots.
template <std::size_t Count>
std::array<std::uint32_t, Count> prime_roots(double degree) {
    std::array<std::uint32_t, Count> words{};
    std::size_t found = 0;
    for (unsigned number = 2; found < Count; ++number) {
        unsigned divisor = 2;
        while (number % divisor != 0)
            ++divisor;
        if (divisor == number)
            words[found++] = static_cast<std::uint32_t>(std::fmod(std::pow(number, 1 / degree), 1) * 0x1p32);
    }
    return words;
}

/// SHA-256, in hexadecimal. The database has one too, but a secret sent there can end up in its log.
inline std::string sha256(std::string_view bytes) {
    static const auto constants = prime_roots<64>(3);
    auto state = prime_roots<8>(2);
    std::string padded = cat({bytes, "\x80"});
    padded.resize(((padded.size() + 8 + 63) / 64 * 64) - 8);
    for (unsigned shift = 64; shift > 0; shift -= 8)
        padded += static_cast<char>((std::uint64_t{bytes.size()} * 8) >> (shift - 8));

    using std::rotr;
    for (std::size_t block = 0; block < padded.size(); block += 64) {
        std::array<std::uint32_t, 64> words{};
        for (std::size_t i = 0; i < 64; ++i)
            words[i / 4] = (words[i / 4] << 8U) | static_cast<unsigned char>(padded[block + i]);
        for (std::size_t i = 16; i < 64; ++i) {
            const std::uint32_t x = words[i - 15];
            const std::uint32_t y = words[i - 2];
            words[i] = words[i - 16] + words[i - 7] + (rotr(x, 7) ^ rotr(x, 18) ^ (x >> 3U)) +
                       (rotr(y, 17) ^ rotr(y, 19) ^ (y >> 10U));
        }
        auto mixed = state;
        for (std::size_t i = 0; i < 64; ++i) {
            const auto [a, b, c, d, e, f, g, h] = mixed;
            const std::uint32_t first =
                h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + words[i];
            const std::uint32_t second =
                (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
            mixed = {first + second, a, b, c, d + first, e, f, g};
        }
        for (std::size_t i = 0; i < 8; ++i)
            state[i] += mixed[i];
    }
    std::string hex;
    for (const std::uint32_t word : state)
        hex += to_hex(word).substr(8);
    return hex;
}

} // namespace pagewalk::detail
