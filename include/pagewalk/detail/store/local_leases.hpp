#pragma once

#include <pagewalk/core/checkpoint.hpp>

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

namespace pagewalk::detail {

/// Holds a stream until it is destroyed; null if it could not.
using lease = std::shared_ptr<const void>;

/// Leases among the threads of one process.
class local_leases {
public:
    lease try_take(const stream_id& stream) {
        const std::scoped_lock lock(mutex_);
        std::erase_if(held_, [](const auto& each) { return each.expired(); });
        for (const auto& each : held_) {
            if (const auto other = each.lock(); other && *other == stream)
                return nullptr;
        }
        auto taken = std::make_shared<const stream_id>(stream);
        held_.push_back(taken);
        return taken;
    }

private:
    std::mutex mutex_;
    std::vector<std::weak_ptr<const stream_id>> held_;
};

} // namespace pagewalk::detail
