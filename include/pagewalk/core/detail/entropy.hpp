#pragma once

#include <pagewalk/core/detail/macros.hpp>

#include <cstdint>

namespace pagewalk::detail {

/// A value that a server cannot predict, for hash tables, jitter and idempotency keys.
PAGEWALK_DECL std::uint64_t unpredictable();

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/core/detail/entropy.ipp>
#endif
