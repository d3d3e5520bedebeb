#pragma once

#include "habits.hpp"

#include <pagewalk/testing/virtual_clock.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace hostile {

using namespace std::chrono_literals;
using pagewalk::instant;

struct item {
    std::uint64_t id;
    std::uint64_t name;
    instant stamp;   ///< The truth, which the filter compares.
    instant indexed; ///< The stamp before the last edit, where a stale index still has the row.
    instant written; ///< When it last changed.
    std::uint64_t revision = 0;
    mutable std::string json{}; ///< Its start, once the server has spelled it.
};

inline constexpr auto replica_lag = 4s;
inline constexpr auto index_lag = 20s;
inline constexpr auto cache_time = 30min;

inline instant counted(std::uint64_t value) {
    return instant() + std::chrono::seconds(value);
}

/// Reads a bound or a mark.
inline instant stamp_in(const habits& bent, const std::string& text) {
    return bent.counts ? counted(std::stoull(text)) : pagewalk::parse_instant(text, {.zone = 0min});
}

/// The rows of a hostile server, and what they were a little earlier.
class table {
public:
    table(const habits& bent, pagewalk::testing::virtual_clock clock)
        : bent_(&bent), clock_(std::move(clock)) {}

    std::vector<item> rows;
    std::uint64_t writes = 0;
    bool is_narrow = false; ///< The credential sees only two rows in three.

    void add_old(instant at) {
        const instant given = !rows.empty() && rows.back().written == at ? rows.back().stamp : stamp(at);
        ++ids_;
        rows.push_back({ids_, ids_ * 1000, given, given, at});
    }

    /// `name` places it where the list is sorted by name.
    void insert(std::uint64_t name) {
        remember();
        const instant given = stamp(clock_.now());
        rows.push_back({++ids_, name, given, given, clock_.now()});
    }

    void edit(std::size_t index, std::uint64_t name) {
        remember();
        item& row = rows[index];
        row.indexed = indexed_stamp(row);
        row = {row.id, name, stamp(clock_.now(), row.stamp), row.indexed, clock_.now(), row.revision + 1};
    }

    void remove(std::size_t index) {
        remember();
        rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(index));
    }

    [[nodiscard]] const std::vector<item>& replica() const {
        for (const auto& [replaced, earlier] : history_) {
            if (replaced > clock_.now() - replica_lag)
                return earlier;
        }
        return rows;
    }

    /// What the server sorts and filters by.
    [[nodiscard]] instant indexed_stamp(const item& row) const {
        // Only some rows, since an index that is stale for most of a page is beyond any walk.
        return bent_->is(stamping::stale_index) && row.id % 4 == 3 && clock_.now() < row.written + index_lag
                   ? row.indexed
                   : row.stamp;
    }

    [[nodiscard]] bool forbidden(const item& row) const { return is_narrow && row.id % 3 == 2; }

    [[nodiscard]] bool hidden(const item& row) const {
        if (bent_->is(hiding::whole_page))
            return row.id > bent_->size && row.id <= (2 * bent_->size) + 1;
        return bent_->is(hiding::some_rows) && (row.id % 7 == 2 || row.id % 19 == 10);
    }

private:
    /// A counter's value is kept as so many seconds. It is above the one that it `replaces`.
    instant stamp(instant at, instant replaces = {}) {
        while (bent_->counts) {
            const instant drawn = counted(++counter_ ^ (bent_->commits_late ? 3U : 0U));
            if (drawn > replaces)
                return drawn;
        }
        const bool coarse = bent_->is(stamping::whole_seconds) || bent_->is(filtering::text_with_space);
        return coarse ? instant(at.whole_seconds())
                      : instant(std::chrono::floor<std::chrono::milliseconds>(at.to_sys_time()));
    }

    void remember() {
        ++writes;
        std::erase_if(history_,
                      [this](const auto& each) { return each.first <= clock_.now() - replica_lag; });
        if (bent_->is(replicas::lagging))
            history_.emplace_back(clock_.now(), rows);
    }

    const habits* bent_;
    pagewalk::testing::virtual_clock clock_;
    std::uint64_t ids_ = 0;
    std::uint64_t counter_ = 3;
    std::vector<std::pair<instant, std::vector<item>>> history_;
};

} // namespace hostile
