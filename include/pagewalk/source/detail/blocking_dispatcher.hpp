#pragma once

// Sends requests for a caller that waits. One at a time, the transport is simply called. Several at once,
// libcurl runs them on the caller's thread, and any other transport gets a thread for each.

#include <pagewalk/source/detail/dispatcher.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace pagewalk::detail {

class blocking_dispatcher final : public dispatcher {
public:
    PAGEWALK_DECL explicit blocking_dispatcher(const options& settings);
    PAGEWALK_DECL ~blocking_dispatcher() override;

    [[nodiscard]] bool lends_buffers() const override { return most() == 1; }

    /// Returns when a call is done, the alarm is due, or the job is cancelled.
    PAGEWALK_DECL void wait();
    /// Lets calls move on, without waiting.
    PAGEWALK_DECL void nudge();

private:
    PAGEWALK_DECL void send(call& made) override;
    PAGEWALK_DECL void cancel(call& unfinished) noexcept override;
    PAGEWALK_DECL bool run(duration most);

    cancellation cancel_;
    std::function<void(duration, const cancellation&)> sleep_;
    call* next_ = nullptr; // The one call, which `wait` makes.
    std::vector<std::pair<const void*, std::shared_ptr<multiplexer>>> multiplexers_; // By `call::carrier`.
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/source/detail/blocking_dispatcher.ipp>
#endif
