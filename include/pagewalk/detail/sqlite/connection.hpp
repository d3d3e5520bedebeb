#pragma once

#include <pagewalk/core/error.hpp>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <sqlite3.h>

namespace pagewalk::detail {

/// One SQLite connection with its prepared statements.
class sqlite_connection {
public:
    /// The rows of a statement that is being run.
    class query {
    public:
        query(const query&) = delete;
        query& operator=(const query&) = delete;
        ~query() { sqlite3_reset(statement_); }

        bool next() {
            const int result = sqlite3_step(statement_);
            if (result != SQLITE_ROW)
                owner_->check(result == SQLITE_DONE ? SQLITE_OK : result);
            return result == SQLITE_ROW;
        }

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

    private:
        friend sqlite_connection;

        query(const sqlite_connection& owner, sqlite3_stmt* statement)
            : owner_(&owner), statement_(statement) {}

        const sqlite_connection* owner_;
        sqlite3_stmt* statement_;
    };

    sqlite_connection(std::string path, duration busy_timeout) : path_(std::move(path)) {
        sqlite3* opened = nullptr;
        const int result =
            sqlite3_open_v2(path_.c_str(), &opened,
                            SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
        db_.reset(opened);
        check(result);
        check(sqlite3_busy_timeout(
            opened, static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(busy_timeout).count())));
    }

    [[nodiscard]] sqlite3* handle() const { return db_.get(); }
    [[nodiscard]] const std::string& path() const { return path_; }

    void run_script(const char* sql) const { check(sqlite3_exec(handle(), sql, nullptr, nullptr, nullptr)); }

    /// `sql` is a literal, prepared once. The values must outlive the result.
    template <class... Values>
    query select(const char* sql, const Values&... values) {
        auto& statement = statements_[sql];
        if (!statement) {
            sqlite3_stmt* prepared = nullptr;
            check(sqlite3_prepare_v2(handle(), sql, -1, &prepared, nullptr));
            statement.reset(prepared);
        }
        [[maybe_unused]] int index = 0;
        (bind(statement.get(), ++index, values), ...);
        return {*this, statement.get()};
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
        if (result != SQLITE_OK) {
            throw error({.kind = error_kind::store,
                         .cause = cat({path_, ": ", sqlite3_errmsg(handle())}),
                         .transient = result == SQLITE_BUSY || result == SQLITE_FULL});
        }
    }

private:
    struct cleanup {
        void operator()(sqlite3* db) const { sqlite3_close_v2(db); }
        void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
    };

    template <class Value>
    void bind(sqlite3_stmt* statement, int index, const Value& value) const {
        if constexpr (std::integral<Value>) {
            check(sqlite3_bind_int64(statement, index, static_cast<sqlite3_int64>(value)));
        } else {
            const std::string_view text = value;
            check(sqlite3_bind_text64(statement, index, text.empty() ? "" : text.data(), text.size(),
                                      SQLITE_STATIC, SQLITE_UTF8));
        }
    }

    std::string path_;
    std::unique_ptr<sqlite3, cleanup> db_;
    std::map<const char*, std::unique_ptr<sqlite3_stmt, cleanup>> statements_;
};

} // namespace pagewalk::detail
