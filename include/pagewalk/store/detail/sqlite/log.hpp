#pragma once

#include <pagewalk/store/detail/sqlite/connection.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include <sqlite3.h>

namespace pagewalk::detail {

/// Runs a connection's writing transactions, and keeps its write-ahead log short.
///
/// Before 3.51.3, a checkpoint does not notice that another connection begins the log anew while it starts,
/// and later commits are then lost. So each checkpoint is made while a second connection holds the write
/// lock. SQLite's own blocking modes will not do: when they cannot get that lock, they go on without it.
class sqlite_log {
public:
    /// `db` must outlive it.
    sqlite_log(sqlite_connection& db, duration busy_timeout, const cancellation& cancel)
        : db_(&db), patience_(std::min<duration>(busy_timeout, std::chrono::seconds(1))), cancel_(cancel) {
        const auto note_length = [](void* frames, sqlite3*, const char*, int length) noexcept {
            *static_cast<int*>(frames) = length;
            return SQLITE_OK;
        };
        sqlite3_wal_hook(db.handle(), note_length, &frames_);
    }
    // The hook points at this object.
    sqlite_log(const sqlite_log&) = delete;
    sqlite_log& operator=(const sqlite_log&) = delete;
    ~sqlite_log() { sqlite3_wal_hook(db_->handle(), nullptr, nullptr); }

    /// `work` may be run twice.
    template <class Work>
    auto write(Work work) {
        try {
            return commit(work, "PRAGMA journal_size_limit = 67108864");
        } catch (const error& problem) {
            // It may be the log that fills the disk, and only a commit would otherwise empty it.
            if (problem.details().code != sqlite_connection::full_code || !checkpoint())
                throw;
        }
        return commit(work, "PRAGMA journal_size_limit = 0");
    }

private:
    /// `shrinking` says how much of its file a log keeps when it begins anew: a reader may have let it grow.
    template <class Work>
    auto commit(Work& work, const char* shrinking) {
        if (std::exchange(shrinking_, shrinking) != shrinking)
            db_->run_script(shrinking);
        std::int64_t longest = 0;
        auto result = db_->transaction("BEGIN IMMEDIATE", [&] {
            auto made = work();
            longest = longest_log();
            return made;
        });
        if (frames_ >= longest)
            checkpoint();
        return result;
    }

    /// Random keys dirty a page of the index for each row, and a longer log writes each back less often. So
    /// the log may grow to half the size of the database, from 1 to 64 MB, before it is emptied.
    std::int64_t longest_log() {
        auto pages = db_->select("PRAGMA page_count");
        pages.next();
        return std::clamp<std::int64_t>(pages.number(0) / 2, 250, 16'000);
    }

    /// Returns whether the whole log is now in the database. If not, a later commit tries again.
    bool checkpoint() try {
        frames_ = 0;
        if (db_->file().empty())
            return false;
        if (!guard_)
            guard_.emplace(db_->file(), patience_, cancel_, SQLITE_OPEN_READWRITE);
        return guard_->transaction("BEGIN IMMEDIATE", [this] {
            int length = 0;
            int copied = 0;
            return sqlite3_wal_checkpoint_v2(db_->handle(), "main", SQLITE_CHECKPOINT_PASSIVE, &length,
                                             &copied) == SQLITE_OK &&
                   copied == length;
        });
    } catch (const error&) {
        return false;
    }

    sqlite_connection* db_;
    duration patience_;
    cancellation cancel_;
    std::optional<sqlite_connection> guard_;
    const char* shrinking_ = nullptr;
    int frames_ = 0; // In the log, after our last commit.
};

} // namespace pagewalk::detail
