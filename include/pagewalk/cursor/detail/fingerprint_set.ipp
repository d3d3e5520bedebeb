// Defines what fingerprint_set.hpp declares.

#include <utility>

namespace pagewalk::detail {

bool fingerprint_set::contains(std::uint64_t print) const {
    return newer_.contains(print, fold(print, seed_)) || older_.contains(print, fold(print, seed_));
}

std::size_t fingerprint_set::insert_all(std::span<const std::uint64_t> prints) {
    std::size_t unseen = 0;
    for (const std::uint64_t print : prints) {
        if (count_ * 2 >= newer_.slots()) [[unlikely]]
            make_room();
        if (const std::uint64_t hash = fold(print, seed_); newer_.insert(print, hash)) {
            ++count_;
            unseen += older_.contains(print, hash) ? 0U : 1U;
        }
    }
    return unseen;
}

void fingerprint_set::clear() {
    newer_.clear();
    older_.clear();
    count_ = 0;
}

void fingerprint_set::make_room() {
    if (count_ < room_) {
        const print_table smaller = std::exchange(newer_, print_table(newer_.slots() * 2));
        smaller.for_each([this](std::uint64_t print) { newer_.insert(print, fold(print, seed_)); });
        return;
    }
    std::swap(older_, newer_);
    if (newer_.slots() < older_.slots())
        newer_ = print_table(older_.slots());
    newer_.clear();
    count_ = 0;
}

} // namespace pagewalk::detail
