#pragma once

// Narrows a page's rows to those that are handed over.

#include <pagewalk/core/batch.hpp>
#include <pagewalk/core/detail/hash_set.hpp>
#include <pagewalk/core/detail/latest_reads.hpp>
#include <pagewalk/source/detail/resume_filter.hpp>
#include <pagewalk/source/detail/walk_plan.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pagewalk::detail {

class row_picker {
public:
    /// Both must outlive it.
    row_picker(const walk_plan& plan, const walk_request& wanted)
        : plan_(&plan), wanted_(&wanted), remember_(wanted.options.remember) {}

    /// The policy's bounds, which a server may not apply.
    void keep_between(const version& since, const version& until) {
        since_ = plan_->filters_since ? version() : since;
        until_ = until;
    }
    void resume(const position_notes& from) { resume_ = {from, plan_->rereads || !from.form.empty()}; }
    /// Each of so many slices gets a share of the memory.
    void share_among(std::size_t slices) { remember_ = std::min(remember_, SIZE_MAX / slices) * slices; }

    /// Sets `page.kept` to the rows that are no repeats, if the reader wants that or the walk `rereads`.
    PAGEWALK_DECL void drop_repeats(batch_state& page, bool rereads);
    /// Drops the others that are not wanted, and counts all.
    PAGEWALK_DECL void finish(batch_state& page, report& counts);

    [[nodiscard]] const std::vector<std::uint64_t>& handed() const { return resume_.handed(); }
    [[nodiscard]] latest_reads* memory() { return memory_ ? &*memory_ : nullptr; }
    /// Whether every key that this walk has read is in `memory`.
    [[nodiscard]] bool remembers_all() const { return memory_ && admitted_ <= remember_; }

private:
    PAGEWALK_DECL void set_aside(batch_state& page, report& counts) const;

    const walk_plan* plan_;
    const walk_request* wanted_;
    std::size_t remember_;
    std::optional<latest_reads> memory_;
    std::uint64_t admitted_ = 0; // Past `remember_`, it also stands for rows that were not.
    resume_filter resume_;
    hash_set whole_rows_; // The keys that a listing of patches has brought.
    version since_;
    version until_;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/source/detail/row_picker.ipp>
#endif
