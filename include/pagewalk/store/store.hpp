#pragma once

#include <pagewalk/core/batch.hpp>
#include <pagewalk/core/checkpoint.hpp>
#include <pagewalk/store/stream_link.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pagewalk {

/// Which parts of a batch changed a store.
struct applied {
    std::vector<std::size_t> written{}; ///< Places in `upserts()`, counted on through `patches()`.
    std::vector<std::size_t> removed{}; ///< Places in `removals()`.
};

/// One entry of a shipped store's `streams()`.
struct stored_stream {
    stream_id stream{};
    std::uint64_t rows = 0;
    std::optional<pagewalk::checkpoint> checkpoint{};
    std::string problem{};                ///< Why a checkpoint that is stored cannot be read.
    std::optional<stream_run> last_run{}; ///< If a `tree` has run it.
};

namespace detail {

template <class T>
concept void_or_applied = std::same_as<T, void> || std::same_as<T, applied>;

} // namespace detail

/// Holds checkpoints, and does something with rows.
///
/// - `load(stream)` gives the saved checkpoint, if there is one.
/// - `commit(batch, expected)` applies the batch and saves its checkpoint, if it has one. The checkpoint
///   must not outlast the rows in a crash. If the saved one is no longer `expected`, it changes nothing
///   and throws `error_kind::conflict`. It returns `applied`, or nothing if every row counts as a change.
///
/// Shipped: `memory_store`, `checkpoint_file`, `sqlite_store`, `postgres_store`.
template <class T, class Row = row>
concept store = requires(T& held, const stream_id& stream, const batch<Row>& changes,
                         const std::optional<checkpoint>& expected) {
    { held.load(stream) } -> std::convertible_to<std::optional<checkpoint>>;
    { held.commit(changes, expected) } -> detail::void_or_applied;
};

/// A store that gives a stream to one writer at a time, so that an earlier read never overwrites a later.
/// `try_lease(stream)` returns an object that is true if it got the stream, and holds it until destroyed.
template <class T>
concept leasing_store =
    requires(T& held, const stream_id& stream) { static_cast<bool>(held.try_lease(stream)); };

/// How a listing's rows compare with a store's.
struct differences {
    std::uint64_t missing = 0;
    std::uint64_t differing = 0;
};

struct audit_totals {
    std::uint64_t stored = 0;
    std::uint64_t unseen = 0;
};

/// A store that holds rows, and can tell which of them a listing lacks. `audit(stream)` returns an object
/// with:
///
/// - `see(batch)`, called before the batch is committed: notes the keys of its upserts and patches, and
///   compares those not noted before with the stored rows.
/// - `totals()`: how many rows are stored, and how many of them were not seen.
/// - `unseen(after, most)`: the next such keys, in an order of its own, after `after` (empty at first).
template <class T, class Row = row>
concept auditable_store = store<T, Row> && requires(T& held, const stream_id& stream,
                                                    const batch<Row>& listed, const std::string& key) {
    { held.audit(stream).see(listed) } -> std::convertible_to<differences>;
    { held.audit(stream).totals() } -> std::convertible_to<audit_totals>;
    { held.audit(stream).unseen(key, std::size_t{}) } -> std::convertible_to<std::vector<std::string>>;
};

/// A store that knows its streams as a tree, so that a list follows its parent through a rename or a crash.
///
/// - `link(link)` adds one, in place of any with the same parent, key, list and variables.
/// - `links_to(stream)` and `links_under(parent, key)` find them. With no key, it is those of all keys.
/// - `drop` removes the links to and under its stream, and `rename` keeps them, each in the same commit.
/// - `note_run(stream, run)` keeps the latest.
template <class T>
concept tree_store = requires(T& held, const stream_id& stream, const stream_link& link,
                              const std::optional<std::string>& key, const stream_run& run) {
    held.link(link);
    held.unlink(link);
    { held.links_to(stream) } -> std::same_as<std::vector<stream_link>>;
    { held.links_under(stream, key) } -> std::same_as<std::vector<stream_link>>;
    held.drop(stream);
    held.rename(stream, stream);
    held.note_run(stream, run);
};

namespace detail {

PAGEWALK_DECL void require_unmoved(const stream_id& stream, const std::optional<checkpoint>& saved,
                                   const std::optional<checkpoint>& expected);

/// Rows with no key would overwrite one another.
template <class Row>
void require_keys(const batch<Row>& changes) {
    const batch_state& page = access::state(changes);
    if (!access::rows(changes).empty() && page.bytes->ids.front().key.empty())
        fail(
            error_kind::bad_setting,
            {"this store holds rows by key, and these have none (`endpoint::key`); only a list with no policy can be kept as a snapshot"});
}

/// Reads a stream's stored checkpoint. An error says where it was stored.
PAGEWALK_DECL std::optional<checkpoint> read_saved(const std::optional<std::string>& text,
                                                   const stream_id& stream, std::string_view place);

/// Names a stream's lock, so every version must compute the same.
inline std::uint64_t hash_of(const stream_id& stream) {
    return combine(combine(hash_bytes(stream.api), hash_bytes(stream.scope)),
                   combine(hash_bytes(stream.resource), hash_bytes(stream.filter)));
}

/// The upserts and then the patches, as `applied::written` counts them.
template <class Row>
std::span<const Row> all_rows(const batch<Row>& changes) {
    return access::rows(changes);
}

} // namespace detail

/// Sixteen hexadecimal digits that follow from the stream's name, and are the same in every release.
[[nodiscard]] inline std::string short_id(const stream_id& stream) {
    return detail::to_hex(detail::hash_of(stream));
}

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/store/detail/store.ipp>
#endif
