#pragma once

#include <pagewalk/detail/base/hash.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace pagewalk::detail {

/// The most recent 64-bit prints, in two generations: the older is dropped when the newer is full.
class fingerprint_set {
public:
    /// Remembers at least this many from now on.
    void reserve(std::size_t count) { room_ = count > room_ ? count : room_; }
    [[nodiscard]] std::size_t room() const { return room_; }

    [[nodiscard]] bool contains(std::uint64_t print) const {
        return (!newer_.empty() && newer_[slot(newer_, print)] != 0) ||
               (!older_.empty() && older_[slot(older_, print)] != 0);
    }

    /// Returns whether it was new.
    bool insert(std::uint64_t print) {
        if (count_ * 4 >= newer_.size())
            make_room();
        std::uint64_t& place = newer_[slot(newer_, print)];
        if (place != 0)
            return false;
        ++count_;
        place = print | 1U;
        return older_.empty() || older_[slot(older_, print)] == 0;
    }

    void clear() {
        newer_.assign(newer_.size(), 0);
        older_.clear();
        count_ = 0;
    }

private:
    using table = std::vector<std::uint64_t>;

    [[nodiscard]] std::size_t slot(const table& in, std::uint64_t print) const {
        print |= 1U; // Zero is an empty slot.
        std::size_t at = fold(print, seed_) & (in.size() - 1);
        while (in[at] != 0 && in[at] != print)
            at = (at + 1) & (in.size() - 1);
        return at;
    }

    PAGEWALK_NOINLINE void make_room() {
        if (count_ >= room_) {
            older_.swap(newer_);
            newer_.assign(older_.size(), 0);
            count_ = 0;
            return;
        }
        table smaller(newer_.empty() ? 256 : newer_.size() * 2);
        smaller.swap(newer_);
        for (const std::uint64_t print : smaller) {
            if (print != 0)
                newer_[slot(newer_, print)] = print;
        }
    }

    table newer_;
    table older_;
    std::size_t count_ = 0;
    std::size_t room_ = 2048;
    std::uint64_t seed_ = unpredictable() | 1U;
};

} // namespace pagewalk::detail
