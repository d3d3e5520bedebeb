#pragma once

#include <pagewalk/core/detail/hash_set.hpp>
#include <pagewalk/core/detail/page_bytes.hpp>
#include <pagewalk/store/detail/change_set.hpp>
#include <pagewalk/store/detail/sqlite/key_run.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// The keys that one audit has seen. The latest wait in memory, and the rest lie on disk in sorted runs, so
/// memory stays flat. An index would rewrite a page for each random key. Each run is over twice as long as
/// the next, so there are few. The caller has the connection to itself.
class seen_keys {
public:
    seen_keys(sqlite_connection& db, std::int64_t audit) : db_(&db), audit_(audit) {}

    void add(std::string_view key) {
        waiting_.emplace_back(start_of_key(key), texts_.keep(key));
        hashes_.insert(hash_bytes(key));
        bytes_ += key.size() + sizeof waiting_.back();
    }

    /// It is exact after `write`. A key that waits is known only by a 64-bit hash, which will do for counts.
    bool contains(std::string_view key) {
        return (!waiting_.empty() && hashes_.contains(hash_bytes(key))) ||
               std::any_of(runs_.begin(), runs_.end(),
                           [key](run& each) { return each.reader.first_from(key) == key; });
    }

    void write_if_full() {
        if (bytes_ >= most_bytes)
            write();
    }

    /// Call it outside a transaction. If it fails, the keys still wait.
    void write() {
        if (waiting_.empty())
            return;
        if (!std::is_sorted(waiting_.begin(), waiting_.end()))
            std::sort(waiting_.begin(), waiting_.end());
        std::size_t staying = runs_.size();
        std::uint64_t size = waiting_.size();
        while (staying > 0 && runs_[staying - 1].size <= 2 * size)
            size += runs_[--staying].size;
        const key_run made{db_, audit_, ++last_run_};
        runs_.reserve(staying + 1);
        db_->transaction("BEGIN", [&] {
            merge(std::span(runs_).subspan(staying), made);
            return db_->change("DELETE FROM pagewalk_seen WHERE audit = ? AND run > ? AND run < ?", audit_,
                               staying > 0 ? runs_[staying - 1].number : 0, made.number);
        });
        runs_.erase(runs_.begin() + static_cast<std::ptrdiff_t>(staying), runs_.end());
        runs_.push_back({made.number, size, key_run_reader(made)});
        waiting_.clear();
        texts_.clear();
        hashes_ = {};
        bytes_ = 0;
    }

private:
    static constexpr std::size_t most_bytes = std::size_t{1} << 20U;

    struct run {
        std::int64_t number;
        std::uint64_t size; // Keys that recurred count again.
        key_run_reader reader;
    };

    /// Writes each key that waits, or is in one of `earlier`, once.
    void merge(std::span<run> earlier, const key_run& into) const {
        key_run_writer out(into);
        auto next = waiting_.begin();
        // A key with a zero byte after it is the least text that is greater.
        for (std::string from;; from += '\0') {
            while (next != waiting_.end() && next->second < from)
                ++next;
            bool any = next != waiting_.end();
            std::string_view least = any ? next->second : "";
            for (run& each : earlier) {
                if (const auto key = each.reader.first_from(from); key && (!any || *key < least)) {
                    least = *key;
                    any = true;
                }
            }
            if (!any)
                break;
            out.add(from = least);
        }
        out.flush();
    }

    sqlite_connection* db_;
    std::int64_t audit_;
    std::vector<std::pair<std::uint64_t, std::string_view>> waiting_;
    text_arena texts_;
    hash_set hashes_;
    std::size_t bytes_ = 0;
    std::vector<run> runs_; // By number.
    std::int64_t last_run_ = 0;
};

} // namespace pagewalk::detail
