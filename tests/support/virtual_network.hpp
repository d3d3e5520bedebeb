#pragma once

#include <pagewalk/source/http_walk.hpp>
#include <pagewalk/testing/virtual_clock.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace check {

/// An event loop on virtual time for `http_walk`, `http_sync` and `http_reconcile`. A request takes 70 to 130
/// ms and is served half way, so replies overtake one another.
class virtual_network {
public:
    virtual_network(pagewalk::testing::virtual_clock clock,
                    std::function<pagewalk::response(const pagewalk::request&)> server)
        : clock_(std::move(clock)), server_(std::move(server)) {}

    /// For each request, how many were in flight once it was sent.
    std::vector<std::size_t> widths;

    [[nodiscard]] std::size_t widest() const { return *std::max_element(widths.begin(), widths.end()); }
    [[nodiscard]] pagewalk::options options(std::size_t concurrency) const {
        return {.runtime = clock_.runtime(), .concurrency = concurrency};
    }

    /// Returns at the machine's end, or when it has a batch.
    template <class Machine>
    pagewalk::need run(Machine& machine) {
        for (;;) {
            const pagewalk::need wanted = machine.next();
            if (wanted == pagewalk::need::nothing)
                drop_all();
            if (wanted == pagewalk::need::nothing || wanted == pagewalk::need::batch)
                return wanted;
            if (wanted == pagewalk::need::wait)
                clock_.advance(machine.delay());
            else if (wanted == pagewalk::need::request && machine.ticket() != newest_)
                send(machine.ticket(), machine.request());
            else if (auto landed = pass(machine.delay()))
                machine.receive(landed->ticket, *landed->answer);
        }
    }

    /// Call it before another machine is run, if the last did not end.
    void drop_all() {
        events_.clear();
        newest_ = 0;
    }

private:
    struct flight {
        std::uint64_t ticket;
        pagewalk::request question;
        pagewalk::duration one_way;
        std::optional<pagewalk::response> answer{};
    };

    void send(std::uint64_t ticket, const pagewalk::request& question) {
        const pagewalk::duration one_way(35'000 + clock_.below(30'000));
        events_.emplace(clock_.now() + one_way, flight{newest_ = ticket, question, one_way});
        widths.push_back(events_.size());
    }

    /// Lets time pass until a reply lands, but no more than `most`.
    std::optional<flight> pass(pagewalk::duration most) {
        const pagewalk::instant end = clock_.now() + most;
        while (!events_.empty() && events_.begin()->first <= end) {
            clock_.advance(std::max(events_.begin()->first - clock_.now(), pagewalk::duration()));
            flight due = std::move(events_.extract(events_.begin()).mapped());
            if (due.answer)
                return due;
            due.answer = server_(due.question);
            const pagewalk::instant arrival = clock_.now() + due.one_way;
            events_.emplace(arrival, std::move(due));
        }
        clock_.advance(end - clock_.now());
        return std::nullopt;
    }

    pagewalk::testing::virtual_clock clock_;
    std::function<pagewalk::response(const pagewalk::request&)> server_;
    std::multimap<pagewalk::instant, flight> events_;
    std::uint64_t newest_ = 0;
};

} // namespace check
