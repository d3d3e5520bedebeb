#pragma once

// Drops the rows that the walk which this one resumes has handed over, and passes the latest on to the next.
// Rows are known by key and version, so that those which differ on every read are not handed over for ever.

#include <pagewalk/core/detail/hash_set.hpp>
#include <pagewalk/source/detail/passed_rows.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace pagewalk::detail {

class resume_filter {
public:
    resume_filter() = default;
    /// `from` must outlive it. With `overlaps`, the cursor may step back over rows that were handed over.
    resume_filter(const position_notes& from, bool overlaps) : from_(&from), overlaps_(overlaps) {
        for (const auto* rows : {from.identities.empty() ? &from.anchors : &from.identities, &from.handed}) {
            for (const std::uint64_t each : *rows) // Format 1 has only anchors.
                known_.insert(each);
        }
        handed_ = from.handed;
    }

    /// The rows handed over before the next page, as far as a position holds them.
    [[nodiscard]] const std::vector<std::uint64_t>& handed() const { return handed_; }

    PAGEWALK_NOINLINE void apply(std::span<const row_id> rows, std::vector<std::uint32_t>& kept) {
        if (from_ == nullptr)
            return;
        std::size_t passed = 0;
        if (from_->passed <= rows.size() && (hash_of_rows(rows.first(from_->passed)) == from_->passed_hash ||
                                             hash_of_reads(rows.first(from_->passed)) == from_->passed_hash))
            passed = from_->passed;
        const auto known = [&](std::size_t i) {
            return !rows[i].key.empty() &&
                   (known_.contains(identity(rows[i])) || known_.contains(fingerprint(rows[i])));
        };
        for (std::size_t i = 0, run = 0; i < rows.size(); ++i) {
            // A position holds only the end of a long page. Where all of that recurs, so does what came
            // before.
            run = known(i) && is_anchor(rows[i]) ? run + 1 : 0;
            passed = overlaps_ && run >= most_anchors ? std::max(passed, i + 1) : passed;
        }
        std::erase_if(kept, [&](std::uint32_t i) { return i < passed || known(i); });
        if (overlaps_)
            note_handed(handed_, rows);
        else
            from_ = nullptr;
    }

private:
    /// Only these are known to have no unread row before them.
    [[nodiscard]] bool is_anchor(const row_id& id) const {
        const bool by_content = from_->identities.empty();
        const auto& saved = by_content ? from_->anchors : from_->identities;
        return std::count(saved.begin(), saved.end(), by_content ? fingerprint(id) : identity(id)) > 0;
    }

    const position_notes* from_ = nullptr;
    bool overlaps_ = false;
    hash_set known_;
    std::vector<std::uint64_t> handed_;
};

} // namespace pagewalk::detail
