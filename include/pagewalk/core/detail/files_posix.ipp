// Defines what files.hpp declares, for Linux, macOS and the BSDs.

#include <array>
#include <cstdio>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace pagewalk::detail {

class descriptor {
public:
    descriptor(const std::string& path, int flags, mode_t mode = 0666)
        : number_(::open(path.c_str(), flags | O_CLOEXEC, mode)) {}
    descriptor(const descriptor&) = delete;
    descriptor& operator=(const descriptor&) = delete;
    ~descriptor() {
        if (number_ >= 0)
            ::close(number_);
    }

    explicit operator bool() const { return number_ >= 0; }
    [[nodiscard]] int get() const { return number_; }

    /// Returns once what was written would outlast a power cut.
    [[nodiscard]] bool sync() const {
#ifdef F_FULLFSYNC
        // On macOS, `fsync` leaves it in the drive's cache. Not every file system can do more.
        if (::fcntl(number_, F_FULLFSYNC) == 0)
            return true;
#endif
        return ::fsync(number_) == 0;
    }

private:
    int number_;
};

std::optional<std::string> read_file(const std::string& path, std::size_t most) {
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

void replace_file(const std::string& path, std::string_view text, bool is_secret) {
    const std::string fresh = path + ".new";
    if (is_secret) // One that was left behind may be open to others.
        remove_file(fresh);
    const descriptor file(fresh, O_WRONLY | O_CREAT | (is_secret ? O_EXCL : O_TRUNC),
                          is_secret ? 0600 : 0666);
    while (!text.empty()) {
        const ssize_t put = file ? ::write(file.get(), text.data(), text.size()) : -1;
        if (put < 0)
            fail_file("write", fresh);
        text.remove_prefix(static_cast<std::size_t>(put));
    }
    if (!file.sync() || std::rename(fresh.c_str(), path.c_str()) != 0)
        fail_file("write", path);
    const descriptor folder(path.substr(0, path.rfind('/') + 1) + ".", O_RDONLY);
    if (!folder || !folder.sync())
        fail_file("sync the folder of", path);
}

void remove_file(const std::string& path) {
    if (::unlink(path.c_str()) != 0 && errno != ENOENT)
        fail_file("remove", path);
}

lease try_lock_file(const std::string& path) {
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
