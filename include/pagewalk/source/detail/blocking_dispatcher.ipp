// Defines what blocking_dispatcher.hpp declares.

#include <algorithm>
#include <chrono>
#include <utility>

namespace pagewalk::detail {

blocking_dispatcher::blocking_dispatcher(const options& settings)
    : dispatcher(settings), cancel_(settings.cancel), sleep_(settings.runtime.sleep) {}

blocking_dispatcher::~blocking_dispatcher() = default;

void blocking_dispatcher::send(call& made) {
    if (most() == 1) {
        next_ = &made;
        return;
    }
    auto shared = std::find_if(multiplexers_.begin(), multiplexers_.end(),
                               [&made](const auto& each) { return each.first == made.carrier; });
    if (shared == multiplexers_.end())
        shared = multiplexers_.emplace(shared, made.carrier, made.open_multiplexer());
    shared->second->add(made);
}

void blocking_dispatcher::cancel(call& unfinished) noexcept {
    next_ = next_ == &unfinished ? nullptr : next_;
    for (const auto& each : multiplexers_)
        each.second->remove(unfinished);
}

/// No one call can wait for several transports, so then each gets a short turn.
bool blocking_dispatcher::run(duration most) {
    if (multiplexers_.size() > 1)
        most = std::min<duration>(most, std::chrono::milliseconds(1));
    bool any = false;
    for (const auto& each : multiplexers_)
        any = each.second->run(std::exchange(most, duration::zero())) || any;
    return any;
}

void blocking_dispatcher::nudge() {
    run(duration::zero());
}

void blocking_dispatcher::wait() {
    const std::optional<duration> alarm = take_alarm();
    if (call* const only = std::exchange(next_, nullptr)) {
        only->perform();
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
