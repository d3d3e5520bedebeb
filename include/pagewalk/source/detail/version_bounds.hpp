#pragma once

#include <pagewalk/source/detail/contract.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace pagewalk::detail {

/// Which versions a walk wants, and where it may stop before its list does.
class version_bounds {
public:
    /// `at` is where the policy starts. `plan` must outlive it.
    version_bounds(const walk_plan& plan, const position& at, bool needs_end = false)
        : plan_(&plan), since_(at.since), until_(at.until), needs_end_(needs_end) {}

    /// Whether pages may hold rows that `excludes` is true of.
    [[nodiscard]] bool narrows() const { return (since_ && !plan_->filters_since) || until_; }

    [[nodiscard]] bool excludes(const version& of_row) const {
        return (!plan_->filters_since && of_row.kind() == since_.kind() && of_row < since_) ||
               (until_ && of_row.kind() == until_.kind() && of_row > until_);
    }

    /// Whether the list's order rules out a wanted row after this page.
    [[nodiscard]] bool passed_by(const version_range& page) const {
        const auto comparable = [&page](const version& bound) {
            return bound && bound.kind() == page.newest.kind();
        };
        if (plan_->traits.order == order::newest_first)
            return !plan_->filters_since && comparable(since_) && page.oldest < since_;
        return plan_->traits.order == order::oldest_first && comparable(until_) && page.reached > until_;
    }

    /// Writers can extend an oldest-first list for ever. Once the walk passes its own start, it reads no
    /// more than what remained at that moment or, if the server does not say, as much again as it has read.
    /// A counter does not tell when the walk began, so then the first page's count of what remains is taken,
    /// with room for slow commits. A walk that needs the end may read four times as much, which overtakes
    /// writers that have up to three quarters of its pace.
    bool outrun(const version_range& page, std::size_t fresh, std::optional<std::uint64_t> remaining,
                std::uint64_t read, instant started) {
        constexpr std::uint64_t ample = 10'000;
        if (!plan_->saves_midway || plan_->traits.order != order::oldest_first)
            return false;
        if (allowance_) {
            *allowance_ -= std::min<std::uint64_t>(*allowance_, fresh);
            return *allowance_ == 0;
        }
        if (plan_->traits.versions == version_kind::integer) {
            if (remaining)
                allowance_ = *remaining + std::min(ample, UINT64_MAX - *remaining);
        } else if (page.reached > version(started + std::chrono::seconds(1))) {
            allowance_ = remaining.value_or(std::max(read, ample));
        }
        if (allowance_ && needs_end_)
            allowance_ = 4 * (std::min(*allowance_, UINT64_MAX / 8) + fresh);
        return false;
    }

private:
    const walk_plan* plan_;
    version since_; // The policy's bounds. A cursor may narrow those in the position.
    version until_;
    bool needs_end_;
    std::optional<std::uint64_t> allowance_;
};

} // namespace pagewalk::detail
