#pragma once

// The statements on streams and rows. The caller has the connection to itself.

#include <pagewalk/store/detail/change_set.hpp>
#include <pagewalk/store/detail/sqlite/connection.hpp>
#include <pagewalk/store/detail/stored_body.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pagewalk::detail {

struct sqlite_stream {
    std::int64_t id = 0; ///< No stream has it.
    std::optional<std::string> saved{};
};

inline sqlite_stream find_stream(sqlite_connection& db, const stream_id& stream) {
    auto found = db.select("SELECT id, checkpoint FROM pagewalk_streams WHERE api = ? AND scope = ? AND "
                           "resource = ? AND filter = ?",
                           stream.api, stream.scope, stream.resource, stream.filter);
    return found.next() ? sqlite_stream{found.number(0), found.text_or_null(1)} : sqlite_stream{};
}

inline sqlite_stream find_or_add_stream(sqlite_connection& db, const stream_id& stream) {
    if (sqlite_stream known = find_stream(db, stream); known.id != 0)
        return known;
    db.change("INSERT INTO pagewalk_streams (api, scope, resource, filter) VALUES (?, ?, ?, ?)", stream.api,
              stream.scope, stream.resource, stream.filter);
    return find_stream(db, stream);
}

inline std::optional<std::string> stored_body(sqlite_connection& db, std::int64_t stream,
                                              std::string_view key) {
    auto found = db.select("SELECT body FROM pagewalk_rows WHERE stream = ? AND key = ?", stream, key);
    return found.next() ? found.text_or_null(0) : std::nullopt;
}

/// Gives the connection `same_body` as an SQL function, for `apply_change`.
inline void define_same_body(sqlite_connection& db) {
    const auto same = [](sqlite3_context* call, int /*two*/, sqlite3_value** values) noexcept {
        const auto text = [](sqlite3_value* value) {
            const auto* bytes = reinterpret_cast<const char*>(sqlite3_value_text(value));
            return std::string_view(bytes, static_cast<std::size_t>(sqlite3_value_bytes(value)));
        };
        try {
            sqlite3_result_int(call, same_body(text(values[0]), text(values[1])) ? 1 : 0);
        } catch (...) {
            sqlite3_result_error_nomem(call);
        }
    };
    db.check(sqlite3_create_function(db.handle(), "pagewalk_same", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                     nullptr, same, nullptr, nullptr));
}

/// Returns whether it changed the mirror.
inline bool apply_change(sqlite_connection& db, std::int64_t stream, const row_change& one) {
    if (one.read == nullptr)
        return db.change("DELETE FROM pagewalk_rows WHERE stream = ? AND key = ?", stream, one.key);
    const std::string whole = one.read->change() == change::patch
                                  ? body_after(stored_body(db, stream, one.key).value_or(""), *one.read)
                                  : "";
    const std::string_view body = whole.empty() ? one.read->json() : std::string_view(whole);
    if (!db.keeps(one.key) || !db.keeps(body)) {
        fail(error_kind::store, {"row \"", excerpt(one.key), "\" holds text that SQLite would change, since ",
                                 db.path(), " is in UTF-16; use a file in UTF-8"});
    }
    return db.change(
        "INSERT INTO pagewalk_rows (stream, key, body) VALUES (?, ?, ?) ON CONFLICT (stream, key) "
        "DO UPDATE SET body = excluded.body WHERE NOT pagewalk_same(body, excluded.body)",
        stream, one.key, body);
}

} // namespace pagewalk::detail
