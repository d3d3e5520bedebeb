// Defines what row_picker.hpp declares.

#include <pagewalk/proof/identity.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

namespace pagewalk::detail {

/// Sets removals and patches apart, and drops what a later row of the page overrides, so that applying
/// them kind by kind gives what applying them in order would.
PAGEWALK_NOINLINE inline void sort_changes(batch_state& page) {
    const std::vector<row_id>& ids = page.bytes->ids;
    if (std::all_of(page.kept.begin(), page.kept.end(),
                    [&ids](std::uint32_t i) { return ids[i].change == change::upsert; }))
        return;
    latest_reads overridden(page.kept.size());
    std::vector<std::uint32_t> upserts;
    std::vector<std::uint32_t> patches;
    for (auto i = page.kept.rbegin(); i != page.kept.rend(); ++i) {
        const row_id& id = ids[*i];
        if (id.key.empty())
            fail(error_kind::bad_setting, {"removals and patches need rows with a key"});
        if (id.change == change::patch) {
            if (!overridden.contains(id.key))
                patches.push_back(*i);
        } else if (overridden.admit(id.key, overridden.hash(id.key), 0)) {
            if (id.change == change::upsert)
                upserts.push_back(*i);
            else
                page.removals.emplace_back(id.key);
        }
    }
    std::reverse(page.removals.begin(), page.removals.end());
    page.kept.assign(upserts.rbegin(), upserts.rend());
    page.kept.insert(page.kept.end(), patches.rbegin(), patches.rend());
    page.patches = patches.size();
}

void row_picker::drop_repeats(batch_state& page, bool rereads) {
    const std::vector<row_id>& ids = page.bytes->ids;
    // Without content, equal versions may hide a change.
    const bool dedupes = rereads || wanted_->dedupe || (wanted_->as_batches && plan_->has_content);
    const bool keyed = !ids.empty() && !ids.front().key.empty();
    bool keys_may_recur = keyed;
    if (dedupes && keyed) {
        latest_reads& reads = memory_ ? *memory_ : memory_.emplace(remember_);
        const std::uint64_t revisions = reads.revisions();
        reads.admit_all(ids, page.kept);
        admitted_ += page.kept.size();
        keys_may_recur = reads.revisions() > revisions;
    } else {
        page.kept.resize(ids.size());
        std::iota(page.kept.begin(), page.kept.end(), 0U);
        admitted_ = ids.empty() ? admitted_ : UINT64_MAX / 2;
    }
    // A feed of the server's own gives each change, and so may well give a row twice.
    if (keys_may_recur && wanted_->as_batches && !plan_->misses_no_change && !plan_->traits.durable)
        require_unique_keys(*page.bytes);
}

void row_picker::finish(batch_state& page, report& counts) {
    std::vector<row_id>& ids = page.bytes->ids;
    counts.duplicates += ids.size() - page.kept.size();
    resume_.apply(ids, page.kept);
    if (!page.bytes->problems.empty())
        set_aside(page, counts);
    if (since_ || until_) {
        std::erase_if(page.kept, [&](std::uint32_t i) {
            const version& of_row = ids[i].version;
            return (of_row.kind() == since_.kind() && of_row < since_) ||
                   (until_ && of_row.kind() == until_.kind() && of_row > until_);
        });
    }
    for (std::size_t k = 0; wanted_->whole_rows && plan_->partial && k < page.kept.size(); ++k) {
        row_id& id = ids[page.kept[k]];
        if (whole_rows_.insert(hash_bytes(id.key)) && id.change == change::patch)
            id.change = change::upsert;
    }
    page.patches = 0;
    page.removals.clear();
    if (wanted_->as_batches)
        sort_changes(page);
    counts.rows += page.kept.size() + page.removals.size();
}

void row_picker::set_aside(batch_state& page, report& counts) const {
    const page_bytes& bytes = *page.bytes;
    std::size_t counted = 0;
    std::size_t unusable_before = 0;
    std::erase_if(page.kept, [&](std::uint32_t i) {
        for (; counted < i; ++counted)
            unusable_before += bytes.ids[counted].unusable ? 1U : 0U;
        if (!bytes.ids[i].unusable)
            return false;
        ++counts.set_aside;
        notify(wanted_->options, {.kind = event_kind::set_aside,
                                  .report = counts,
                                  .text = bytes.problems[unusable_before],
                                  .json = bytes.texts.empty() ? std::string_view() : bytes.texts[i]});
        return true;
    });
}

} // namespace pagewalk::detail
