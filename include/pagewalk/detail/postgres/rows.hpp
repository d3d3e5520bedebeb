#pragma once

#include <pagewalk/detail/base/sha256.hpp>
#include <pagewalk/detail/json/token_index.hpp>
#include <pagewalk/detail/postgres/connection.hpp>
#include <pagewalk/detail/store/stored_body.hpp>
#include <pagewalk/store/store.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

// The statements on streams and rows. A batch takes the same few round trips, whatever its size.
namespace pagewalk::detail {

/// What stands for a key, or a part of a stream's name, in an indexed `text` column: itself, or its hash
/// where PostgreSQL would refuse it. Fixed by the stored format.
inline std::string postgres_name(std::string_view text) {
    constexpr std::size_t longest = 512; // Four of them fit an index entry.
    constexpr std::string_view hashed = "sha256:";
    const bool plain = text.size() <= longest && text.find('\0') == std::string_view::npos &&
                       !text.starts_with(hashed) && is_utf8(text);
    return plain ? std::string(text) : cat({hashed, sha256(text)});
}

/// The stream's id, or 0, which no stream has.
inline std::int64_t find_stream(postgres_connection& db, const stream_id& stream) {
    const auto found =
        db.run("SELECT id FROM pagewalk_streams WHERE (api, scope, resource, filter) = ($1, $2, $3, $4)",
               postgres_name(stream.api), postgres_name(stream.scope), postgres_name(stream.resource),
               postgres_name(stream.filter));
    return found.empty() ? 0 : found.number(0, 0);
}

inline std::int64_t find_or_add_stream(postgres_connection& db, const stream_id& stream) {
    if (const std::int64_t known = find_stream(db, stream); known != 0)
        return known;
    db.run("INSERT INTO pagewalk_streams (api, scope, resource, filter) VALUES ($1, $2, $3, $4) "
           "ON CONFLICT DO NOTHING",
           postgres_name(stream.api), postgres_name(stream.scope), postgres_name(stream.resource),
           postgres_name(stream.filter));
    return find_stream(db, stream);
}

/// The key in a result whose first columns are `key` and `raw_key`.
inline std::string key_in(const postgres_result& found, int line) {
    return found.text_or_null(line, 1).value_or(std::string(found.text(line, 0)));
}

/// The stored rows that have the keys of `given`, by `postgres_name`.
inline std::unordered_map<std::string, std::string>
stored_bodies(postgres_connection& db, std::int64_t stream, std::span<const row> given) {
    postgres_array names;
    for (const row& each : given)
        names.add(postgres_name(each.key()));
    // OFFSET keeps it one lookup for each key, however small the planner takes the stream to be.
    const auto found =
        db.run("SELECT name, body FROM unnest($2) name, LATERAL (SELECT body FROM pagewalk_rows "
               "WHERE stream = $1 AND key = name OFFSET 0) stored",
               stream, names);
    std::unordered_map<std::string, std::string> bodies;
    for (int i = 0; i < found.size(); ++i)
        bodies.emplace(found.text(i, 0), found.text(i, 1));
    return bodies;
}

/// Returns the places of the keys that were there.
inline std::vector<std::size_t> remove_rows(postgres_connection& db, std::int64_t stream,
                                            std::span<const std::string> keys) {
    std::vector<std::size_t> removed;
    if (keys.empty())
        return removed;
    postgres_array names;
    for (const std::string& key : keys)
        names.add(postgres_name(key));
    const auto found =
        db.run("DELETE FROM pagewalk_rows WHERE stream = $1 AND key = ANY ($2) RETURNING key", stream, names);
    std::unordered_set<std::string_view> gone;
    for (int i = 0; i < found.size(); ++i)
        gone.insert(found.text(i, 0));
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (gone.erase(postgres_name(keys[i])) > 0)
            removed.push_back(i);
    }
    return removed;
}

inline constexpr const char* insert_rows = "INSERT INTO pagewalk_rows (stream, key, body, raw_key) "
                                           "SELECT $1, unnest($2), unnest($3)::json, unnest($4)";
inline constexpr const char* upsert_rows = "INSERT INTO pagewalk_rows (stream, key, body, raw_key) "
                                           "SELECT $1, unnest($2), unnest($3)::json, unnest($4) "
                                           "ON CONFLICT (stream, key) DO UPDATE SET body = excluded.body";

/// Applies `given` in order to `bodies`, the stored rows, and sends what changed with `sql`.
inline std::vector<std::size_t> write_over(postgres_connection& db, const char* sql, std::int64_t stream,
                                           std::span<const row> given,
                                           std::unordered_map<std::string, std::string> bodies) {
    std::vector<std::size_t> written;
    for (std::size_t i = 0; i < given.size(); ++i) {
        std::string& body = bodies[postgres_name(given[i].key())];
        if (std::string after = body_after(body, given[i]); after != body) {
            body = std::move(after);
            written.push_back(i);
        }
    }
    postgres_array names;
    postgres_array texts;
    postgres_array raw_keys(postgres_value::bytea);
    for (const std::size_t i : written) {
        const std::string_view key = given[i].key();
        if (const auto last = bodies.extract(postgres_name(key))) { // One statement takes a key only once.
            names.add(last.key());
            texts.add(last.mapped());
            raw_keys.add(last.key() == key ? std::nullopt : std::optional(key));
        }
    }
    if (!written.empty())
        db.run(sql, stream, names, texts, raw_keys);
    return written;
}

/// Applies `given` in order, and returns the places of those that changed a row. The caller's transaction
/// has locked the stream, so the rows stay as they were read.
inline std::vector<std::size_t> write_rows(postgres_connection& db, std::int64_t stream,
                                           std::span<const row> given) {
    if (given.empty())
        return {};
    // Looking every key up is a third of a first load's cost. So a large batch that begins and ends with new
    // rows is taken to be all new, and the primary key says if it was not.
    constexpr std::size_t sample = 4;
    if (given.size() >= 16 * sample && stored_bodies(db, stream, given.first(sample)).empty() &&
        stored_bodies(db, stream, given.last(sample)).empty()) {
        db.run_script("SAVEPOINT all_new");
        try {
            return write_over(db, insert_rows, stream, given, {});
        } catch (const error& problem) {
            if (problem.details().code != "23505") // A duplicate key.
                throw;
        }
        db.run_script("ROLLBACK TO all_new");
    }
    return write_over(db, upsert_rows, stream, given, stored_bodies(db, stream, given));
}

} // namespace pagewalk::detail
