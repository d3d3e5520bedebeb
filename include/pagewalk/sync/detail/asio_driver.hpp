#pragma once

// Drives an `http_walk`, `http_sync` or `http_reconcile` from an Asio coroutine. Each request is a coroutine
// of its own on the same executor, and none outlives the driver's `run`.

#include <pagewalk/core/batch.hpp>
#include <pagewalk/core/cancellation.hpp>
#include <pagewalk/http/request.hpp>
#include <pagewalk/json/row.hpp>
#include <pagewalk/source/need.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <system_error>
#include <utility>

#include <asio/awaitable.hpp>
#include <asio/bind_cancellation_slot.hpp>
#include <asio/cancellation_signal.hpp>
#include <asio/co_spawn.hpp>
#include <asio/redirect_error.hpp>
#include <asio/steady_timer.hpp>
#include <asio/this_coro.hpp>
#include <asio/use_awaitable.hpp>

#ifndef ASIO_HAS_CO_AWAIT
#error "pagewalk: Asio sees no coroutines. Update it, or define ASIO_HAS_CO_AWAIT and ASIO_HAS_STD_COROUTINE"
#endif

namespace pagewalk::detail {

// These are erased, since GCC warns of a coroutine that holds a user's type without linkage.
using async_call = std::function<asio::awaitable<response>(const request&)>;
using async_handler = std::function<asio::awaitable<void>(batch<row>&)>;

template <class Machine>
class asio_driver {
public:
    /// `machine` and `http` must outlive it, and `stop` must be the machine's `options::cancel`.
    asio_driver(const asio::any_io_executor& executor, Machine& machine, const async_call& http,
                const cancellation& stop)
        : machine_(&machine), http_(&http), stop_(stop), alarm_(executor) {}

    /// Spawn it, since it changes how its coroutine takes a cancellation. `take` is awaited for each batch.
    asio::awaitable<void> run(const async_handler& take) {
        co_await asio::this_coro::throw_if_cancelled(false);
        cancelled_ = co_await asio::this_coro::cancellation_state;
        std::exception_ptr failure;
        try {
            for (need wanted = next(); wanted != need::nothing; wanted = next()) {
                if (wanted == need::batch)
                    co_await hand_over(take);
                else if (wanted == need::request && machine_->ticket() != newest_)
                    send();
                else
                    co_await wait(wanted == need::request ? std::chrono::hours(1) : machine_->delay());
            }
        } catch (...) {
            failure = std::current_exception();
        }
        stop_.cancel();
        for (const std::shared_ptr<flight>& each : flights_)
            each->abort.emit(asio::cancellation_type::terminal);
        while (!std::all_of(flights_.begin(), flights_.end(), has_landed))
            co_await doze(cancellation_check);
        if (failure)
            std::rethrow_exception(failure);
    }

private:
    static constexpr duration cancellation_check = std::chrono::milliseconds(50);

    struct flight {
        std::uint64_t ticket = 0;
        request question;
        asio::cancellation_signal abort;
        response answer;
        std::exception_ptr failure;
        bool landed = false;
    };

    asio::awaitable<void> hand_over(const async_handler& take) {
        if constexpr (requires { machine_->batch(); })
            co_await take(machine_->batch());
        co_return;
    }

    static bool has_landed(const std::shared_ptr<flight>& one) { return one->landed; }

    /// Asio's cancellation becomes the machine's, which so ends with its own error and report.
    bool stopped() {
        if (cancelled_.cancelled() != asio::cancellation_type::none)
            stop_.cancel();
        return stop_.cancelled();
    }

    need next() {
        const auto landed = std::find_if(flights_.begin(), flights_.end(), has_landed);
        if (!stopped() && landed != flights_.end()) {
            const std::shared_ptr<flight> done = std::move(*landed);
            flights_.erase(landed);
            deliver(*done);
        }
        return machine_->next();
    }

    void deliver(flight& done) {
        if (!done.failure)
            return machine_->receive(done.ticket, done.answer);
        try {
            std::rethrow_exception(done.failure);
        } catch (const error& problem) {
            machine_->fail(done.ticket, problem);
        } catch (const std::system_error& problem) {
            machine_->fail(
                done.ticket,
                error({.kind = error_kind::transport, .cause = problem.what(), .transient = true}));
        }
    }

    static asio::awaitable<void> fly(const async_call& http, flight& one) {
        one.answer = co_await http(std::as_const(one.question));
    }

    void send() {
        const auto made = std::make_shared<flight>();
        made->ticket = newest_ = machine_->ticket();
        made->question = machine_->request();
        asio::co_spawn(
            alarm_.get_executor(), fly(*http_, *made),
            asio::bind_cancellation_slot(made->abort.slot(), [this, made](std::exception_ptr failure) {
                made->failure = std::move(failure);
                made->landed = true;
                alarm_.cancel();
            }));
        flights_.push_back(made);
    }

    /// Until the time has passed, a request has landed, or the job is cancelled.
    asio::awaitable<void> wait(duration time) {
        using clock = asio::steady_timer::clock_type;
        const clock::time_point end = clock::now() + time;
        while (clock::now() < end && !stopped() && std::none_of(flights_.begin(), flights_.end(), has_landed))
            co_await doze(std::min(std::chrono::ceil<duration>(end - clock::now()), cancellation_check));
    }

    asio::awaitable<void> doze(duration time) {
        std::error_code woken;
        alarm_.expires_after(time);
        co_await alarm_.async_wait(asio::redirect_error(asio::use_awaitable, woken));
    }

    Machine* machine_;
    const async_call* http_;
    cancellation stop_;
    asio::cancellation_state cancelled_;
    asio::steady_timer alarm_;
    std::list<std::shared_ptr<flight>> flights_;
    std::uint64_t newest_ = 0; // One at a time, a request is offered until it is answered.
};

} // namespace pagewalk::detail
