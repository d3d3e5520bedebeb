#pragma once

#include <cstdint>

namespace pagewalk {

/// What an `http_walk` wants next.
enum class need : std::uint8_t { request, wait, batch, nothing };

} // namespace pagewalk
