// Defines what files.hpp declares, for Windows. It uses the C runtime, so as to keep the macros of
// <windows.h> out of users' files.

#include <pagewalk/core/detail/native_path.hpp>

#include <array>
#include <chrono>
#include <filesystem>
#include <thread>

#include <fcntl.h>
#include <io.h>
#include <share.h>
#include <sys/stat.h>

namespace pagewalk::detail {

/// Access is denied for a moment while a file is being renamed, removed or scanned for viruses, and so is a
/// rename or a removal while it is being read. This tries again for two seconds while `is_denied` says so.
inline void patiently(const auto& is_denied) {
    for (std::chrono::milliseconds pause(1); is_denied() && pause.count() < 64; ++pause)
        std::this_thread::sleep_for(pause);
}

class descriptor {
public:
    /// With `alone`, it shares the file with no one, and does not wait for one that is there and held.
    descriptor(const std::string& path, int flags, bool alone = false) {
        const std::filesystem::path native = native_path(path);
        int cause = 0;
        patiently([&] {
            cause = ::_wsopen_s(&number_, native.c_str(), flags | _O_BINARY | _O_NOINHERIT,
                                alone ? _SH_DENYRW : _SH_DENYNO, _S_IREAD | _S_IWRITE);
            if (std::error_code ignored; cause == EACCES && alone && std::filesystem::exists(native, ignored))
                cause = EBUSY;
            return cause == EACCES;
        });
        errno = cause;
    }
    descriptor(const descriptor&) = delete;
    descriptor& operator=(const descriptor&) = delete;
    ~descriptor() {
        if (number_ >= 0)
            ::_close(number_);
    }

    explicit operator bool() const { return number_ >= 0; }
    [[nodiscard]] int get() const { return number_; }

    /// Returns once what was written would outlast a power cut.
    [[nodiscard]] bool sync() const { return number_ >= 0 && ::_commit(number_) == 0; }

private:
    int number_ = -1;
};

std::optional<std::string> read_file(const std::string& path, std::size_t most) {
    const descriptor file(path, _O_RDONLY);
    if (!file && errno == ENOENT)
        return std::nullopt;
    std::string text;
    std::array<char, 4096> chunk{};
    for (int got = 1; got != 0 && text.size() <= most;
         text.append(chunk.data(), static_cast<std::size_t>(got))) {
        got = file ? ::_read(file.get(), chunk.data(), static_cast<unsigned>(chunk.size())) : -1;
        if (got < 0)
            fail_file("read", path);
    }
    return text;
}

/// Also closes the file, since an open one cannot be renamed.
inline void write_synced(const std::string& path, std::string_view text) {
    const descriptor file(path, _O_WRONLY | _O_CREAT | _O_TRUNC);
    while (!text.empty()) {
        const auto size = static_cast<unsigned>(text.substr(0, std::size_t{1} << 20U).size());
        const int put = file ? ::_write(file.get(), text.data(), size) : -1;
        if (put < 0)
            fail_file("write", path);
        text.remove_prefix(static_cast<std::size_t>(put));
    }
    if (!file.sync())
        fail_file("write", path);
}

void replace_file(const std::string& path, std::string_view text, bool /*the_folder_says_who_may_read*/) {
    const std::string fresh = path + ".new";
    write_synced(fresh, text);
    std::error_code problem;
    patiently([&] {
        std::filesystem::rename(native_path(fresh), native_path(path), problem);
        return problem == std::errc::permission_denied;
    });
    if (problem)
        fail(error_kind::store, {"cannot write ", path, ": ", problem.message()});
    // A folder cannot be synced here. NTFS writes the new name out with the file.
    if (const descriptor renamed(path, _O_WRONLY); !renamed.sync())
        fail_file("write", path);
}

void remove_file(const std::string& path) {
    const std::filesystem::path native = native_path(path);
    patiently([&] {
        errno = ::_wunlink(native.c_str()) == 0 ? 0 : errno;
        return errno == EACCES;
    });
    if (errno != 0 && errno != ENOENT)
        fail_file("remove", path);
}

lease try_lock_file(const std::string& path) {
    auto file = std::make_shared<const descriptor>(path, _O_RDWR | _O_CREAT | _O_TEMPORARY, true);
    if (!*file && errno != EBUSY)
        fail_file("create", path);
    return *file ? file : nullptr;
}

} // namespace pagewalk::detail
