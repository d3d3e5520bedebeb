#pragma once

#include <array>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include <arpa/inet.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace check {

/// One connection to a `raw_server`.
struct peer {
    int socket;
    int listening;
    mutable std::string last{}; ///< The last request, as it came.

    /// Reads a request into `last`. False if the client has gone.
    [[nodiscard]] bool read_request() const {
        last.clear();
        for (char c = 0; !last.ends_with("\r\n\r\n"); last += c) {
            if (::recv(socket, &c, 1, 0) != 1)
                return false;
        }
        const std::size_t stated = last.find("Content-Length: ");
        std::string body(stated == std::string::npos ? 0 : std::stoul(last.substr(stated + 16)), '\0');
        const bool whole = body.empty() || ::recv(socket, body.data(), body.size(), MSG_WAITALL) ==
                                               static_cast<ssize_t>(body.size());
        last += body;
        return whole;
    }

    /// False if the client has gone.
    [[nodiscard]] bool write(std::string_view bytes) const {
        return ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) == static_cast<ssize_t>(bytes.size());
    }

    /// Waits for this client or a new one. False if the new one comes first.
    [[nodiscard]] bool has_more_before_another() const {
        std::array<pollfd, 2> both{{{socket, POLLIN, 0}, {listening, POLLIN, 0}}};
        return ::poll(both.data(), both.size(), -1) > 0 && both[0].revents != 0;
    }

    void wait_for_close() const {
        while (read_request()) {
        }
    }
};

/// For replies that no HTTP library would send. It listens on a free port of 127.0.0.1 and takes one
/// connection at a time: it reads a request, calls `serve`, and closes.
class raw_server {
public:
    explicit raw_server(std::function<void(const peer&)> serve)
        : listening_(::socket(AF_INET, SOCK_STREAM, 0)) {
        sockaddr_in address{};
        address.sin_family = AF_INET;
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        socklen_t size = sizeof address;
        auto* const generic = reinterpret_cast<sockaddr*>(&address);
        if (::bind(listening_, generic, size) != 0 || ::listen(listening_, 8) != 0 ||
            ::getsockname(listening_, generic, &size) != 0)
            throw std::runtime_error("cannot listen on 127.0.0.1");
        url_ = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
        thread_ = std::thread([this, serve = std::move(serve)] {
            for (peer client{-1, listening_};
                 (client.socket = ::accept(listening_, nullptr, nullptr)) >= 0;) {
                if (client.read_request())
                    serve(client);
                ::close(client.socket);
            }
        });
    }

    /// Answers every connection with these bytes.
    explicit raw_server(const std::string& bytes)
        : raw_server([bytes](const peer& client) { static_cast<void>(client.write(bytes)); }) {}

    raw_server(const raw_server&) = delete;
    raw_server& operator=(const raw_server&) = delete;
    ~raw_server() {
        ::shutdown(listening_, SHUT_RDWR);
        thread_.join();
        ::close(listening_);
    }

    [[nodiscard]] const std::string& url() const { return url_; }

private:
    int listening_;
    std::string url_;
    std::thread thread_;
};

} // namespace check
