#pragma once

// One request on its way through a transport, for callers that do not wait for it.

#include <pagewalk/http/request.hpp>

#include <exception>

namespace pagewalk {

class any_transport;

namespace detail {

/// All that it points to stays in place until it is done or withdrawn.
struct call {
    const any_transport* via = nullptr;
    const request* question = nullptr;
    response* answer = nullptr;
    std::exception_ptr failure{}; ///< What the transport threw.
    bool done = false;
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
