#pragma once

// Sizes of the steps between versions.

#include <pagewalk/core/version.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace pagewalk::detail {

/// How far `later` lies after `earlier`, in seconds or in counts. Both are of one kind.
inline double distance(const version& earlier, const version& later) {
    if (later.kind() == version_kind::integer)
        return static_cast<double>(later.number()) - static_cast<double>(earlier.number());
    return std::chrono::duration<double>(later.time() - earlier.time()).count();
}

/// `from`, moved on by the amount that fits its kind, and no further than that kind reaches.
inline version later(const version& from, duration time, std::int64_t count) {
    if (from.kind() == version_kind::time)
        return std::min(from.time() + time, instant::max());
    return from ? version(std::min(from.number(), INT64_MAX - count) + count) : from;
}

/// The coarsest unit that a server may have rounded `shown` to. It says nothing of most instants, which are
/// taken to be within a second of the truth.
inline duration possible_rounding(const version& shown) {
    if (shown.kind() == version_kind::time) {
        for (const duration unit : {duration(std::chrono::days(1)), duration(std::chrono::hours(1)),
                                    duration(std::chrono::minutes(1))}) {
            if ((shown.time() - instant()) % unit == duration::zero())
                return unit;
        }
    }
    return std::chrono::seconds(1);
}

} // namespace pagewalk::detail
