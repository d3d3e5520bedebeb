#pragma once

#include <pagewalk/detail/paging/window_geometry.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>

namespace pagewalk::detail {

/// What a server's totals have said of a list's length during one walk.
class list_length {
public:
    /// Takes the total of the reply in hand. Once a full window reaches across it, no total is believed.
    /// One that lies wholly past it may be a server repeating its last page.
    void note(std::optional<std::uint64_t> total, const window& got) {
        const bool crosses = total && got.end() > *total && (got.offset == 0 || got.offset < *total);
        wrong_ = wrong_ || (crosses && got.rows == got.size);
        now_ = wrong_ ? std::nullopt : total;
        if (now_) {
            first_ = first_.value_or(*now_);
            moved_ = moved_ || now_ != first_;
        }
    }

    /// The reply in hand was accepted.
    void accept() {
        accepted_ = now_.value_or(0);
        lowest_ = std::min(lowest_, now_.value_or(UINT64_MAX));
    }

    [[nodiscard]] const std::optional<std::uint64_t>& now() const { return now_; }
    /// 0 if there was none.
    [[nodiscard]] std::uint64_t first() const { return first_.value_or(0); }
    [[nodiscard]] bool moved() const { return moved_; }
    /// Whether it is known, and has never changed.
    [[nodiscard]] bool steady() const { return first_ && !moved_ && !wrong_; }
    [[nodiscard]] bool at_new_low() const { return now_ && *now_ < lowest_; }

    /// How much shorter the list is than at the last accepted reply.
    [[nodiscard]] std::uint64_t shrunk() const {
        return accepted_ - std::min(accepted_, now_.value_or(UINT64_MAX));
    }

    /// `offset`, or that of the last row if it lies past the end.
    [[nodiscard]] std::uint64_t within(std::uint64_t offset) const {
        return std::min(offset, std::max<std::uint64_t>(now_.value_or(UINT64_MAX), 1) - 1);
    }

private:
    std::optional<std::uint64_t> now_;
    std::optional<std::uint64_t> first_;
    std::uint64_t accepted_ = 0;
    std::uint64_t lowest_ = UINT64_MAX;
    bool moved_ = false;
    bool wrong_ = false;
};

} // namespace pagewalk::detail
