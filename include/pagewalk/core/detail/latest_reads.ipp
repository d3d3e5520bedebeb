// Defines what latest_reads.hpp declares.

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace pagewalk::detail {

/// Quicker than `hash_bytes` for keys of the usual lengths, since no stored format fixes it.
PAGEWALK_ALWAYS_INLINE inline std::uint64_t hash_key(std::string_view key, hash_lanes lanes) {
    if (key.size() > 48) [[unlikely]]
        return hash_bytes(key, lanes.salt);
    if (key.size() < 16) {
        lanes.absorb_short(key.data(), key.size());
        return fold(lanes.a ^ key.size(), root7);
    }
    const std::uint64_t start = lanes.absorb(lanes.a + key.size(), key.data());
    const std::uint64_t middle = lanes.absorb(lanes.b, key.data() + ((key.size() - 16) / 2));
    return fold(lanes.absorb(start, key.data() + key.size() - 16) + middle, root7);
}

/// The two bits that a key sets in its bucket's filter. The hash's low bits choose the bucket.
PAGEWALK_ALWAYS_INLINE inline std::uint32_t filter_bits(std::uint64_t hash) {
    return (1U << (hash >> 59U)) | (1U << ((hash >> 32U) & 31U));
}

/// For keys of the usual lengths, a call to `memcpy` costs more than the copy.
PAGEWALK_ALWAYS_INLINE inline void copy_key(char* to, std::string_view key) {
    const auto copy_at = [&](std::size_t at, std::size_t size) {
        std::memcpy(to + at, key.data() + at, size);
    };
    if (key.size() >= 16 && key.size() <= 48) {
        copy_at(0, 16);
        copy_at((key.size() - 16) / 2, 16);
        copy_at(key.size() - 16, 16);
    } else if (key.size() >= 4 && key.size() <= 12) {
        copy_at(0, 4);
        copy_at((key.size() - 4) / 2, 4);
        copy_at(key.size() - 4, 4);
    } else {
        key.copy(to, key.size());
    }
}

/// Admits rows for which `make_room` has been called. It holds copies of what it needs, which the compiler
/// can keep in registers: the table's own members would be loaded again after every key that is stored.
class latest_reads::appender {
public:
    explicit appender(latest_reads& table)
        : table_(&table),
          buckets_(table.buckets_.data()),
          mask_(table.buckets_.size() - 1),
          oldest_(table.oldest_),
          next_(table.next_),
          entry_(table.block_of(next_).entries->data() + (next_ % block_size)),
          keys_(table.block_of(next_).keys.get()),
          key_end_(next_ % block_size == 0 ? 0 : entry_[-1].key_end) {}
    appender(const appender&) = delete;
    appender& operator=(const appender&) = delete;
    PAGEWALK_ALWAYS_INLINE ~appender() { table_->next_ = next_; }

    PAGEWALK_ALWAYS_INLINE bool admit(std::string_view key, std::uint64_t hash, std::uint64_t digest) {
        bucket& home = buckets_[hash & mask_];
        const std::uint32_t bits = filter_bits(hash);
        // All ones unless the chain is forgotten. Of a comparison GCC makes a branch, which is a coin's toss.
        const auto is_live = static_cast<std::uint32_t>((std::uint64_t{oldest_} - 1 - home.newest) >> 32U);
        const std::uint32_t filter = home.filter & is_live;
        if ((filter & bits) == bits) [[unlikely]] {
            if (entry* const known = table_->find(key, home.newest)) {
                const bool differs = std::exchange(known->digest, digest) != digest;
                table_->revisions_ += differs ? 1U : 0U;
                return differs;
            }
        }
        char* const place = keys_ + key_end_;
        key_end_ += static_cast<std::uint32_t>(key.size());
        *entry_++ = {digest, home.newest, key_end_};
        home = {next_++, filter | bits};
        copy_key(place, key);
        return true;
    }

private:
    latest_reads* table_;
    bucket* buckets_;
    std::size_t mask_;
    std::uint32_t oldest_;
    std::uint32_t next_;
    entry* entry_;
    char* keys_;
    std::uint32_t key_end_;
};

latest_reads::latest_reads(std::size_t capacity, std::uint32_t last_number)
    : last_number_(last_number), seed_(unpredictable()), buckets_(block_size) {
    capacity = std::min(capacity, std::size_t{1} << 30U);
    most_blocks_ = ((capacity + block_size - 1) / block_size) + 1;
    most_buckets_ = std::bit_ceil(capacity + (capacity / 2));
    keep_slot_free();
}

std::uint64_t latest_reads::hash(std::string_view key) const {
    return hash_key(key, hash_lanes(seed_));
}

bool latest_reads::contains(std::string_view key) {
    return find(key, buckets_[hash(key) & (buckets_.size() - 1)].newest) != nullptr;
}

bool latest_reads::admit(std::string_view key, std::uint64_t hash, std::uint64_t digest) {
    const row_id row{.key = key};
    make_room({&row, 1});
    const bool differs = appender(*this).admit(key, hash, digest);
    keep_slot_free();
    return differs;
}

void latest_reads::admit_all(std::span<const row_id> rows, std::vector<std::uint32_t>& fresh) {
    const hash_lanes seed(seed_);
    fresh.resize(rows.size());
    std::uint32_t* kept = fresh.data();
    std::uint32_t index = 0;
    // Rows are taken in groups, so that what they need of memory loads side by side.
    std::array<std::uint64_t, 64> hashes{};
    while (index < rows.size()) {
        const std::size_t slots = end_ - next_;
        const auto group = rows.subspan(index, std::min({hashes.size(), slots, rows.size() - index}));
        make_room(group);
        for (std::uint64_t* hash = hashes.data(); const row_id& row : group) {
            *hash = hash_key(row.key, seed);
            prefetch(*hash++);
        }
        if (had_repeats_)
            prefetch_entries(group, hashes.data());
        const std::uint32_t before = next_;
        {
            appender table(*this);
            for (const std::uint64_t* hash = hashes.data(); const row_id& row : group) {
                *kept = index++;
                kept += table.admit(row.key, *hash++, digest(row)) ? 1 : 0;
            }
        }
        had_repeats_ = next_ - before < group.size();
        keep_slot_free();
    }
    fresh.resize(static_cast<std::size_t>(kept - fresh.data()));
}

std::string_view latest_reads::block::key(std::uint32_t number) const {
    const entry* const at = entries->data() + (number % block_size);
    const std::size_t begin = number % block_size == 0 ? 0 : at[-1].key_end;
    return {keys.get() + begin, at->key_end - begin};
}

latest_reads::block& latest_reads::block_of(std::uint32_t number) {
    const std::size_t place = oldest_block_ + ((number - oldest_) / block_size);
    return ring_[place < most_blocks_ ? place : place - most_blocks_];
}

latest_reads::entry* latest_reads::find(std::string_view key, std::uint32_t number) {
    while (number >= oldest_) {
        const block& home = block_of(number);
        entry& candidate = (*home.entries)[number % block_size];
        if (home.key(number) == key)
            return &candidate;
        number = candidate.older;
    }
    return nullptr;
}

/// Starts to load the first two entries that `find` would try for each row, with their keys. Unless it is
/// inlined, GCC takes it for a function without effect, and drops the call.
PAGEWALK_ALWAYS_INLINE inline void latest_reads::prefetch_entries(std::span<const row_id> rows,
                                                                  const std::uint64_t* hashes) {
    std::array<std::uint32_t, 64> numbers{};
    std::size_t count = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const bucket home = buckets_[hashes[i] & (buckets_.size() - 1)];
        numbers[count] = home.newest;
        count += (filter_bits(hashes[i]) & ~home.filter) == 0 ? 1U : 0U;
    }
    for (int depth = 0; depth < 2; ++depth) {
        for (std::uint32_t& number : std::span(numbers).first(count)) {
            if (depth > 0 && number >= oldest_)
                number = (*block_of(number).entries)[number % block_size].older;
            if (number < oldest_)
                continue;
            const block& home = block_of(number);
            // A guess, which is right if all keys are as long.
            const std::size_t size = rows.front().key.size();
            const std::size_t begin = size * (number % block_size);
            PAGEWALK_PREFETCH(home.entries->data() + (number % block_size));
            PAGEWALK_PREFETCH(home.keys.get() + std::min(begin, home.key_room));
            PAGEWALK_PREFETCH(home.keys.get() + std::min(begin + size, home.key_room));
        }
    }
}

/// Sees to it that the newest block holds these rows' keys. It must have a slot for each.
void latest_reads::make_room(std::span<const row_id> rows) {
    block& newest = block_of(next_);
    const std::size_t used =
        next_ % block_size == 0 ? 0 : (*newest.entries)[(next_ % block_size) - 1].key_end;
    std::size_t needed = 0;
    for (const row_id& row : rows)
        needed += row.key.size();
    if (used + needed <= newest.key_room)
        return;
    // For the rest of the block too: exact for keys of one length.
    const std::size_t room = used + (needed * (end_ - next_) / rows.size());
    std::unique_ptr<char[]> keys(new char[room]); // NOLINT(*-avoid-c-arrays)
    std::copy_n(newest.keys.get(), used, keys.get());
    newest.keys = std::move(keys);
    newest.key_room = room;
}

/// Keeps a free slot in the newest block, by opening another if it is full.
void latest_reads::keep_slot_free() {
    if (next_ < end_)
        return;
    if (std::size_t{next_ - oldest_} * 2 >= buckets_.size() && buckets_.size() < most_buckets_) {
        // By eights, counted back from the final size, since each step hashes every key again.
        std::size_t count = most_buckets_;
        while (count / 8 > buckets_.size())
            count /= 8;
        rebuild(count);
    } else if (next_ >= last_number_) {
        rebuild(buckets_.size());
    }
    if (ring_.size() < most_blocks_) {
        // NOLINTNEXTLINE(modernize-make-unique): that would fill it with zeros
        ring_.emplace_back().entries.reset(new std::array<entry, block_size>);
    } else {
        oldest_block_ = (oldest_block_ + 1) % most_blocks_;
        oldest_ += block_size;
    }
    end_ = next_ + block_size;
}

/// Numbers the entries afresh, and links them into new buckets. Every block is full.
void latest_reads::rebuild(std::size_t bucket_count) {
    buckets_.assign(bucket_count, {});
    end_ = next_ = next_ - oldest_ + block_size;
    oldest_ = block_size;
    std::array<std::uint64_t, block_size> hashes{};
    for (std::uint32_t first = oldest_; first < next_; first += block_size) {
        const block& keys = block_of(first);
        for (std::uint32_t i = 0; i < block_size; ++i) {
            hashes[i] = hash(keys.key(i));
            prefetch(hashes[i]);
        }
        for (std::uint32_t i = 0; i < block_size; ++i) {
            bucket& home = buckets_[hashes[i] & (bucket_count - 1)];
            (*keys.entries)[i].older = home.newest;
            home = {first + i, home.filter | filter_bits(hashes[i])};
        }
    }
}

} // namespace pagewalk::detail
