#pragma once

#include <pagewalk/core/row_traits.hpp>
#include <pagewalk/store/detail/link_table.hpp>
#include <pagewalk/store/detail/local_leases.hpp>
#include <pagewalk/store/detail/stored_body.hpp>
#include <pagewalk/store/detail/stream_admin.hpp>
#include <pagewalk/store/detail/struct_rows.hpp>
#include <pagewalk/store/store.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace pagewalk {

/// A mirror in memory. JSON rows are kept as their text, and your own as copies. Safe to share among threads.
template <std::movable Row = row>
class memory_store {
    static constexpr bool is_json = std::same_as<Row, row>;
    static_assert(keyed_row<Row>,
                  "pagewalk: memory_store holds rows by key, and these have none. See row_traits");
    static_assert(is_json || std::copyable<Row>,
                  "pagewalk: memory_store keeps copies. For rows that only move, read batches");

public:
    using value_type = std::conditional_t<is_json, std::string, Row>;
    using table = std::map<std::string, value_type, std::less<>>;

    /// A copy of the stream's rows, by key.
    [[nodiscard]] table snapshot(const stream_id& stream) const {
        const std::scoped_lock lock(mutex_);
        return peek(stream).rows;
    }

    [[nodiscard]] std::optional<value_type> find(const stream_id& stream, std::string_view key) const {
        const std::scoped_lock lock(mutex_);
        const table& held = peek(stream).rows;
        const auto found = held.find(key);
        return found != held.end() ? std::optional(found->second) : std::nullopt;
    }

    /// The same two as your structs: `find<issue>(stream, key)`. A row that does not fit throws
    /// `error_kind::bad_row`.
    template <detail::mappable Struct>
    [[nodiscard]] std::map<std::string, Struct, std::less<>>
    snapshot(const stream_id& stream, const mapping<Struct>& map = detail::mapping_of<Struct>()) const
        requires is_json
    {
        return detail::stored_structs(snapshot(stream), map);
    }
    template <detail::mappable Struct>
    [[nodiscard]] std::optional<Struct> find(const stream_id& stream, std::string_view key,
                                             const mapping<Struct>& map = detail::mapping_of<Struct>()) const
        requires is_json
    {
        return detail::stored_struct(key, find(stream, key), map);
    }

    [[nodiscard]] std::size_t size(const stream_id& stream) const {
        const std::scoped_lock lock(mutex_);
        return peek(stream).rows.size();
    }

    [[nodiscard]] std::optional<checkpoint> load(const stream_id& stream) const {
        const std::scoped_lock lock(mutex_);
        return peek(stream).saved;
    }

    applied commit(const batch<Row>& changes, const std::optional<checkpoint>& expected) {
        detail::require_keys(changes);
        if (!is_json && !changes.patches().empty())
            detail::fail(error_kind::store, {"memory_store cannot merge a patch into a struct"});
        const std::scoped_lock lock(mutex_);
        detail::require_unmoved(changes.stream(), peek(changes.stream()).saved, expected);
        mirror& held = streams_[changes.stream()];
        applied done;
        for (std::size_t i = 0; i < changes.removals().size(); ++i) {
            if (held.rows.erase(changes.removals()[i]) > 0)
                done.removed.push_back(i);
        }
        const auto given = detail::all_rows(changes);
        for (std::size_t i = 0; i < given.size(); ++i) {
            if (auto value = changed_value(held.rows, given[i])) {
                held.rows.insert_or_assign(pagewalk::key_of(given[i]), std::move(*value));
                done.written.push_back(i);
            }
        }
        if (changes.checkpoint())
            held.saved = changes.checkpoint();
        return done;
    }

    /// Makes the next run start from the beginning. The rows stay.
    void forget_checkpoint(const stream_id& stream) {
        const std::scoped_lock lock(mutex_);
        if (const auto found = streams_.find(stream); found != streams_.end())
            found->second.saved.reset();
    }

    /// Every stream that was committed to, by name.
    [[nodiscard]] std::vector<stored_stream> streams() const {
        const std::scoped_lock lock(mutex_);
        std::vector<stored_stream> all;
        all.reserve(streams_.size());
        for (const auto& [stream, held] : streams_)
            all.push_back({stream, held.rows.size(), held.saved, {}, held.last_run});
        return all;
    }

    /// Removes the stream's rows and checkpoint. Returns whether there was such a stream.
    bool drop(const stream_id& stream) {
        const auto held = detail::require_lease(try_lease(stream), stream);
        const std::scoped_lock lock(mutex_);
        links_.drop(stream);
        return streams_.erase(stream) > 0;
    }

    /// Gives the rows and checkpoint of `from` to `to`, which must have neither.
    void rename(const stream_id& from, const stream_id& to) {
        detail::require_new_name(from, to);
        const auto held = detail::require_lease(try_lease(from), from);
        const auto also_held = detail::require_lease(try_lease(to), to);
        const std::scoped_lock lock(mutex_);
        detail::require_renamable(from, streams_.contains(from), to,
                                  peek(to).saved || !peek(to).rows.empty());
        links_.rename(from, to);
        mirror& moved = streams_[to];
        moved = std::move(streams_.extract(from).mapped());
        if (moved.saved)
            moved.saved = detail::renamed(*moved.saved, to);
    }

    // As `tree_store` describes them.
    void link(const stream_link& link) {
        const std::scoped_lock lock(mutex_);
        streams_.try_emplace(link.stream);
        links_.link(link);
    }
    void unlink(const stream_link& link) {
        const std::scoped_lock lock(mutex_);
        links_.unlink(link);
    }
    [[nodiscard]] std::vector<stream_link> links_to(const stream_id& stream) const {
        const std::scoped_lock lock(mutex_);
        return links_.links_to(stream);
    }
    [[nodiscard]] std::vector<stream_link> links_under(const stream_id& parent,
                                                       const std::optional<std::string>& key = {}) const {
        const std::scoped_lock lock(mutex_);
        return links_.links_under(parent, key);
    }
    void note_run(const stream_id& stream, const stream_run& run) {
        const std::scoped_lock lock(mutex_);
        if (const auto found = streams_.find(stream); found != streams_.end())
            found->second.last_run = run;
    }

    [[nodiscard]] detail::lease try_lease(const stream_id& stream) { return leases_.try_take(stream); }

    [[nodiscard]] auto audit(const stream_id& stream) const { return auditor(*this, stream); }

private:
    struct mirror {
        table rows;
        std::optional<checkpoint> saved;
        std::optional<stream_run> last_run;
    };

    class auditor {
    public:
        auditor(const memory_store& owner, stream_id stream) : owner_(&owner), stream_(std::move(stream)) {}

        differences see(const batch<Row>& listed) {
            const std::scoped_lock lock(owner_->mutex_);
            differences found;
            for (const Row& each : detail::all_rows(listed)) {
                if (seen_.try_emplace(pagewalk::key_of(each)).second && changed_value(held(), each))
                    ++(held().contains(pagewalk::key_of(each)) ? found.differing : found.missing);
            }
            return found;
        }

        [[nodiscard]] audit_totals totals() const {
            const std::size_t left_out = unseen({}, SIZE_MAX).size();
            const std::scoped_lock lock(owner_->mutex_);
            return {held().size(), left_out};
        }

        [[nodiscard]] std::vector<std::string> unseen(const std::string& after, std::size_t most) const {
            const std::scoped_lock lock(owner_->mutex_);
            std::vector<std::string> keys;
            for (auto at = held().upper_bound(after); at != held().end() && keys.size() < most; ++at) {
                if (!seen_.contains(at->first))
                    keys.push_back(at->first);
            }
            return keys;
        }

    private:
        [[nodiscard]] const table& held() const { return owner_->peek(stream_).rows; }

        const memory_store* owner_;
        stream_id stream_;
        std::map<std::string, bool> seen_;
    };

    /// Call it under the lock.
    [[nodiscard]] const mirror& peek(const stream_id& stream) const {
        const auto found = streams_.find(stream);
        return found != streams_.end() ? found->second : unknown_;
    }

    /// What to store for `read`; nothing if that is stored already.
    static std::optional<value_type> changed_value(const table& held, const Row& read) {
        const auto old = held.find(pagewalk::key_of(read));
        const bool known = old != held.end();
        if constexpr (is_json) {
            std::string body = detail::body_after(known ? std::string_view(old->second) : "", read);
            return known && detail::same_body(old->second, body) ? std::nullopt
                                                                 : std::optional(std::move(body));
        } else if constexpr (std::equality_comparable<Row>) {
            return known && read == old->second ? std::nullopt : std::optional(read);
        } else {
            detail::text_arena keys;
            const bool same = known && detail::has_content<Row> &&
                              detail::digest(detail::identify(read, keys)) ==
                                  detail::digest(detail::identify(old->second, keys));
            return same ? std::nullopt : std::optional(read);
        }
    }

    mutable std::mutex mutex_;
    std::map<stream_id, mirror> streams_;
    mirror unknown_; // Stays empty.
    detail::link_table links_;
    detail::local_leases leases_;
};

} // namespace pagewalk
