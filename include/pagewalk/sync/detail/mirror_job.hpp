#pragma once

// One sync or reconcile of one stream.

#include <pagewalk/source/detail/blocking_dispatcher.hpp>
#include <pagewalk/sync/detail/reconciliation.hpp>
#include <pagewalk/sync/detail/snapshot.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

namespace pagewalk::detail {

template <class Row>
class mirror_job final : public job {
public:
    /// Without `wanted` it is a sync.
    mirror_job(source_parts<Row> feed, std::unique_ptr<erased_store<Row>> target,
               const std::optional<reconcile_settings>& wanted, const options& settings)
        : feed_(std::move(feed)), run_(std::move(target), feed_.plan->stream, settings), is_sync_(!wanted) {
        if (wanted)
            detail::require_share(wanted->removable_share);
        run_.take_lease([this, wanted] {
            if constexpr (std::same_as<Row, row>) {
                if (feed_.plan->keyless && !feed_.plan->policy && run_.target().begin_audit())
                    return replace_whole(wanted && wanted->dry_run);
            }
            if (is_sync_)
                return run_.on_page && feed_.plan->policy && (run_.target().stored() || feed_.listing)
                           ? show_all()
                           : follow_changes();
            run_.target().begin_audit();
            reconciling_.emplace(run_, feed_, *wanted, false).start();
        });
    }

    mirror_run<Row>& run() { return run_; }
    [[nodiscard]] const source_parts<Row>& listing() const { return feed_.listing ? *feed_.listing : feed_; }
    [[nodiscard]] const source_parts<Row>& feed() const { return feed_; }
    /// The rows that the stream had when a reconcile began.
    [[nodiscard]] std::uint64_t held_before() const { return reconciling_ ? reconciling_->held_before() : 0; }

    job_state poll(dispatcher& via) override { return run_.poll(via); }

    [[nodiscard]] reconcile_report result() const override {
        if (!is_sync_ && reconciling_)
            return reconciling_->result();
        reconcile_report made = found_;
        report& done = made.walk = run_.counts();
        done.unlisted = found_.walk.unlisted;
        if (shown_) {
            done.rows -= shown_->rows; // They are not stored.
            detail::weaken(done, *shown_);
        }
        const std::string kept_because = reconciling_ ? reconciling_->result().kept_because : kept_because_;
        if (!kept_because.empty() && !feed_.plan->never_deletes) {
            done.completeness = completeness::unproven;
            done.reason = detail::cat(
                {"the token expired, and rows deleted meanwhile were not removed: ", kept_because});
        }
        return made;
    }

private:
    /// A child can change while its parent does not, so `on_page` is shown the whole list. The changes come
    /// after, and so bring every parent that it was shown.
    void show_all() {
        run_.walk({&listing(),
                   {},
                   [](batch<Row>&) {},
                   [this](const walk_result& listed) {
                       shown_ = listed.counts;
                       run_.on_page = nullptr;
                       follow_changes();
                   }});
    }

    void replace_whole(bool dry_run) {
        if (feed_.plan->capped() || feed_.plan->anchors)
            detail::fail(
                error_kind::bad_setting,
                {"a `cap` and `reanchor` read some rows twice, so they can be stored only with a `key`"});
        const auto rows = std::make_shared<snapshot>();
        const auto then = [this, rows, dry_run,
                           show = std::exchange(run_.on_page, nullptr)](const walk_result& listed) {
            if (listed.counts.absent > 0)
                return;
            batch<row> whole = rows->take();
            found_.missing = run_.target().see(whole).missing;
            found_.surplus = run_.target().totals().unseen;
            if (!feed_.plan->never_deletes)
                access::state(whole).removals = run_.target().unseen({}, found_.surplus);
            if (show)
                show(whole);
            if (!dry_run)
                run_.commit(whole);
            run_.flush();
        };
        run_.walk({&feed_,
                   {.needs_end = true},
                   [rows](batch<row>& page) { rows->add(page); },
                   then,
                   {},
                   false,
                   [rows] { *rows = {}; }});
    }

    void follow_changes() {
        const auto commit = [this](batch<Row>& changes) {
            listed_ += changes.upserts().size() + changes.patches().size();
            run_.commit(changes);
        };
        const auto done = [this](const walk_result& walked) {
            if (!feed_.plan->policy && !feed_.plan->never_deletes && walked.counts.absent == 0)
                found_.walk.unlisted = std::max(run_.target().size(), listed_) - listed_;
        };
        const auto restart = [this, commit, done](const error& problem) {
            if (problem.kind() != error_kind::expired || !run_.settings().restart_when_expired ||
                !feed_.plan->policy)
                return false;
            run_.flush();
            if (!run_.target().stored())
                return false;
            // The tombstones since the expired token are gone, so only a full comparison finds the deletions.
            if (run_.target().begin_audit()) {
                reconciling_.emplace(run_, feed_, reconcile_settings(), true).start();
            } else {
                kept_because_ = "the store cannot be reconciled";
                run_.walk({&feed_, {.whole_rows = true}, commit, done});
            }
            return true;
        };
        run_.walk({&feed_, {}, commit, done, restart, true});
    }

    source_parts<Row> feed_;
    mirror_run<Row> run_;
    bool is_sync_;
    std::optional<reconciliation<Row>> reconciling_;
    std::string kept_because_;
    std::optional<report> shown_; // Of `show_all`.
    std::uint64_t listed_ = 0;
    reconcile_report found_;
};

/// Drives a job to its end, and waits where it must.
inline reconcile_report run_to_end(job& work, blocking_dispatcher& via) {
    for (job_state state = work.poll(via); state != job_state::done; state = work.poll(via))
        state == job_state::waiting ? via.wait() : via.nudge();
    return work.result();
}

template <class Row>
reconcile_report run_mirror_job(const source_parts<Row>& feed, std::unique_ptr<erased_store<Row>> target,
                                const std::optional<reconcile_settings>& wanted, const options& settings) {
    blocking_dispatcher via(settings);
    mirror_job<Row> work(feed, std::move(target), wanted, settings);
    return detail::run_to_end(work, via);
}

/// The same for JSON rows, which the compiled mode compiles once.
PAGEWALK_DECL reconcile_report run_mirror_job(const source_parts<row>& feed,
                                              std::unique_ptr<erased_store<row>> target,
                                              const std::optional<reconcile_settings>& wanted,
                                              const options& settings);

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/sync/detail/mirror_job.ipp>
#endif
