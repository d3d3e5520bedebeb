#pragma once

#include <pagewalk/core/error.hpp>
#include <pagewalk/detail/store/local_leases.hpp>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// The POSIX calls that durable files need, and that the standard library lacks.
namespace pagewalk::detail {

[[noreturn]] PAGEWALK_COLD inline void fail_file(const char* action, const std::string& path) {
    fail(error_kind::store, {"cannot ", action, " ", path, ": ", std::generic_category().message(errno)});
}

class descriptor {
public:
    descriptor(const std::string& path, int flags) : number_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
    descriptor(const descriptor&) = delete;
    descriptor& operator=(const descriptor&) = delete;
    ~descriptor() {
        if (number_ >= 0)
            ::close(number_);
    }

    explicit operator bool() const { return number_ >= 0; }
    [[nodiscard]] int get() const { return number_; }

private:
    int number_;
};

/// Nothing if there is no such file. Stops a little past `most` bytes.
inline std::optional<std::string> read_file(const std::string& path, std::size_t most) {
    const descriptor file(path, O_RDONLY);
    if (!file && errno == ENOENT)
        return std::nullopt;
    std::string text;
    std::array<char, 4096> chunk{};
    for (ssize_t got = 1; got != 0 && text.size() <= most;
         text.append(chunk.data(), static_cast<std::size_t>(got))) {
        got = file ? ::read(file.get(), chunk.data(), chunk.size()) : -1;
        if (got < 0)
            fail_file("read", path);
    }
    return text;
}

/// After a crash or a power cut, the file holds either its old text or all of the new.
inline void replace_file(const std::string& path, std::string_view text) {
    const std::string fresh = path + ".new";
    const descriptor file(fresh, O_WRONLY | O_CREAT | O_TRUNC);
    while (!text.empty()) {
        const ssize_t put = file ? ::write(file.get(), text.data(), text.size()) : -1;
        if (put < 0)
            fail_file("write", fresh);
        text.remove_prefix(static_cast<std::size_t>(put));
    }
    if (::fsync(file.get()) != 0 || std::rename(fresh.c_str(), path.c_str()) != 0)
        fail_file("write", path);
    const descriptor folder(path.substr(0, path.rfind('/') + 1) + ".", O_RDONLY);
    if (!folder || ::fsync(folder.get()) != 0)
        fail_file("sync the folder of", path);
}

/// A lock among processes and threads that the system releases when its holder dies. The file is there
/// only while it is held.
inline lease try_lock_file(const std::string& path) {
    for (;;) {
        auto file = std::make_shared<descriptor>(path, O_RDWR | O_CREAT);
        if (!*file)
            fail_file("create", path);
        if (::flock(file->get(), LOCK_EX | LOCK_NB) != 0) {
            if (errno != EWOULDBLOCK)
                fail_file("lock", path);
            return nullptr;
        }
        // The last holder may have removed the file between our open and our lock.
        struct stat opened{};
        struct stat named{};
        if (::fstat(file->get(), &opened) != 0)
            fail_file("lock", path);
        if (::stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino)
            return {file.get(), [file, path](const void* /*same*/) mutable {
                        ::unlink(path.c_str());
                        file.reset();
                    }};
    }
}

} // namespace pagewalk::detail
