#pragma once

#include <pagewalk/core/detail/call_scope.hpp>
#include <pagewalk/core/error.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include <sqlite3.h>

namespace pagewalk::detail {

/// Bytes to bind that are no text.
struct sqlite_blob {
    std::string_view bytes;
};

/// One SQLite connection with its prepared statements. It makes no checkpoint of its own: see `sqlite_log`.
class sqlite_connection {
public:
    static constexpr const char* full_code = "SQLITE_FULL";

    /// The rows of a statement that is being run.
    class query {
    public:
        query(const query&) = delete;
        query& operator=(const query&) = delete;
        ~query() { release_(statement_); }

        bool next() {
            const int result = sqlite3_step(statement_);
            if (result != SQLITE_ROW)
                owner_->check(result == SQLITE_DONE ? SQLITE_OK : result);
            return result == SQLITE_ROW;
        }

        [[nodiscard]] int columns() const { return sqlite3_column_count(statement_); }
        [[nodiscard]] std::string name(int column) const { return sqlite3_column_name(statement_, column); }

        [[nodiscard]] std::int64_t number(int column) const {
            return sqlite3_column_int64(statement_, column);
        }
        [[nodiscard]] bool is_null(int column) const {
            return sqlite3_column_type(statement_, column) == SQLITE_NULL;
        }

        /// Valid until `next`.
        [[nodiscard]] std::string_view text(int column) const {
            const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
            return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
        }

        [[nodiscard]] std::string_view blob(int column) const {
            const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
            return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
        }

        [[nodiscard]] std::optional<std::string> text_or_null(int column) const {
            return is_null(column) ? std::nullopt : std::optional<std::string>(text(column));
        }

    private:
        friend sqlite_connection;

        query(const sqlite_connection& owner, sqlite3_stmt* statement, int (*release)(sqlite3_stmt*))
            : owner_(&owner), statement_(statement), release_(release) {}

        const sqlite_connection* owner_;
        sqlite3_stmt* statement_;
        int (*release_)(sqlite3_stmt*);
    };

    sqlite_connection(std::string path, duration busy_timeout, const cancellation& cancel = {},
                      int mode = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)
        : path_(std::move(path)), busy_timeout_(busy_timeout), cancel_(cancel) {
        sqlite3* opened = nullptr;
        const int result = sqlite3_open_v2(path_.c_str(), &opened, mode | SQLITE_OPEN_NOMUTEX, nullptr);
        db_.reset(opened);
        check(result);
        const auto busy = [](void* object, int tries) noexcept {
            auto& self = *static_cast<sqlite_connection*>(object);
            if (tries == 0)
                self.busy_since_ = std::chrono::steady_clock::now();
            return self.wait_for_lock(self.busy_since_) ? 1 : 0;
        };
        check(sqlite3_busy_handler(opened, busy, this));
        check(sqlite3_wal_autocheckpoint(opened, 0));
        if (const char* name = sqlite3_db_filename(opened, "main"); name != nullptr)
            file_ = name;
    }
    // The busy handler points at this object.
    sqlite_connection(const sqlite_connection&) = delete;
    sqlite_connection& operator=(const sqlite_connection&) = delete;
    ~sqlite_connection() = default;

    [[nodiscard]] sqlite3* handle() const { return db_.get(); }
    [[nodiscard]] const std::string& path() const { return path_; }
    /// The file's full name. Empty for a database in memory or a temporary one.
    [[nodiscard]] const std::string& file() const { return file_; }

    /// Pauses between two tries for a lock. Returns false if there is to be no other. The pause is short, so
    /// that the gap between another writer's commits is not missed.
    [[nodiscard]] bool wait_for_lock(std::chrono::steady_clock::time_point since) const {
        const auto waited = std::chrono::duration_cast<duration>(std::chrono::steady_clock::now() - since);
        if (waited >= busy_timeout_ || call_scope::cancelled(cancel_))
            return false;
        std::this_thread::sleep_for(
            std::clamp<duration>(waited / 16, std::chrono::milliseconds(1), std::chrono::milliseconds(10)));
        return true;
    }

    /// Returns `work()`, whose statements a cancellation interrupts.
    template <class Work>
    auto interruptibly(Work work) {
        const auto stop = [](void* self) noexcept {
            return call_scope::cancelled(static_cast<sqlite_connection*>(self)->cancel_) ? 1 : 0;
        };
        const auto unset = [](sqlite3* db) { sqlite3_progress_handler(db, 0, nullptr, nullptr); };
        ::sqlite3_progress_handler(handle(), 100'000, stop, this);
        const std::unique_ptr<sqlite3, decltype(unset)> until_done(handle(), unset);
        return work();
    }

    /// Whether `text` would be read back as it is. In UTF-16, SQLite replaces U+FFFF and the like. The file
    /// must have a table, which fixes its encoding.
    bool keeps(std::string_view text) {
        const auto gives = [](query&& asked, std::string_view value) {
            return asked.next() && asked.text(0) == value;
        };
        if (!is_utf8_)
            is_utf8_ = gives(select("PRAGMA encoding"), "UTF-8");
        return *is_utf8_ || gives(select("SELECT ?", text), text);
    }

    void run_script(const char* sql) const { check(sqlite3_exec(handle(), sql, nullptr, nullptr, nullptr)); }

    /// `sql` is a literal, prepared once. The values must outlive the result.
    template <class... Values>
    query select(const char* sql, const Values&... values) {
        auto& statement = statements_[sql];
        if (!statement)
            statement.reset(prepare(sql));
        [[maybe_unused]] int index = 0;
        (bind(statement.get(), ++index, values), ...);
        return {*this, statement.get(), sqlite3_reset};
    }

    [[nodiscard]] query select_once(const std::string& sql) const {
        return {*this, prepare(sql.c_str()), sqlite3_finalize};
    }

    /// Returns whether it changed a row.
    template <class... Values>
    bool change(const char* sql, const Values&... values) {
        select(sql, values...).next();
        return sqlite3_changes(handle()) > 0;
    }

    /// Commits what `work` does, or rolls all of it back.
    template <class Work>
    auto transaction(const char* begin, Work work) {
        change(begin);
        try {
            auto result = work();
            change("COMMIT");
            return result;
        } catch (...) {
            // Fails if SQLite has done so itself.
            sqlite3_exec(handle(), "ROLLBACK", nullptr, nullptr, nullptr);
            throw;
        }
    }

    void check(int result) const {
        if ((result == SQLITE_BUSY || result == SQLITE_INTERRUPT) && call_scope::cancelled(cancel_))
            fail(error_kind::cancelled, {"cancelled"});
        if (result != SQLITE_OK) {
            throw error({.kind = error_kind::store,
                         .cause = cat({path_, ": ", sqlite3_errmsg(handle())}),
                         .transient = result == SQLITE_BUSY || result == SQLITE_FULL,
                         .code = result == SQLITE_FULL ? full_code : ""});
        }
    }

private:
    sqlite3_stmt* prepare(const char* sql) const {
        sqlite3_stmt* prepared = nullptr;
        check(sqlite3_prepare_v2(handle(), sql, -1, &prepared, nullptr));
        return prepared;
    }

    struct cleanup {
        void operator()(sqlite3* db) const { sqlite3_close_v2(db); }
        void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
    };

    template <class Value>
    void bind(sqlite3_stmt* statement, int index, const Value& value) const {
        if constexpr (std::integral<Value>) {
            check(sqlite3_bind_int64(statement, index, static_cast<sqlite3_int64>(value)));
        } else if constexpr (std::same_as<Value, sqlite_blob>) {
            check(::sqlite3_bind_blob64(statement, index, value.bytes.empty() ? "" : value.bytes.data(),
                                        value.bytes.size(), SQLITE_STATIC));
        } else {
            const std::string_view text = value;
            check(sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(),
                                      SQLITE_STATIC, SQLITE_UTF8));
        }
    }

    std::string path_;
    std::string file_;
    std::optional<bool> is_utf8_;
    duration busy_timeout_;
    cancellation cancel_;
    std::chrono::steady_clock::time_point busy_since_;
    std::unique_ptr<sqlite3, cleanup> db_;
    std::map<const char*, std::unique_ptr<sqlite3_stmt, cleanup>> statements_;
};

} // namespace pagewalk::detail
