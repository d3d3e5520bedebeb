#include "support/replies.hpp"

#include <pagewalk/store/sqlite.hpp>

#include <functional>
#include <map>
#include <utility>

namespace sqlite_race_test {
namespace {

using namespace check;

/// While it lives, the next checkpoint of a file that is opened stops at two points, where others get a turn.
class paused_checkpoint {
public:
    std::function<void()> before_locking;
    std::function<void()> after_reading_header; ///< Of the log, if that has changed since the commit.

    paused_checkpoint() : real_(sqlite3_vfs_find(nullptr)), vfs_(*real_) {
        active = this;
        vfs_.zName = "pauses";
        vfs_.xOpen = open;
        sqlite3_vfs_register(&vfs_, 1);
    }
    paused_checkpoint(const paused_checkpoint&) = delete;
    paused_checkpoint& operator=(const paused_checkpoint&) = delete;
    ~paused_checkpoint() {
        sqlite3_vfs_unregister(&vfs_);
        sqlite3_vfs_register(real_, 1);
    }

private:
    struct hooked : sqlite3_io_methods {
        const sqlite3_io_methods* real;
    };

    static const sqlite3_io_methods& real(const sqlite3_file* file) {
        return *static_cast<const hooked*>(file->pMethods)->real;
    }

    static int open(sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* granted) {
        const int result = active->real_->xOpen(active->real_, name, file, flags, granted);
        if (file->pMethods == nullptr)
            return result;
        hooked& methods = active->methods_[file->pMethods] = {*file->pMethods, file->pMethods};
        methods.xShmLock = [](sqlite3_file* on, int lock, int count, int how) {
            constexpr int checkpoint_lock = 1;
            if (lock == checkpoint_lock && count == 1 && active->before_locking) {
                std::exchange(active->before_locking, nullptr)();
                active->paused_ = on;
            }
            return real(on).xShmLock(on, lock, count, how);
        };
        methods.xUnfetch = [](sqlite3_file* on, sqlite3_int64 at, void* page) {
            if (on == active->paused_ && active->after_reading_header)
                std::exchange(active->after_reading_header, nullptr)();
            return real(on).xUnfetch(on, at, page);
        };
        file->pMethods = &methods;
        return result;
    }

    static inline paused_checkpoint* active = nullptr;

    sqlite3_vfs* real_;
    sqlite3_vfs vfs_;
    sqlite3_file* paused_ = nullptr;
    std::map<const sqlite3_io_methods*, hooked> methods_;
};

TEST_CASE("sqlite_store keeps every row when another commits twice while its checkpoint starts") {
    const folder home;
    std::map<pagewalk::stream_id, std::string> committed;
    int commits = 0;
    const auto commit = [&](pagewalk::sqlite_store& db, std::size_t bytes) {
        const std::string name = std::to_string(++commits);
        const std::string row = R"({"id":1,"of":)" + name + R"(,"text":")" + std::string(bytes, 'x') + "\"}";
        const auto list = whole_list('[' + row + ']', {.path = name});
        for (const auto& batch : pagewalk::batches(list))
            db.commit(batch, std::nullopt);
        committed[list.stream()] = row;
    };
    constexpr std::size_t fills_the_log = 3'000'000;
    {
        paused_checkpoint pauses;
        pagewalk::sqlite_store first(home / "mirror.db");
        pagewalk::sqlite_store second(home / "mirror.db", {.busy_timeout = 0s});
        const auto commit_unless_locked = [&](std::size_t bytes) {
            try {
                commit(second, bytes);
            } catch (const pagewalk::error& problem) {
                is_error(problem, error_kind::store, "locked");
            }
        };
        pauses.before_locking = [&] { commit_unless_locked(fills_the_log); }; // Which it then empties.
        pauses.after_reading_header = [&] { commit_unless_locked(10); };      // Which begins it anew.
        commit(first, fills_the_log);
        REQUIRE(!pauses.before_locking);
        pauses.after_reading_header = nullptr;
        commit(second, 4 * fills_the_log);
        commit(first, 10);
    }
    pagewalk::sqlite_store reopened(home / "mirror.db");
    for (const auto& [stream, row] : committed)
        CHECK((reopened.find(stream, "1") == row));
    pagewalk::detail::sqlite_connection db(home / "mirror.db", 0s);
    auto verdict = db.select("PRAGMA integrity_check");
    REQUIRE(verdict.next());
    CHECK(std::string(verdict.text(0)) == "ok");
}

} // namespace
} // namespace sqlite_race_test
