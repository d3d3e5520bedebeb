#pragma once

// The statements on rows. A few thousand changes take the same few round trips as one.

#include <pagewalk/store/detail/change_set.hpp>
#include <pagewalk/store/detail/postgres/streams.hpp>
#include <pagewalk/store/detail/stored_body.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::detail {

/// The key in a result whose first columns are `key` and `raw_key`.
inline std::string key_in(const postgres_result& found, int line) {
    return found.text_or_null(line, 1).value_or(std::string(found.text(line, 0)));
}

/// The stored rows of some keys, by their places.
class stored_bodies {
public:
    stored_bodies(postgres_connection& db, std::int64_t stream, const postgres_array& names)
        // OFFSET keeps it one lookup for each key, however small the planner takes the stream to be.
        : found_(
              db.run("SELECT place - 1, body FROM unnest($2) WITH ORDINALITY wanted (name, place), LATERAL "
                     "(SELECT body FROM pagewalk_rows WHERE stream = $1 AND key = name OFFSET 0) stored",
                     stream, names)),
          bodies_(names.size()) {
        for (int i = 0; i < found_.size(); ++i)
            bodies_.at(static_cast<std::size_t>(found_.number(i, 0))) = found_.text(i, 1);
    }

    [[nodiscard]] bool none() const { return found_.empty(); }
    /// Empty if there is no such row.
    [[nodiscard]] std::string_view operator[](std::size_t place) const { return bodies_[place]; }

private:
    postgres_result found_;
    std::vector<std::string_view> bodies_;
};

/// Applies a `change_set` in steps. The caller's transaction has locked the stream, so the rows stay as they
/// were read.
class row_writer {
public:
    row_writer(postgres_connection& db, std::int64_t stream, change_set& set)
        : db_(&db), stream_(stream), set_(&set) {}

    void run() {
        for (std::span<const row_change> rest = set_->changes(); !rest.empty();) {
            const auto step = rest.first(step_size(rest));
            rest = rest.subspan(step.size());
            if (!seems_all_new(step) || !try_as_new(step))
                write_over(step, look_up(step, 1));
        }
    }

private:
    /// A step ends between two keys, since one statement takes a key only once.
    static std::size_t step_size(std::span<const row_change> rest) {
        constexpr std::size_t most_changes = 4096;
        constexpr std::size_t most_bytes = std::size_t{2} << 20U;
        std::size_t size = 0;
        for (std::size_t bytes = 0; size < rest.size() && ((size < most_changes && bytes < most_bytes) ||
                                                           rest[size].key == rest[size - 1].key);
             ++size)
            bytes += rest[size].read != nullptr ? rest[size].read->json().size() : 0;
        return size;
    }

    [[nodiscard]] stored_bodies look_up(std::span<const row_change> step, std::size_t stride) const {
        postgres_array names;
        for (std::size_t i = 0; i < step.size(); i += stride)
            names.add(postgres_name(step[i].key));
        return {*db_, stream_, names};
    }

    /// Looking every key up is a third of a first load's cost. So a large step whose sample is new is taken
    /// to be all new, and the primary key says if it was not. It could not say so of a removal.
    [[nodiscard]] bool seems_all_new(std::span<const row_change> step) const {
        constexpr std::size_t sample = 8;
        return !guessed_wrong_ && step.size() >= 8 * sample &&
               std::none_of(step.begin(), step.end(),
                            [](const row_change& each) { return each.read == nullptr; }) &&
               look_up(step, step.size() / sample).none();
    }

    /// It also fails where `COPY` is not allowed, as under row-level security.
    bool try_as_new(std::span<const row_change> step) {
        const postgres_value stream(stream_);
        postgres_tuples rows;
        each_changed(
            step, nullptr,
            [&](const std::string& name, std::string_view body, std::optional<std::string_view> raw_key) {
                rows.add({stream.bytes, name, body, raw_key});
            });
        db_->run_script("SAVEPOINT all_new");
        try {
            db_->copy("COPY pagewalk_rows (stream, key, body, raw_key) FROM STDIN (FORMAT binary)", rows);
        } catch (const error& problem) {
            if (problem.details().transient || !db_->is_open())
                throw;
            db_->run_script("ROLLBACK TO all_new");
            guessed_wrong_ = true;
        }
        db_->run_script("RELEASE all_new");
        return !guessed_wrong_;
    }

    void write_over(std::span<const row_change> step, const stored_bodies& old) {
        postgres_array gone;
        postgres_array names;
        postgres_array bodies;
        postgres_array raw_keys(postgres_value::bytea);
        each_changed(
            step, &old,
            [&](const std::string& name, std::string_view body, std::optional<std::string_view> raw_key) {
                (body.empty() ? gone : names).add(name);
                if (!body.empty()) {
                    bodies.add(body);
                    raw_keys.add(raw_key);
                }
            });
        if (!gone.empty())
            db_->run("DELETE FROM pagewalk_rows WHERE stream = $1 AND key = ANY ($2)", stream_, gone);
        if (!names.empty()) {
            db_->run("INSERT INTO pagewalk_rows (stream, key, body, raw_key) SELECT $1, unnest($2), "
                     "unnest($3)::json, unnest($4) "
                     "ON CONFLICT (stream, key) DO UPDATE SET body = excluded.body",
                     stream_, names, bodies, raw_keys);
        }
    }

    /// Applies the changes of one key to `body`, where empty is no row. Returns whether any took effect.
    /// After a patch, `body` points into `merged_body`.
    bool fold(std::span<const row_change> changes, std::string_view& body, std::string& merged_body) {
        bool changed = false;
        for (const row_change& each : changes) {
            const bool is_patch = each.read != nullptr && each.read->change() == change::patch;
            std::string patched;
            std::string_view after;
            if (is_patch) {
                patched = body_after(body, *each.read);
                after = patched;
            } else if (each.read != nullptr) {
                after = each.read->json();
            }
            const bool differs = !same_body(body, after);
            set_->note(each, differs);
            if (!differs)
                continue;
            changed = true;
            merged_body.swap(patched);
            body = is_patch ? std::string_view(merged_body) : after;
        }
        return changed;
    }

    /// Calls `take` with the columns of each row that the step changes in `old`, where null is no rows at
    /// all.
    template <class Take>
    void each_changed(std::span<const row_change> step, const stored_bodies* old, Take take) {
        std::string merged_body;
        for (std::size_t first = 0, end = 0; first < step.size(); first = end) {
            const std::string_view key = step[first].key;
            while (end < step.size() && step[end].key == key)
                ++end;
            std::string_view body = old != nullptr ? (*old)[first] : "";
            if (fold(step.subspan(first, end - first), body, merged_body)) {
                const std::string name = postgres_name(key);
                take(name, body, name == key ? std::nullopt : std::optional(key));
            }
        }
    }

    postgres_connection* db_;
    std::int64_t stream_;
    change_set* set_;
    bool guessed_wrong_ = false;
};

} // namespace pagewalk::detail
