#pragma once

// What `sync` and `reconcile` share: walks, waits and commits on one stream, under one lease and one report.
// It never waits itself. A step names the function that follows it, and `poll` moves the steps on.

#include <pagewalk/cursor/single_page.hpp>
#include <pagewalk/source/any_source.hpp>
#include <pagewalk/source/detail/dispatcher.hpp>
#include <pagewalk/source/detail/walk_state.hpp>
#include <pagewalk/sync/detail/erased_store.hpp>
#include <pagewalk/sync/detail/job.hpp>
#include <pagewalk/sync/detail/report_sums.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace pagewalk::detail {

/// How one row of a list is read by its id.
PAGEWALK_DECL std::shared_ptr<const walk_plan> item_plan(const walk_plan& list);

/// What one walk came to.
struct walk_result : walk_summary {
    report counts{};
};

template <class Row>
class mirror_run {
public:
    struct walk_step {
        const source_parts<Row>* source;
        walk_request wanted{};
        std::function<void(batch<Row>&)> take;
        std::function<void(const walk_result&)> then;
        /// Is offered the walk's error, and returns whether it has named another step.
        std::function<bool(const error&)> otherwise{};
        bool follows_store =
            false; ///< `wanted.saved` is the stored checkpoint, as it is when the walk begins.
        std::function<void()> on_restart{}; ///< The pages that `take` has had will come again.
    };

    mirror_run(std::unique_ptr<erased_store<Row>> target, stream_id stream, options settings)
        : store_(std::move(target)), stream_(std::move(stream)), settings_(std::move(settings)) {}
    mirror_run(const mirror_run&) = delete;
    mirror_run& operator=(const mirror_run&) = delete;
    ~mirror_run() = default;

    [[nodiscard]] erased_store<Row>& target() const { return *store_; }
    [[nodiscard]] const stream_id& stream() const { return stream_; }
    [[nodiscard]] const options& settings() const { return settings_; }
    [[nodiscard]] report counts() const { return detail::on_top_of(done_, walking_); }

    /// Is told of keys before they are removed.
    std::function<void(std::span<const std::string>)> before_removal;
    /// Is shown each page before its step is.
    std::function<void(const batch<Row>&)> on_page;

    void take_lease(std::function<void()> then) {
        next_ = [this, then = std::move(then)] {
            if (store_->try_open(stream_, settings_)) {
                then();
                return;
            }
            if (lease_waited_ >= settings_.lease_wait)
                detail::fail_lease_held(stream_);
            lease_waited_ += pause_ = lease_retry_pause;
            take_lease(then);
        };
    }

    void wait(duration time, std::function<void()> then) {
        if (time > duration::zero()) {
            done_.waited += pause_ = time;
            detail::notify(settings_, {.kind = event_kind::wait, .report = counts(), .delay = time});
        }
        next_ = std::move(then);
    }

    void walk(walk_step step) {
        step_ = std::move(step);
        restarts_ = 0;
        next_ = [this] { open_walk(); };
    }

    void commit(batch<Row>& changes) {
        if (before_removal && !changes.removals().empty())
            before_removal(changes.removals());
        store_->add(changes, committed_);
    }
    void flush() { store_->flush(committed_); }

    /// After an error, commits what was safely read. If that fails too, the first error is the one to tell
    /// of.
    void try_flush() noexcept {
        try {
            if (store_)
                flush();
        } catch (...) { // NOLINT(bugprone-empty-catch)
        }
    }

    /// The run is done once no step follows. Then, or after an error, the lease is given up.
    job_state poll(dispatcher& via) {
        if (failure_)
            std::rethrow_exception(failure_);
        const call_scope scope(settings_.cancel);
        try {
            const job_state state = step(via);
            if (state == job_state::done)
                store_.reset();
            return state;
        } catch (...) {
            give_up();
        }
    }

private:
    job_state step(dispatcher& via) {
        if (walker_)
            return read_page(via);
        if (!next_)
            return job_state::done;
        if (pause_ > duration::zero())
            resume_at_ = via.tick() + std::exchange(pause_, duration::zero());
        if (resume_at_) {
            detail::stop_if(settings_.cancel);
            if (via.tick() < *resume_at_) {
                via.wake_at(*resume_at_);
                return job_state::waiting;
            }
            resume_at_.reset();
        }
        std::exchange(next_, nullptr)();
        return job_state::working;
    }

    void open_walk() {
        done_ = counts();
        walking_ = {};
        handed_a_page_ = false;
        walk_request wanted = step_.wanted;
        wanted.as_batches = true;
        if (step_.follows_store)
            wanted.saved = store_->stored();
        wanted.options = settings_;
        wanted.options.observer = [this](const event& what) { // It hears the counts of the whole run.
            walking_ = what.report;
            if (settings_.observer)
                settings_.observer({what.kind, counts(), what.text, what.json, what.delay});
        };
        auto plan = step_.source->plan;
        if (wanted.item) {
            wanted.options.concurrency = 1;
            plan = detail::item_plan(*plan);
        }
        walker_ = step_.source->open(std::move(plan), std::move(wanted));
    }

    job_state read_page(dispatcher& via) {
        try {
            if (!walker_->poll(page_, via))
                return job_state::waiting;
        } catch (const error& problem) {
            walking_ = problem.details().report.requests > 0 ? problem.details().report : walking_;
            if (!goes_on_after(problem))
                throw;
            return job_state::working;
        }
        const batch_state& state = access::state(page_);
        walking_ = state.report;
        const auto result = state.last ? std::optional(walk_result{*state.summary, walking_}) : std::nullopt;
        handed_a_page_ = true;
        if (on_page)
            on_page(page_);
        step_.take(page_);
        if (result) {
            walker_.reset();
            flush();
            std::exchange(step_.then, nullptr)(*result);
        }
        return job_state::working;
    }

    bool goes_on_after(const error& problem) {
        walker_.reset();
        // The token of a page has expired, not the checkpoint.
        constexpr unsigned most_restarts = 3;
        if (problem.kind() == error_kind::expired && settings_.restart_when_expired && handed_a_page_ &&
            restarts_++ < most_restarts) {
            flush();
            if (step_.on_restart)
                step_.on_restart();
            next_ = [this] { open_walk(); };
            return true;
        }
        return step_.otherwise && std::exchange(step_.otherwise, nullptr)(problem);
    }

    [[noreturn]] PAGEWALK_COLD void give_up() {
        failure_ = std::current_exception();
        walker_.reset();
        try_flush();
        store_.reset();
        try {
            throw;
        } catch (error& caught) {
            detail::attach_report(caught, counts());
            failure_ = std::current_exception();
            throw;
        }
    }

    void announce(const batch<Row>& changes, const applied& done) {
        done_.written += done.written.size();
        done_.removed += done.removed.size();
        if (!settings_.observer)
            return;
        const report now = counts();
        for (const std::size_t i : done.removed)
            settings_.observer({.kind = event_kind::removed, .report = now, .text = changes.removals()[i]});
        for (const std::size_t i : done.written) {
            const Row& each = detail::all_rows(changes)[i];
            if constexpr (std::same_as<Row, row>)
                settings_.observer(
                    {.kind = event_kind::written, .report = now, .text = each.key(), .json = each.json()});
            else if constexpr (keyed_row<Row>)
                settings_.observer(
                    {.kind = event_kind::written, .report = now, .text = pagewalk::key_of(each)});
        }
        if (const auto& saved = changes.checkpoint())
            settings_.observer({.kind = event_kind::checkpoint, .report = now, .text = saved->mark()});
    }

    std::unique_ptr<erased_store<Row>> store_;
    stream_id stream_;
    options settings_;
    on_commit<Row> committed_ = [this](const batch<Row>& changes, const applied& done) {
        announce(changes, done);
    };
    report done_;    // Earlier walks, and all commits.
    report walking_; // The walk in hand.

    std::function<void()> next_;
    duration pause_{}; // Before `next_`.
    std::optional<instant> resume_at_;
    duration lease_waited_{};
    walk_step step_{};
    batch<Row> page_;
    std::unique_ptr<walker<Row>> walker_;
    unsigned restarts_ = 0;
    bool handed_a_page_ = false;
    std::exception_ptr failure_;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/sync/detail/mirror_run.ipp>
#endif
