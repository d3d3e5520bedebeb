#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace check {

/// An environment variable that must be set.
inline std::string variable(const char* name) {
    const char* value = std::getenv(name); // NOLINT(concurrency-mt-unsafe): nothing sets any.
    if (value == nullptr || *value == '\0')
        throw std::runtime_error(std::string(name) + " is not set; run this through meson");
    return value;
}

} // namespace check
