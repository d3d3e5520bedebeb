#pragma once

#include <pagewalk/core/checkpoint.hpp>
#include <pagewalk/core/detail/access.hpp>
#include <pagewalk/core/detail/page_bytes.hpp>
#include <pagewalk/core/position.hpp>
#include <pagewalk/core/report.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace pagewalk {

class row;

namespace detail {

/// Your own rows may be moved out of a range. A JSON row may not, since it is borrowed.
template <class Row>
using element = std::conditional_t<std::same_as<Row, row>, const Row, Row>;

struct walk_summary;

/// The part of a batch that does not depend on the type of its rows.
struct batch_state {
    std::unique_ptr<page_bytes> bytes;
    /// For each row to hand over, its place in `bytes->ids`. The patches come last.
    std::vector<std::uint32_t> kept;
    std::size_t patches = 0;
    std::vector<std::string> removals;

    page_facts facts;
    stream_id stream;
    std::optional<pagewalk::checkpoint> checkpoint;
    position before; ///< Fetches this page again.
    position after;  ///< Fetches the next one.
    pagewalk::report report;
    bool last = false;
    std::shared_ptr<const walk_summary> summary; ///< With the last page of a walk for a store.

    /// The buffers, emptied for the next page.
    page_bytes& reuse() {
        if (!bytes)
            bytes = std::make_unique<page_bytes>();
        bytes->clear_rows();
        return *bytes;
    }
};

} // namespace detail

/// One page's worth of changes to a mirror. It owns its rows' bytes, and may be moved to another thread.
///
/// Apply `removals`, then `upserts`, then `patches`, each in order. Only then save `checkpoint`.
template <std::movable Row = row>
class batch {
public:
    batch() = default;
    /// Leaves `other` empty.
    batch(batch&& other) noexcept : state_(std::move(other.state_)), rows_(std::move(other.rows_)) {
        other.clear();
    }
    batch& operator=(batch&& other) noexcept {
        if (this != &other) {
            state_ = std::move(other.state_);
            rows_ = std::move(other.rows_);
            other.clear();
        }
        return *this;
    }
    ~batch() = default;

    /// Whole rows, to insert or replace.
    [[nodiscard]] std::span<const Row> upserts() const {
        return std::span(rows_).first(rows_.size() - state_.patches);
    }
    [[nodiscard]] std::span<detail::element<Row>> upserts() {
        return std::span(rows_).first(rows_.size() - state_.patches);
    }
    /// Rows that hold only the fields that changed.
    [[nodiscard]] std::span<const Row> patches() const { return std::span(rows_).last(state_.patches); }
    [[nodiscard]] std::span<detail::element<Row>> patches() { return std::span(rows_).last(state_.patches); }
    /// The keys of deleted rows.
    [[nodiscard]] std::span<const std::string> removals() const { return state_.removals; }

    /// Set only when it is safe to save, once this batch and all before it are applied.
    [[nodiscard]] const std::optional<pagewalk::checkpoint>& checkpoint() const { return state_.checkpoint; }
    [[nodiscard]] const stream_id& stream() const { return state_.stream; }

    /// Whether there is neither a change nor a checkpoint.
    [[nodiscard]] bool empty() const {
        return rows_.empty() && state_.removals.empty() && !state_.checkpoint;
    }

private:
    friend detail::access;

    /// Forgets the changes and the checkpoint, but not where the walk stands.
    void clear() noexcept {
        rows_.clear();
        state_.kept.clear();
        state_.patches = 0;
        state_.removals.clear();
        state_.checkpoint.reset();
    }

    detail::batch_state state_;
    std::vector<Row> rows_;
};

} // namespace pagewalk
