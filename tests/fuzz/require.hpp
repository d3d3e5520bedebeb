#pragma once

#include <pagewalk/core/error.hpp>

#include <cstdio>
#include <cstdlib>
#include <optional>

namespace fuzz {

/// Aborts, so that libFuzzer saves the input.
inline void require(bool holds, const char* property) {
    if (holds)
        return;
    static_cast<void>(std::fprintf(stderr, "Broken property: %s\n", property));
    std::abort();
}

/// The kind of error that `work` throws, if any. Another exception ends the run.
template <class Work>
std::optional<pagewalk::error_kind> refusal(Work work) {
    try {
        work();
        return std::nullopt;
    } catch (const pagewalk::error& problem) {
        return problem.kind();
    }
}

} // namespace fuzz
