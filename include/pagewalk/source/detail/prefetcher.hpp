#pragma once

#include <pagewalk/source/any_source.hpp>

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>

namespace pagewalk::detail {

/// Runs another walk on a thread, a bounded number of pages ahead. Pages, events and the error travel
/// through one queue, so the reader meets them in the order that it would without the thread.
template <class Row>
class prefetcher final : public walker<Row> {
public:
    prefetcher(const source_parts<Row>& source, std::shared_ptr<const walk_plan> plan, walk_request wanted,
               std::size_t depth)
        : reader_(wanted.options), stop_(wanted.options.cancel.child()), free_(depth) {
        wanted.options.cancel = stop_;
        if (wanted.options.observer) {
            wanted.options.observer = [this](const event& what) {
                post({.heard = kept_event{what.kind, what.report, std::string(what.text),
                                          std::string(what.json), what.delay}});
            };
        }
        inner_ = source.open(std::move(plan), std::move(wanted));
        worker_ = std::thread([this] { work(); });
    }
    prefetcher(const prefetcher&) = delete;
    prefetcher& operator=(const prefetcher&) = delete;

    ~prefetcher() override {
        stop_.cancel();
        {
            const std::scoped_lock lock(mutex_);
            closed_ = true;
        }
        changed_.notify_all();
        worker_.join();
    }

    void next(batch<Row>& into) override {
        if (reader_.cancel.cancelled())
            throw error(
                {.kind = error_kind::cancelled, .cause = "cancelled", .report = access::state(into).report});
        for (;;) {
            std::unique_lock lock(mutex_);
            changed_.wait(lock, [this] { return !ready_.empty(); });
            item front = std::move(ready_.front());
            ready_.pop_front();
            if (front.page) {
                free_.push_back(std::exchange(into, std::move(*front.page)));
                changed_.notify_all();
                return;
            }
            lock.unlock();
            if (!front.heard)
                std::rethrow_exception(front.failure);
            reader_.observer({front.heard->kind, front.heard->counts, front.heard->text, front.heard->json,
                              front.heard->delay});
        }
    }

    bool poll(batch<Row>& into, dispatcher& /*via*/) override {
        next(into);
        return true;
    }

private:
    struct kept_event {
        event_kind kind;
        report counts;
        std::string text;
        std::string json;
        duration delay;
    };

    struct item {
        std::optional<batch<Row>> page{};
        std::optional<kept_event> heard{};
        std::exception_ptr failure{};
    };

    void post(item made) {
        const std::scoped_lock lock(mutex_);
        ready_.push_back(std::move(made));
        changed_.notify_all();
    }

    void work() {
        item failed;
        try {
            for (bool last = false; !last;) {
                std::unique_lock lock(mutex_);
                changed_.wait(lock, [this] { return closed_ || !free_.empty(); });
                if (closed_)
                    return;
                batch<Row> page = std::move(free_.front());
                free_.pop_front();
                lock.unlock();
                inner_->next(page);
                last = access::state(page).last;
                post({.page = std::move(page)});
            }
            return;
        } catch (...) {
            failed.failure = std::current_exception();
        }
        post(std::move(failed));
    }

    options reader_;
    cancellation stop_;
    std::unique_ptr<walker<Row>> inner_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::list<batch<Row>> free_; // The buffers go round, and their number bounds the queue.
    std::list<item> ready_;
    bool closed_ = false;
    std::thread worker_;
};

template <class Row>
void add_prefetch(source_parts<Row>& source, std::size_t depth) {
    source.open = [inner = source, depth](std::shared_ptr<const walk_plan> plan, walk_request wanted) {
        return std::make_unique<prefetcher<Row>>(inner, std::move(plan), std::move(wanted),
                                                 depth > 0 ? depth : 1);
    };
}

} // namespace pagewalk::detail
