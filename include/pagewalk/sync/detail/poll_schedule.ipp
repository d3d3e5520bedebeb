// Defines what poll_schedule.hpp declares.

namespace pagewalk::detail {

void poll_schedule::wake(instant now) {
    ask(now);
    woken_ = true;
    stopped_ = false;
    not_before_ = instant::min();
}

void poll_schedule::queue(std::string id, instant now) {
    ask(now);
    // A flood of ids is answered by one sync.
    constexpr std::size_t most_ids = 10'000;
    if (ids_.size() >= most_ids)
        woken_ = true;
    else if (queued_.insert(id).second)
        ids_.push_back(std::move(id));
}

poll_schedule::turn poll_schedule::begin(instant now) {
    running_ = true;
    const bool woken = std::exchange(woken_, false);
    if (!woken && due_ > now)
        return {.kind = poll_kind::refresh, .scheduled = false, .ids = take_ids(), .began = now};
    if (!woken && now < standby_until_)
        return {.kind = poll_kind::sync, .scheduled = true, .claim_gap = when_.every * 2, .began = now};
    const bool reconcile = when_.reconcile_every > duration::zero() && reconcile_due_ <= now;
    turn next{.kind = reconcile ? poll_kind::reconcile : poll_kind::sync,
              .scheduled = !woken && failures_ == 0,
              .began = now};
    if (shared_ && next.scheduled && !reconcile)
        next.claim_gap = scaled(when_.every, 1 - when_.jitter);
    return next;
}

void poll_schedule::skip(instant now, double random) {
    running_ = false;
    failures_ = 0;
    due_ = now + scaled(when_.every, spread_of(random));
}

void poll_schedule::finish(const turn& done, const error_details* fault, instant now, double random) {
    const double spread = spread_of(random);
    running_ = false;
    // One id may be forbidden or malformed on a stream that is sound, so only a walk can stop it.
    if (fault != nullptr && done.kind != poll_kind::refresh)
        stopped_ = lasts(fault->kind);
    const bool stands_by = weigh(done, fault, now);
    // A scheduled turn that found the stream held has nothing to make up for.
    if (fault != nullptr && (fault->transient || fault->kind == error_kind::cancelled) &&
        !(done.scheduled && found_busy(fault))) {
        const bool woken_meanwhile = woken_;
        try_again(done, *fault, now, spread);
        if (stands_by && !woken_meanwhile) { // What this turn was to fetch is left to the next sync.
            woken_ = false;
            take_ids();
            due_ = std::min(due_, now);
        }
        return;
    }
    failures_ = 0;
    if (done.kind != poll_kind::refresh)
        due_ = now + scaled(when_.every, spread);
    else if (fault != nullptr)
        woken_ = true; // A sync brings the rows that the failed refresh did not get to.
    if (done.kind == poll_kind::reconcile && !found_busy(fault))
        reconcile_due_ = now + scaled(when_.reconcile_every, spread);
}

bool poll_schedule::weigh(const turn& done, const error_details* fault, instant now) {
    if (fault == nullptr) {
        wasted_ = {};
        standby_until_ = instant::min();
    }
    if (!shared_ || fault == nullptr || found_busy(fault) || fault->kind == error_kind::cancelled)
        return false;
    const duration took = now - done.began;
    wasted_ += took;
    const bool hopeless = done.kind != poll_kind::refresh && !fault->transient;
    if (!hopeless && wasted_ < when_.every / 4 && next_pause() < when_.every)
        return false;
    standby_until_ = now + (std::max(took, when_.every) * 10);
    return true;
}

void poll_schedule::try_again(const turn& failed, const error_details& fault, instant now, double spread) {
    const duration pause = next_pause();
    ++failures_;
    // No quota has a window of more than a day, so a longer wait is taken for the server's mistake.
    const duration asked = fault.retry_after.value_or(duration::zero());
    not_before_ = now + std::max<duration>(scaled(pause, spread),
                                           asked <= std::chrono::days(1) ? asked : std::chrono::hours(1));
    woken_ = woken_ || (failed.kind != poll_kind::refresh && !failed.scheduled);
    // An id or a reconcile that keeps failing gives way to a sync.
    constexpr unsigned most_tries = 3;
    if (failures_ < most_tries || found_busy(&fault))
        std::for_each(failed.ids.begin(), failed.ids.end(), [&](const std::string& id) { queue(id, now); });
    else if (failed.kind == poll_kind::refresh)
        woken_ = true;
    else if (failed.kind == poll_kind::reconcile)
        reconcile_due_ = not_before_ + when_.every;
}

} // namespace pagewalk::detail
