#pragma once

#include <pagewalk/http/request.hpp>

#include <functional>
#include <memory>
#include <string>

namespace support {

struct loopback_settings {
    std::string certificate_file{}; ///< With `key_file`, it speaks TLS.
    std::string key_file{};
    unsigned threads = 8;         ///< One for each open connection.
    std::string client_ca_file{}; ///< Clients must show a certificate from this authority.
};

/// Serves a handler over real HTTP on a free port of 127.0.0.1, until it is destroyed.
/// The handler also finds the client's port in the header `REMOTE_PORT`.
class loopback {
public:
    using handler = std::function<pagewalk::response(const pagewalk::request&)>;

    explicit loopback(handler serve, const loopback_settings& settings = {});
    loopback(const loopback&) = delete;
    loopback& operator=(const loopback&) = delete;
    ~loopback();

    [[nodiscard]] const std::string& url() const { return url_; }

private:
    struct running;

    std::unique_ptr<running> running_;
    std::string url_;
};

} // namespace support
