#pragma once

// One sync or reconcile of one stream.

#include <pagewalk/source/detail/blocking_dispatcher.hpp>
#include <pagewalk/sync/detail/reconciliation.hpp>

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
        run_.take_lease([this, wanted] {
            if (is_sync_)
                return follow_changes();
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
        report done = run_.counts();
        const std::string kept_because = reconciling_ ? reconciling_->result().kept_because : kept_because_;
        if (!kept_because.empty() && !feed_.plan->never_deletes) {
            done.completeness = completeness::unproven;
            done.reason = detail::cat(
                {"the token expired, and rows deleted meanwhile were not removed: ", kept_because});
        }
        return {.walk = std::move(done)};
    }

private:
    void follow_changes() {
        const auto commit = [this](batch<Row>& changes) { run_.commit(changes); };
        const auto done = [](const walk_result&) {};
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
