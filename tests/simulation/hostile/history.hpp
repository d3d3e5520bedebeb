#pragma once

#include "client.hpp"
#include "server.hpp"

#include <pagewalk/sync/http_sync.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace hostile {

/// How the walks of many histories ended. It shows that the oracle was not simply excused.
struct tally {
    std::uint64_t histories = 0;
    std::uint64_t walks = 0;
    std::uint64_t unproven = 0;
    std::uint64_t failed = 0;
    std::uint64_t removed = 0;
    std::map<std::string, std::uint64_t> excused; ///< Faults that no walk can detect, by their cause.
    std::map<std::string, std::uint64_t> quiet_errors;
};

struct broken_promise : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// One server, its writers and one reader, held against the oracle: a walk that is not flagged lost nothing,
/// no checkpoint passes an unread row, no live row is removed, and every walk ends.
class history {
public:
    history(const habits& given, choices& choose, tally& counts, std::uint64_t seed)
        : bent(given),
          clock(seed, std::chrono::sys_days(std::chrono::year(2031) / 3 / 4) + 9h + 137ms),
          rows(bent, clock),
          choose_(&choose),
          tally_(&counts) {
        ++counts.histories;
    }
    history(const history&) = delete;
    history& operator=(const history&) = delete;
    ~history() = default;

    habits bent;
    pagewalk::testing::virtual_clock clock;
    table rows;
    std::function<void()> write; ///< Called before each request is served.
    std::function<void(const std::string&)> trace;
    pagewalk::duration latency = 100ms;
    std::size_t width = 1;

    /// Call it once the table is filled.
    void open(bool with_until) {
        server_.emplace(bent, rows, clock);
        sources_ =
            describe([this](const pagewalk::request& question) { return serve(question); }, bent, with_until);
    }

    /// Reads the whole list through `rows`. After each `pause` rows it stops, and resumes from the position.
    void list(std::uint64_t pause) {
        mirror_.clear();
        walk([&] {
            pagewalk::options settings = options();
            settings.concurrency = 1;
            for (;;) {
                const auto walked = pagewalk::rows(sources_->listing, settings);
                std::uint64_t left = pause;
                for (auto row = walked.begin(); left > 0 && row != walked.end(); ++row, --left)
                    hand(*row);
                if (left > 0)
                    return walked.report();
                resumed_ = true;
                settings.from = pagewalk::position::parse(walked.position().to_string());
            }
        });
    }

    /// Reads the changes since the checkpoint, in a process that dies after so many batches.
    void sync(std::uint64_t lifetime = UINT64_MAX) {
        passed_.reset();
        const auto report = walk([&] {
            pagewalk::http_walk machine(sources_->changes, saved_, options());
            drive(machine, [&] {
                for (const pagewalk::row& row : machine.batch().upserts())
                    hand(row);
                if (const auto& next = machine.batch().checkpoint())
                    save(*next);
                return --lifetime > 0;
            });
            return machine.report();
        });
        if (passed_ && report.completeness == pagewalk::completeness::unproven &&
            report.reason.find("held back") == std::string::npos)
            excuse("the checkpoint came with a report that says unproven");
        else if (passed_)
            fault(*passed_);
    }

    /// Loads a store, and then reconciles it while the writers go on.
    void reconcile() {
        pagewalk::memory_store store;
        pagewalk::options settings = options();
        instant began;
        settings.observer = [&](const pagewalk::event& what) {
            if (what.kind != pagewalk::event_kind::removed)
                return;
            ++tally_->removed;
            for (const item& row : rows.rows) {
                if (std::to_string(row.id) != what.text)
                    continue;
                if (bent.is(replicas::lagging) && bent.sorting >= sorting::oldest_first && row.revision > 1 &&
                    row.written > began + replica_lag)
                    excuse("it moved during each listing, and the replicas disagreed");
                else
                    fault(cat({"the live row ", row.id, " was removed"}));
            }
        };
        attempt([&] {
            pagewalk::http_sync load(sources_->changes, store, settings);
            drive(load, [] { return true; });
            began = clock.now();
            pagewalk::http_reconcile again(sources_->changes, store, {.force = true}, settings);
            drive(again, [] { return true; });
            return again.report().walk;
        });
    }

    /// Ends the writes, and lets every change show.
    void settle() {
        write = nullptr;
        clock.advance(20min);
    }

private:
    response serve(const pagewalk::request& question) {
        if (++requests_ > 5000)
            throw broken_promise("the walk does not end");
        clock.advance(latency);
        if (write)
            write();
        response answer = (*server_)(question);
        if (trace)
            trace(cat({pagewalk::detail::percent_decoded(question.url.substr(19)), " -> ", answer.status, " ",
                       answer.body}));
        return answer;
    }

    [[nodiscard]] pagewalk::options options() const {
        pagewalk::options made{.runtime = clock.runtime(), .concurrency = width};
        if (bent.is(dating::missing))
            made.runtime.now = [time = clock] { return time.now() + 1h; };
        return made;
    }

    /// The server reads the requests in any order, and the replies arrive in any order.
    template <class Machine, class Apply>
    void drive(Machine& machine, Apply apply) {
        struct open_request {
            std::uint64_t ticket;
            pagewalk::request question;
            std::optional<response> answer{};
        };
        std::vector<open_request> open;
        for (pagewalk::need wanted = machine.next(); wanted != pagewalk::need::nothing;
             wanted = machine.next()) {
            if (wanted == pagewalk::need::batch && !apply())
                return;
            if (wanted == pagewalk::need::wait)
                clock.advance(machine.delay());
            if (wanted == pagewalk::need::request)
                open.push_back({machine.ticket(), machine.request()});
            for (bool waits = wanted == pagewalk::need::reply ||
                              (wanted == pagewalk::need::request && width == 1);
                 waits;) {
                const auto next = open.begin() + static_cast<std::ptrdiff_t>(
                                                     open.size() > 1 ? choose_->below(open.size()) : 0);
                if (!next->answer) {
                    next->answer = serve(next->question);
                    continue;
                }
                machine.receive(next->ticket, *next->answer);
                open.erase(next);
                waits = false;
            }
        }
    }

    template <class Work>
    pagewalk::report attempt(Work work) {
        ++tally_->walks;
        requests_ = 0;
        try {
            pagewalk::report done = work();
            tally_->unproven += done.completeness == pagewalk::completeness::unproven ? 1U : 0U;
            if (trace)
                trace(to_string(done));
            return done;
        } catch (const pagewalk::error& problem) {
            ++tally_->failed;
            if (trace)
                trace(problem.what());
            if (rows.writes == 0 && bent.is(capping::none))
                ++tally_->quiet_errors[cat({bent.to_string(), ": ", problem.details().cause.substr(0, 50),
                                            " #", tally_->histories})];
            return {};
        }
    }

    template <class Work>
    pagewalk::report walk(Work work) {
        const instant began = clock.now();
        const pagewalk::report done = attempt(work);
        // A change is owed once every replica and index has it.
        const pagewalk::duration lag =
            bent.is(stamping::stale_index) ? index_lag : replica_lag * (bent.is(replicas::lagging) ? 1 : 0);
        for (const item& row : rows.rows) {
            // A walk that has not caught up owes only what the server dates before it.
            const instant owed = began - (!done.caught_up && bent.is(dating::behind) ? 60min : 0min);
            if (done.completeness > pagewalk::completeness::unproven && row.written + lag < owed &&
                !holds(row))
                fault(cat({"a walk that is ", to_string(done.completeness), " lacks row ", row.id}));
        }
        return done;
    }

    void hand(const pagewalk::row& row) {
        std::uint64_t& held = mirror_[row.get<std::uint64_t>("/id")];
        const auto revision = row.get<std::uint64_t>("/rev");
        // Reads that tie in version have no order, and a replica's may truly be older.
        if (revision < held && bent.is(replicas::none) && bent.is(stamping::exact) &&
            bent.is(filtering::instants))
            throw broken_promise(cat({"an earlier read of row ", row.key(), " replaced a later one"}));
        held = revision;
    }

    [[nodiscard]] bool holds(const item& row) const {
        const auto held = mirror_.find(row.id);
        return rows.hidden(row) || (held != mirror_.end() && held->second == row.revision);
    }

    void save(const pagewalk::checkpoint& next) {
        saved_ = pagewalk::checkpoint::parse(next.to_string());
        if (trace)
            trace(next.to_string());
        const instant mark = pagewalk::parse_instant(next.mark());
        for (const item& row : rows.rows) {
            if (row.stamp < mark && !holds(row) && !passed_)
                passed_ = cat({"the checkpoint ", next.mark(), " passes row ", row.id});
        }
    }

    void fault(const std::string& what) {
        const bool counted = bent.is(signal::total) && bent.is(hiding::none) && rows.writes == 0 && !resumed_;
        if (!server_->undetectable.empty())
            excuse(server_->undetectable);
        else if (bent.is(ties::unstable) && bent.by_position() && !counted)
            excuse("ties change their order, and no exact total of a quiet list counts them");
        else if (!excused_)
            throw broken_promise(what);
    }

    /// The row stays lost, so the rest of the history proves nothing.
    void excuse(std::string_view why) {
        if (!std::exchange(excused_, true))
            ++tally_->excused[std::string(why)];
    }

    choices* choose_;
    tally* tally_;
    std::optional<server> server_;
    std::optional<sources> sources_;
    std::map<std::uint64_t, std::uint64_t> mirror_; // Revisions by id.
    std::optional<pagewalk::checkpoint> saved_;
    std::optional<std::string> passed_;
    std::uint64_t requests_ = 0;
    bool resumed_ = false; // A position keeps the count of rows, but not which they were.
    bool excused_ = false;
};

} // namespace hostile
