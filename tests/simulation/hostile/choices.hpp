#pragma once

#include <pagewalk/core/detail/hash.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace hostile {

/// Every decision of a history. They are drawn from a seed, or counted through so that each history is made
/// once.
class choices {
public:
    choices() = default;
    explicit choices(std::uint64_t seed) : seed_(pagewalk::detail::combine(seed, 1)), exhaustive_(false) {}

    /// Another stream of the same seed, so that the number of requests does not change the world.
    [[nodiscard]] choices stream(std::uint64_t number) const {
        return choices(pagewalk::detail::combine(seed_, number));
    }

    /// From 0 to below `count`.
    std::uint64_t below(std::uint64_t count) {
        if (!exhaustive_)
            return pagewalk::detail::combine(seed_, pagewalk::detail::combine(++made_, 0)) % count;
        if (made_ == path_.size())
            path_.emplace_back(0, count);
        return path_[made_++].first;
    }

    std::uint64_t among(std::initializer_list<std::uint64_t> all) {
        return std::data(all)[below(all.size())];
    }

    bool one_in(std::uint64_t count) { return below(count) == count - 1; }

    /// Goes on to the next history, if there is one.
    bool next() {
        path_.resize(std::exchange(made_, 0));
        while (!path_.empty() && ++path_.back().first == path_.back().second)
            path_.pop_back();
        return !path_.empty();
    }

private:
    std::uint64_t seed_ = 0;
    bool exhaustive_ = true;
    std::size_t made_ = 0;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> path_; // Each choice, and how many there were.
};

} // namespace hostile
