#pragma once

// The batches of one commit, as one list of changes in the order of their keys. A database's index then meets
// each of its pages once. Changes to one key keep their order, so the result is that of applying the batches
// one after another.

#include <pagewalk/json/row.hpp>
#include <pagewalk/store/store.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

namespace pagewalk::detail {

/// A key's first bytes, as a number that sorts as they do. It decides most comparisons.
inline std::uint64_t start_of_key(std::string_view key) {
    std::uint64_t start = 0;
    for (std::size_t i = 0; i < sizeof start; ++i)
        start = (start << 8U) | (i < key.size() ? static_cast<unsigned char>(key[i]) : 0U);
    return start;
}

struct row_change {
    std::string_view key;
    std::uint64_t key_start;
    const row* read;    ///< Null for a removal.
    std::uint32_t turn; ///< Its place in the order of application.
};

class change_set {
public:
    /// The batches are of one stream, and must outlive it.
    explicit change_set(std::span<const batch<row>> batches) : batches_(batches) {
        std::size_t count = 0;
        for (const batch<row>& each : batches) {
            detail::require_keys(each);
            count += each.removals().size() + all_rows(each).size();
        }
        changes_.reserve(count);
        took_effect_.resize(count);
        for (const batch<row>& each : batches) {
            for (const std::string& key : each.removals())
                add(key, nullptr);
            for (const row& read : all_rows(each))
                add(read.key(), &read);
        }
        std::sort(changes_.begin(), changes_.end(), [](const row_change& a, const row_change& b) {
            return a.key_start != b.key_start ? a.key_start < b.key_start
                                              : std::tie(a.key, a.turn) < std::tie(b.key, b.turn);
        });
    }

    [[nodiscard]] const stream_id& stream() const { return batches_.front().stream(); }
    [[nodiscard]] std::span<const row_change> changes() const { return changes_; }

    /// The last that any batch has.
    [[nodiscard]] std::optional<pagewalk::checkpoint> checkpoint() const {
        for (std::size_t i = batches_.size(); i-- > 0;) {
            if (batches_[i].checkpoint())
                return batches_[i].checkpoint();
        }
        return std::nullopt;
    }

    void note(const row_change& one, bool took_effect) { took_effect_[one.turn] = took_effect; }

    /// What was noted, for each batch.
    [[nodiscard]] std::vector<applied> results() const {
        std::vector<applied> all;
        std::size_t turn = 0;
        const auto collect = [&](std::size_t count) {
            std::vector<std::size_t> places;
            for (std::size_t i = 0; i < count; ++i) {
                if (took_effect_[turn++])
                    places.push_back(i);
            }
            return places;
        };
        for (const batch<row>& each : batches_) {
            all.emplace_back().removed = collect(each.removals().size());
            all.back().written = collect(all_rows(each).size());
        }
        return all;
    }

private:
    void add(std::string_view key, const row* read) {
        changes_.push_back({key, start_of_key(key), read, static_cast<std::uint32_t>(changes_.size())});
    }

    std::span<const batch<row>> batches_;
    std::vector<row_change> changes_;
    std::vector<bool> took_effect_; // By turn.
};

} // namespace pagewalk::detail
