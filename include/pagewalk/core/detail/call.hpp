#pragma once

// One request on its way through a transport or a function, for callers that do not wait for it.

#include <pagewalk/core/report.hpp>

#include <exception>
#include <memory>

namespace pagewalk {

struct request;
struct response;

namespace detail {

struct multiplexer;

/// It stays in place, with all that it points to, until it is done or withdrawn.
struct call {
    const request* question = nullptr; ///< Null unless it goes over HTTP, like the next.
    response* answer = nullptr;
    const void* carrier = nullptr; ///< Calls that have the same one share a multiplexer.
    std::exception_ptr failure{};  ///< What the transport or function threw.
    bool done = false;

    virtual ~call() = default;
    /// A call that goes straight to a transport's own multiplexer needs neither.
    virtual void make() {}
    [[nodiscard]] virtual std::shared_ptr<multiplexer> open_multiplexer() const { return nullptr; }

    void perform() noexcept {
        try {
            make();
        } catch (...) {
            failure = std::current_exception();
        }
    }
};

/// Runs many calls of one transport on the caller's thread.
struct multiplexer {
    virtual ~multiplexer() = default;
    virtual void add(call& started) = 0;
    virtual void remove(call& unfinished) noexcept = 0;
    /// Moves all calls on, and waits at most so long for one to be done. Returns whether one is.
    virtual bool run(duration most) = 0;
};

/// Specialised for a transport that has one: `static std::shared_ptr<multiplexer> open(const Transport&)`,
/// and `static const void* identity(const Transport&)`, which copies share.
template <class Transport>
struct multiplexing {};

} // namespace detail
} // namespace pagewalk
