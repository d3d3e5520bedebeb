#pragma once

// Carries a cancellation into the calls of a store or a budget, which take none. It is kept for the thread,
// so it also passes through a user's store that wraps a shipped one.

#include <pagewalk/core/cancellation.hpp>

#include <optional>
#include <utility>

namespace pagewalk::detail {

/// While it lives, `cancel` ends this thread's waits for a database. The innermost scope counts.
class call_scope {
public:
    explicit call_scope(std::optional<cancellation> cancel)
        : cancel_(std::move(cancel)), outer_(std::exchange(innermost(), this)) {}
    call_scope(const call_scope&) = delete;
    call_scope& operator=(const call_scope&) = delete;
    ~call_scope() { innermost() = outer_; }

    /// For an object that is made in this scope, and whose destructor may wait.
    static std::optional<cancellation> current() {
        return innermost() != nullptr ? innermost()->cancel_ : std::nullopt;
    }

    /// Whether this thread's scope or `also` is cancelled.
    static bool cancelled(const cancellation& also) {
        const call_scope* scope = innermost();
        return also.cancelled() || (scope != nullptr && scope->cancel_ && scope->cancel_->cancelled());
    }

private:
    static const call_scope*& innermost() {
        thread_local const call_scope* scope = nullptr;
        return scope;
    }

    std::optional<cancellation> cancel_;
    const call_scope* outer_;
};

} // namespace pagewalk::detail
