#pragma once

#include <pagewalk/detail/base/hash.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

/// The last digest read for each of the most recent keys, which are compared exactly.
///
/// Entries are numbered as they arrive and lie in a ring of blocks, so forgetting the oldest is only
/// reusing its block. Each bucket heads a chain from newer entries to older ones, which ends by itself
/// where the numbers are forgotten: nothing is ever unlinked. A bucket also holds a small Bloom filter
/// of its chain, so that a new key, the common case, touches no entry.
class latest_reads {
public:
    /// Remembers at least `capacity` keys. Memory is taken as they arrive.
    explicit latest_reads(std::size_t capacity)
        : capacity_(capacity < most_keys ? capacity : most_keys),
          ring_size_(((capacity_ + block_size - 1) / block_size) + 1) {}

    [[nodiscard]] PAGEWALK_ALWAYS_INLINE std::uint64_t hash(std::string_view key) const {
        return hash_bytes_inline(key, seed_);
    }

    void prefetch(std::uint64_t hash) const { PAGEWALK_PREFETCH(&buckets_[hash & mask_]); }

    bool contains(std::string_view key) {
        return find(key, buckets_[hash_bytes(key, seed_) & mask_] >> filter_width) != nullptr;
    }

    /// Records a read. Returns false if it repeats the last one of its key.
    bool admit(std::string_view key, std::uint64_t digest) {
        return admit(key, hash_bytes(key, seed_), digest);
    }

    /// The same, with the key's `hash`.
    PAGEWALK_ALWAYS_INLINE bool admit(std::string_view key, std::uint64_t hash, std::uint64_t digest) {
        const std::uint64_t bucket = buckets_[hash & mask_];
        if ((bucket & filter_bits(hash)) == filter_bits(hash)) {
            if (entry* known = find(key, bucket >> filter_width)) {
                const bool differs = known->digest != digest;
                known->digest = digest;
                return differs;
            }
        }
        if (next_ % block_size == 0)
            open_block();
        const std::uint64_t number = next_++;
        link(newest_->entries[number % block_size], number, hash);
        newest_->add(number % block_size, key, digest);
        return true;
    }

private:
    static constexpr std::size_t block_size = 256;
    static constexpr unsigned filter_width = 24;
    static constexpr std::size_t most_keys = std::size_t{1} << 30U;
    static constexpr std::uint64_t last_number = std::uint64_t{1} << (64 - filter_width);

    struct entry {
        std::uint64_t digest;
        std::uint32_t back;    // How far before this one the next entry of the chain lies; 0 ends it.
        std::uint32_t key_end; // Its key begins where that of the entry before ends.
    };

    struct block {
        std::array<entry, block_size> entries;
        std::vector<char> keys;
        std::size_t used = 0;

        PAGEWALK_ALWAYS_INLINE void add(std::size_t slot, std::string_view key, std::uint64_t digest) {
            // Exact for keys of one length.
            if (keys.size() - used < key.size())
                grow(used + (key.size() * (block_size - slot)));
            char* const place = keys.data() + used;
            used += key.size();
            entries[slot].digest = digest;
            entries[slot].key_end = static_cast<std::uint32_t>(used);
            copy_key(place, key);
        }
        [[nodiscard]] std::string_view key(std::size_t slot) const {
            const std::size_t begin = slot == 0 ? 0 : entries[slot - 1].key_end;
            return {keys.data() + begin, entries[slot].key_end - begin};
        }
        PAGEWALK_NOINLINE void grow(std::size_t size) {
            keys.reserve(size);
            keys.resize(size);
        }
    };

    /// For keys of the usual lengths, a call to `memcpy` costs more than the copy.
    PAGEWALK_ALWAYS_INLINE static void copy_key(char* to, std::string_view key) {
        if (key.size() < 16 || key.size() > 48) {
            key.copy(to, key.size());
            return;
        }
        const auto sixteen_at = [&](std::size_t at) { std::memcpy(to + at, key.data() + at, 16); };
        sixteen_at(0);
        sixteen_at((key.size() - 16) / 2);
        sixteen_at(key.size() - 16);
    }

    static std::uint64_t filter_bits(std::uint64_t hash) {
        const auto bit = [hash](unsigned shift) {
            return std::uint64_t{1} << ((((hash >> shift) & 0xFFFFU) * filter_width) >> 16U);
        };
        return bit(32) | bit(48);
    }

    block& block_of(std::uint64_t number) {
        const std::size_t behind = ((next_ - 1) / block_size) - (number / block_size);
        return *ring_[behind <= newest_index_ ? newest_index_ - behind : newest_index_ + ring_size_ - behind];
    }

    PAGEWALK_NOINLINE entry* find(std::string_view key, std::uint64_t number) {
        while (number >= oldest_) {
            block& home = block_of(number);
            entry& candidate = home.entries[number % block_size];
            PAGEWALK_PREFETCH(home.keys.data() +
                              (key.size() * (number % block_size))); // If all keys are as long.
            if (home.key(number % block_size) == key)
                return &candidate;
            if (candidate.back == 0)
                break;
            number -= candidate.back;
        }
        return nullptr;
    }

    PAGEWALK_ALWAYS_INLINE void link(entry& added, std::uint64_t number, std::uint64_t hash) {
        std::uint64_t& bucket = buckets_[hash & mask_];
        const std::uint64_t head = bucket >> filter_width;
        const std::uint64_t alive = head >= oldest_ ? ~std::uint64_t{0} : 0;
        added.back = static_cast<std::uint32_t>((number - head) & alive);
        bucket = (number << filter_width) | (bucket & alive & ((1U << filter_width) - 1)) | filter_bits(hash);
    }

    PAGEWALK_NOINLINE void open_block() {
        if (next_ == last_number) {
            *this = latest_reads(capacity_);
        } else if ((next_ - oldest_) * 2 >= buckets_.size() &&
                   buckets_.size() < capacity_ + (capacity_ / 2)) {
            buckets_.assign(buckets_.size() * 2, 0);
            mask_ = buckets_.size() - 1;
            for (std::uint64_t number = oldest_; number < next_; ++number) {
                block& home = block_of(number);
                link(home.entries[number % block_size], number,
                     hash_bytes(home.key(number % block_size), seed_));
            }
        }
        if (ring_.size() < ring_size_) {
            newest_index_ = ring_.size();
            ring_.push_back(std::make_unique<block>());
        } else {
            newest_index_ = (newest_index_ + 1) % ring_size_;
            oldest_ += block_size;
        }
        newest_ = ring_[newest_index_].get();
        newest_->used = 0;
    }

    std::size_t capacity_;
    std::size_t ring_size_;
    std::uint64_t seed_ = unpredictable();
    std::vector<std::uint64_t> buckets_ =
        std::vector<std::uint64_t>(block_size); // Entry number, then filter.
    std::size_t mask_ = block_size - 1;
    std::vector<std::unique_ptr<block>> ring_;
    block* newest_ = nullptr;
    std::size_t newest_index_ = 0;
    std::uint64_t oldest_ = block_size; // Numbers start above 0, which is an empty bucket's.
    std::uint64_t next_ = block_size;
};

} // namespace pagewalk::detail
