#pragma once

#include <pagewalk/source/api.hpp>
#include <pagewalk/source/need.hpp>
#include <pagewalk/store/detail/store_checks.hpp>
#include <pagewalk/sync/detail/erased_store.hpp>
#include <pagewalk/sync/detail/job.hpp>

#include <cstdint>
#include <memory>
#include <optional>

namespace pagewalk {

namespace detail {

struct stepped_job_state;

/// What `http_sync` and `http_reconcile` share.
class stepped_job {
public:
    PAGEWALK_DECL stepped_job(stepped_job&&) noexcept;
    PAGEWALK_DECL stepped_job& operator=(stepped_job&&) noexcept;
    PAGEWALK_DECL ~stepped_job();

    /// Never `need::batch`. It throws what `sync` would, and the job then stays failed.
    PAGEWALK_DECL need next();

    /// Valid until it is answered. It holds the credentials.
    [[nodiscard]] PAGEWALK_DECL const pagewalk::request& request() const;
    [[nodiscard]] PAGEWALK_DECL std::uint64_t ticket() const;
    [[nodiscard]] PAGEWALK_DECL duration delay() const;

    PAGEWALK_DECL void receive(std::uint64_t ticket, response& answer);
    void receive(std::uint64_t ticket, response&& answer) { receive(ticket, answer); }
    PAGEWALK_DECL void fail(std::uint64_t ticket, const error& problem);

protected:
    PAGEWALK_DECL stepped_job(const http_source& source, std::unique_ptr<erased_store<row>> target,
                              const std::optional<reconcile_settings>& wanted, const options& settings);

    [[nodiscard]] PAGEWALK_DECL reconcile_report result() const;

private:
    std::unique_ptr<stepped_job_state> state_;
};

} // namespace detail

/// A `sync` for your own event loop, which is driven as an `http_walk` with tickets is. It holds the stream's
/// lease from the first `next` until it ends or is destroyed, and the store must outlive it.
///
/// A wait for the lease, a quota, a retry or a new token is a `need::wait`. The store is called from inside
/// `next`, which so takes as long as a commit.
class http_sync : public detail::stepped_job {
public:
    template <store Store>
    http_sync(const http_source& source, Store& target, const options& settings = {})
        : stepped_job(source, detail::erase_store<row>(target), std::nullopt, settings) {}

    /// Never compiles, and says why the store does not fit.
    template <class Store>
        requires(!store<Store>)
    http_sync(const http_source& source, Store& /*target*/, const options& settings = {})
        : stepped_job(source, nullptr, std::nullopt, settings) {
        detail::require_store<Store, row>();
    }

    [[nodiscard]] pagewalk::report report() const { return result().walk; }
};

/// The same for `reconcile`.
class http_reconcile : public detail::stepped_job {
public:
    template <auditable_store Store>
    http_reconcile(const http_source& source, Store& target, const reconcile_settings& wanted = {},
                   const options& settings = {})
        : stepped_job(source, detail::erase_store<row>(target), wanted, settings) {}

    template <class Store>
        requires(!auditable_store<Store>)
    http_reconcile(const http_source& source, Store& /*target*/, const reconcile_settings& wanted = {},
                   const options& settings = {})
        : stepped_job(source, nullptr, wanted, settings) {
        detail::require_auditable_store<Store, row>();
    }

    [[nodiscard]] reconcile_report report() const { return result(); }
};

} // namespace pagewalk

#if PAGEWALK_DEFINITIONS
#include <pagewalk/sync/detail/http_sync.ipp>
#endif
