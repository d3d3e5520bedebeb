#pragma once

#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/detail/walk/row_filter.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace pagewalk::detail {

/// Works out, for each page, the position from which another walk goes on without a gap.
class resume_trail {
public:
    /// The last rows that are known to have no gap before them.
    std::vector<std::uint64_t> anchors;

    /// Sets `page.after`. The cursor has moved `at` past the page. With `anchored`, pages overlap.
    void note(batch_state& page, const page_info& info, const step& made, position& at, bool anchored) {
        if (anchored && !made.last && !info.rows.empty() && !info.rows.front().key.empty()) {
            note_anchors(info, made);
            at.notes.anchors = anchors;
        }
        page.after = at;
        if (!made.gap_free || (made.last && at.token == page.before.token)) {
            page.after = page.before;
            page.after.notes.passed = info.rows.size();
            page.after.notes.passed_hash = hash_of_rows(info.rows);
        }
        // A last page that only checked the one before is not where the list ends.
        if (made.last && at_gap_)
            page.after = *at_gap_;
        page.after.notes.unproven = at.notes.unproven;
        if (made.gap_free)
            at_gap_.reset();
        else
            at_gap_ = page.after;
    }

private:
    /// Only rows with no gap before them can prove that a resumed walk joins this one.
    void note_anchors(const page_info& info, const step& made) {
        constexpr std::size_t most_anchors = 64;
        std::vector<std::uint64_t>& noted = made.gap_free ? anchors : beyond_gap_;
        noted.clear();
        for (const row_id& id : info.rows.last(std::min(info.rows.size(), most_anchors)))
            noted.push_back(fingerprint(id));
        if (made.closes_gap)
            anchors.insert(anchors.end(), beyond_gap_.begin(), beyond_gap_.end());
        if (made.gap_free)
            beyond_gap_.clear();
    }

    std::vector<std::uint64_t> beyond_gap_;
    std::optional<position> at_gap_; // Resumes after the page that `beyond_gap_` stands for.
};

} // namespace pagewalk::detail
