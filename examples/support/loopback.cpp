#include "loopback.hpp"

#include <stdexcept>
#include <thread>
#include <utility>

#include <httplib.h>

namespace support {

struct loopback::running {
    std::unique_ptr<httplib::Server> server;
    std::thread listener;
};

loopback::loopback(handler serve, const loopback_settings& settings) : running_(std::make_unique<running>()) {
    const bool tls = !settings.certificate_file.empty();
    const char* const client_ca = settings.client_ca_file.empty() ? nullptr : settings.client_ca_file.c_str();
    running_->server = tls ? std::make_unique<httplib::SSLServer>(settings.certificate_file.c_str(),
                                                                  settings.key_file.c_str(), client_ca)
                           : std::make_unique<httplib::Server>();
    httplib::Server& server = *running_->server;
    const auto answer = [serve = std::move(serve), this](const httplib::Request& in, httplib::Response& out) {
        pagewalk::request question{.method = in.method, .url = url_ + in.target, .body = in.body};
        for (const auto& [name, value] : in.headers)
            question.headers.add(name, value);
        const pagewalk::response given = serve(question);
        out.status = given.status;
        for (const pagewalk::name_value& line : given.headers)
            out.set_header(line.name, line.value);
        out.set_content(given.body, given.headers.find("Content-Type").value_or("application/octet-stream"));
    };
    server.Get(".*", answer).Post(".*", answer);
    server.set_tcp_nodelay(true).set_keep_alive_max_count(1'000'000).set_keep_alive_timeout(1);
    server.new_task_queue = [count = settings.threads] { return new httplib::ThreadPool(count); };

    socket_t listening = -1;
    server.set_socket_options([&listening](socket_t made) { listening = made; });
    const int port = server.bind_to_any_port("127.0.0.1");
    // httplib's own backlog of 5 makes the clients of a burst wait for seconds.
    if (port < 0 || ::listen(listening, SOMAXCONN) != 0)
        throw std::runtime_error("cannot listen on 127.0.0.1");
    url_ = (tls ? "https://127.0.0.1:" : "http://127.0.0.1:") + std::to_string(port);
    running_->listener = std::thread([&server] { server.listen_after_bind(); });
    while (!server.is_running())
        std::this_thread::yield();
}

loopback::~loopback() {
    running_->server->stop();
    running_->listener.join();
}

} // namespace support
