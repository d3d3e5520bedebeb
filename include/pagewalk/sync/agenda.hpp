#pragma once

#include <pagewalk/sync/reconcile_settings.hpp>

#include <chrono>
#include <cstdint>

namespace pagewalk {

struct schedule {
    duration every = std::chrono::minutes(5);
    double jitter = 0.1; ///< Each interval is drawn from within this fraction either side.
    /// Zero is never. The first falls at a random point of the interval, so restarts do not put it off for
    /// ever.
    duration reconcile_every{};
    reconcile_settings reconcile{};
};

enum class poll_kind : std::uint8_t { sync, reconcile, refresh };

template <>
inline constexpr std::string_view detail::enumerators<poll_kind> = "sync reconcile refresh";

} // namespace pagewalk
