#pragma once

#include <pagewalk/testing/virtual_clock.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace pagewalk::testing {

/// One row of a simulated server.
struct record {
    std::uint64_t id = 0;
    instant created{};
    instant updated{};
    std::uint64_t revision = 0; ///< Counts its edits.
    std::uint64_t sequence = 0; ///< Counts the table's writes, in the order that they were stamped.
    std::uint64_t commit = 0;   ///< The same, in the order that readers saw them.

    /// Shaped like a UUID, and in no order.
    [[nodiscard]] std::string key() const {
        const std::string mixed = detail::to_hex(detail::combine(id, 1));
        const std::string_view hex = mixed;
        return detail::cat({hex.substr(0, 8), "-", hex.substr(8, 4), "-", hex.substr(12), "-8000-",
                            detail::to_hex(id).substr(4)});
    }

    /// The id in a `key`.
    static std::optional<std::uint64_t> id_of(std::string_view key) {
        const auto id = detail::to_integer<std::uint64_t>(key.substr(key.rfind('-') + 1), 16);
        return id && record{*id}.key() == key ? id : std::nullopt;
    }
};

/// What other users of a server do between any two requests.
struct writers {
    std::size_t edits = 0;
    std::size_t inserts = 0;
    std::size_t deletes = 0;
    duration slowest_commit{}; ///< A write is stamped at once, and seen up to this much later.
};

/// A server's table, with slow commits.
class table {
public:
    /// Timestamps are rounded down to `tick`; a coarse one makes ties.
    explicit table(virtual_clock clock, duration tick = std::chrono::milliseconds(1))
        : clock_(std::move(clock)), tick_(tick) {}

    /// Adds rows that last changed between one and ninety days ago, or all at `at`.
    void fill(std::size_t count, std::optional<instant> at = {}) {
        for (std::size_t i = 0; i < count; ++i) {
            const duration age =
                std::chrono::days(1) + duration(clock_.below(duration(std::chrono::days(89)).count()));
            const instant time = stamp(at.value_or(clock_.now() - age));
            by_change_.push_back(rows_.size());
            rows_.emplace_back(record{rows_.size(), time, time});
        }
        by_creation_ = by_change_;
        std::sort(by_change_.begin(), by_change_.end(), in_order(&record::updated));
        std::sort(by_creation_.begin(), by_creation_.end(), in_order(&record::created));
        for (const std::uint64_t id : by_change_) {
            if (record& row = *rows_[id]; row.sequence == 0) {
                row.sequence = ++stamps_;
                row.commit = ++commits_;
            }
        }
    }

    /// Returns the new row's id.
    std::uint64_t insert(duration commit_after = {}) {
        const instant time = stamp(clock_.now());
        rows_.emplace_back();
        write({rows_.size() - 1, time, time, 0, ++stamps_}, commit_after);
        return rows_.size() - 1;
    }

    /// Stamps the row with `at`, or with the present. Does nothing to a row that is gone.
    void edit(std::uint64_t id, duration commit_after = {}, std::optional<instant> at = {}) {
        if (const record* old = find(id))
            write({id, old->created, stamp(at.value_or(clock_.now())), old->revision + 1, ++stamps_},
                  commit_after);
    }

    void remove(std::uint64_t id) {
        if (const record* old = find(id))
            removed_[id] = {id, old->created, stamp(clock_.now()), old->revision + 1, ++stamps_, ++commits_};
        take_out(id);
    }

    /// One round of writes to random rows. As in a database, a row with a write under way is left alone.
    void work(const writers& round) {
        const auto delay = [&] {
            return duration(clock_.below(static_cast<std::uint64_t>(round.slowest_commit.count()) + 1));
        };
        for (std::size_t i = 0; i < round.edits + round.deletes && size() > 0; ++i) {
            const std::uint64_t id = by_change_[clock_.below(size())];
            if (pending_.contains(id))
                continue;
            if (i < round.edits)
                edit(id, delay());
            else
                remove(id);
        }
        for (std::size_t i = 0; i < round.inserts; ++i)
            insert(delay());
    }

    /// Lets the slow commits that are due land.
    void commit_due() {
        for (auto at = pending_.begin(); at != pending_.end();) {
            const auto [due, row] = (at++)->second;
            if (due <= clock_.now())
                write(row, {});
        }
    }

    [[nodiscard]] std::size_t size() const { return by_change_.size(); }

    /// Null if readers do not see such a row.
    [[nodiscard]] const record* find(std::uint64_t id) const {
        if (id >= rows_.size())
            return nullptr;
        const auto& place = rows_[id];
        return place ? &*place : nullptr;
    }

    /// A row that readers see.
    [[nodiscard]] const record& at(std::uint64_t id) const { return rows_.at(id).value(); }

    /// The ids that readers see, oldest first. Ties follow neither the ids nor the keys.
    [[nodiscard]] const std::vector<std::uint64_t>& by_change() const { return by_change_; }
    [[nodiscard]] const std::vector<std::uint64_t>& by_creation() const { return by_creation_; }
    static std::uint64_t tiebreak(std::uint64_t id) { return id * detail::root5; }

    /// The rows that were removed, by id, each stamped with its removal.
    [[nodiscard]] const std::map<std::uint64_t, record>& removed() const { return removed_; }
    /// The latest `record::commit`.
    [[nodiscard]] std::uint64_t commits() const { return commits_; }
    [[nodiscard]] duration tick() const { return tick_; }

private:
    struct ordering {
        const table* owner;
        instant record::* time;
        bool operator()(std::uint64_t a, std::uint64_t b) const {
            return std::pair(owner->at(a).*time, tiebreak(a)) < std::pair(owner->at(b).*time, tiebreak(b));
        }
    };

    [[nodiscard]] ordering in_order(instant record::* time) const { return {this, time}; }
    [[nodiscard]] instant stamp(instant time) const {
        return time.to_sys_time() - ((time - instant()) % tick_);
    }

    void take_out(std::uint64_t id) {
        pending_.erase(id);
        if (find(id) == nullptr)
            return;
        by_change_.erase(
            std::lower_bound(by_change_.begin(), by_change_.end(), id, in_order(&record::updated)));
        by_creation_.erase(
            std::lower_bound(by_creation_.begin(), by_creation_.end(), id, in_order(&record::created)));
        rows_[id].reset();
    }

    void write(const record& row, duration commit_after) {
        if (commit_after > duration::zero()) {
            pending_[row.id] = {clock_.now() + commit_after, row};
            return;
        }
        take_out(row.id);
        rows_[row.id].emplace(row).commit = ++commits_;
        by_change_.insert(
            std::lower_bound(by_change_.begin(), by_change_.end(), row.id, in_order(&record::updated)),
            row.id);
        by_creation_.insert(
            std::lower_bound(by_creation_.begin(), by_creation_.end(), row.id, in_order(&record::created)),
            row.id);
    }

    virtual_clock clock_;
    duration tick_;
    std::vector<std::optional<record>> rows_; // By id.
    std::vector<std::uint64_t> by_change_;
    std::vector<std::uint64_t> by_creation_;
    std::map<std::uint64_t, std::pair<instant, record>> pending_;
    std::map<std::uint64_t, record> removed_;
    std::uint64_t stamps_ = 0;
    std::uint64_t commits_ = 0;
};

} // namespace pagewalk::testing
