#pragma once

#include <pagewalk/detail/walk/contract.hpp>
#include <pagewalk/detail/walk/resume_trail.hpp>
#include <pagewalk/detail/walk/row_filter.hpp>
#include <pagewalk/detail/walk/version_bounds.hpp>
#include <pagewalk/detail/walk/walk_plan.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace pagewalk::detail {

/// The part of a walk that is the same for every source: it shows each page to the cursor and the policy,
/// picks the rows to hand over, and keeps the report.
class walk_engine {
public:
    /// Both must outlive it.
    PAGEWALK_NOINLINE walk_engine(const walk_plan& plan, const walk_request& wanted)
        : plan_(&plan), wanted_(&wanted), cursor_(plan.cursor->clone()), bounds_(plan, {}) {
        const options& settings = wanted.options;
        if (wanted.as_batches && settings.from)
            fail(error_kind::bad_setting, {"batches resume from a checkpoint, not from `options::from`"});
        if (plan.policy) {
            if (wanted.saved)
                mark_ = mark_of(*wanted.saved);
            policy_ = plan.policy->clone();
            policy_->start(mark_, at_);
        }
        bounds_ = version_bounds(plan, at_);
        resuming_ = settings.from && *settings.from != position{};
        if (resuming_)
            at_ = settings.from.value_or(at_);
        if (at_.notes.unproven) {
            known_ = completeness::unproven;
            reason_ = "the walk that this one resumes was unproven";
        }
        cursor_->start(at_);
        trail_.anchors = at_.notes.anchors;
        // Without content, equal versions may hide a change.
        if (wanted.dedupe || plan.rereads || (wanted.as_batches && plan.has_content))
            memory_.emplace(settings.remember);
        started_ = settings.runtime.now();
    }

    [[nodiscard]] const position& where() const { return at_; }
    [[nodiscard]] bool finished() const { return finished_; }
    [[nodiscard]] bool first_page() const { return pages_ == 0; }
    report& counts() { return report_; }
    [[nodiscard]] const report& counts() const { return report_; }

    void write(request& into) const {
        if (policy_)
            policy_->write(at_, into);
        cursor_->write(at_, into);
    }

    void read(const reply& answer, page_facts& facts) const {
        cursor_->read(answer, facts);
        if (policy_)
            policy_->read(answer, facts);
    }

    /// Takes the page whose rows and facts are in `page`. Returns whether it is to be handed over.
    PAGEWALK_NOINLINE bool take(batch_state& page) {
        const page_info info{page.facts, page.bytes->ids};
        if (pages_++ == 0 && info.time)
            started_ = *info.time;
        const version_range versions = check_contract(info.rows, *plan_, at_.since);
        page.before = at_;
        return settle(page, info, cursor_->advance(at_, info), versions);
    }

    /// Offers the cursor an error reply. Nothing if it does not take it; otherwise as `take`.
    PAGEWALK_COLD std::optional<bool> recover(batch_state& page, const error_details& fault) {
        page.before = at_;
        const auto made = cursor_->recover(at_, fault);
        if (!made)
            return std::nullopt;
        page.reuse();
        page.facts = {};
        return settle(page, {}, *made, {});
    }

private:
    [[nodiscard]] std::string mark_of(const checkpoint& saved) const {
        require_stream(saved, plan_->stream);
        if (saved.policy() != plan_->policy_name) {
            fail(error_kind::bad_checkpoint, {"the checkpoint was made by the policy ", saved.policy(),
                                              ", not by ", plan_->policy_name, "; forget it to start again"});
        }
        return saved.mark();
    }

    PAGEWALK_NOINLINE bool settle(batch_state& page, const page_info& info, step made,
                                  const version_range& versions) {
        const options& settings = wanted_->options;
        at_.notes.passed = at_.notes.passed_hash = 0;
        at_.notes.anchors = trail_.anchors;
        at_.notes.unproven = known_ == completeness::unproven || made.known == completeness::unproven;
        if (made.stalled)
            pin_after_stalls();
        if (made.discard) {
            count_idle(true);
            return false;
        }
        missing_ = made.missing.value_or(missing_);
        const std::size_t fresh = pick_rows(page, info);
        count_idle(fresh == 0);
        bool caught_up = made.last;
        if (made.gap_free) {
            check_pages_rise(versions, *plan_, previous_oldest_);
            caught_up = caught_up || bounds_.passed_by(versions);
            made.last = caught_up || bounds_.outrun(versions, fresh, made.remaining, report_.rows, started_);
        }

        if (made.known < known_) {
            known_ = made.known;
            reason_ = made.reason;
        }
        if (made.last && missing_ && known_ != completeness::unproven) {
            known_ = completeness::unproven;
            reason_ = "rows were passed over";
        }
        // Only a walk that ends reports its doubt, so before that no checkpoint may pass one.
        const bool safe = made.gap_free && !missing_ && (made.last || known_ != completeness::unproven);
        page.checkpoint.reset();
        if (policy_) {
            auto mark = policy_->advance(
                info, {at_, started_, plan_->traits.order, safe, made.last, caught_up, made.remaining});
            if (wanted_->as_batches && safe && mark && mark != mark_)
                page.checkpoint.emplace(plan_->stream, plan_->policy_name, *(mark_ = std::move(mark)));
        }
        if (made.last) {
            finished_ = true;
            report_.completeness = known_;
            report_.reason = cat({reason_, missing_ && policy_ ? ". The checkpoint was held back" : ""});
            report_.caught_up = caught_up;
        }
        if (!wanted_->as_batches)
            trail_.note(page, info, made, at_, plan_->rereads);
        page.stream = plan_->stream;
        page.last = made.last;
        page.report = report_;
        notify(settings, {.kind = event_kind::page, .report = report_});
        return true;
    }

    /// Fills `page.kept`, and returns how many rows were not repeats.
    std::size_t pick_rows(batch_state& page, const page_info& info) {
        if (memory_ && !info.rows.empty() && !info.rows.front().key.empty()) {
            keep_new_reads(info.rows, *memory_, page.kept);
        } else {
            page.kept.resize(info.rows.size());
            for (std::size_t i = 0; i < page.kept.size(); ++i)
                page.kept[i] = static_cast<std::uint32_t>(i);
        }
        const std::size_t fresh = page.kept.size();
        report_.duplicates += info.rows.size() - fresh;
        if (resuming_ || !page.bytes->problems.empty() || bounds_.narrows())
            drop_unwanted(page, info);
        page.patches = 0;
        page.removals.clear();
        if (wanted_->as_batches)
            sort_changes(page);
        report_.rows += page.kept.size() + page.removals.size();
        return fresh;
    }

    /// Drops the rows that are set aside, lie outside the bounds, or were handed over before a resume.
    PAGEWALK_NOINLINE void drop_unwanted(batch_state& page, const page_info& info) {
        const position_notes* resumed = resuming_ ? &wanted_->options.from->notes : nullptr;
        std::size_t passed = 0;
        if (resumed != nullptr && resumed->passed <= info.rows.size() &&
            hash_of_rows(info.rows.first(resumed->passed)) == resumed->passed_hash)
            passed = resumed->passed;
        std::size_t counted = 0;
        std::size_t unusable_before = 0;
        std::erase_if(page.kept, [&](std::uint32_t i) {
            const row_id& id = info.rows[i];
            for (; counted < i; ++counted)
                unusable_before += info.rows[counted].unusable ? 1U : 0U;
            if (i < passed ||
                (resumed != nullptr && !id.key.empty() &&
                 std::count(resumed->anchors.begin(), resumed->anchors.end(), fingerprint(id)) > 0))
                return true;
            if (id.unusable)
                set_aside(*page.bytes, i, unusable_before);
            return id.unusable || bounds_.excludes(id.version);
        });
        // The cursor may have to step back before it reaches the page that was left.
        resuming_ = resuming_ && page.kept.empty() && plan_->rereads;
    }

    PAGEWALK_COLD void set_aside(const page_bytes& bytes, std::size_t index, std::size_t nth) {
        ++report_.set_aside;
        notify(wanted_->options, {.kind = event_kind::set_aside,
                                  .report = report_,
                                  .text = bytes.problems[nth],
                                  .json = bytes.texts.empty() ? std::string_view() : bytes.texts[index]});
    }

    void count_idle(bool idle) {
        idle_pages_ = idle ? idle_pages_ + 1 : 0;
        if (idle_pages_ > wanted_->options.max_idle_pages)
            fail(error_kind::no_progress,
                 {idle_pages_, " pages in a row brought no new row (`options::max_idle_pages`)"});
    }

    /// Inserts at the front may outpace the reader. Rows written from now on are the next run's anyway.
    void pin_after_stalls() {
        if (++stalls_ == 4 && plan_->filters_until && !at_.until &&
            plan_->traits.order != order::oldest_first && plan_->traits.versions != version_kind::integer)
            at_.until = started_ + std::chrono::seconds(1);
    }

    const walk_plan* plan_;
    const walk_request* wanted_;
    std::unique_ptr<erased_cursor> cursor_;
    std::unique_ptr<erased_policy> policy_;
    std::optional<latest_reads> memory_;
    position at_;
    version_bounds bounds_;
    resume_trail trail_;
    version previous_oldest_;
    std::optional<std::string> mark_; // The last one given.
    instant started_;
    report report_;
    completeness known_ = completeness::proven;
    std::string reason_;
    std::uint64_t pages_ = 0;
    std::uint64_t idle_pages_ = 0;
    unsigned stalls_ = 0;
    bool missing_ = false;
    bool resuming_ = false;
    bool finished_ = false;
};

} // namespace pagewalk::detail
