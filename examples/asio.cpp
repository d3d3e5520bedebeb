// A sync as one `co_await`, with eight requests in flight, in a program that runs on Asio.

#include "support/loopback.hpp"

#include <pagewalk/apis/locco.hpp>
#include <pagewalk/http/curl.hpp>
#include <pagewalk/store/memory.hpp>
#include <pagewalk/sync/asio.hpp>
#include <pagewalk/testing/server.hpp>

#include <asio/co_spawn.hpp>
#include <asio/io_context.hpp>
#include <asio/thread_pool.hpp>

#include <exception>
#include <functional>
#include <iostream>

namespace {

// [sync]
asio::awaitable<void> load(pagewalk::http_source source, pagewalk::memory_store<>& mirror,
                           asio::any_io_executor threads) {
    const auto http = pagewalk::on_threads(threads, pagewalk::curl_transport());
    const pagewalk::options settings{.concurrency = 8};
    const pagewalk::report done = co_await pagewalk::async_sync(source, http, mirror, settings);
    std::cout << done.written << " rows in " << done.requests << " requests\n";
}
// [/sync]

} // namespace

int main() {
    pagewalk::testing::server vendor({.rows = 2000});
    const support::loopback site(std::ref(vendor));
    pagewalk::memory_store mirror;

    const pagewalk::apis::locco locco({}, {.token = "test", .company_id = "acme", .base_url = site.url()});
    const auto employees = locco.changes("employees");
    asio::io_context loop;
    asio::thread_pool pool(8); // One thread for each request in flight.
    asio::co_spawn(loop, load(employees, mirror, pool.get_executor()), [](const std::exception_ptr& failure) {
        if (failure)
            std::rethrow_exception(failure);
    });
    loop.run();

    return vendor.lost(mirror.snapshot(employees.stream())) == 0 ? 0 : 1;
}
