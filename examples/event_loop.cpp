// 100 streams on one thread: `http_walk` does no I/O, so curl's multi interface can drive them all.

#include "support/loopback.hpp"

#include <pagewalk/apis/locco.hpp>
#include <pagewalk/http/curl_transfer.hpp>
#include <pagewalk/source/http_walk.hpp>
#include <pagewalk/store/memory.hpp>
#include <pagewalk/testing/server.hpp>

#include <chrono>
#include <iostream>
#include <list>
#include <map>
#include <optional>

namespace {

using std::chrono::steady_clock;

struct tenant {
    tenant(const pagewalk::http_source& source, pagewalk::memory_store<>& mirror)
        : stream(source.stream()), saved(mirror.load(stream)), walk(source, saved) {}

    pagewalk::stream_id stream;
    std::optional<pagewalk::checkpoint> saved;
    pagewalk::http_walk walk;
    pagewalk::curl_transfer transfer;
    pagewalk::response answer;
};

class event_loop {
public:
    explicit event_loop(pagewalk::memory_store<>& mirror) : mirror_(&mirror) {}

    void add(const pagewalk::http_source& source) {
        asleep_.emplace(steady_clock::now(), &tenants_.emplace_back(source, *mirror_));
    }

    void run() {
        while (!asleep_.empty() || !sending_.empty()) {
            while (!asleep_.empty() && asleep_.begin()->first <= steady_clock::now())
                advance(*asleep_.extract(asleep_.begin()).mapped());
            int count = 0;
            curl_multi_poll(multi_.get(), nullptr, 0, 10, nullptr);
            curl_multi_perform(multi_.get(), &count);
            while (const CURLMsg* done = curl_multi_info_read(multi_.get(), &count))
                complete_request(*sending_.extract(done->easy_handle).mapped(), done->data.result);
        }
    }

private:
    /// Runs one walk until it has to wait for the network or the clock.
    void advance(tenant& one) {
        pagewalk::need wanted = one.walk.next();
        for (; wanted == pagewalk::need::batch; wanted = one.walk.next()) {
            mirror_->commit(one.walk.batch(), one.saved);
            if (one.walk.batch().checkpoint())
                one.saved = one.walk.batch().checkpoint();
        }
        if (wanted == pagewalk::need::wait) {
            asleep_.emplace(steady_clock::now() + one.walk.delay(), &one);
        } else if (wanted == pagewalk::need::request) {
            one.transfer.start(one.walk.request(), one.answer);
            curl_multi_add_handle(multi_.get(), one.transfer.handle());
            sending_[one.transfer.handle()] = &one;
        }
    }

    /// Feeds a finished transfer back to its walk.
    void complete_request(tenant& one, CURLcode result) {
        curl_multi_remove_handle(multi_.get(), one.transfer.handle());
        try {
            one.transfer.finish(result);
        } catch (const pagewalk::error& problem) {
            one.walk.fail(problem);
            advance(one);
            return;
        }
        one.walk.receive(one.answer);
        advance(one);
    }

    pagewalk::memory_store<>* mirror_;
    std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
    std::list<tenant> tenants_;
    std::map<CURL*, tenant*> sending_;
    std::multimap<steady_clock::time_point, tenant*> asleep_;
};

} // namespace

int main() {
    constexpr int companies = 100;
    std::map<std::string, pagewalk::testing::server> vendor;
    for (std::uint64_t i = 0; i < companies; ++i)
        vendor.try_emplace(std::to_string(i), pagewalk::testing::server_settings{
                                                  .rows = 250, .faults = {.gateway = 0.02}, .seed = i});
    const support::loopback http(
        [&vendor](const pagewalk::request& question) {
            return vendor.at(question.headers.find("X-Company-Id").value_or(""))(question);
        },
        {.threads = companies});

    pagewalk::memory_store mirror;
    std::map<std::string, pagewalk::stream_id> streams;
    event_loop loop(mirror);
    for (const auto& [company, unused] : vendor) {
        const auto source =
            pagewalk::apis::locco({}, {.company_id = company, .base_url = http.url()}).changes("employees");
        streams[company] = source.stream();
        loop.add(source);
    }
    loop.run();

    std::size_t lost = 0;
    for (const auto& [company, server] : vendor)
        lost += server.lost(mirror.snapshot(streams[company]));
    std::cout << companies << " streams mirrored on one thread; " << lost << " rows lost\n";
    return lost == 0 ? 0 : 1;
}
