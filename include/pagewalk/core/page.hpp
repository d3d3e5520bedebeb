#pragma once

#include <pagewalk/core/instant.hpp>
#include <pagewalk/core/version.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk {

/// What a row does to a mirror.
enum class change : std::uint8_t {
    upsert,  ///< It is the whole row.
    patch,   ///< It holds only the fields that changed.
    removal, ///< It announces a deletion.
};

/// How a list is sorted by its rows' versions.
enum class order : std::uint8_t { other, oldest_first, newest_first };

/// A row as cursors, policies and dedupe see it.
struct row_id {
    std::string_view key{}; ///< Empty if the rows have no key.
    pagewalk::version version{};
    std::uint64_t content = 0; ///< A hash of the row; 0 if there is none.
    pagewalk::change change = pagewalk::change::upsert;
    bool unusable = false; ///< It fills its place in the list, but is set aside.
};

namespace detail {

/// Differs whenever the version, the content or the kind of change does.
inline std::uint64_t digest(const row_id& id) {
    const auto [whole, rest] = std::bit_cast<std::array<std::uint64_t, 2>>(id.version);
    return fold(whole ^ root2, rest ^ root3) + id.content + static_cast<std::uint64_t>(id.change);
}

/// Stands for one exact read of one row. Fixed by the format of positions.
inline std::uint64_t fingerprint(std::uint64_t key_hash, std::uint64_t row_digest) {
    return combine(key_hash, row_digest);
}

inline std::uint64_t fingerprint(const row_id& id) {
    return fingerprint(hash_bytes(id.key), digest(id));
}

/// Stands for a row's key and version, whatever its content. Fixed by the format of positions.
inline std::uint64_t identity(std::uint64_t key_hash, const row_id& id) {
    const auto [whole, rest] = std::bit_cast<std::array<std::uint64_t, 2>>(id.version);
    return key_hash + fold(whole ^ root5, rest ^ root7);
}

inline std::uint64_t identity(const row_id& id) {
    return identity(hash_bytes(id.key), id);
}

} // namespace detail

/// What a walk may take for granted. Each saves a request or a wait, and loses rows if untrue.
struct trust_settings {
    bool short_page = false;   ///< A page with fewer rows than were asked for is the last.
    bool missing_next = false; ///< A reply with no token or link is the last.
    bool since = false;        ///< The `since` and `until` filters keep every row within their bounds.
    /// How far the server's reads may lag behind its writes. Before `reconcile` removes a row that may be
    /// young or may have moved, it waits this long and looks again. By default 10 s over HTTP, and none for
    /// a function source.
    std::optional<duration> replica_lag{};
    bool tokens = false;   ///< A token or link skips no row when earlier ones go, whatever number it holds.
    bool uncapped = false; ///< The server gives all the results of a query, however many.
};

/// The most that one query of a list may take in. A walk then reads ranges of versions that stay within it.
struct cap_settings {
    std::uint64_t rows = 0; ///< Results past this many are refused, or left out. 0 is no cap.
    duration span{};        ///< The longest time from `since` to `until`. 0 is no cap.
};

namespace detail {

/// What the shipped cursors are told beside a reply's own facts.
struct page_notes {
    bool end_stated = false;   ///< There is no next token, and that cannot be a misspelling.
    bool token_always = false; ///< Even the last page has a token.
    bool stable_order = false; ///< As in `endpoint`.
    pagewalk::order order = pagewalk::order::other;
    trust_settings trust{};
    duration span{};            ///< As in `cap_settings`.
    instant started{};          ///< When the walk began, by the server's clock if it tells.
    instant surely_started{};   ///< The same, and earlier if only the client's clock does.
    bool first_load = false;    ///< It is for a store, and has no checkpoint to start from.
    bool in_turn = true;        ///< The page was asked for after the one before it had come.
    duration age{};             ///< How long a cache has held the reply.
    std::uint32_t access = 0;   ///< Stands for the credential that it was asked for with.
    bool grouped = false;       ///< The server's positions count groups of rows.
    const void* rows = nullptr; ///< The `std::vector` of a user's own rows.
};

} // namespace detail

/// What a reply says about the list. Whatever the server does not say stays empty.
struct page_facts {
    std::optional<std::string> next{};        ///< The token of the next page.
    std::optional<bool> more{};               ///< Whether another page follows.
    std::optional<std::uint64_t> total{};     ///< Rows in the whole list.
    std::optional<std::uint64_t> pages{};     ///< Pages in the whole list.
    std::optional<std::uint64_t> remaining{}; ///< Rows after this page.
    std::optional<std::uint64_t> size{};      ///< The page size that the server used.
    bool fixed_size = false;                  ///< The request could not choose the size.
    std::optional<std::string> mark{};        ///< Where the server says that the next run should start.
    std::optional<instant> time{};            ///< The server's clock.

    detail::page_notes notes{}; ///< For pagewalk alone.
};

/// One page, as cursors and policies see it. The rows are valid during the call only.
struct page_info : page_facts {
    std::span<const row_id> rows{};
};

/// What a function source returns: its rows, and those of `page_facts` that it knows.
template <std::movable Row>
struct page {
    std::vector<Row> rows{};
    std::optional<std::string> next{};
    std::optional<bool> more{};
    std::optional<std::uint64_t> total{};
    std::optional<std::string> mark{};
    std::optional<instant> time{};
};

namespace detail {

/// What a source's type promises.
struct source_traits {
    pagewalk::order order = pagewalk::order::other;
    version_kind versions = version_kind::none;
    bool durable = false; ///< Its cursor's token outlives the walk.
};

} // namespace detail

} // namespace pagewalk
