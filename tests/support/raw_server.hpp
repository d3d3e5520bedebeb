#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace check {

/// One connection to a `raw_server`.
struct peer {
    int socket;

    /// Reads a request that has no body. False if the client has gone.
    [[nodiscard]] bool read_request() const {
        std::string head;
        for (char c = 0; !head.ends_with("\r\n\r\n"); head += c) {
            if (::recv(socket, &c, 1, 0) != 1)
                return false;
        }
        return true;
    }

    /// False if the client has gone.
    [[nodiscard]] bool write(std::string_view bytes) const {
        return ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) == static_cast<ssize_t>(bytes.size());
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
    explicit raw_server(std::function<void(peer)> serve) : listening_(::socket(AF_INET, SOCK_STREAM, 0)) {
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
            for (peer client{}; (client.socket = ::accept(listening_, nullptr, nullptr)) >= 0;) {
                if (client.read_request())
                    serve(client);
                ::close(client.socket);
            }
        });
    }

    /// Answers every connection with these bytes.
    explicit raw_server(const std::string& bytes)
        : raw_server([bytes](peer client) { static_cast<void>(client.write(bytes)); }) {}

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
