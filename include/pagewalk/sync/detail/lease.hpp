#pragma once

// Gives a stream to one writer at a time, on any store.

#include <pagewalk/core/detail/call_scope.hpp>
#include <pagewalk/core/options.hpp>
#include <pagewalk/store/detail/local_leases.hpp>
#include <pagewalk/store/store.hpp>

#include <chrono>
#include <memory>
#include <type_traits>
#include <utility>

namespace pagewalk::detail {

/// How long to wait between two tries for a lease.
inline constexpr duration lease_retry_pause = std::chrono::milliseconds(20);

[[noreturn]] PAGEWALK_COLD inline void fail_lease_held(const stream_id& stream) {
    throw error(
        {.kind = error_kind::conflict,
         .cause = cat({"someone else holds the stream \"", stream.to_string(), "\" (`options::lease_wait`)"}),
         .transient = true});
}

/// Whether a run failed only because someone else holds the stream.
inline bool found_busy(const error_details* fault) {
    return fault != nullptr && fault->kind == error_kind::conflict && fault->report.requests == 0;
}

/// Holds the stream for as long as the result lives, or is null if someone else does. It never waits for
/// that holder. A store without leases always grants one.
template <class Store>
lease try_lease(Store& target, const stream_id& stream, const options& settings) {
    detail::require_name(stream);
    if constexpr (leasing_store<Store>) {
        // A user's lease need not be movable, so it is made in place.
        struct holder {
            holder(Store& from, const stream_id& wanted) : held(from.try_lease(wanted)) {}
            decltype(std::declval<Store&>().try_lease(std::declval<const stream_id&>())) held;
        };
        const call_scope scope(settings.cancel);
        const auto taken = std::make_shared<holder>(target, stream);
        return static_cast<bool>(taken->held) ? taken : nullptr;
    } else {
        return std::make_shared<const bool>(true);
    }
}

/// As `try_lease`, but waits `options::lease_wait` for another holder, and then throws.
template <class Store>
    requires std::is_class_v<Store>
lease take_lease(Store& target, const stream_id& stream, const options& settings) {
    for (duration waited{};; waited += lease_retry_pause) {
        if (lease held = detail::try_lease(target, stream, settings))
            return held;
        if (waited >= settings.lease_wait)
            detail::fail_lease_held(stream);
        detail::sleep(settings, lease_retry_pause);
    }
}

} // namespace pagewalk::detail
