#pragma once

#include <pagewalk/core/detail/hash.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// A set of 64-bit hashes that forgets none, in 16 to 32 bytes each once there are many.
class hash_set {
public:
    /// Returns whether it was new.
    bool insert(std::uint64_t hash) {
        if (size_ * 2 >= slots_.size()) [[unlikely]]
            grow();
        const bool added = place(hash | 1U);
        size_ += added ? 1U : 0U;
        return added;
    }

    [[nodiscard]] bool contains(std::uint64_t hash) const {
        return size_ > 0 && slots_[find(hash | 1U)] != 0;
    }

    /// Unless it is inlined, GCC takes it for a function without effect, and drops the call.
    PAGEWALK_ALWAYS_INLINE void prefetch(std::uint64_t hash) const {
        PAGEWALK_PREFETCH(slots_.data() + home(hash | 1U));
    }
    [[nodiscard]] std::size_t size() const { return size_; }

private:
    [[nodiscard]] std::size_t home(std::uint64_t hash) const { return fold(hash, seed_) & mask_; }

    [[nodiscard]] std::size_t find(std::uint64_t hash) const {
        std::size_t at = home(hash);
        while (slots_[at] != 0 && slots_[at] != hash)
            at = (at + 1) & mask_;
        return at;
    }

    bool place(std::uint64_t hash) { return std::exchange(slots_[find(hash)], hash) == 0; }

    PAGEWALK_NOINLINE void grow() {
        seed_ = slots_.empty() ? unpredictable() | 1U : seed_;
        // By fours up to 2 MB, since each step places every hash again.
        mask_ = (slots_.empty() ? 256 : slots_.size() * (slots_.size() < 262'144 ? 4 : 2)) - 1;
        for (const std::uint64_t hash : std::exchange(slots_, std::vector<std::uint64_t>(mask_ + 1))) {
            if (hash != 0)
                place(hash);
        }
    }

    std::vector<std::uint64_t> slots_; // 0 is free.
    std::size_t mask_ = 0;
    std::size_t size_ = 0;
    std::uint64_t seed_ = 0;
};

} // namespace pagewalk::detail
