// Reaches an API through a proxy, under a private CA, with a client certificate, and with signed requests.

#include "support/loopback.hpp"

#include <pagewalk/http/curl.hpp>
#include <pagewalk/pagewalk.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <random>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>

#include <openssl/hmac.h>

namespace {

pagewalk::response one_row(const pagewalk::request& /*any*/) {
    return {.body = R"([{"id":1}])"};
}

bool reaches(pagewalk::any_transport http, const std::string& url) {
    const pagewalk::api shop(std::move(http), {.base_url = url, .traffic = {.retry = {.attempts = 1}}});
    try {
        auto found = pagewalk::rows(shop.list({.path = "items"}, pagewalk::single_page()));
        return found.begin() != found.end();
    } catch (const pagewalk::error& problem) {
        std::cout << "Refused: " << problem.what() << '\n';
        return false;
    }
}

bool through_a_proxy() {
    const support::loopback firewall(
        [](const pagewalk::request&) { return pagewalk::response{.status = 403}; });
    const support::loopback proxy([](const pagewalk::request& asked) {
        return asked.headers.find("Proxy-Authorization") ? one_row(asked) : pagewalk::response{.status = 407};
    });
    const std::string& proxy_url = proxy.url();
    const std::string login = "mirror:password";
    // [proxy]
    const pagewalk::curl_transport http({.configure = [=](CURL* handle) {
        curl_easy_setopt(handle, CURLOPT_PROXY, proxy_url.c_str());
        curl_easy_setopt(handle, CURLOPT_PROXYUSERPWD, login.c_str()); // "user:password"
        curl_easy_setopt(handle, CURLOPT_NOPROXY, "");                 // Whatever `no_proxy` says.
    }});
    // [/proxy]
    return reaches(http, firewall.url()) && !reaches(pagewalk::curl_transport(), firewall.url());
}

/// Makes NAME.pem, which is its own authority, and NAME.key.
void certify(const std::string& name) {
    const std::string command =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=" + name +
        " -addext subjectAltName=IP:127.0.0.1 -out " + name + ".pem -keyout " + name + ".key 2>log";
    if (std::system(command.c_str()) != 0) // NOLINT(concurrency-mt-unsafe, bugprone-command-processor)
        throw std::runtime_error("openssl failed");
}

bool under_a_private_ca() {
    const support::loopback server(one_row,
                                   {.certificate_file = "company-ca.pem", .key_file = "company-ca.key"});
    const pagewalk::curl_transport http({.ca_file = "company-ca.pem"});
    return reaches(http, server.url()) && !reaches(pagewalk::curl_transport(), server.url());
}

bool with_a_client_certificate() {
    const support::loopback server(
        one_row,
        {.certificate_file = "company-ca.pem", .key_file = "company-ca.key", .client_ca_file = "client.pem"});
    // [client]
    const auto identify = [](CURL* handle) {
        curl_easy_setopt(handle, CURLOPT_SSLCERT, "client.pem");
        curl_easy_setopt(handle, CURLOPT_SSLKEY, "client.key");
    };
    const pagewalk::curl_transport http({.ca_file = "company-ca.pem", .configure = identify});
    // [/client]
    return reaches(http, server.url()) &&
           !reaches(pagewalk::curl_transport({.ca_file = "company-ca.pem"}), server.url());
}

std::string hmac_sha256(const std::string& key, const std::string& text) {
    std::array<unsigned char, 32> sum{};
    HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
         reinterpret_cast<const unsigned char*>(text.data()), text.size(), sum.data(), nullptr);
    std::string hex;
    for (const unsigned byte : sum)
        hex.append({"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]});
    return hex;
}

bool with_a_signature() {
    const std::string secret = "shared with the server";
    const support::loopback server([&](const pagewalk::request& asked) {
        const std::string time(asked.headers.find("X-Time").value_or(""));
        const bool right =
            asked.headers.find("X-Signature") == hmac_sha256(secret, time + '\n' + asked.url + '\n');
        return right ? one_row(asked) : pagewalk::response{.status = 401};
    });
    // [signing]
    const auto signing = [secret, http = pagewalk::curl_transport()](pagewalk::request question) {
        const std::string time = pagewalk::instant(std::chrono::system_clock::now()).to_string();
        question.headers.set("X-Time", time);
        question.headers.set("X-Signature",
                             hmac_sha256(secret, time + '\n' + question.url + '\n' + question.body));
        return http(question);
    };
    // [/signing]
    return reaches(signing, server.url()) && !reaches(pagewalk::curl_transport(), server.url());
}

bool with_aws_signatures() {
    const support::loopback server([](const pagewalk::request& asked) {
        const bool is_signed =
            asked.headers.find("Authorization").value_or("").starts_with("AWS4-HMAC-SHA256") &&
            asked.url.ends_with("?a=2&a-b=1&z=");
        return is_signed ? one_row(asked) : pagewalk::response{.status = 403};
    });
    const std::string keys = "id:secret";
    const pagewalk::curl_transport signing({.configure = [keys](CURL* handle) {
        curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, "aws:amz:eu-central-1:execute-api");
        curl_easy_setopt(handle, CURLOPT_USERPWD, keys.c_str()); // "access key:secret key"
    }});
    const auto http = [signing](pagewalk::request question) {
        const std::size_t mark = std::min(question.url.find('?'), question.url.size());
        std::istringstream query(question.url.substr(std::min(mark + 1, question.url.size())));
        std::multiset<std::pair<std::string, std::string>> sorted;
        for (std::string pair; std::getline(query, pair, '&');) {
            const std::size_t equals = std::min(pair.find('='), pair.size());
            sorted.emplace(pair.substr(0, equals), pair.substr(std::min(equals + 1, pair.size())));
        }
        question.url.resize(mark);
        for (const auto& [name, value] : sorted)
            question.url.append(question.url.size() == mark ? "?" : "&")
                .append(name)
                .append("=")
                .append(value);
        return signing(question);
    };
    return http({.url = server.url() + "/items?z&a-b=1&a=2"}).status == 200;
}

} // namespace

int main() {
    namespace fs = std::filesystem;
    const fs::path scratch =
        fs::temp_directory_path() / ("pagewalk-" + std::to_string(std::random_device()()));
    fs::create_directory(scratch);
    fs::current_path(scratch);
    certify("company-ca");
    certify("client");
    const bool worked = through_a_proxy() && under_a_private_ca() && with_a_client_certificate() &&
                        with_a_signature() && with_aws_signatures();
    fs::remove_all(scratch);
    std::cout << (worked ? "Each way reached its server, and only with its setting.\n" : "One way failed.\n");
    return worked ? 0 : 1;
}
