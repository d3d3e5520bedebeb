#pragma once

// Carries a cancellation into the calls of a store or a budget, which take none. It is kept for the thread,
// so it also passes through a user's store that wraps a shipped one.

#include <pagewalk/core/cancellation.hpp>

#include <utility>

namespace pagewalk::detail {

/// While it lives, `cancel` ends this thread's waits for a database. The innermost scope counts.
class call_scope {
public:
    explicit call_scope(const cancellation& cancel)
        : cancel_(cancel), outer_(std::exchange(current(), this)) {}
    call_scope(const call_scope&) = delete;
    call_scope& operator=(const call_scope&) = delete;
    ~call_scope() { current() = outer_; }

    static bool cancelled() { return current() != nullptr && current()->cancel_.cancelled(); }

private:
    static const call_scope*& current() {
        thread_local const call_scope* scope = nullptr;
        return scope;
    }

    cancellation cancel_;
    const call_scope* outer_;
};

} // namespace pagewalk::detail
