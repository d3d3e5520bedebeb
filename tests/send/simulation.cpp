// Sends through a seeded storm of faults, in process and over libcurl. The server counts what it creates:
// there is never a second document, and never an error that says "nothing" when there is one.

#include "support/raw_server.hpp"
#include "support/replies.hpp"

#include <pagewalk/http/curl.hpp>
#include <pagewalk/send/send.hpp>

#include <map>
#include <mutex>
#include <optional>
#include <set>

namespace send_simulation {
namespace {

using namespace check;
using pagewalk::response;
using pagewalk::testing::virtual_clock;

/// A document server behind a gateway. Either may refuse, stall or hang up, before or after the work.
class office {
public:
    explicit office(virtual_clock clock) : clock_(std::move(clock)) {}

    /// Nothing stands for a connection that is closed without a reply.
    std::optional<response> serve(const std::string& head, const std::string& body) {
        const std::scoped_lock lock(mutex_);
        ++requests_;
        if (head.starts_with("GET"))
            return clock_.below(3) == 0 ? any_of({0, 404, 429, 502}) : ok(R"({"id":1})");
        clock_.advance(clock_.below(40) == 0 ? 100s : 1s);
        if (clock_.below(8) == 0)
            return status(clock_.below(2) == 0 ? 307 : 308, {{"Location", moved_to}});
        if (clock_.below(3) == 0)
            return any_of({0, 401, 408, 409, 413, 422, 429, 502, 503});

        const std::size_t at = head.find("key-");
        const std::string key =
            at == std::string::npos ? "" : head.substr(at, head.find_first_of(" &\r\n", at) - at);
        const bool known = keys_.contains(key) && clock_.now() < keys_[key] + lifetime;
        if (!known) {
            ++documents_[body];
            if (!key.empty())
                keys_[key] = clock_.now();
        }
        if (clock_.below(2) == 0)
            return any_of({0, 0, 0, 200, 302, 303, 408, 499, 500, 502, 504});
        return status(known ? 200 : 201, {}, R"({"id":1})");
    }

    [[nodiscard]] int documents(const std::string& body) {
        const std::scoped_lock lock(mutex_);
        return documents_[body];
    }
    [[nodiscard]] std::uint64_t requests() {
        const std::scoped_lock lock(mutex_);
        return requests_;
    }

    static constexpr pagewalk::duration lifetime = 10min;
    std::string moved_to = "/moved"; ///< It drops the query, and with it a key that goes there.

private:
    std::optional<response> any_of(std::initializer_list<int> statuses) {
        const int drawn = statuses.begin()[clock_.below(statuses.size())];
        if (drawn == 0)
            return std::nullopt;
        return status(drawn, {{"Location", "/document"}, {"Retry-After", clock_.below(4) == 0 ? "240" : "1"}},
                      "{");
    }

    std::mutex mutex_;
    virtual_clock clock_;
    std::map<std::string, pagewalk::instant> keys_;
    std::map<std::string, int> documents_;
    std::uint64_t requests_ = 0;
};

/// Sends documents as the manual says to, and returns the ways in which calls ended.
std::set<std::string> send_many(office& remote, const pagewalk::api& api, const virtual_clock& clock,
                                int count) {
    std::set<std::string> endings;
    std::uint64_t counted = 0;
    for (int i = 0; i < count; ++i) {
        CAPTURE(i);
        pagewalk::submission what{
            .path = "documents", .body = std::to_string(i), .key_lifetime = office::lifetime};
        if (i % 5 != 0) {
            what.key_param = i % 2 == 0 ? pagewalk::param::header("Once") : pagewalk::param("once");
            what.key = {"key-" + what.body, clock.now()};
        }
        for (bool again = true; std::exchange(again, false);) {
            const int before = remote.documents(what.body);
            try {
                counted += pagewalk::send(api, what, {.runtime = clock.runtime()}).report.requests;
                REQUIRE(remote.documents(what.body) == 1);
                endings.insert("receipt");
            } catch (const pagewalk::outcome_unknown& problem) {
                counted += problem.details().report.requests;
                again = problem.details().transient;
                endings.insert(again ? "try again" : "look for it");
            } catch (const pagewalk::error& problem) {
                counted += problem.details().report.requests;
                REQUIRE(remote.documents(what.body) == before);
                endings.insert("nothing");
            }
            REQUIRE(remote.documents(what.body) <= 1);
            REQUIRE(counted == remote.requests());
        }
    }
    return endings;
}

TEST_CASE("no storm of faults makes two documents, or hides one") {
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        CAPTURE(seed);
        const virtual_clock clock(seed);
        office remote(clock);
        remote.moved_to = seed % 2 == 0 ? "/moved" : "https://eu.example/moved";
        const auto http = [&remote](const pagewalk::request& sent) {
            if (auto answer = remote.serve(
                    sent.method + ' ' + sent.url + ' ' + sent.headers.find("Once").value_or(""), sent.body))
                return *answer;
            throw pagewalk::error({.kind = error_kind::transport, .cause = "dropped", .transient = true});
        };
        const pagewalk::api api(
            http, {.base_url = base_url, .traffic = {.origins = {.allowed = {"https://eu.example"}}}});
        CHECK(send_many(remote, api, clock, 150).size() == 4);
    }
}

TEST_CASE("nor over libcurl, on connections that are kept alive") {
    const virtual_clock clock(21);
    office remote(clock);
    // It takes one connection at a time, so it gives up one that lies idle while a fresh one waits.
    const raw_server server([&remote](const peer& client) {
        do {
            const std::size_t blank = client.last.find("\r\n\r\n");
            const auto answer = remote.serve(client.last.substr(0, blank), client.last.substr(blank + 4));
            if (!answer)
                return;
            std::string bytes = "HTTP/1.1 " + std::to_string(answer->status) + " X\r\n";
            for (const pagewalk::name_value& line : answer->headers)
                bytes += line.name + ": " + line.value + "\r\n";
            if (!client.write(bytes + "Content-Length: " + std::to_string(answer->body.size()) + "\r\n\r\n" +
                              answer->body))
                return;
        } while (client.has_more_before_another() && client.read_request());
    });
    const pagewalk::api api(pagewalk::curl_transport(), {.base_url = server.url()});
    CHECK(send_many(remote, api, clock, 600).size() == 4);
}

} // namespace
} // namespace send_simulation
