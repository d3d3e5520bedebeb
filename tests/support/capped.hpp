#pragma once

#include "check.hpp"

#include <cstddef>
#include <exception>
#include <fstream>
#include <iostream>
#include <string_view>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define PAGEWALK_SHADOW_MEMORY
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define PAGEWALK_SHADOW_MEMORY
#endif
#endif

namespace check {

/// Lets this process map only so much more. Sanitizers map terabytes, so under them there is no cap.
inline bool cap_memory([[maybe_unused]] std::size_t more_bytes) {
#ifdef PAGEWALK_SHADOW_MEMORY
    return true;
#else
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlim_t most = (pages * static_cast<std::size_t>(::getpagesize())) + more_bytes;
    const rlimit cap{most, most};
    return pages > 0 && ::setrlimit(RLIMIT_AS, &cap) == 0;
#endif
}

/// Checks that `work` fails so, in a child process that has 30 seconds and `megabytes` of new memory.
template <class Work>
void is_refused_under_caps(error_kind kind, std::string_view words, Work work, std::size_t megabytes = 128) {
    const pid_t child = ::fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        ::alarm(30);
        try {
            if (cap_memory(megabytes << 20U)) {
                const pagewalk::error problem = failure(work);
                if (problem.kind() == kind && contains(problem.what(), words))
                    ::_exit(0);
                std::cerr << "another error: " << problem.what() << '\n';
            }
        } catch (const std::exception& problem) {
            std::cerr << problem.what() << '\n';
        }
        ::_exit(1);
    }
    int ending = -1;
    REQUIRE(::waitpid(child, &ending, 0) == child);
    INFO("expected a refusal with: ", std::string(words));
    CHECK(ending == 0);
}

} // namespace check
