// Defines what sync/poller.hpp declares.

namespace pagewalk {

poller::poller(options settings) : settings_(std::move(settings)), alarm_(settings_.cancel.child()) {
    settings_.lease_wait = {}; // A stream that someone else holds is being synced.
}

void poller::enter(jobs made, const schedule& when) {
    if (when.every <= duration::zero() || when.jitter < 0 || when.jitter >= 1)
        detail::fail(error_kind::bad_setting,
                     {"a schedule needs `every` above zero, and `jitter` from 0 to below 1"});
    detail::require_share(when.reconcile.removable_share);
    detail::require_name(made.stream);
    const std::scoped_lock lock(mutex_);
    const detail::poll_schedule plan(when, static_cast<bool>(made.claim), now(), settings_.runtime.random());
    const stream_id stream = made.stream;
    enqueue(streams_.emplace(stream, entry{std::move(made), plan, streams_.size()})->second);
}

void poller::wake(const stream_id& stream) {
    const std::scoped_lock lock(mutex_);
    change(stream, [this](entry& found) { found.plan.wake(now()); });
}

void poller::run(const std::function<void(const poll_result&)>& on_result) {
    while (auto turn = next_turn(false))
        take(*turn, on_result);
}

void poller::run_until_cancelled(const std::function<void(const poll_result&)>& on_result) {
    while (auto turn = next_turn(true))
        take(*turn, on_result);
}

void poller::refresh(const stream_id& stream, const std::string& id) {
    const std::scoped_lock lock(mutex_);
    change(stream, [&](entry& found) {
        if (!found.does.refresh || id.empty())
            detail::fail(error_kind::bad_setting,
                         {"refresh needs an id, and a stream that was added as an http_source"});
        found.plan.queue(id, now());
    });
}

void poller::enqueue(entry& stream) {
    if (const auto old = std::exchange(stream.queued_for, std::nullopt))
        queue_.erase({*old, stream.number});
    if (stream.plan.idle())
        queue_.emplace(std::pair(stream.queued_for.emplace(stream.plan.ready_at()), stream.number), &stream);
    std::exchange(alarm_, settings_.cancel.child()).cancel();
}

std::optional<poller::work> poller::next_turn(bool wait_for_streams) {
    while (!settings_.cancel.cancelled()) {
        std::unique_lock lock(mutex_);
        const cancellation alarm = alarm_;
        if (queue_.empty()) {
            if (running_ == 0 && !wait_for_streams)
                break;
            lock.unlock();
            settings_.runtime.sleep(std::chrono::hours(1), alarm);
            continue;
        }
        const instant time = now();
        entry& first = *queue_.begin()->second;
        if (*first.queued_for <= time) {
            queue_.erase(queue_.begin());
            first.queued_for.reset();
            ++running_;
            return work{first.plan.begin(time), &first};
        }
        const duration pause = *first.queued_for - time + duration(1);
        lock.unlock();
        settings_.runtime.sleep(pause, alarm);
    }
    return std::nullopt;
}

void poller::take(const work& turn, const std::function<void(const poll_result&)>& on_result) {
    poll_result result{.stream = turn.stream->does.stream, .kind = turn.kind};
    bool took_place = true;
    try {
        took_place = perform(turn, result);
    } catch (const error& problem) {
        result.failure = problem;
        result.exception = std::current_exception();
        result.report = problem.details().report;
    } catch (...) {
        result.failure = error(error_kind::cancelled, "interrupted");
        finish(turn, true, result);
        throw;
    }
    finish(turn, took_place, result);
    const bool quiet = result.failure && (result.failure->kind() == error_kind::cancelled ||
                                          detail::found_busy(&result.failure->details()));
    if (on_result && took_place && !quiet)
        on_result(result);
}

bool poller::perform(const work& turn, poll_result& result) const {
    const jobs& stream = turn.stream->does;
    if (const detail::call_scope scope(settings_.cancel); turn.claim_gap && !stream.claim(*turn.claim_gap))
        return false;
    if (turn.kind == poll_kind::refresh)
        result.report = stream.refresh(turn.ids, settings_);
    else if (turn.kind == poll_kind::reconcile)
        result.report =
            result.reconciled.emplace(stream.keep(turn.stream->plan.when().reconcile, settings_, result))
                .walk;
    else
        result.report = stream.keep(std::nullopt, settings_, result).walk;
    return true;
}

void poller::finish(const work& turn, bool took_place, poll_result& result) {
    const std::scoped_lock lock(mutex_);
    detail::poll_schedule& plan = turn.stream->plan;
    if (took_place)
        plan.finish(turn, result.failure ? &result.failure->details() : nullptr, now(),
                    settings_.runtime.random());
    else
        plan.skip(now(), settings_.runtime.random());
    result.stopped = plan.stopped();
    --running_;
    enqueue(*turn.stream);
}

std::string detail::printer<poll_result>::text(const poll_result& turn) {
    std::string outcome = turn.reconciled ? to_string(*turn.reconciled) : to_string(turn.report);
    if (turn.failure)
        outcome = cat({turn.stopped ? "stopped by " : "", to_string(*turn.failure)});
    return cat({to_string(turn.kind), " of ", turn.stream.to_string(), ": ", outcome});
}

} // namespace pagewalk
