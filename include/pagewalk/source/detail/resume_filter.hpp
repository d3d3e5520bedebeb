#pragma once

// Drops the rows that the walk which this one resumes has handed over, and passes the latest on to the next.
// Rows are known by key and version, so that those which differ on every read are not handed over for ever.

#include <pagewalk/source/detail/passed_rows.hpp>
#include <pagewalk/source/detail/row_filter.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_set>
#include <vector>

namespace pagewalk::detail {

class resume_filter {
public:
    resume_filter() = default;
    /// `from` must outlive it. With `overlaps`, the cursor may step back over rows that were handed over.
    resume_filter(const position_notes& from, bool overlaps) : from_(&from), overlaps_(overlaps) {
        known_.insert(from.identities.begin(), from.identities.end());
        known_.insert(from.handed.begin(), from.handed.end());
        if (from.identities.empty()) // Format 1.
            known_.insert(from.anchors.begin(), from.anchors.end());
        notes_.handed = from.handed;
    }

    /// The rows handed over before the next page, as far as a position holds them.
    [[nodiscard]] const std::vector<std::uint64_t>& handed() const { return notes_.handed; }

    PAGEWALK_NOINLINE void apply(std::span<const row_id> rows, std::vector<std::uint32_t>& kept) {
        if (from_ == nullptr)
            return;
        std::size_t passed = 0;
        if (from_->passed <= rows.size() && (hash_of_rows(rows.first(from_->passed)) == from_->passed_hash ||
                                             hash_of_reads(rows.first(from_->passed)) == from_->passed_hash))
            passed = from_->passed;
        std::vector<bool> known(rows.size());
        for (std::size_t i = 0, run = 0; i < rows.size(); ++i) {
            known[i] = !rows[i].key.empty() &&
                       (known_.contains(identity(rows[i])) || known_.contains(fingerprint(rows[i])));
            // A position holds only the end of a long page. Where all of that recurs, so does what came
            // before.
            run = known[i] ? run + 1 : 0;
            passed = overlaps_ && run >= most_anchors ? std::max(passed, i + 1) : passed;
        }
        std::erase_if(kept, [&](std::uint32_t i) { return i < passed || known[i]; });
        if (overlaps_)
            note_handed(notes_, rows);
        else
            *this = {};
    }

private:
    const position_notes* from_ = nullptr;
    bool overlaps_ = false;
    std::unordered_set<std::uint64_t> known_;
    position_notes notes_;
};

} // namespace pagewalk::detail
