#pragma once

#include <pagewalk/core/detail/hash.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace pagewalk::detail {

/// A hash set of a fixed size. Slots lie in groups of eight, and each group has a word with a byte for each:
/// 0 if it is free, else a tag from the hash. So one word nearly always shows that a print is new, with no
/// branch that is hard to predict.
class print_table {
public:
    /// `slots` is a power of two, and at least 8. One must stay free.
    explicit print_table(std::size_t slots) : tags_(slots / 8), prints_(slots) {}

    [[nodiscard]] std::size_t slots() const { return prints_.size(); }
    void clear() { std::fill(tags_.begin(), tags_.end(), 0); }

    [[nodiscard]] PAGEWALK_ALWAYS_INLINE bool contains(std::uint64_t print, std::uint64_t hash) const {
        return free_slot_for(print, hash) == taken;
    }

    /// Returns whether it was new.
    PAGEWALK_ALWAYS_INLINE bool insert(std::uint64_t print, std::uint64_t hash) {
        const std::size_t slot = free_slot_for(print, hash);
        if (slot == taken)
            return false;
        tags_[slot / 8] |= tag_of(hash) << (slot % 8 * 8);
        prints_[slot] = print;
        return true;
    }

    template <class Visitor>
    void for_each(Visitor visit) const {
        for (std::size_t group = 0; group < tags_.size(); ++group) {
            for (std::uint64_t used = tags_[group] & high_bits; used != 0; used &= used - 1)
                visit(prints_[first_slot(group, used)]);
        }
    }

private:
    static constexpr std::size_t taken = SIZE_MAX;
    static constexpr std::uint64_t low_bits = 0x0101010101010101;
    static constexpr std::uint64_t high_bits = low_bits << 7U;

    static std::uint64_t tag_of(std::uint64_t hash) { return (hash >> 56U) | 0x80U; }
    static std::size_t first_slot(std::size_t group, std::uint64_t marks) {
        return (group * 8) + (static_cast<unsigned>(std::countr_zero(marks)) / 8);
    }

    [[nodiscard]] PAGEWALK_ALWAYS_INLINE std::size_t free_slot_for(std::uint64_t print,
                                                                   std::uint64_t hash) const {
        for (std::size_t next = hash;; ++next) {
            const std::size_t group = next & (tags_.size() - 1);
            const std::uint64_t differ = tags_[group] ^ (tag_of(hash) * low_bits);
            for (auto alike = (differ - low_bits) & ~differ & high_bits; alike != 0; alike &= alike - 1) {
                if (prints_[first_slot(group, alike)] == print)
                    return taken;
            }
            if (const std::uint64_t unused = ~tags_[group] & high_bits; unused != 0) [[likely]]
                return first_slot(group, unused);
        }
    }

    std::vector<std::uint64_t> tags_;
    std::vector<std::uint64_t> prints_;
};

/// The most recent 64-bit prints, in two generations: the older is dropped when the newer is full.
class fingerprint_set {
public:
    /// Remembers at least this many from now on.
    void reserve(std::size_t count) { room_ = std::max(count, room_); }
    [[nodiscard]] std::size_t room() const { return room_; }

    [[nodiscard]] PAGEWALK_DECL bool contains(std::uint64_t print) const;

    /// Returns whether it was new.
    bool insert(std::uint64_t print) { return insert_all({&print, 1}) > 0; }

    /// Returns how many were new.
    PAGEWALK_DECL std::size_t insert_all(std::span<const std::uint64_t> prints);

    PAGEWALK_DECL void clear();

private:
    PAGEWALK_DECL void make_room();

    print_table newer_{8};
    print_table older_{8};
    std::size_t count_ = 0;
    std::size_t room_ = 2048;
    std::uint64_t seed_ = unpredictable() | 1U;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/cursor/detail/fingerprint_set.ipp>
#endif
