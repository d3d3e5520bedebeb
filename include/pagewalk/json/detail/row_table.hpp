#pragma once

#include <pagewalk/json/detail/learned_shape.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// Checks a few rows at a time and holds their wanted values. It reads them by an earlier row's shape while
/// that pays, and else by the grammar.
class row_table {
public:
    field_finder::slot want(std::string_view pointer) {
        rest_ = first_rest;
        return finder_.want(pointer);
    }

    /// Reads the row at `t` and some that follow it: at least one, and at most `most`. Returns the token
    /// after the last.
    PAGEWALK_NOINLINE token_ptr fill(const grammar& json, token_ptr t, row_series series, std::size_t most) {
        const std::size_t columns = finder_.columns();
        values_.resize(most_rows * columns);
        row_values row = values_.data();
        const std::string_view* const end = row + (std::min(most, most_rows) * columns);
        std::fill_n(row, end - row, std::string_view());
        for (;;) {
            token_ptr after = rest_ == 0 ? read_by_shape(json, t, series, row, end) : nullptr;
            if (after == nullptr) {
                after = finder_.read(json, t, series.room, row);
                if (rest_ > 1) [[likely]]
                    --rest_;
                else if (rest_ == 1)
                    learn(json, t, row);
                row += columns;
            }
            t = series.next(json, after);
            if (row == end || t == nullptr) {
                rows_ = static_cast<std::size_t>(row - values_.data()) / columns;
                return after;
            }
        }
    }

    [[nodiscard]] const field_finder& finder() const { return finder_; }
    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] const std::string_view* row(std::size_t index) const {
        return values_.data() + (index * finder_.columns());
    }
    /// How many rows so far have fitted a shape.
    [[nodiscard]] std::uint64_t fitted() const { return fitted_; }

private:
    static constexpr std::size_t most_rows = 32; // Few enough to stay in the cache for the later stages.
    static constexpr std::size_t first_rest = 2; // A list of one row needs no shape.
    static constexpr std::size_t longest_rest = 1024;
    static constexpr std::size_t most_credit = 64;
    static constexpr std::size_t misfit_cost = 4; // In rows that fit.

    /// Returns null if not even the first row fits. A shape that has used up its credit is dropped, and
    /// the rest before the next one doubles until one pays.
    PAGEWALK_NOINLINE token_ptr read_by_shape(const grammar& json, token_ptr t, row_series series,
                                              row_values& row, const std::string_view* end) {
        const std::string_view* const first = row;
        const token_ptr next = shape_.read(json, t, series, finder_, row, end);
        const std::size_t fits = static_cast<std::size_t>(row - first) / finder_.columns();
        fitted_ += fits;
        credit_ = std::min(credit_ + fits, most_credit);
        if (credit_ == most_credit)
            next_rest_ = first_rest;
        if (fits == 0) {
            rest_ = credit_ < misfit_cost ? longer_rest() : 0;
            credit_ -= std::min(credit_, misfit_cost);
        }
        return next;
    }

    PAGEWALK_COLD void learn(const grammar& json, token_ptr t, const std::string_view* row) {
        rest_ = shape_.learn(json, t, {row, finder_.columns()}) ? 0 : longer_rest();
        credit_ = misfit_cost;
    }

    std::size_t longer_rest() { return std::exchange(next_rest_, std::min(next_rest_ * 2, longest_rest)); }

    field_finder finder_;
    learned_shape shape_;
    std::vector<std::string_view> values_;
    std::size_t rows_ = 0;
    std::size_t rest_ = first_rest; // The rows until a shape is learned; 0 while one is in use.
    std::size_t next_rest_ = first_rest;
    std::size_t credit_ = 0;
    std::uint64_t fitted_ = 0;
};

} // namespace pagewalk::detail
