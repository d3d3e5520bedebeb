#pragma once

#include <pagewalk/core/print.hpp>

#include <cstdint>

namespace pagewalk {

/// What an `http_walk` wants next.
enum class need : std::uint8_t {
    request,
    wait,
    batch,
    nothing,
    reply, ///< Only with `options::concurrency` above 1.
};

template <>
inline constexpr std::string_view detail::enumerators<need> = "request wait batch nothing reply";

} // namespace pagewalk
