#pragma once

// One stream of a store, with the store's type erased, so that sync and reconcile are compiled once.

#include <pagewalk/core/row_traits.hpp>
#include <pagewalk/source/detail/walk_plan.hpp>
#include <pagewalk/sync/detail/commit_group.hpp>
#include <pagewalk/sync/detail/lease.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace pagewalk::detail {

template <class Row>
struct erased_store {
    virtual ~erased_store() = default;

    /// Takes the lease and loads the checkpoint, unless someone else holds the stream. Call it first.
    virtual bool try_open(const stream_id& stream, const options& settings) = 0;
    virtual void add(batch<Row>& changes, const on_commit<Row>& committed) = 0;
    virtual void flush(const on_commit<Row>& committed) = 0;
    [[nodiscard]] virtual const std::optional<checkpoint>& stored() const = 0;

    /// How many rows the stream holds; 0 if the store cannot tell.
    virtual std::uint64_t size() = 0;

    /// Returns false if the store cannot be audited, and then the next five are not called.
    virtual bool begin_audit() = 0;
    virtual differences see(const batch<Row>& listed) = 0;
    /// Returns whether each commit from now on does the work of `see`. After a `flush`, the audit is up to
    /// date.
    virtual bool see_in_commits() = 0;
    virtual differences found_in_commits() = 0;
    virtual audit_totals totals() = 0;
    virtual std::vector<std::string> unseen(const std::string& after, std::size_t most) = 0;

    /// The version of a stored row; nothing if it has none, or the store cannot tell.
    virtual version version_of(const std::string& key, const walk_plan& plan) = 0;
};

template <class Store, class Row>
struct audit_holder {};

/// A user's audit need not be movable, so it is made in place.
template <class Store, class Row>
    requires auditable_store<Store, Row>
struct audit_holder<Store, Row> {
    audit_holder(Store& target, const stream_id& stream) : audit(target.audit(stream)) {}
    decltype(std::declval<Store&>().audit(std::declval<const stream_id&>())) audit;
};

template <class Row, class Store>
class store_of final : public erased_store<Row> {
public:
    /// `target` must outlive it.
    explicit store_of(Store& target) : store_(&target) {}

    bool try_open(const stream_id& stream, const options& settings) override {
        lease_ = detail::try_lease(*store_, stream, settings);
        if (lease_) {
            stream_ = stream;
            commits_.emplace(*store_, stream, store_->load(stream), settings);
        }
        return static_cast<bool>(lease_);
    }
    void add(batch<Row>& changes, const on_commit<Row>& committed) override {
        commits_->add(changes, committed);
    }
    void flush(const on_commit<Row>& committed) override {
        if (commits_)
            commits_->flush(committed);
    }
    [[nodiscard]] const std::optional<checkpoint>& stored() const override { return commits_->stored(); }

    std::uint64_t size() override {
        if constexpr (auditable && requires {
                          { store_->size(stream_) } -> std::unsigned_integral;
                      })
            return store_->size(stream_);
        return 0;
    }

    bool begin_audit() override {
        if constexpr (auditable)
            audit_.emplace(*store_, stream_);
        return auditable;
    }
    differences see(const batch<Row>& listed) override {
        if constexpr (auditable)
            return audit_->audit.see(listed);
        return {};
    }
    bool see_in_commits() override {
        if constexpr (sees_commits<Store>)
            commits_->show_to(audit_->audit);
        return sees_commits<Store>;
    }
    differences found_in_commits() override {
        if constexpr (sees_commits<Store>)
            return audit_->audit.found_in_commits();
        return {};
    }
    audit_totals totals() override {
        if constexpr (auditable)
            return audit_->audit.totals();
        return {};
    }
    std::vector<std::string> unseen(const std::string& after, std::size_t most) override {
        if constexpr (auditable)
            return audit_->audit.unseen(after, most);
        return {};
    }

    version version_of(const std::string& key, const walk_plan& plan) override {
        if constexpr (finds<std::string> && std::same_as<Row, row>) {
            const auto body = plan.version_text ? store_->find(stream_, key) : std::nullopt;
            const auto time = body ? detail::try_instant(plan.version_text(*body), plan.times) : std::nullopt;
            return time ? version(*time) : version();
        } else if constexpr (finds<Row>) {
            text_arena keys;
            const auto found = store_->find(stream_, key);
            return found ? detail::identify(*found, keys).version : version();
        }
        return {};
    }

private:
    static constexpr bool auditable = auditable_store<Store, Row>;
    template <class Value>
    static constexpr bool finds = requires(Store& held, const stream_id& stream, const std::string& key) {
        { held.find(stream, key) } -> std::same_as<std::optional<Value>>;
    };

    Store* store_;
    stream_id stream_;
    lease lease_;                                   // Before the rest, so that it is given up last.
    std::optional<audit_holder<Store, Row>> audit_; // Before the commits, whose thread may use it.
    std::optional<commit_group<Row, Store>> commits_;
};

template <class Row, class Store>
std::unique_ptr<erased_store<Row>> erase_store(Store& target) {
    return std::make_unique<store_of<Row, Store>>(target);
}

} // namespace pagewalk::detail
