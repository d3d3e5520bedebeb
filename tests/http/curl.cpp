#include "support/capped.hpp"
#include "support/crowded_api.hpp"
#include "support/loopback.hpp"
#include "support/overlap_meter.hpp"
#include "support/process.hpp"
#include "support/raw_server.hpp"
#include "support/replies.hpp"

#include <pagewalk/formats/csv.hpp>
#include <pagewalk/http/curl.hpp>

#include <array>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <mutex>
#include <set>
#include <thread>

namespace curl_test {
namespace {

using namespace check;

using pagewalk::curl_transport;
using pagewalk::request;

void run(const std::string& command) {
    // NOLINTNEXTLINE(*-mt-unsafe,*-command-processor): a command of ours, before any other thread runs
    REQUIRE(std::system(command.c_str()) == 0);
}

/// What a shell command prints, compressed.
std::string gzipped(const std::string& command) {
    const folder scratch;
    run(command + " | gzip >" + scratch / "out");
    std::ifstream file(scratch / "out", std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

std::string gzip_reply(const std::string& bytes) {
    return "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Encoding: gzip\r\n\r\n" + bytes;
}

support::loopback_settings certify(const std::string& file, const std::string& subject) {
    run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test "
        "-addext subjectAltName=" +
        subject + " -out " + file + " -keyout " + file + ".key 2>/dev/null");
    return {file, file + ".key"};
}

pagewalk::response client_port(const request& seen) {
    return ok(seen.headers.find("REMOTE_PORT").value());
}

pagewalk::error get_failure(const request& question, const curl_transport& http = curl_transport()) {
    return failure([&] { return http(question); });
}

TEST_CASE("curl keeps its connection alive") {
    const support::loopback server(client_port);
    const curl_transport http;
    CHECK(http({.url = server.url()}).body == http({.url = server.url()}).body);
}

TEST_CASE("curl sends a POST, and then a clean GET") {
    const support::loopback server([](const request& seen) {
        return status(201, {{"X-Seen", seen.headers.find("X-Sent").value_or("none")}},
                      seen.method + ' ' + seen.url.substr(seen.url.find("/a")) + ' ' + seen.body);
    });
    const curl_transport http;
    const pagewalk::response posted =
        http({.method = "POST",
              .url = server.url() + "/a/%2E%2E?q=%2B",
              .headers = {{"X-Sent", "1"}, {"Content-Type", "application/json"}},
              .body = "{}"});
    CHECK(posted.status == 201);
    CHECK(posted.body == "POST /a/%2E%2E?q=%2B {}");
    CHECK(posted.headers.find("x-seen") == "1");
    const pagewalk::response got = http({.url = server.url() + "/a"});
    CHECK(got.body == "GET /a ");
    CHECK(got.headers.find("x-seen") == "none");
}

TEST_CASE("curl follows no redirect itself") {
    const support::loopback server(always(status(302, {{"Location", "/elsewhere"}})));
    CHECK(curl_transport()({.url = server.url()}).status == 302);
}

TEST_CASE("a compressed page gives the same rows") {
    const raw_server server(gzip_reply(gzipped(R"(echo '{"rows":[{"id":1},{"id":2}]}')")));
    CHECK(walk_keys(token_list(curl_transport(), {.base_url = server.url()})) == "1 2");
}

/// In chunks of three bytes, so that the stream's last four lie in two of them.
std::string in_chunks(std::string_view bytes) {
    std::string out;
    for (; !bytes.empty(); bytes.remove_prefix(std::min<std::size_t>(bytes.size(), 3)))
        out +=
            pagewalk::detail::cat({"0", bytes.substr(0, 3).size(), ";a=1\r\n", bytes.substr(0, 3), "\r\n"});
    return out + "0\r\nX-Last: 1\r\n\r\n";
}

TEST_CASE("a gzip stream that is cut anywhere inside whole HTTP is asked for again") {
    const std::string whole = gzipped(R"(printf '{"id":1}\n{"id":2}\n')");
    for (const bool chunked : {false, true}) {
        std::atomic<std::size_t> length = 0;
        const raw_server server([&](const peer& client) {
            const std::string bytes = whole.substr(0, ++length);
            static_cast<void>(client.write(
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Encoding: gzip\r\n" +
                (chunked ? "Transfer-Encoding: chunked\r\n\r\n" + in_chunks(bytes)
                         : "Content-Length: " + std::to_string(bytes.size()) + "\r\n\r\n" + bytes)));
        });
        const pagewalk::api patient(
            curl_transport(),
            {.base_url = server.url(), .traffic = {.retry = {.attempts = 99, .max_delay = 1s}}});
        CHECK(walk_keys(patient.list({.rows_optional = true, .json_lines = true}, pagewalk::single_page())) ==
              "1 2");
        CHECK(length == whole.size());
    }
}

TEST_CASE("CSV is taken only in a compression whose end can be seen") {
    const auto csv_in = [](const std::string& reply) {
        const raw_server server(reply);
        return walk_keys(pagewalk::api(curl_transport(), {.base_url = server.url()})
                             .list({.decoder = pagewalk::csv()}, pagewalk::single_page()));
    };
    const std::string whole = gzipped(R"(printf 'id\n1\n2\n')");
    CHECK(csv_in(gzip_reply(whole)) == "1 2");
    is_error(failure([&] { return csv_in(gzip_reply(whole.substr(0, whole.size() - 10))); }),
             error_kind::transport, "stops before its end");
    is_error(failure([&] {
                 return csv_in("HTTP/1.1 200 OK\r\nContent-Encoding: deflate\r\n\r\n" + whole.substr(10, 5));
             }),
             error_kind::transport, "compressed with deflate");
}

TEST_CASE("curl verifies the server's certificate and its name") {
    const folder scratch;
    const auto right = certify(scratch / "right", "IP:127.0.0.1");
    const auto misnamed = certify(scratch / "misnamed", "DNS:other.example");
    const support::loopback server(always(ok("hello")), right);
    CHECK(curl_transport({.ca_file = right.certificate_file})({.url = server.url()}).body == "hello");
    const pagewalk::error untrusted = get_failure({.url = server.url()});
    is_error(untrusted, error_kind::transport, "certificate");
    CHECK(!untrusted.details().transient);
    const support::loopback other(always(ok("hello")), misnamed);
    is_error(get_failure({.url = other.url()}, curl_transport({.ca_file = misnamed.certificate_file})),
             error_kind::transport, "name");
}

TEST_CASE("a reply that is cut anywhere is a transient fault") {
    for (const std::string bytes :
         {"", "HTTP/1.1 200 OK\r\nDate: x\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n[]",
          "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n[]\r\n"}) {
        CAPTURE(bytes);
        const raw_server server(bytes);
        const pagewalk::error problem = get_failure({.url = server.url()});
        is_error(problem, error_kind::transport);
        CHECK(problem.details().transient);
    }
}

TEST_CASE("curl gives the final header, unfolded, with its trailers") {
    const raw_server server(
        "HTTP/1.1 103 Early Hints\r\nLink: </early>\r\n\r\nHTTP/1.1 200 OK\r\nLink: </a>;\r\n"
        "\trel=prev\r\nTransfer-Encoding: chunked\r\nlink: </b>\r\n\r\n2\r\n[]\r\n0\r\nX-Next: t\r\n\r\n");
    const pagewalk::response answer = curl_transport()({.url = server.url()});
    CHECK(answer.headers.find("Link") == "</a>; rel=prev, </b>");
    CHECK(answer.headers.find("X-Next") == "t");
    CHECK(answer.body == "[]");
}

TEST_CASE("a silent server is a time-out, which is transient") {
    const raw_server server([](const peer& client) { client.wait_for_close(); });
    const pagewalk::error problem = get_failure({.url = server.url(), .timeout = 50ms});
    is_error(problem, error_kind::transport, "`limits.timeout`");
    CHECK(problem.details().transient);
}

TEST_CASE("a handshake that is never answered is a time-out") {
    const raw_server server("");
    const curl_transport http({.connect_timeout = 50ms});
    is_error(failure([&] { return http({.url = "https" + server.url().substr(4), .timeout = 24h}); }),
             error_kind::transport, "`connect_timeout`");
}

TEST_CASE("cancelling ends a transfer") {
    const pagewalk::cancellation cancel;
    const raw_server server([&cancel](const peer& client) {
        cancel.cancel();
        client.wait_for_close();
    });
    is_error(get_failure({.url = server.url(), .cancel = cancel}), error_kind::cancelled);
}

TEST_CASE("a request that may not be replayed is sent once, even if a kept connection would die") {
    std::atomic<int> received = 0;
    const raw_server server([&received](const peer& client) {
        // The first connection stays open after its reply. Any later request is read and dropped.
        if (++received > 1 || !client.write("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"))
            return;
        const timeval patience{.tv_sec = 0, .tv_usec = 300'000};
        ::setsockopt(client.socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
        received += client.read_request() ? 1 : 0;
    });
    const curl_transport http;
    CHECK(http({.url = server.url()}).status == 200);
    is_error(get_failure({.method = "POST", .url = server.url(), .replayable = false}, http),
             error_kind::transport);
    CHECK(received == 2);
}

/// Walks a server that sends `start`, and then `again` until the client leaves.
void endless_reply_is_refused(const std::string& start, const std::string& again, pagewalk::duration pause,
                              const pagewalk::limits& most, error_kind kind, std::string_view words) {
    is_refused_under_caps(kind, words, [&] {
        const raw_server server([&](const peer& client) {
            for (bool open = client.write(start); open; open = client.write(again))
                std::this_thread::sleep_for(pause);
        });
        return walk_keys(
            token_list(curl_transport(),
                       {.base_url = server.url(), .traffic = {.retry = {.attempts = 2}, .limits = most}}));
    });
}

TEST_CASE("an endless body is refused") {
    endless_reply_is_refused("HTTP/1.1 200 OK\r\n\r\n", std::string(65'536, ' '), 0s,
                             {.body_bytes = 4'000'000}, error_kind::limit, "`limits.body_bytes`");
}

TEST_CASE("a small body that inflates past the limit is refused") {
    const std::string bytes = gzipped("head -c 20000000 /dev/zero");
    REQUIRE(bytes.size() < 100'000);
    endless_reply_is_refused(gzip_reply(bytes), " ", 10ms, {.body_bytes = 1'000'000}, error_kind::limit,
                             "`limits.body_bytes`");
}

TEST_CASE("an endless header is refused, in many lines or in one") {
    endless_reply_is_refused("HTTP/1.1 200 OK\r\n", "X: " + std::string(1000, 'x') + "\r\n", 0s, {},
                             error_kind::limit, "`limits.header_bytes`");
    endless_reply_is_refused("HTTP/1.1 200 OK\r\nX: ", std::string(1000, 'x'), 0s, {}, error_kind::limit,
                             "header");
}

TEST_CASE("a reply that trickles is refused") {
    endless_reply_is_refused("HTTP/1.1 200 OK\r\n\r\n", " ", 5ms, {.timeout = 100ms}, error_kind::transport,
                             "`limits.timeout`");
}

TEST_CASE("every request that a server gets is counted, when it drops each connection's third") {
    std::atomic<unsigned> received = 0;
    std::atomic<unsigned> connections = 0;
    const pagewalk::options settings = on_virtual_time();
    std::mutex mutex;
    std::vector<pagewalk::instant> arrivals;
    const raw_server server([&](const peer& client) {
        ++connections;
        for (int nth = 1;; ++nth) {
            ++received;
            {
                const std::scoped_lock lock(mutex);
                arrivals.push_back(settings.runtime.now());
            }
            if (nth == 3)
                return;
            const std::string body =
                one_row(static_cast<int>(received), received < 20 ? "t" + std::to_string(received) : "").body;
            if (!client.write("HTTP/1.1 200 OK\r\nContent-Length: " + std::to_string(body.size()) +
                              "\r\n\r\n" + body) ||
                !client.read_request())
                return;
        }
    });
    auto all = pagewalk::rows(
        token_list(curl_transport(),
                   {.base_url = server.url(),
                    .traffic = {.retry = {.first_delay = 1ms}, .budget = pagewalk::quota{{10, 1s}}}}),
        settings);
    CHECK(keys(all).starts_with("1 2 4 5 7 "));
    CHECK(all.report().requests == received);
    CHECK(all.report().retries == connections - 1);
    CHECK(connections == (received + 2) / 3);
    const std::scoped_lock lock(mutex);
    REQUIRE(arrivals.size() >= 20);
    for (std::size_t i = 10; i < arrivals.size(); ++i) // No second holds eleven.
        CHECK(arrivals[i] - arrivals[i - 10] >= 1s);
}

TEST_CASE("a large body is sent with no Expect, whose refusal libcurl would answer with a repeat") {
    const raw_server server([](const peer& client) {
        static_cast<void>(client.write(contains(client.last, "Expect")
                                           ? "HTTP/1.1 417 No\r\n\r\n"
                                           : "HTTP/1.1 201 Yes\r\nConnection: close\r\n\r\n"));
    });
    CHECK(curl_transport()(
              {.method = "POST", .url = server.url(), .body = std::string(2'000'000, ' '), .timeout = 10s})
              .status == 201);
}

TEST_CASE("a redirect that the user has libcurl follow is no repeat") {
    const support::loopback server([](const request& seen) {
        return seen.url.ends_with("/b") ? ok("there") : status(302, {{"Location", "/b"}});
    });
    const curl_transport http(
        {.configure = [](CURL* easy) { curl_easy_setopt(easy, CURLOPT_FOLLOWLOCATION, 1L); }});
    CHECK(http({.url = server.url()}).body == "there");
    CHECK(http({.url = server.url()}).body == "there");
}

/// Reads 2,000 rows, eight requests at a time. Returns the threads that set the transfers up.
std::set<std::thread::id> read_eight_at_once(crowded_api& shop, const std::string& url,
                                             const std::string& ca_file = {}) {
    std::mutex mutex;
    std::set<std::thread::id> threads;
    const curl_transport http({.ca_file = ca_file, .configure = [&](CURL*) {
                                   const std::scoped_lock lock(mutex);
                                   threads.insert(std::this_thread::get_id());
                               }});
    const auto all =
        pagewalk::rows(crowded_lists{{http, {.base_url = url}}, 50}.offsets(), {.concurrency = 8});
    std::set<std::string> seen;
    for (const pagewalk::row& each : all)
        seen.emplace(each.key());
    CHECK(shop.missed(seen) == 0);
    CHECK(all.report().completeness == pagewalk::completeness::proven);
    CHECK(all.report().retries == 0);
    return threads;
}

TEST_CASE("curl runs many requests on the reader's thread, and keeps their connections" *
          doctest::test_suite("threads")) {
    crowded_api shop({.rows = 2000});
    overlap_meter meter(std::ref(shop));
    std::mutex mutex;
    std::set<std::string> ports;
    const support::loopback server(
        [&](const request& seen) {
            pagewalk::response answer = meter(seen);
            const std::scoped_lock lock(mutex);
            ports.insert(client_port(seen).body);
            return answer;
        },
        {.threads = 16});
    CHECK((read_eight_at_once(shop, server.url()) == std::set{std::this_thread::get_id()}));
    CHECK((meter.widest() > 1 && meter.widest() <= 8));
    const std::scoped_lock lock(mutex);
    CHECK(ports.size() <= 8);
}

const std::string nghttpx = "/usr/sbin/nghttpx";

/// Speaks HTTP/2 in front of a server. It may not listen yet.
struct http2_proxy {
    static std::string port_of(const std::string& url) { return url.substr(url.rfind(':') + 1); }

    explicit http2_proxy(const support::loopback& backend)
        : running({nghttpx, "--conf=/dev/null", "--single-process", "--no-ocsp", "--log-level=FATAL",
                   "--add-forwarded=for", // Names each client's connection.
                   "--frontend=127.0.0.1," + port, "--backend=127.0.0.1," + port_of(backend.url()),
                   tls.key_file, tls.certificate_file}) {}

    /// Retries until it does.
    [[nodiscard]] pagewalk::api patient_client() const {
        return {curl_transport({.ca_file = tls.certificate_file}),
                {.base_url = url, .traffic = {.retry = {.attempts = 20, .first_delay = 20ms}}}};
    }

    folder scratch;
    support::loopback_settings tls = certify(scratch / "proxy", "IP:127.0.0.1");
    std::string port = port_of(support::loopback(always(ok(""))).url()); // One that is free.
    std::string url = "https://127.0.0.1:" + port;
    process running;
};

TEST_CASE("curl carries many requests on one HTTP/2 connection" *
          doctest::skip(!std::filesystem::exists(nghttpx))) {
    crowded_api shop({.rows = 2000});
    overlap_meter meter(std::ref(shop));
    std::mutex mutex;
    std::set<std::string> clients;
    const support::loopback backend(
        [&](const request& seen) {
            pagewalk::response answer = meter(seen);
            const std::scoped_lock lock(mutex);
            clients.insert(seen.headers.find("Via").value_or("") + ' ' +
                           seen.headers.find("Forwarded").value_or(""));
            return answer;
        },
        {.threads = 16});
    const http2_proxy proxy(backend);
    REQUIRE(keys(pagewalk::rows(crowded_lists{proxy.patient_client()}.parents())).empty());
    std::unique_lock lock(mutex);
    clients.clear();
    lock.unlock();

    read_eight_at_once(shop, proxy.url, proxy.tls.certificate_file);
    CHECK(meter.widest() > 1);
    lock.lock();
    REQUIRE(clients.size() == 1);
    CHECK(clients.begin()->starts_with("2 nghttpx for="));
}

TEST_CASE("no request is repeated when the HTTP/2 connection that it shares dies" *
          doctest::skip(!std::filesystem::exists(nghttpx))) {
    std::atomic<int> scrolls = 0;
    std::atomic<int> others = 0;
    std::atomic<bool> cut = false;
    const support::loopback backend(
        [&](const request& seen) {
            if (seen.url.ends_with("/ready"))
                return ok("[]");
            ++(seen.url.ends_with("/scroll") ? scrolls : others);
            cut.wait(false);
            return ok("late");
        },
        {.threads = 4});
    const http2_proxy proxy(backend);
    REQUIRE(keys(pagewalk::rows(proxy.patient_client().list({.path = "ready"}, pagewalk::single_page())))
                .empty());

    std::vector<curl_socket_t> sockets;
    const auto note_socket = [&sockets](CURL* easy) {
        const curl_sockopt_callback note = [](void* into, curl_socket_t opened, curlsocktype) {
            static_cast<std::vector<curl_socket_t>*>(into)->push_back(opened);
            return CURL_SOCKOPT_OK;
        };
        curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, note);
        curl_easy_setopt(easy, CURLOPT_SOCKOPTDATA, &sockets);
    };
    pagewalk::detail::curl_multi multi({.ca_file = proxy.tls.certificate_file, .configure = note_socket});
    const request scroll{.url = proxy.url + "/scroll", .replayable = false};
    const request other{.url = proxy.url + "/other"};
    std::array<pagewalk::response, 2> answers;
    std::array<pagewalk::detail::call, 2> calls;
    calls[0].question = &scroll;
    calls[0].answer = &answers.front();
    calls[1].question = &other;
    calls[1].answer = &answers.back();
    for (multi.add(calls[0]); scrolls == 0 && !calls[0].done;)
        multi.run(5ms);
    for (multi.add(calls[1]); others == 0 && !calls[1].done;)
        multi.run(5ms);
    CHECK(sockets.size() == 1);
    const sockaddr nowhere{.sa_family = AF_UNSPEC, .sa_data = {}}; // Connecting to it resets a connection.
    CHECK(::connect(sockets.front(), &nowhere, sizeof nowhere) == 0);
    while (!(calls[0].done && calls[1].done) && scrolls + others == 2)
        multi.run(5ms);
    cut = true;
    cut.notify_all();
    CHECK(scrolls == 1);
    CHECK(others == 1);
    REQUIRE(calls[0].failure);
    is_error(failure([&] { return std::rethrow_exception(calls[0].failure), 0; }), error_kind::transport);
}

TEST_CASE("a path's dots are sent as they are") {
    const raw_server server([](const peer& client) {
        static_cast<void>(client.write("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n" + client.last));
    });
    for (const std::string path : {"/a/../b", "/a/.", "/./a?q", "/a/..?q", "/a/%2e%2E/b", "/a.b/..c?q=/../"})
        CHECK(curl_transport()({.url = server.url() + path}).body.starts_with("GET " + path + ' '));
}

} // namespace
} // namespace curl_test
