#pragma once

// A run is a sorted sequence of keys in the temporary table `pagewalk_seen`. A row of that table is a chunk
// of many keys, each after its length, and is found by the last of them.

#include <pagewalk/core/detail/hash.hpp>
#include <pagewalk/store/detail/sqlite/connection.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk::detail {

inline constexpr const char* key_run_table =
    "CREATE TEMP TABLE IF NOT EXISTS pagewalk_seen (audit INTEGER, "
    "run INTEGER, last BLOB, keys BLOB, PRIMARY KEY (audit, run, last))";

struct key_run {
    sqlite_connection* db;
    std::int64_t audit;
    std::int64_t number;
};

class key_run_writer {
public:
    explicit key_run_writer(const key_run& run) : run_(run) {}

    /// Each key must be greater than the one before.
    void add(std::string_view key) {
        const auto size = static_cast<std::uint32_t>(key.size());
        if (chunk_.size() + sizeof size + size > chunk_bytes)
            flush();
        chunk_.append(reinterpret_cast<const char*>(&size), sizeof size).append(key);
        last_size_ = size;
    }

    void flush() {
        if (chunk_.empty())
            return;
        run_.db->change("INSERT INTO pagewalk_seen VALUES (?, ?, ?, ?)", run_.audit, run_.number,
                        sqlite_blob{std::string_view(chunk_).substr(chunk_.size() - last_size_)},
                        sqlite_blob{chunk_});
        chunk_.clear();
    }

private:
    static constexpr std::size_t chunk_bytes = 3900; // About one page of the table.

    key_run run_;
    std::string chunk_;
    std::size_t last_size_ = 0;
};

class key_run_reader {
public:
    explicit key_run_reader(const key_run& run) : run_(run) {}

    /// The run's first key that is not less than `key`, valid until the next call. Keys may be asked for in
    /// any order, but rising ones read each chunk once.
    std::optional<std::string_view> first_from(std::string_view key) {
        if (!loaded_ || key < asked_)
            load(key);
        asked_ = key;
        if (!chunk_.empty() && key > last_)
            load(key);
        if (chunk_.empty())
            return std::nullopt;
        while (current() < key)
            at_ += sizeof(std::uint32_t) + current().size();
        return current();
    }

private:
    [[nodiscard]] std::string_view current() const {
        return {chunk_.data() + at_ + sizeof(std::uint32_t), load_word<std::uint32_t>(chunk_.data() + at_)};
    }

    void load(std::string_view key) {
        loaded_ = false;
        auto found = run_.db->select("SELECT last, keys FROM pagewalk_seen WHERE audit = ? AND run = ? AND "
                                     "last >= ? ORDER BY last LIMIT 1",
                                     run_.audit, run_.number, sqlite_blob{key});
        const bool any = found.next();
        last_ = any ? found.blob(0) : "";
        chunk_ = any ? found.blob(1) : "";
        at_ = 0;
        loaded_ = true;
    }

    key_run run_;
    bool loaded_ = false;
    std::string asked_; // No key from this one on stands before `at_`.
    std::string chunk_; // Empty past the run's end.
    std::string last_;
    std::size_t at_ = 0;
};

} // namespace pagewalk::detail
