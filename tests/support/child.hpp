#pragma once

#include <csignal>
#include <stdexcept>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace check {

/// Runs `work` in a forked process. No other thread may be running, and `work` must not use doctest.
class child {
public:
    static constexpr int done = 0;
    static constexpr int threw = 3;
    static constexpr int died = 4;

    template <class Work>
    explicit child(Work work) : id_(::fork()) {
        if (id_ < 0)
            throw std::runtime_error("cannot fork");
        if (id_ > 0)
            return;
        try {
            work();
        } catch (...) {
            ::_exit(threw);
        }
        ::_exit(done);
    }

    /// One of the codes above, or -1 after a signal.
    [[nodiscard]] int wait() const {
        int status = 0;
        return ::waitpid(id_, &status, 0) == id_ && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    }

    /// Ends this process on the spot, with no destructor run and no buffer flushed.
    [[noreturn]] static void die() { ::_exit(died); }

    /// From now on, a write past this size of a file fails or, if `fatal`, ends this process.
    static void limit_files(rlim_t bytes, bool fatal) {
        const rlimit most{bytes, bytes};
        if (std::signal(SIGXFSZ, fatal ? +[](int) { ::_exit(died); } : SIG_IGN) == SIG_ERR ||
            ::setrlimit(RLIMIT_FSIZE, &most) != 0)
            throw std::runtime_error("cannot limit the size of files");
    }

private:
    pid_t id_;
};

} // namespace check
