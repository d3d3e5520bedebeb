#pragma once

#include <pagewalk/store/detail/struct_rows.hpp>
#include <pagewalk/testing/detail/described_list.hpp>
#include <pagewalk/testing/detail/gate.hpp>
#include <pagewalk/testing/detail/outbox.hpp>
#include <pagewalk/testing/dialects.hpp>
#include <pagewalk/testing/table.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace pagewalk::detail {

template <class T>
concept json_or_struct = std::convertible_to<T, std::string_view> || json_struct<std::remove_cvref_t<T>>;

/// Finds a row's JSON or struct by its key, as a store's `snapshot` does.
template <class T>
concept mirror_table = requires(const T& mirror, const std::string& key) {
    { mirror.find(key)->second } -> json_or_struct;
    mirror.find(key) == mirror.end();
};

/// Whether `held` is the row that has this key and JSON, as far as a struct's members show.
template <class Held>
bool holds_row(const Held& held, std::string_view key, const std::string& json) {
    if constexpr (json_struct<Held>) {
        const mapping_state<Held>& members = detail::members_of<Held>();
        return members.write(held, {}) ==
               members.write(*detail::stored_struct(key, json, detail::mapping_of<Held>()), {});
    } else {
        return std::string_view(held) == json;
    }
}

} // namespace pagewalk::detail

namespace pagewalk::testing {

/// Stands for the death of the process. It is no `pagewalk::error`, so nothing retries it.
struct crash : std::exception {
    [[nodiscard]] const char* what() const noexcept override { return "simulated crash"; }
};

/// The chance of each mishap, for each request.
struct faults {
    double gateway = 0;    ///< A 502 with an HTML body.
    double cut_body = 0;   ///< A 2xx whose body ends early.
    double lost_reply = 0; ///< The request takes effect, and the connection drops.
    double crash = 0;      ///< `crash` is thrown; also the chance at each `maybe_crash`.
};

struct server_settings {
    testing::vendor vendor = testing::vendor::locco;
    std::size_t rows = 0; ///< Old rows to begin with.
    testing::writers writers{};
    testing::faults faults{};
    std::uint64_t seed = 1;
    duration latency = std::chrono::milliseconds(200); ///< Half before a request is served, half after.
    duration tick = std::chrono::milliseconds(1);      ///< The timestamps' resolution.
    std::uint64_t max_page_size = 0;                   ///< The vendor's own by default.
    std::string token{};                               ///< Any is accepted by default.
    std::vector<quota_window> quota{};
    bool sliding_quota = true;                     ///< Otherwise its windows are aligned to the clock.
    bool sorts_by_creation = false;                ///< eArhiva's guide allows either order for `by=updated`.
    duration processing = std::chrono::seconds(5); ///< Until a sent document has its `ujp`.
    std::size_t document_megabytes = 2;
};

/// A stand-in for an API, as an in-process transport on virtual time. It serves one table under any base
/// URL and resource name, in a vendor's way or as the list given to `serve` describes. The same seed gives
/// the same run. Requests may come from any thread; use the other members from a hook, or while none is under
/// way.
class server {
public:
    explicit server(server_settings settings = {})
        : settings_(std::move(settings)),
          clock_(settings_.seed),
          table_(clock_, settings_.tick),
          gate_(settings_.quota, settings_.sliding_quota),
          outbox_(clock_, settings_.processing, settings_.document_megabytes) {
        table_.fill(settings_.rows);
    }

    response operator()(const request& question) {
        const std::scoped_lock lock(mutex_);
        ++requests_;
        maybe_crash();
        clock_.advance(settings_.latency / 2);
        table_.commit_due();
        // A feed that must come to an empty page would never end under writers who never rest.
        if (!described_ || !described_->ends_on_empty_page() || happens(0.5))
            table_.work(settings_.writers);
        auto scripted = hook_ ? hook_(question) : std::nullopt;
        response answer = scripted ? std::move(*scripted) : answer_to(question);
        answer.headers.set("Date", date());
        clock_.advance(settings_.latency / 2);
        if (happens(settings_.faults.lost_reply))
            throw error(
                {.kind = error_kind::transport, .cause = "the connection was dropped", .transient = true});
        if (answer.status / 100 == 2 && !answer.body.empty() && happens(settings_.faults.cut_body))
            answer.body.resize(clock_.below(answer.body.size()));
        return answer;
    }

    /// From now on it answers as `list` expects: its endpoint, cursor, version and policy say how. `fields`
    /// gives a row's other members as a JSON object. Where that has a number at the key, keys are numbers.
    /// Throws `error_kind::bad_setting` for a `decoder`, or a cursor of your own.
    void serve(const http_source& list, std::function<std::string(const record&)> fields = {}) {
        described_ = std::make_unique<const detail::described_list>(list, std::move(fields));
    }

    /// Calls `run`, which is one run of your sync, so many times, through crashes and transient
    /// errors. Between two runs the writers work for an hour, so that no margin brings back what a sink has
    /// dropped. Then it settles, and calls it once more. Returns how many runs were cut short.
    template <std::invocable Run>
    unsigned exercise(Run run, unsigned times = 30) {
        unsigned cut_short = 0;
        for (unsigned i = 0; i < times; ++i, work_for_an_hour()) {
            try {
                static_cast<void>(run());
            } catch (const crash&) {
                ++cut_short;
            } catch (const error& problem) {
                if (!problem.details().transient && problem.kind() != error_kind::transport)
                    throw;
                ++cut_short;
            }
        }
        settle();
        static_cast<void>(run());
        return cut_short;
    }

    /// Called before each request is served. It may change the table, and may answer in the server's place.
    void before_request(std::function<std::optional<response>(const request&)> hook) {
        hook_ = std::move(hook);
    }

    /// Call it inside your sink, wherever the process could die.
    void maybe_crash() const {
        if (happens(settings_.faults.crash))
            throw crash();
    }

    /// Stops the writers, faults and hook, and lets ten minutes pass, so that one more sync must get
    /// everything.
    void settle() {
        set({}, {});
        hook_ = nullptr;
        clock_.advance(std::chrono::minutes(10));
        table_.commit_due();
    }

    void set(const writers& at_work, const faults& mishaps) {
        settings_.writers = at_work;
        settings_.faults = mishaps;
    }

    /// Takes a document out of eArhiva's `onlyNotImported` queue.
    void take(std::string_view key) { taken_.emplace(key); }

    /// How many of the server's rows the mirror lacks, or holds in another state. Throws
    /// `error_kind::bad_setting` for structs in which no edit would show.
    template <pagewalk::detail::mirror_table Mirror>
    [[nodiscard]] std::size_t lost(const Mirror& mirror) const {
        std::size_t count = 0;
        std::size_t edited = 0;
        std::size_t unseen = 0;
        for (const std::uint64_t id : table_.by_change()) {
            const record& row = table_.at(id);
            const auto found = mirror.find(key(row));
            const auto holds = [&](const record& state) {
                return found != mirror.end() && detail::holds_row(found->second, key(row), json(state));
            };
            if (!holds(row)) {
                ++count;
            } else if (row.revision > 0) {
                ++edited;
                unseen += holds({row.id, row.created, row.created}) ? 1U : 0U;
            }
        }
        if (count == 0 && edited > 0 && unseen == edited) {
            detail::fail(
                error_kind::bad_setting,
                {"no edit shows in this struct, so a lost one would not be noticed; give it a member "
                 "that `fields` makes of the record's `revision`"});
        }
        return count;
    }

    /// How many rows the mirror still holds that the server has removed.
    template <pagewalk::detail::mirror_table Mirror>
    [[nodiscard]] std::size_t surplus(const Mirror& mirror) const {
        std::size_t count = 0;
        for (const auto& [id, row] : table_.removed())
            count += mirror.find(key(row)) == mirror.end() ? 0U : 1U;
        return count;
    }

    /// The row's key and JSON, as a walk gives them.
    [[nodiscard]] std::string key(const record& row) const {
        return described_ ? described_->key(row) : row.key();
    }
    [[nodiscard]] std::string json(const record& row) const {
        return described_ ? described_->json(row) : detail::record_json(settings_.vendor, row);
    }
    [[nodiscard]] testing::table& table() { return table_; }
    [[nodiscard]] const virtual_clock& clock() const { return clock_; }
    /// `options` that run on this server's clock.
    [[nodiscard]] pagewalk::options options() const { return {.runtime = clock_.runtime()}; }
    [[nodiscard]] std::uint64_t requests() const { return requests_; }
    [[nodiscard]] std::uint64_t throttled() const { return throttled_; }
    [[nodiscard]] std::size_t documents_sent() const { return outbox_.size(); }

private:
    [[nodiscard]] bool happens(double chance) const { return chance > 0 && clock_.random() < chance; }

    void work_for_an_hour() {
        writers each = settings_.writers;
        each.deletes = std::min(each.deletes, each.inserts); // An empty table would show no loss.
        for (int round = 0; round < 10; ++round, clock_.advance(std::chrono::minutes(6))) {
            table_.commit_due();
            table_.work(each);
        }
    }

    [[nodiscard]] std::string date() const {
        const auto day = std::chrono::floor<std::chrono::days>(clock_.now().whole_seconds());
        const std::string iso = clock_.now().to_string();
        const std::size_t month = static_cast<unsigned>(std::chrono::year_month_day(day).month()) - 1;
        const std::size_t weekday = std::chrono::weekday(day).c_encoding();
        return detail::cat({std::string_view("SunMonTueWedThuFriSat").substr(3 * weekday, 3), ", ",
                            iso.substr(8, 2), " ",
                            std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").substr(3 * month, 3),
                            " ", iso.substr(0, 4), " ", iso.substr(11, 8), " GMT"});
    }

    response answer_to(const request& question) {
        if (happens(settings_.faults.gateway))
            return {.status = 502, .body = "<html>Bad Gateway</html>"};
        if (!settings_.token.empty() && question.headers.find("Authorization") != "Bearer " + settings_.token)
            return detail::error_reply(401, "UNAUTHORIZED", "bad or missing key");
        headers limits;
        const duration wait = gate_.admit(clock_.now(), limits);
        response answer = wait == duration::zero() ? route(question) : refuse(wait);
        for (const name_value& line : limits)
            answer.headers.add(line.name, line.value);
        return answer;
    }

    response refuse(duration wait) {
        ++throttled_;
        response answer = detail::error_reply(
            429, settings_.vendor == vendor::earhiva ? "EARH-1006" : "RATE_LIMIT_EXCEEDED",
            "too many requests");
        answer.headers.add("Retry-After",
                           detail::cat({std::chrono::ceil<std::chrono::seconds>(wait).count()}));
        return answer;
    }

    response route(const request& question) {
        if (described_) {
            return described_->answer(
                question, {table_, clock_.now(), settings_.writers.slowest_commit, settings_.max_page_size});
        }
        const std::string_view path = detail::url_parts(question.url).path;
        const std::string_view last = path.substr(path.rfind('/') + 1);
        if (question.method == "POST")
            return outbox_.post(question);
        if (last.starts_with("sent-"))
            return outbox_.get(last);
        if (const auto id = record::id_of(last)) {
            const record* row = table_.find(*id);
            return row != nullptr ? response{.body = json(*row)}
                                  : detail::error_reply(404, "NOT_FOUND", "no such row");
        }
        const std::uint64_t usual = settings_.vendor == vendor::earhiva ? 500 : 100;
        const detail::simulated_list list(table_, question, clock_.now(),
                                          settings_.max_page_size > 0 ? settings_.max_page_size : usual);
        try {
            if (settings_.vendor == vendor::earhiva)
                return list.earhiva(settings_.sorts_by_creation, [this](std::uint64_t id) {
                    return taken_.contains(table_.at(id).key());
                });
            return settings_.vendor == vendor::locco ? list.locco() : list.afflux();
        } catch (const error& problem) {
            return detail::error_reply(400, "VALIDATION_FAILED", problem.what());
        }
    }

    server_settings settings_;
    virtual_clock clock_;
    testing::table table_;
    detail::simulated_gate gate_;
    detail::simulated_outbox outbox_;
    std::unique_ptr<const detail::described_list> described_;
    std::function<std::optional<response>(const request&)> hook_;
    std::set<std::string, std::less<>> taken_;
    std::uint64_t requests_ = 0;
    std::uint64_t throttled_ = 0;
    std::recursive_mutex mutex_;
};

} // namespace pagewalk::testing
