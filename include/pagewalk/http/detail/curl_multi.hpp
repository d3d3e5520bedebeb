#pragma once

// A libcurl multi handle with its connections, and the transfers that run on it. One thread at a time uses
// it.

#include <pagewalk/core/detail/call.hpp>
#include <pagewalk/http/curl_transfer.hpp>

#include <algorithm>
#include <chrono>
#include <exception>
#include <list>
#include <utility>

#include <curl/curl.h>

namespace pagewalk::detail {

class curl_multi final : public multiplexer {
public:
    explicit curl_multi(curl_settings settings) : settings_(std::move(settings)), multi_(curl_multi_init()) {
        if (multi_ == nullptr)
            fail(error_kind::transport, {"libcurl could not start"});
    }
    curl_multi(const curl_multi&) = delete;
    curl_multi& operator=(const curl_multi&) = delete;
    ~curl_multi() override {
        for (slot& each : slots_)
            curl_multi_remove_handle(multi_, each.transfer.handle());
        curl_multi_cleanup(multi_);
    }

    void add(call& started) override {
        auto idle = find(nullptr);
        if (idle == slots_.end()) {
            idle = slots_.emplace(idle, settings_);
            // By default the cache follows the number of transfers, and closes connections between bursts.
            curl_multi_setopt(multi_, CURLMOPT_MAXCONNECTS, static_cast<long>(slots_.size() * 4));
        }
        idle->transfer.start(*started.question, *started.answer);
        // Only TLS tells at once whether a connection can carry them all.
        curl_easy_setopt(idle->transfer.handle(), CURLOPT_PIPEWAIT,
                         started.question->url.starts_with("https:") && started.question->replayable ? 1L
                                                                                                     : 0L);
        check(curl_multi_add_handle(multi_, idle->transfer.handle()));
        idle->running = &started;
    }

    void remove(call& unfinished) noexcept override {
        if (const auto found = find(&unfinished); found != slots_.end()) {
            curl_multi_remove_handle(multi_, found->transfer.handle());
            found->running = nullptr;
        }
    }

    bool run(duration most) override {
        if (const bool any = advance(); any || most == duration::zero())
            return any;
        const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(most).count();
        check(curl_multi_poll(multi_, nullptr, 0, static_cast<int>(milliseconds), nullptr));
        return advance();
    }

private:
    struct slot {
        explicit slot(const curl_settings& settings) : transfer(settings) {}
        curl_transfer transfer;
        call* running = nullptr;
    };

    static void check(CURLMcode result) {
        if (result != CURLM_OK)
            fail(error_kind::transport, {"libcurl: ", curl_multi_strerror(result)});
    }

    std::list<slot>::iterator find(const call* wanted) {
        return std::find_if(slots_.begin(), slots_.end(),
                            [wanted](const slot& each) { return each.running == wanted; });
    }

    bool advance() {
        int count = 0;
        check(curl_multi_perform(multi_, &count));
        bool any = false;
        while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
            const CURLcode result = message->data.result;
            slot& ended = *std::find_if(slots_.begin(), slots_.end(), [message](const slot& each) {
                return each.transfer.handle() == message->easy_handle;
            });
            check(curl_multi_remove_handle(multi_, ended.transfer.handle()));
            call& made = *std::exchange(ended.running, nullptr);
            try {
                ended.transfer.finish(result);
            } catch (...) {
                made.failure = std::current_exception();
            }
            made.done = any = true;
        }
        return any;
    }

    curl_settings settings_;
    CURLM* multi_;
    std::list<slot> slots_;
};

} // namespace pagewalk::detail
