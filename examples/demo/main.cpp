// Runs the loop of locco's guide and pagewalk against the same stand-in, and counts what each lost.

#include "demo/guide_loop.hpp"
#include "support/loopback.hpp"

#include <pagewalk/apis/locco.hpp>
#include <pagewalk/http/curl.hpp>
#include <pagewalk/store/sqlite.hpp>
#include <pagewalk/sync/sync.hpp>
#include <pagewalk/testing/server.hpp>

#include <chrono>
#include <cstdio>
#include <functional>

namespace {

struct outcome {
    std::size_t lost;
    std::size_t rows;
    std::size_t requests;
};

/// A first load while others write, and one more poll once they have stopped.
template <class Client>
outcome trial(const pagewalk::testing::writers& at_work) {
    pagewalk::testing::server vendor({.rows = 5'000, .writers = at_work});
    const support::loopback http(std::ref(vendor));
    Client client(http.url());
    client.poll();
    vendor.settle();
    client.poll();
    return {vendor.lost(client.rows()), vendor.table().size(), vendor.requests()};
}

class with_pagewalk {
public:
    explicit with_pagewalk(const std::string& url)
        : employees_(
              pagewalk::apis::locco(pagewalk::curl_transport(), {.company_id = "demo", .base_url = url})
                  .changes("employees")) {}

    void poll() { pagewalk::sync(employees_, mirror_); }
    auto rows() { return mirror_.snapshot(employees_.stream()); }

private:
    pagewalk::http_source employees_;
    pagewalk::sqlite_store mirror_{":memory:"};
};

/// Returns how many rows pagewalk lost.
std::size_t compare(const char* label, const pagewalk::testing::writers& at_work) {
    const outcome guide = trial<demo::guide_loop>(at_work);
    const outcome ours = trial<with_pagewalk>(at_work);
    std::printf("%-30s", label);
    for (const outcome& each : {guide, ours})
        std::printf("%7zu of %zu %8zu", each.lost, each.rows, each.requests);
    std::printf("\n");
    return ours.lost;
}

} // namespace

int main() {
    std::printf("A stand-in for locco serves 5,000 rows on loopback while other users write. Each\n"
                "client loads them, and polls once more after the writers have stopped. A row that\n"
                "is then missing or stale is lost for good.\n\n");
    std::printf("%-30s%24s%24s\n", "", "the guide's loop", "pagewalk");
    std::printf("%-30s%24s%24s\n", "Between any two requests", "lost requests", "lost requests");
    std::size_t lost = compare("nothing", {});
    lost += compare("3 edits, 1 insert", {.edits = 3, .inserts = 1});
    lost += compare("4 deletes", {.deletes = 4});
    lost += compare("3 edits, up to 2 min late", {.edits = 3, .slowest_commit = std::chrono::minutes(2)});
    return lost == 0 ? 0 : 1;
}
