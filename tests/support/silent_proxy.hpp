#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace check {

/// Stands before the tests' PostgreSQL server on 127.0.0.1. Once it falls silent, its connections stay open
/// and acknowledge everything, but pass nothing on. Later connections work.
class silent_proxy {
public:
    explicit silent_proxy(const std::string& url)
        : listening_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
        const std::string host = "@127.0.0.1:";
        const std::size_t port_at = url.find(host) + host.size();
        server_port_ = static_cast<std::uint16_t>(std::stoi(url.substr(port_at)));
        sockaddr_in address = loopback(0);
        socklen_t size = sizeof address;
        auto* const generic = reinterpret_cast<sockaddr*>(&address);
        if (::bind(listening_, generic, size) != 0 || ::listen(listening_, 8) != 0 ||
            ::getsockname(listening_, generic, &size) != 0)
            throw std::runtime_error("cannot listen on 127.0.0.1");
        url_ = url.substr(0, port_at) + std::to_string(ntohs(address.sin_port)) +
               url.substr(url.find('/', port_at));
        acceptor_ = std::thread([this] {
            for (int client = 0; (client = ::accept4(listening_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;)
                relays_.emplace_back([this, client, born = silences_.load()] { relay(client, born); });
        });
    }
    silent_proxy(const silent_proxy&) = delete;
    silent_proxy& operator=(const silent_proxy&) = delete;
    ~silent_proxy() {
        closing_ = true;
        ::shutdown(listening_, SHUT_RDWR);
        acceptor_.join();
        for (std::thread& each : relays_)
            each.join();
        ::close(listening_);
    }

    [[nodiscard]] const std::string& url() const { return url_; }

    void fall_silent() { ++silences_; }
    /// Later connections are silent too.
    void stay_silent() { all_silent_ = true; }
    /// The next statement gets through as far as its message of this type, such as 'E' for Execute.
    void fall_silent_before(char message) { cut_before_ = message; }

private:
    static sockaddr_in loopback(std::uint16_t port) {
        sockaddr_in address{};
        address.sin_family = AF_INET;
        address.sin_port = htons(port);
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        return address;
    }

    /// How much of what a client sent comes before the cut.
    std::size_t length_to_pass(std::string_view sent) {
        for (std::size_t at = 0; cut_before_ != 0 && sent.front() == 'B' && at + 5 <= sent.size();) {
            if (sent[at] == cut_before_) {
                cut_before_ = 0;
                ++silences_;
                return at;
            }
            at += 1U + (static_cast<unsigned char>(sent[at + 3]) * 256U) +
                  static_cast<unsigned char>(sent[at + 4]);
        }
        return sent.size();
    }

    void relay(int client, int born) {
        const int server = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        const sockaddr_in address = loopback(server_port_);
        bool open = ::connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
        const auto silent = [&] { return all_silent_ || silences_ != born; };
        std::array<pollfd, 2> ends{{{client, POLLIN, 0}, {server, POLLIN, 0}}};
        for (const int on = 1; const pollfd& end : ends)
            ::setsockopt(end.fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        for (std::vector<char> bytes(65'536); open && !closing_;) {
            ::poll(ends.data(), ends.size(), 20);
            for (pollfd& end : ends) {
                if (end.revents == 0)
                    continue;
                const ssize_t got = ::recv(end.fd, bytes.data(), bytes.size(), 0);
                if (got <= 0) {
                    open = silent(); // Not even the end of one side reaches the other.
                    end.fd = -1;
                } else if (!silent()) {
                    const std::string_view sent(bytes.data(), static_cast<std::size_t>(got));
                    ::send(end.fd == client ? server : client, sent.data(),
                           end.fd == client ? length_to_pass(sent) : sent.size(), MSG_NOSIGNAL);
                }
            }
        }
        ::close(client);
        ::close(server);
    }

    int listening_;
    std::uint16_t server_port_ = 0;
    std::string url_;
    std::atomic<int> silences_ = 0;
    std::atomic<bool> all_silent_ = false;
    std::atomic<char> cut_before_ = 0;
    std::atomic<bool> closing_ = false;
    std::vector<std::thread> relays_;
    std::thread acceptor_;
};

} // namespace check
