#pragma once

#include <pagewalk/testing/server.hpp>

#include <support/environment.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iostream>
#include <iterator>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace simulation {

using namespace std::chrono_literals;

/// Draws a run's settings from its seed, and notes them for the failure message.
class dice {
public:
    explicit dice(std::uint64_t seed) : source_(~seed), notes_("seed " + std::to_string(seed) + ":") {}

    std::uint64_t between(std::string_view name, std::uint64_t lowest, std::uint64_t highest) {
        const std::uint64_t drawn = lowest + source_.below(highest - lowest + 1);
        notes_ += pagewalk::detail::cat({" ", name, "=", drawn});
        return drawn;
    }

    bool one_in(std::string_view name, std::uint64_t count) {
        const bool hit = source_.below(count) == 0;
        notes_ += hit ? pagewalk::detail::cat({" ", name}) : "";
        return hit;
    }

    std::uint64_t among(std::string_view name, std::initializer_list<std::uint64_t> choices) {
        const std::uint64_t drawn = std::data(choices)[source_.below(choices.size())];
        notes_ += pagewalk::detail::cat({" ", name, "=", drawn});
        return drawn;
    }

    [[nodiscard]] const std::string& notes() const { return notes_; }

private:
    pagewalk::testing::virtual_clock source_;
    std::string notes_;
};

/// A server with writers at work. They pause at random, and now and then strike in a burst.
class world {
public:
    world(dice& roll, const pagewalk::testing::server_settings& settings)
        : server(completed(roll, settings)) {
        if (roll.one_in("old_tie", 3))
            server.table().fill(roll.between("tied", 2, 25), server.clock().now() - 48h);
        round_ = {.edits = roll.between("edits", 0, 3),
                  .inserts = roll.among("inserts", {0, 0, 1, 2}),
                  .deletes = settings.vendor == pagewalk::testing::vendor::afflux
                                 ? 0
                                 : roll.among("deletes", {0, 0, 1, 2}),
                  .slowest_commit = std::chrono::seconds(roll.among("commit_s", {0, 0, 3, 90}))};
        pause_ = roll.among("pause", {1, 2, 4, 8});
        bursts_ = roll.one_in("bursts", 3);
        future_dates = roll.one_in("future_dates", 4);
        if (roll.one_in("faults", 2))
            server.set({}, {.gateway = 0.03, .cut_body = 0.02, .lost_reply = 0.02, .crash = 0.01});
        server.before_request([this](const pagewalk::request& question) {
            if (server.requests() > 20'000)
                throw std::runtime_error("the walks do not end");
            write();
            auto answer = serve ? std::optional(serve(question)) : std::nullopt;
            if (traced_)
                std::cout << question.url << ' ' << (answer ? answer->body : "") << '\n';
            return answer;
        });
    }
    world(const world&) = delete;
    world& operator=(const world&) = delete;
    ~world() = default;

    /// Time passes between two runs, and the writers go on.
    void rest() {
        writes_left_ = 60;
        for (std::uint64_t i = server.clock().below(4); i > 0; --i) {
            server.clock().advance(std::chrono::seconds(server.clock().below(200)));
            server.table().commit_due();
            write();
        }
    }

    /// Ends all writes and faults, and lets every row's date pass.
    void settle() {
        writes_left_ = 0;
        server.set({}, {});
        server.clock().advance(2h);
        server.table().commit_due();
    }

    pagewalk::testing::server server;
    /// Answers in the vendor's place.
    std::function<pagewalk::response(const pagewalk::request&)> serve;
    bool future_dates = false;

private:
    static pagewalk::testing::server_settings completed(dice& roll, pagewalk::testing::server_settings made) {
        made.rows = roll.between("rows", 0, 40);
        made.tick = std::chrono::milliseconds(roll.among("tick_ms", {1, 1000, 10'000}));
        made.latency = std::chrono::milliseconds(roll.among("latency_ms", {20, 200, 4000, 40'000}));
        return made;
    }

    void write() {
        const auto& random = server.clock();
        auto& table = server.table();
        if (writes_left_ == 0 || random.below(pause_) != 0)
            return;
        --writes_left_;
        table.work(round_);
        if (bursts_ && random.below(8) == 0)
            table.work({.edits = random.below(12),
                        .inserts = random.below(12),
                        .deletes = round_.deletes * random.below(8)});
        if (future_dates && table.size() > 0 && random.below(6) == 0)
            date_ahead(table.by_change()[random.below(table.size())]);
    }

    void date_ahead(std::uint64_t id) {
        server.table().edit(id, {},
                            server.clock().now() + std::chrono::minutes(1 + server.clock().below(60)));
    }

    pagewalk::testing::writers round_;
    std::uint64_t pause_ = 1;
    std::uint64_t writes_left_ = 60; // Writers that never tired could outrun any reader.
    bool bursts_ = false;
    bool traced_ = check::from_environment("PAGEWALK_SEEDS", 0) == 1;
};

} // namespace simulation
