#pragma once

// Reads many lists at once, and hands their pages over one list after another. Each list that waits its turn
// holds a few pages at most, and an error comes in its list's turn.

#include <pagewalk/source/any_source.hpp>
#include <pagewalk/source/detail/blocking_dispatcher.hpp>

#include <cstddef>
#include <deque>
#include <exception>
#include <memory>
#include <utility>

namespace pagewalk::detail {

template <class Row>
class list_queue {
public:
    explicit list_queue(const options& settings)
        : settings_(settings), width_(settings.concurrency), via_(settings) {
        settings_.concurrency = 1; // The width is spent on many lists, not on reading ahead in each.
        settings_.cancel = settings.cancel.child();
    }
    list_queue(const list_queue&) = delete;
    list_queue& operator=(const list_queue&) = delete;
    ~list_queue() { settings_.cancel.cancel(); }

    [[nodiscard]] bool empty() const { return lists_.empty(); }

    /// A slow list holds back those after it, so more may wait than can be in flight, unless the reader
    /// `stops_early`.
    [[nodiscard]] bool has_room(bool stops_early) const {
        return lists_.size() < (stops_early ? 1 : 2) * width_;
    }

    void add(const any_source<Row>& source) {
        lists_.emplace_back().walk = detail::open(source, {.options = settings_});
    }

    /// The next page of the first list. Returns false at that list's end, and drops it.
    bool next(batch<Row>& into) {
        list& first = lists_.front();
        for (poll_all(); (first.pages.empty() && first.walk) || via_.exhausts_budget(); poll_all())
            via_.wait();
        via_.nudge();
        if (first.pages.empty() && first.failure)
            std::rethrow_exception(first.failure);
        if (first.pages.empty()) {
            lists_.pop_front();
            return false;
        }
        into = std::move(first.pages.front());
        first.pages.pop_front();
        return true;
    }

private:
    struct list {
        std::unique_ptr<walker<Row>> walk;
        batch<Row> filling;
        std::deque<batch<Row>> pages;
        std::exception_ptr failure;
    };

    /// The first lists come first, so they get the room for requests.
    void poll_all() {
        constexpr std::size_t most_pages = 4;
        for (list& each : lists_) {
            try {
                while (each.walk && each.pages.size() < most_pages && each.walk->poll(each.filling, via_)) {
                    if (access::state(each.filling).last)
                        each.walk.reset();
                    if (!each.filling.upserts().empty())
                        each.pages.push_back(std::exchange(each.filling, {}));
                }
            } catch (...) {
                each.failure = std::current_exception();
                each.walk.reset();
            }
        }
    }

    options settings_;
    std::size_t width_;
    blocking_dispatcher via_;
    std::deque<list> lists_;
};

} // namespace pagewalk::detail
