#pragma once

#include <pagewalk/core/detail/hash.hpp>
#include <pagewalk/core/page.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

/// The dedupe table: the last digest read for each of the most recent keys, which are compared exactly.
///
/// Entries are numbered as they arrive and lie in a ring of blocks, so forgetting the oldest is only
/// reusing its block. Each bucket heads a chain from newer entries to older ones, which ends by itself
/// where the numbers are forgotten: nothing is ever unlinked. A bucket also holds a small Bloom filter
/// of its chain, so that a new key, the common case, touches no entry.
class latest_reads {
public:
    /// Remembers at least `capacity` keys. Memory is taken as they arrive. Entries are numbered afresh at
    /// `last_number`, which only tests change.
    PAGEWALK_DECL explicit latest_reads(std::size_t capacity, std::uint32_t last_number = 0xF0000000);

    [[nodiscard]] PAGEWALK_DECL std::uint64_t hash(std::string_view key) const;

    void prefetch(std::uint64_t hash) const { PAGEWALK_PREFETCH(&buckets_[hash & (buckets_.size() - 1)]); }

    PAGEWALK_DECL bool contains(std::string_view key);

    /// Records a read. Returns false if it repeats the last one of its key.
    bool admit(std::string_view key, std::uint64_t digest) { return admit(key, hash(key), digest); }

    /// The same, with the key's `hash`.
    PAGEWALK_DECL bool admit(std::string_view key, std::uint64_t hash, std::uint64_t digest);

    /// The same for a page, and faster. Sets `fresh` to the places of the rows that are no repeats.
    PAGEWALK_DECL void admit_all(std::span<const row_id> rows, std::vector<std::uint32_t>& fresh);

    /// How many reads so far have differed from the last one of their key.
    [[nodiscard]] std::uint64_t revisions() const { return revisions_; }

private:
    static constexpr std::uint32_t block_size = 256;

    struct bucket {
        std::uint32_t newest; // An entry's number.
        std::uint32_t filter;
    };

    struct entry {
        std::uint64_t digest;
        std::uint32_t older;   // The number of the next entry in the chain.
        std::uint32_t key_end; // Its key begins where that of the entry before ends.
    };

    struct block {
        std::unique_ptr<std::array<entry, block_size>> entries;
        std::unique_ptr<char[]> keys; // NOLINT(*-avoid-c-arrays): a vector would fill it with zeros
        std::size_t key_room = 0;

        [[nodiscard]] PAGEWALK_DECL std::string_view key(std::uint32_t number) const;
    };

    class appender;

    [[nodiscard]] PAGEWALK_DECL block& block_of(std::uint32_t number);
    [[nodiscard]] PAGEWALK_DECL entry* find(std::string_view key, std::uint32_t number);
    void prefetch_entries(std::span<const row_id> rows, const std::uint64_t* hashes);
    PAGEWALK_DECL void make_room(std::span<const row_id> rows);
    PAGEWALK_DECL void keep_slot_free();
    PAGEWALK_DECL void rebuild(std::size_t bucket_count);

    std::uint32_t last_number_;
    std::size_t most_blocks_;
    std::size_t most_buckets_;
    std::uint64_t seed_;
    std::uint64_t revisions_ = 0;
    std::vector<bucket> buckets_;
    std::vector<block> ring_;
    std::size_t oldest_block_ = 0;
    std::uint32_t oldest_ = block_size; // Numbers start above 0, which is an empty bucket's.
    std::uint32_t next_ = block_size;
    std::uint32_t end_ = block_size; // Where the newest block ends.
    bool had_repeats_ = false;       // The last group of rows had known keys, so the next one likely has.
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/latest_reads.ipp>
#endif
