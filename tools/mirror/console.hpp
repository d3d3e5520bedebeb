#pragma once

#include "arguments.hpp"

#include <pagewalk/core/options.hpp>

#include <chrono>
#include <string>
#include <string_view>

namespace mirror {

/// Rows go to standard output, and everything else to standard error.
class console {
public:
    /// Throws if rows are to be printed, and standard output is closed.
    explicit console(bool print_rows);
    console(const console&) = delete;
    console& operator=(const console&) = delete;
    ~console() { clear_progress(); }

    /// The observer: it keeps a progress line on a terminal, and prints the rows that changed the mirror.
    void hear(const pagewalk::event& what);
    /// Writes JSON as one line. Throws if standard output fails.
    void print(std::string_view json);
    void flush();
    void say(std::string_view line);
    void summarise(const pagewalk::report& done, const std::string& label);
    void clear_progress();

private:
    bool print_rows_;
    bool on_terminal_;
    bool progress_shown_ = false;
    std::chrono::steady_clock::time_point last_shown_;
    std::string line_;
    std::size_t buffered_ = 0;
};

/// What `--set-aside`, `--concurrency` and `--trace` ask for, with `out` as the observer.
pagewalk::options options_for(const arguments& given, console& out, const pagewalk::cancellation& stop);

} // namespace mirror
