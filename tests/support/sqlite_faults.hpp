#pragma once

#include "child.hpp"

#include <cstdint>
#include <map>

#include <sqlite3.h>

namespace check {

/// While it lives, the SQLite files that are opened count their writes, syncs and truncations, and meet a
/// fault at the given one.
class sqlite_faults {
public:
    enum class kind : std::uint8_t {
        crash,     ///< The process dies before the step.
        torn,      ///< It dies after half of a write.
        disk_full, ///< The step fails, and so do all later ones until `mend`.
    };

    sqlite_faults(kind fault, int step)
        : fault_(fault), left_(step), real_(sqlite3_vfs_find(nullptr)), vfs_(*real_) {
        active = this;
        vfs_.zName = "faults";
        vfs_.xOpen = open;
        sqlite3_vfs_register(&vfs_, 1);
    }
    sqlite_faults(const sqlite_faults&) = delete;
    sqlite_faults& operator=(const sqlite_faults&) = delete;
    ~sqlite_faults() {
        sqlite3_vfs_unregister(&vfs_);
        sqlite3_vfs_register(real_, 1);
    }

    [[nodiscard]] bool struck() const { return left_ < 0; }
    /// No file can grow past this from now on.
    void limit_file_size(sqlite3_int64 bytes) { largest_ = bytes; }
    void mend() { left_ = INT32_MAX; }

private:
    struct hooked : sqlite3_io_methods {
        const sqlite3_io_methods* real;
    };

    static const sqlite3_io_methods& real(const sqlite3_file* file) {
        return *static_cast<const hooked*>(file->pMethods)->real;
    }

    static bool fails() {
        if (--active->left_ < 0 && active->fault_ != kind::disk_full)
            child::die();
        return active->struck();
    }

    static int open(sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* granted) {
        const int result = active->real_->xOpen(active->real_, name, file, flags, granted);
        if (file->pMethods == nullptr)
            return result;
        hooked& methods = active->methods_[file->pMethods] = {*file->pMethods, file->pMethods};
        methods.xWrite = [](sqlite3_file* to, const void* bytes, int size, sqlite3_int64 at) {
            if (active->left_ == 0 && active->fault_ == kind::torn)
                real(to).xWrite(to, bytes, size / 2, at);
            return fails() || at + size > active->largest_ ? SQLITE_FULL
                                                           : real(to).xWrite(to, bytes, size, at);
        };
        methods.xSync = [](sqlite3_file* to, int how) {
            return fails() ? SQLITE_FULL : real(to).xSync(to, how);
        };
        methods.xTruncate = [](sqlite3_file* to, sqlite3_int64 size) {
            return fails() ? SQLITE_FULL : real(to).xTruncate(to, size);
        };
        file->pMethods = &methods;
        return result;
    }

    static inline sqlite_faults* active = nullptr;

    kind fault_;
    int left_;
    sqlite3_int64 largest_ = INT64_MAX;
    sqlite3_vfs* real_;
    sqlite3_vfs vfs_;
    std::map<const sqlite3_io_methods*, hooked> methods_;
};

} // namespace check
