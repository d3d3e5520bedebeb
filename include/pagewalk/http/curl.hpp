#pragma once

#include <pagewalk/http/curl_transfer.hpp>

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <curl/curl.h>

namespace pagewalk {

/// The libcurl transport: kept-alive connections, compression, verified TLS and time-outs.
/// Copies share their connections, and any thread may use them. Link with libcurl 7.85 or later.
///
/// It leaves signals alone (`CURLOPT_NOSIGNAL`), so a program should ignore SIGPIPE, which some TLS libraries
/// raise on a closed connection.
class curl_transport {
public:
    explicit curl_transport(curl_settings settings = {}) : state_(std::make_shared<pool>()) {
        state_->settings = std::move(settings);
    }

    void operator()(const request& question, response& answer) const {
        std::unique_ptr<line> mine;
        {
            const std::scoped_lock lock(state_->mutex);
            if (state_->idle.empty()) {
                mine = std::make_unique<line>(state_->settings);
            } else {
                mine = std::move(state_->idle.back());
                state_->idle.pop_back();
            }
        }
        mine->run(question, answer); // A line that fails is dropped, with its connections.
        const std::scoped_lock lock(state_->mutex);
        state_->idle.push_back(std::move(mine));
    }

    response operator()(const request& question) const {
        response answer;
        (*this)(question, answer);
        return answer;
    }

private:
    /// A transfer on a multi handle of its own, which holds its connections and lets a wait be cancelled.
    class line {
    public:
        explicit line(const curl_settings& settings) : transfer_(settings), multi_(curl_multi_init()) {}
        line(const line&) = delete;
        line& operator=(const line&) = delete;
        ~line() {
            curl_multi_remove_handle(multi_, transfer_.handle());
            curl_multi_cleanup(multi_);
        }

        void run(const request& question, response& answer) {
            constexpr int cancellation_check_ms = 50;
            transfer_.start(question, answer);
            check(curl_multi_add_handle(multi_, transfer_.handle()));
            int running = 0;
            for (check(curl_multi_perform(multi_, &running)); running != 0;
                 check(curl_multi_perform(multi_, &running))) {
                detail::stop_if(question.cancel);
                check(curl_multi_poll(multi_, nullptr, 0, cancellation_check_ms, nullptr));
            }
            const CURLMsg* done = curl_multi_info_read(multi_, &running);
            const CURLcode result = done != nullptr ? done->data.result : CURLE_RECV_ERROR;
            check(curl_multi_remove_handle(multi_, transfer_.handle()));
            transfer_.finish(result);
        }

    private:
        static void check(CURLMcode result) {
            if (result != CURLM_OK)
                detail::fail(error_kind::transport, {"libcurl: ", curl_multi_strerror(result)});
        }

        curl_transfer transfer_;
        CURLM* multi_;
    };

    struct pool {
        curl_settings settings;
        std::mutex mutex;
        std::vector<std::unique_ptr<line>> idle;
    };

    std::shared_ptr<pool> state_;
};

} // namespace pagewalk
