#pragma once

// A store as a tree of lists sees it, with its type erased.

#include <pagewalk/json/row.hpp>
#include <pagewalk/store/detail/link_table.hpp>
#include <pagewalk/store/detail/struct_rows.hpp>
#include <pagewalk/sync/detail/erased_store.hpp>
#include <pagewalk/sync/detail/stream_owners.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace pagewalk::detail {

template <class Row>
struct tree_target : linked_streams {
    virtual std::unique_ptr<erased_store<Row>> open() = 0;
    /// If not, only `open` and `note_run` are called.
    [[nodiscard]] virtual bool holds_parents() const = 0;
    /// Shows the stored rows until `visit` returns false.
    virtual void each_row(const stream_id& stream, const std::function<bool(const Row&)>& visit) = 0;
};

/// A store from which a parent can be read back, so that its list can be named and emptied.
template <class Store, class Row>
concept parent_store =
    auditable_store<Store, Row> && requires(Store& held, const stream_id& stream, const std::string& key) {
        held.find(stream, key).has_value();
        held.forget_checkpoint(stream);
    };

/// A store that keeps no links is given some for one run, which are worked out from its rows.
template <class Row, class Store>
class tree_target_of final : public tree_target<Row> {
    static constexpr bool holds_rows = parent_store<Store, Row>;
    static_assert(holds_rows || !auditable_store<Store, Row>,
                  "pagewalk: to remove the children of a removed parent, a store that has `audit` needs "
                  "`find(const stream_id&, key)`, which returns a std::optional, and "
                  "`forget_checkpoint(const stream_id&)`");

public:
    /// Both must outlive it.
    tree_target_of(Store& target, const options& settings) : store_(&target), settings_(&settings) {}

    std::unique_ptr<erased_store<Row>> open() override { return detail::erase_store<Row>(*store_); }
    [[nodiscard]] bool holds_parents() const override { return holds_rows && keyed_row<Row>; }

    void link(const stream_link& link) override { links().link(link); }
    void unlink(const stream_link& link) override { links().unlink(link); }
    std::vector<stream_link> links_to(const stream_id& stream) override { return links().links_to(stream); }
    std::vector<stream_link> links_under(const stream_id& parent,
                                         const std::optional<std::string>& key) override {
        return links().links_under(parent, key);
    }

    bool has_row(const stream_id& stream, const std::string& key) override {
        if constexpr (holds_rows)
            return store_->find(stream, key).has_value();
        return false;
    }

    void forget_checkpoint(const stream_id& stream) override {
        if constexpr (holds_rows)
            store_->forget_checkpoint(stream);
    }

    std::uint64_t erase(const stream_id& stream) override {
        std::uint64_t removed = 0;
        if constexpr (holds_rows) {
            // The checkpoint goes first: should the parent come back after a crash, its list is read whole.
            const lease held = detail::take_lease(*store_, stream, *settings_);
            store_->forget_checkpoint(stream);
            single_commits<Row, Store> commits(*store_, stream, std::nullopt, *settings_);
            each_keys(stream, [&](const std::vector<std::string>& keys) {
                batch<Row> gone;
                access::state(gone).removals = keys;
                commits.add(gone,
                            [&](const batch<Row>&, const applied& done) { removed += done.removed.size(); });
                return true;
            });
        }
        links().drop(stream);
        return removed;
    }

    bool rename(const stream_id& from, const stream_id& to) override {
        if constexpr (tree_store<Store>) {
            try {
                store_->rename(from, to);
                return true;
            } catch (const error& problem) {
                if (problem.kind() != error_kind::conflict || problem.details().transient)
                    throw;
            }
        }
        return false;
    }

    void note_run(const stream_id& stream, const stream_run& run) override {
        if constexpr (tree_store<Store>)
            store_->note_run(stream, run);
    }

    void each_row(const stream_id& stream, const std::function<bool(const Row&)>& visit) override {
        if constexpr (holds_rows) {
            each_keys(stream, [&](const std::vector<std::string>& keys) {
                for (const std::string& key : keys) { // NOLINT(*-use-anyofallof): it is run for its effects
                    if (const auto stored = store_->find(stream, key); stored && !show(key, *stored, visit))
                        return false;
                }
                return true;
            });
        }
    }

private:
    auto& links() {
        if constexpr (tree_store<Store>)
            return *store_;
        else
            return own_links_;
    }

    template <class Take>
    void each_keys(const stream_id& stream, Take take) {
        auto audit = store_->audit(stream);
        for (std::vector<std::string> keys;
             !(keys = audit.unseen(keys.empty() ? "" : keys.back(), 1000)).empty() && take(keys);) {
        }
    }

    template <class Stored>
    static bool show(const std::string& key, const Stored& stored,
                     const std::function<bool(const Row&)>& visit) {
        if constexpr (std::same_as<Row, row>) {
            page_bytes bytes;
            detail::hold_stored(bytes, key, std::string(stored));
            return visit(access::make<row>(row_place{&bytes, 0}));
        } else if constexpr (std::convertible_to<const Stored&, const Row&>) {
            return visit(stored);
        } else {
            return visit(*detail::stored_struct(key, stored, detail::mapping_of<Row>()));
        }
    }

    Store* store_;
    const options* settings_;
    link_table own_links_;
};

} // namespace pagewalk::detail
