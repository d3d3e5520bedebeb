#pragma once

#include <pagewalk/core/detail/text.hpp>

#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace check {

inline std::uint64_t from_environment(const char* name, std::uint64_t usual) {
    const char* text = std::getenv(name); // NOLINT(concurrency-mt-unsafe): nothing sets it meanwhile.
    const auto value = text != nullptr ? pagewalk::detail::to_integer<std::uint64_t>(text) : usual;
    if (!value)
        throw std::invalid_argument(std::string(name) + " is not a whole number");
    return *value;
}

} // namespace check
