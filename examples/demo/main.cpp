// Runs the loop of locco's guide and pagewalk against the same stand-in, and shows what each lost and
// how long it took.

#include "demo/guide_loop.hpp"
#include "support/distant.hpp"

#include <pagewalk/apis/locco.hpp>
#include <pagewalk/http/curl.hpp>
#include <pagewalk/store/sqlite.hpp>
#include <pagewalk/sync/sync.hpp>
#include <pagewalk/testing/server.hpp>

#include <chrono>
#include <cstdio>

namespace {

struct outcome {
    std::size_t lost;
    std::size_t requests;
    double seconds;
};

/// A first load while others write, and one more poll once they have stopped.
template <class Client, class... Settings>
outcome trial(const pagewalk::testing::writers& at_work, Settings... settings) {
    pagewalk::testing::server vendor({.rows = 5'000, .writers = at_work});
    const support::distant http(vendor, std::chrono::milliseconds(50));
    Client client(http.url(), settings...);
    const auto began = std::chrono::steady_clock::now();
    client.poll();
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
    vendor.settle();
    client.poll();
    return {vendor.lost(client.rows()), vendor.requests(), took.count()};
}

class with_pagewalk {
public:
    with_pagewalk(const std::string& url, std::size_t concurrency)
        : employees_(
              pagewalk::apis::locco(pagewalk::curl_transport(), {.company_id = "demo", .base_url = url})
                  .changes("employees")),
          concurrency_(concurrency) {}

    void poll() { pagewalk::sync(employees_, mirror_, {.concurrency = concurrency_}); }
    auto rows() { return mirror_.snapshot(employees_.stream()); }

private:
    pagewalk::http_source employees_;
    std::size_t concurrency_;
    pagewalk::sqlite_store mirror_{":memory:"};
};

/// Returns how many rows pagewalk lost.
std::size_t compare(const char* label, const pagewalk::testing::writers& at_work) {
    const outcome guide = trial<demo::guide_loop>(at_work);
    const outcome serial = trial<with_pagewalk>(at_work, 1U);
    const outcome wide = trial<with_pagewalk>(at_work, 16U);
    std::printf("%-26s", label);
    for (const outcome& each : {guide, serial, wide})
        std::printf("%9zu %8zu %4.1f s", each.lost, each.requests, each.seconds);
    std::printf("\n");
    return serial.lost + wide.lost;
}

} // namespace

int main() {
    std::printf("A stand-in for locco serves 5,000 rows on loopback, 50 ms away, while other users write.\n"
                "Each client loads them, which is timed, and polls once more after the writers have\n"
                "stopped. A row that is then missing or stale is lost for good.\n\n");
    std::printf("%-26s%25s%25s%25s\n", "", "the guide's loop", "pagewalk", "pagewalk, 16 at once");
    const char* const columns = "lost requests   time";
    std::printf("%-26s%25s%25s%25s\n", "Between any two requests", columns, columns, columns);
    std::size_t lost = compare("nothing", {});
    lost += compare("3 edits, 1 insert", {.edits = 3, .inserts = 1});
    lost += compare("4 deletes", {.deletes = 4});
    lost += compare("3 edits, up to 2 min late", {.edits = 3, .slowest_commit = std::chrono::minutes(2)});
    return lost == 0 ? 0 : 1;
}
