#pragma once

// Runs each contender in a process of its own, so that its time and its memory are its own.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <stdexcept>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace stores {

struct cost {
    double seconds = 1e9;
    double cpu_seconds = 1e9; ///< Without a database server's.
    double megabytes = 0;

    /// The best times, and the worst memory.
    void include(const cost& other) {
        seconds = std::min(seconds, other.seconds);
        cpu_seconds = std::min(cpu_seconds, other.cpu_seconds);
        megabytes = std::max(megabytes, other.megabytes);
    }
};

inline double to_seconds(const timeval& time) {
    return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
}

inline double cpu_seconds(const rusage& used) {
    return to_seconds(used.ru_utime) + to_seconds(used.ru_stime);
}

inline double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// No other thread may be running.
template <class Work>
cost measure(Work work) {
    const auto start = std::chrono::steady_clock::now();
    const pid_t child = ::fork();
    if (child == 0) {
        try {
            work();
        } catch (const std::exception& problem) {
            std::cerr << problem.what() << '\n';
            std::_Exit(1);
        }
        std::_Exit(0);
    }
    int status = 1;
    rusage used{};
    if (child < 0 || ::wait4(child, &status, 0, &used) != child || status != 0)
        throw std::runtime_error("a contender failed");
    return {seconds_since(start), cpu_seconds(used), static_cast<double>(used.ru_maxrss) * 1024 / 1e6};
}

} // namespace stores
