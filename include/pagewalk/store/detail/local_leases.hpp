#pragma once

#include <pagewalk/core/checkpoint.hpp>

#include <memory>
#include <mutex>
#include <vector>

namespace pagewalk::detail {

/// Holds a stream until it is destroyed; null if it could not.
using lease = std::shared_ptr<const void>;

/// Leases among the threads of one process.
class local_leases {
public:
    PAGEWALK_DECL lease try_take(const stream_id& stream);

private:
    std::mutex mutex_;
    std::vector<std::weak_ptr<const stream_id>> held_;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/store/detail/local_leases.ipp>
#endif
