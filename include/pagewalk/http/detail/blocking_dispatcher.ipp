// Defines what blocking_dispatcher.hpp declares.

#include <pagewalk/http/detail/call_threads.hpp>

#include <algorithm>
#include <chrono>
#include <utility>

namespace pagewalk::detail {

blocking_dispatcher::blocking_dispatcher(const options& settings)
    : dispatcher(settings), cancel_(settings.cancel), sleep_(settings.runtime.sleep) {}

blocking_dispatcher::~blocking_dispatcher() = default;

void blocking_dispatcher::send(call& made) {
    const transport_state& transport = access::state(*made.via);
    if (most() == 1) {
        next_ = &made;
    } else if (transport.open_multiplexer) {
        auto& shared = multiplexers_[transport.identity];
        if (!shared)
            shared = transport.open_multiplexer();
        shared->add(made);
    } else {
        if (!threads_)
            threads_ = std::make_shared<call_threads>();
        threads_->add(made);
    }
}

void blocking_dispatcher::cancel(call& unfinished) noexcept {
    next_ = next_ == &unfinished ? nullptr : next_;
    for (const auto& each : multiplexers_) {
        if (each.second)
            each.second->remove(unfinished);
    }
    if (threads_)
        threads_->remove(unfinished);
}

/// No one call can wait for several transports, so then each gets a short turn.
bool blocking_dispatcher::run(duration most) {
    if (multiplexers_.size() + (threads_ ? 1 : 0) > 1)
        most = std::min<duration>(most, std::chrono::milliseconds(1));
    bool any = threads_ && threads_->run(most);
    for (const auto& each : multiplexers_) {
        any = each.second->run(any ? duration::zero() : most) || any;
        most = duration::zero();
    }
    return any;
}

void blocking_dispatcher::nudge() {
    run(duration::zero());
}

void blocking_dispatcher::wait() {
    const std::optional<duration> alarm = take_alarm();
    if (call* const only = std::exchange(next_, nullptr)) {
        perform(*only);
        only->done = true;
    } else if (in_flight() > 0) {
        constexpr duration cancellation_check = std::chrono::milliseconds(50);
        run(std::min(alarm.value_or(cancellation_check), cancellation_check));
    } else if (alarm) {
        sleep_(*alarm, cancel_);
        pass(*alarm);
    }
}

} // namespace pagewalk::detail
