#pragma once

#include <pagewalk/core/detail/task_thread.hpp>
#include <pagewalk/core/headers.hpp>
#include <pagewalk/core/instant.hpp>

#include <concepts>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace pagewalk {

namespace detail {
class budget_client;
} // namespace detail

/// A budget's answer.
struct permit {
    duration wait{};          ///< Zero grants the request. Otherwise, ask again after this long.
    std::uint64_t ticket = 0; ///< Names a granted request to `release`.
};

/// Decides when a request may be sent. Copies share one budget, and may be used from any thread.
///
/// - `acquire(now, timeout)` asks for a request that will have ended within `timeout`.
/// - `release(ticket, now, headers)` says that it has, with the reply's headers if one came. It is
///   skipped if the walk is abandoned.
/// - `pause(now, time)` holds every request back, after a 429.
///
/// `now` is on a steady clock (`runtime::steady`), which by default starts out as the system's time.
///
/// A budget whose calls may wait, as for a database, declares `static constexpr bool blocks = true`.
/// `http_sync`, `http_reconcile` and the Asio coroutines then call it on a thread of its own.
///
/// Shipped: `quota`, `postgres_quota`.
template <class T>
concept request_budget = requires(T& budget, instant now, duration time, const headers& lines) {
    { budget.acquire(now, time) } -> std::convertible_to<permit>;
    budget.release(std::uint64_t{}, now, lines);
    budget.pause(now, time);
} && std::copy_constructible<T>;

/// Any request budget. `{}` grants everything.
class any_budget {
public:
    any_budget() = default;

    template <class Budget>
        requires(!std::same_as<Budget, any_budget> && request_budget<Budget>)
    any_budget(Budget budget) : state_(std::make_shared<model<Budget>>(std::move(budget))) {
        static_assert(
            !requires { &Budget::blocks; } || requires { typename std::bool_constant<Budget::blocks>; },
            "pagewalk: a budget's `blocks` must be a static constexpr bool");
        if constexpr (requires { requires Budget::blocks; })
            thread_ = std::make_shared<detail::task_thread>();
    }

    explicit operator bool() const { return static_cast<bool>(state_); }

    [[nodiscard]] permit acquire(instant now, duration timeout) const {
        return state_ ? state_->acquire(now, timeout) : permit{};
    }
    void release(std::uint64_t ticket, instant now, const headers& lines) const {
        if (state_)
            state_->release(ticket, now, lines);
    }
    void pause(instant now, duration time) const {
        if (state_)
            state_->pause(now, time);
    }

private:
    friend detail::budget_client;

    struct erased {
        virtual ~erased() = default;
        virtual permit acquire(instant, duration) = 0;
        virtual void release(std::uint64_t, instant, const headers&) = 0;
        virtual void pause(instant, duration) = 0;
    };

    template <class Budget>
    struct model final : erased {
        explicit model(Budget given) : budget(std::move(given)) {}
        permit acquire(instant now, duration timeout) override { return budget.acquire(now, timeout); }
        void release(std::uint64_t ticket, instant now, const headers& lines) override {
            budget.release(ticket, now, lines);
        }
        void pause(instant now, duration time) override { budget.pause(now, time); }
        Budget budget;
    };

    std::shared_ptr<erased> state_;
    std::shared_ptr<detail::task_thread> thread_; // Null unless the budget blocks.
};

} // namespace pagewalk
