#pragma once

#include <pagewalk/source/contract.hpp>
#include <pagewalk/source/row_filter.hpp>
#include <pagewalk/source/walk_plan.hpp>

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
class steering {
public:
    /// Both must outlive it.
    [[gnu::noinline]] steering(const walk_plan& plan, const walk_request& wanted)
        : plan_(&plan), wanted_(&wanted), cursor_(plan.cursor->clone()) {
        const options& settings = wanted.options;
        if (wanted.as_batches && settings.from)
            fail(error_kind::bad_setting, {"batches resume from a checkpoint, not from `options::from`"});
        if (plan.policy) {
            if (wanted.saved)
                mark_ = mark_of(*wanted.saved);
            policy_ = plan.policy->clone();
            policy_->start(mark_, at_);
        }
        since_ = at_.since;
        until_ = at_.until;
        resuming_ = settings.from && *settings.from != position{};
        if (resuming_)
            at_ = settings.from.value_or(at_);
        if (at_.unproven) {
            known_ = completeness::unproven;
            reason_ = "the walk that this one resumes was unproven";
        }
        cursor_->start(at_);
        anchors_ = at_.anchors;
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
    [[gnu::noinline]] bool take(batch_state& page) {
        const page_info info{page.facts, page.bytes->ids};
        if (pages_++ == 0 && info.time)
            started_ = *info.time;
        const version_range versions = check_contract(info.rows, *plan_, at_.since);
        page.before = at_;
        return settle(page, info, cursor_->advance(at_, info), versions);
    }

    /// Offers the cursor an error reply. Nothing if it does not take it; otherwise as `take`.
    [[gnu::cold]] std::optional<bool> recover(batch_state& page, const error_details& fault) {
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

    [[gnu::noinline]] bool settle(batch_state& page, const page_info& info, step made,
                                  const version_range& versions) {
        const options& settings = wanted_->options;
        at_.passed = at_.passed_hash = 0;
        at_.anchors = anchors_;
        at_.unproven = known_ == completeness::unproven || made.known == completeness::unproven;
        if (made.stalled)
            pin_after_stalls();
        if (made.discard) {
            count_idle(true);
            return false;
        }
        const std::size_t fresh = pick_rows(page, info);
        count_idle(fresh == 0);
        bool caught_up = made.last;
        if (made.gap_free) {
            check_pages_rise(versions);
            caught_up = caught_up || past_bounds(versions);
            made.last = caught_up || outrun(versions, made, fresh);
        }

        if (made.known < known_) {
            known_ = made.known;
            reason_ = made.reason;
        }
        const bool safe = made.gap_free && !made.missing;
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
            report_.reason = cat({reason_, made.missing && policy_ ? ". The checkpoint was held back" : ""});
            report_.caught_up = caught_up;
        }
        note_resume_point(page, info, made);
        page.stream = plan_->stream;
        page.last = made.last;
        page.report = report_;
        tell(settings, {.kind = event_kind::page, .report = report_});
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
        if (resuming_ || !page.bytes->problems.empty() || (since_ && !plan_->filters_since) || until_)
            drop_unwanted(page, info);
        page.patches = 0;
        page.removals.clear();
        if (wanted_->as_batches)
            sort_changes(page);
        report_.rows += page.kept.size() + page.removals.size();
        return fresh;
    }

    /// Drops the rows that are set aside, lie outside the bounds, or were handed over before a resume.
    [[gnu::noinline]] void drop_unwanted(batch_state& page, const page_info& info) {
        const position* resumed = resuming_ ? &*wanted_->options.from : nullptr;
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
            const bool early =
                !plan_->filters_since && id.version.kind() == since_.kind() && id.version < since_;
            return id.unusable || early ||
                   (until_ && id.version.kind() == until_.kind() && id.version > until_);
        });
        // The cursor may have to step back before it reaches the page that was left.
        resuming_ = resuming_ && page.kept.empty() && plan_->rereads;
    }

    [[gnu::cold]] void set_aside(const page_bytes& bytes, std::size_t index, std::size_t nth) {
        ++report_.set_aside;
        tell(wanted_->options, {.kind = event_kind::set_aside,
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

    /// Pages that do not overlap must not go back either, or checkpoints would pass unread rows.
    void check_pages_rise(const version_range& versions) {
        if (plan_->traits.order != order::oldest_first || plan_->rereads || !versions.newest)
            return;
        if (versions.newest < previous_oldest_) {
            fail(error_kind::broken_contract,
                 {"the list is declared oldest first, but a page that ends at ", versions.newest.to_string(),
                  " follows one that began at ", previous_oldest_.to_string()});
        }
        previous_oldest_ = versions.oldest;
    }

    [[nodiscard]] bool past_bounds(const version_range& versions) const {
        const auto comparable = [&versions](const version& bound) {
            return bound && bound.kind() == versions.newest.kind();
        };
        if (plan_->traits.order == order::newest_first)
            return !plan_->filters_since && comparable(since_) && versions.oldest < since_;
        return plan_->traits.order == order::oldest_first && comparable(until_) && versions.newest > until_;
    }

    /// Writers can extend an oldest-first list for ever. Once the walk passes its own start, it reads no
    /// more than what remained at that moment or, if the server does not say, as much again as it has read.
    /// A counter does not tell when the walk began, so then the first page's count of what remains is taken,
    /// with room for slow commits.
    bool outrun(const version_range& versions, const step& made, std::size_t fresh) {
        constexpr std::uint64_t ample = 10'000;
        if (!plan_->saves_midway || plan_->traits.order != order::oldest_first)
            return false;
        if (allowance_) {
            *allowance_ -= std::min<std::uint64_t>(*allowance_, fresh);
            return *allowance_ == 0;
        }
        if (plan_->traits.versions == version_kind::integer) {
            if (made.remaining)
                allowance_ = *made.remaining + std::min(ample, UINT64_MAX - *made.remaining);
        } else if (versions.newest > version(started_ + std::chrono::seconds(1))) {
            allowance_ = made.remaining.value_or(std::max(report_.rows, ample));
        }
        return false;
    }

    void note_resume_point(batch_state& page, const page_info& info, const step& made) {
        if (wanted_->as_batches)
            return;
        if (plan_->rereads && !made.last && !info.rows.empty() && !info.rows.front().key.empty())
            note_anchors(info, made);
        page.after = at_;
        if (!made.gap_free || (made.last && at_.token == page.before.token)) {
            page.after = page.before;
            page.after.passed = info.rows.size();
            page.after.passed_hash = hash_of_rows(info.rows);
        }
        // A last page that only checked the one before is not where the list ends.
        if (made.last && at_gap_)
            page.after = *at_gap_;
        page.after.unproven = at_.unproven;
        at_gap_ = made.gap_free ? std::nullopt : std::optional(page.after);
    }

    /// Only rows with no gap before them can prove that a resumed walk joins this one.
    void note_anchors(const page_info& info, const step& made) {
        constexpr std::size_t most_anchors = 64;
        std::vector<std::uint64_t>& noted = made.gap_free ? anchors_ : beyond_gap_;
        noted.clear();
        for (const row_id& id : info.rows.last(std::min(info.rows.size(), most_anchors)))
            noted.push_back(fingerprint(id));
        if (made.closes_gap)
            anchors_.insert(anchors_.end(), beyond_gap_.begin(), beyond_gap_.end());
        if (made.gap_free)
            beyond_gap_.clear();
        at_.anchors = anchors_;
    }

    const walk_plan* plan_;
    const walk_request* wanted_;
    std::unique_ptr<erased_cursor> cursor_;
    std::unique_ptr<erased_policy> policy_;
    std::optional<latest_reads> memory_;
    position at_;
    std::vector<std::uint64_t> anchors_;
    std::vector<std::uint64_t> beyond_gap_;
    std::optional<position> at_gap_; // Resumes after the page that `beyond_gap_` stands for.
    version since_;                  // The policy's bounds, which a cursor may narrow in `at_`.
    version until_;
    version previous_oldest_;
    std::optional<std::string> mark_; // The last one given.
    std::optional<std::uint64_t> allowance_;
    instant started_;
    report report_;
    completeness known_ = completeness::proven;
    std::string reason_;
    std::uint64_t pages_ = 0;
    std::uint64_t idle_pages_ = 0;
    unsigned stalls_ = 0;
    bool resuming_ = false;
    bool finished_ = false;
};

} // namespace pagewalk::detail
