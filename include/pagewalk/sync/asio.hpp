#pragma once

// A walk, a sync or a reconcile as one `co_await`, for standalone Asio 1.22 or later. Await them on a strand,
// or on a context that one thread runs. A terminal cancellation, like `options::cancel`, ends them with
// `error_kind::cancelled`, once the requests in flight have ended.

#include <pagewalk/source/http_walk.hpp>
#include <pagewalk/sync/detail/asio_driver.hpp>
#include <pagewalk/sync/http_sync.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace pagewalk {

/// A `transport` as a coroutine, of which several may be under way. The request lives until it has ended. A
/// `std::system_error` that it throws is a transient fault.
template <class T>
concept async_transport = std::move_constructible<T> && requires(T& http, const request& question) {
    { http(question) } -> std::same_as<asio::awaitable<response>>;
};

/// Applies a batch and saves its checkpoint, as a plain function or as a coroutine.
template <class T>
concept batch_handler = std::move_constructible<T> && std::invocable<T&, batch<row>&> &&
                        (std::is_void_v<std::invoke_result_t<T&, batch<row>&>> ||
                         std::same_as<std::invoke_result_t<T&, batch<row>&>, asio::awaitable<void>>);

namespace detail {

struct threaded_transport {
    asio::any_io_executor threads;
    any_transport http;

    /// It has copies, since the caller's context may be destroyed meanwhile.
    static asio::awaitable<response> perform(any_transport http, request question) {
        response answer;
        http(question, answer);
        co_return answer;
    }

    asio::awaitable<response> operator()(const request& question) const {
        // No slot: the request's own `cancel` ends it, and is safe to trigger from another thread.
        return asio::co_spawn(threads, perform(http, question),
                              asio::bind_cancellation_slot(asio::cancellation_slot(), asio::use_awaitable));
    }
};

template <class Function>
auto copyable(Function function) {
    return [shared = std::make_shared<Function>(std::move(function))](auto& argument) {
        return (*shared)(argument);
    };
}

inline asio::awaitable<void> do_nothing() {
    co_return;
}

template <class Take>
async_handler erase_handler(Take take) {
    return [call = detail::copyable(std::move(take))](batch<row>& page) {
        if constexpr (std::is_void_v<decltype(call(page))>) {
            call(page);
            return detail::do_nothing();
        } else {
            return call(page);
        }
    };
}

/// `make(settings)` gives the machine, and `take` is given its batches.
template <class Result, class Machine>
asio::awaitable<Result> run_on_asio(std::function<Machine(const options&)> make, async_call http,
                                    async_handler take, options settings) {
    settings.cancel = settings.cancel.child();
    Machine machine = make(settings);
    const asio::any_io_executor executor = co_await asio::this_coro::executor;
    asio_driver<Machine> driver(executor, machine, http, settings.cancel);
    co_await asio::co_spawn(executor, driver.run(take), asio::use_awaitable);
    co_return machine.report();
}

} // namespace detail

/// Makes an `async_transport` of a blocking one, such as `curl_transport`. Each request in flight takes one
/// of the executor's threads, such as those of an `asio::thread_pool`.
[[nodiscard]] inline detail::threaded_transport on_threads(asio::any_io_executor threads,
                                                           any_transport http) {
    return {std::move(threads), std::move(http)};
}

/// Gives `take` each batch since `saved`, as `batches` would.
template <async_transport Http, batch_handler Take>
[[nodiscard]] asio::awaitable<report> async_walk(const http_source& source, Http http, Take take,
                                                 const std::optional<checkpoint>& saved = std::nullopt,
                                                 const options& settings = options()) {
    auto make = [source, saved](const options& given) {
        return detail::access::make<http_walk>(source, saved, given, true);
    };
    return detail::run_on_asio<report, http_walk>(std::move(make), detail::copyable(std::move(http)),
                                                  detail::erase_handler(std::move(take)), settings);
}

/// `sync`, with its lease. The store must outlive it, and is called on the coroutine's executor.
template <async_transport Http, store Store>
[[nodiscard]] asio::awaitable<report> async_sync(const http_source& source, Http http, Store& target,
                                                 const options& settings = options()) {
    auto make = [source, &target](const options& given) { return http_sync(source, target, given); };
    return detail::run_on_asio<report, http_sync>(std::move(make), detail::copyable(std::move(http)), nullptr,
                                                  settings);
}

/// The same for `reconcile`.
template <async_transport Http, auditable_store Store>
[[nodiscard]] asio::awaitable<reconcile_report>
async_reconcile(const http_source& source, Http http, Store& target,
                const reconcile_settings& wanted = reconcile_settings(),
                const options& settings = options()) {
    auto make = [source, &target, wanted](const options& given) {
        return http_reconcile(source, target, wanted, given);
    };
    return detail::run_on_asio<reconcile_report, http_reconcile>(
        std::move(make), detail::copyable(std::move(http)), nullptr, settings);
}

/// These never compile, and say why the store does not fit.
template <async_transport Http, class Store>
    requires(!store<Store>)
asio::awaitable<report> async_sync(const http_source& /*source*/, Http /*http*/, Store& /*target*/,
                                   const options& /*settings*/ = options()) {
    detail::require_store<Store, row>();
    return {};
}

template <async_transport Http, class Store>
    requires(!auditable_store<Store>)
asio::awaitable<reconcile_report> async_reconcile(const http_source& /*source*/, Http /*http*/,
                                                  Store& /*target*/,
                                                  const reconcile_settings& /*wanted*/ = reconcile_settings(),
                                                  const options& /*settings*/ = options()) {
    detail::require_auditable_store<Store, row>();
    return {};
}

} // namespace pagewalk
