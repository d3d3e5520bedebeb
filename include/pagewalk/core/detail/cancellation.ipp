// Defines what core/cancellation.hpp declares.

namespace pagewalk {

struct cancellation::state {
    std::mutex mutex;
    std::condition_variable changed;
    bool cancelled = false;
    std::vector<std::weak_ptr<state>> children;
    std::shared_ptr<void>
        cause; ///< The parent or stop callback that triggers it. Last, so that it ends first.
};

cancellation::cancellation() : state_(std::make_shared<state>()) {}

bool cancellation::cancelled() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->cancelled;
}

bool cancellation::wait_for(duration time) const {
    constexpr duration longest = std::chrono::years(100); // More would overflow, and return at once.
    std::unique_lock lock(state_->mutex);
    return state_->changed.wait_for(lock, time < longest ? time : longest,
                                    [this] { return state_->cancelled; });
}

cancellation cancellation::child() const {
    const cancellation made;
    made.keep(state_);
    const std::scoped_lock lock(state_->mutex);
    made.state_->cancelled = state_->cancelled;
    std::erase_if(state_->children, [](const std::weak_ptr<state>& each) { return each.expired(); });
    state_->children.push_back(made.state_);
    return made;
}

void cancellation::keep(std::shared_ptr<void> cause) const {
    state_->cause = std::move(cause);
}

void cancellation::trigger(state& which) {
    const std::scoped_lock lock(which.mutex);
    which.cancelled = true;
    which.changed.notify_all();
    for (const std::weak_ptr<state>& each : which.children) {
        if (const auto child = each.lock())
            trigger(*child);
    }
}

} // namespace pagewalk
