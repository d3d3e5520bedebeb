// Defines what local_leases.hpp declares.

#include <algorithm>

namespace pagewalk::detail {

lease local_leases::try_take(const stream_id& stream) {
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

} // namespace pagewalk::detail
