#pragma once

#include <pagewalk/http/curl_transfer.hpp>
#include <pagewalk/http/detail/curl_multi.hpp>

#include <chrono>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace pagewalk {

/// The libcurl transport: kept-alive connections, compression, verified TLS and time-outs.
/// Copies share their connections, and any thread may use them. Link with libcurl 7.85 or later.
///
/// Under `options::concurrency` it runs all requests on the reader's thread, over HTTP/2 where the server has
/// it.
///
/// It leaves signals alone (`CURLOPT_NOSIGNAL`), so a program should ignore SIGPIPE, which some TLS libraries
/// raise on a closed connection.
class curl_transport {
public:
    // No default argument: g++ 12 miscopies a braced one inside a `co_await`.
    curl_transport() : curl_transport(curl_settings()) {}
    explicit curl_transport(curl_settings settings) : state_(std::make_shared<pool>()) {
        state_->settings = std::move(settings);
    }

    void operator()(const request& question, response& answer) const {
        const std::shared_ptr<detail::multiplexer> multi = borrow();
        detail::call only;
        only.question = &question;
        only.answer = &answer;
        multi->add(only);
        try {
            while (!multi->run(std::chrono::milliseconds(50)))
                detail::stop_if(question.cancel);
        } catch (...) {
            multi->remove(only);
            throw;
        }
        if (only.failure)
            std::rethrow_exception(only.failure);
    }

    response operator()(const request& question) const {
        response answer;
        (*this)(question, answer);
        return answer;
    }

private:
    friend detail::multiplexing<curl_transport>;

    struct pool {
        curl_settings settings;
        std::mutex mutex;
        std::vector<std::unique_ptr<detail::curl_multi>> idle;
    };

    /// A multi handle for one thread. It goes back to the pool with its connections.
    [[nodiscard]] std::shared_ptr<detail::multiplexer> borrow() const {
        std::unique_lock lock(state_->mutex);
        std::unique_ptr<detail::curl_multi> mine;
        if (state_->idle.empty()) {
            mine = std::make_unique<detail::curl_multi>(state_->settings);
        } else {
            mine = std::move(state_->idle.back());
            state_->idle.pop_back();
        }
        lock.unlock();
        return {mine.release(), [home = state_](detail::curl_multi* done) {
                    std::unique_ptr<detail::curl_multi> back(done);
                    const std::scoped_lock guard(home->mutex);
                    home->idle.push_back(std::move(back));
                }};
    }

    std::shared_ptr<pool> state_;
};

template <>
struct detail::multiplexing<curl_transport> {
    static std::shared_ptr<multiplexer> open(const curl_transport& http) { return http.borrow(); }
    static const void* identity(const curl_transport& http) { return http.state_.get(); }
};

} // namespace pagewalk
