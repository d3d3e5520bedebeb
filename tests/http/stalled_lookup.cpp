#include "support/replies.hpp"

#include <pagewalk/http/curl.hpp>

#include <atomic>
#include <future>
#include <memory>
#include <string_view>
#include <thread>

#include <dlfcn.h>
#include <netdb.h>

namespace stalled_lookup_test {
namespace {

using namespace check;

constexpr std::string_view stalled_name = "stalled.invalid";

/// One lookup of that name. The thread that makes it may outlive its test.
struct lookup {
    pagewalk::cancellation cancel; ///< Triggered when it begins.
    std::promise<void> release;
    std::atomic<bool> ended = false;
};

std::shared_ptr<lookup> expected; // NOLINT(*-non-const-global-variables)

TEST_CASE("a time-out and a cancellation each end a request whose name lookup has stalled") {
    // Or the name would reach a real resolver.
    REQUIRE(::dlsym(RTLD_DEFAULT, "getaddrinfo") != ::dlsym(RTLD_NEXT, "getaddrinfo"));
    for (const bool cancelled : {false, true}) {
        const auto stalled = expected = std::make_shared<lookup>();
        const pagewalk::error problem = failure([&] {
            const pagewalk::curl_transport direct(
                {.configure = [](CURL* easy) { curl_easy_setopt(easy, CURLOPT_PROXY, ""); }});
            return direct({.url = "http://" + std::string(stalled_name),
                           .timeout = cancelled ? 1h : 50ms,
                           .cancel = cancelled ? stalled->cancel : pagewalk::cancellation()});
        });
        is_error(problem, cancelled ? error_kind::cancelled : error_kind::transport);
        CHECK(!stalled->ended);
        while (!stalled->cancel.cancelled())
            std::this_thread::yield();
        stalled->release.set_value();
    }
}

} // namespace
} // namespace stalled_lookup_test

/// Takes the place of the system's in the whole program, and passes on every other name.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int getaddrinfo(const char* name, const char* service, const addrinfo* hints, addrinfo** found) {
    using namespace stalled_lookup_test;
    if (name == nullptr || name != stalled_name)
        return reinterpret_cast<decltype(&getaddrinfo)>(::dlsym(RTLD_NEXT, "getaddrinfo"))(name, service,
                                                                                           hints, found);
    const std::shared_ptr<lookup> mine = expected;
    mine->cancel.cancel();
    mine->release.get_future().wait_for(std::chrono::seconds(10));
    mine->ended = true;
    return EAI_AGAIN;
}
