#pragma once

#include <csignal>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace check {

/// A process, which is killed with this object unless it has ended.
class process {
public:
    /// `words` begins with the program's path. `variables`, each NAME=value, are added to the environment.
    explicit process(std::vector<std::string> words, std::vector<std::string> variables = {}) {
        for (char** each = environ; *each != nullptr; ++each)
            variables.emplace_back(*each);
        if (::posix_spawn(&id_, words.front().c_str(), nullptr, nullptr, pointers(words).data(),
                          pointers(variables).data()) != 0)
            throw std::runtime_error("cannot start " + words.front());
    }
    process(const process&) = delete;
    process& operator=(const process&) = delete;
    ~process() {
        signal(SIGKILL);
        succeeds();
    }

    void signal(int number) const {
        if (id_ > 0)
            ::kill(id_, number);
    }

    /// Waits for its end.
    bool succeeds() {
        int status = 0;
        return id_ > 0 && ::waitpid(std::exchange(id_, 0), &status, 0) > 0 && status == 0;
    }

private:
    static std::vector<char*> pointers(std::vector<std::string>& texts) {
        std::vector<char*> all;
        all.reserve(texts.size() + 1);
        for (std::string& each : texts)
            all.push_back(each.data());
        all.push_back(nullptr);
        return all;
    }

    pid_t id_ = 0;
};

} // namespace check
