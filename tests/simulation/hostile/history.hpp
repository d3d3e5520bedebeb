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
    std::uint64_t proven = 0;
    std::uint64_t unproven = 0;
    std::uint64_t failed = 0;
    std::uint64_t never_settled = 0; ///< Histories whose last run, on a quiet list, ended in an error.
    std::uint64_t removed = 0;
    std::uint64_t excused = 0;                    ///< Histories that needed any excuse...
    std::map<std::string, std::uint64_t> reasons; ///< ...by the first.
};

struct broken_promise : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// One server, its writers and one reader, held against the oracle. A walk that is not flagged lost nothing,
/// no run ends on a checkpoint that passes an unread row, no live row is removed, and every walk ends. Once
/// the writers have stopped, the mirror has every row or the run fails, and it fails only with reason.
class history {
public:
    /// `choose` decides in which order requests are served.
    history(const habits& given, choices& choose, tally& counts, std::uint64_t seed)
        : bent(given),
          clock(seed, std::chrono::sys_days(std::chrono::year(2031) / 3 / 4) + 9h + 137ms),
          rows(bent, clock),
          choose_(&choose),
          tally_(&counts),
          server_luck_(seed) {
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
    bool has_widened = false; ///< The credential has been replaced by one that sees more.
    struct {
        std::uint64_t request = 0; ///< Its number in the history, from 1.
        int status = 0;
    } whim;               ///< A refusal that has no reason.
    bool may_fail = true; ///< Otherwise any error is a fault, while the writers go on too.
    std::size_t remember = pagewalk::options().remember;

    /// Call it once the table is filled.
    void open() {
        server_.emplace(bent, rows, clock, server_luck_.stream(1));
        sign_in("first token");
    }

    void sign_in(const std::string& token) {
        sources_ =
            describe([this](const pagewalk::request& question) { return serve(question); }, bent, token);
    }

    /// Reads the whole list through `rows`. After each `pause` rows it stops, and resumes from the position.
    void list(std::uint64_t pause) {
        mirror_.clear();
        server_->excused.is_resumed = pause < rows.rows.size();
        walk([&] {
            pagewalk::options settings = options();
            settings.concurrency = 1;
            // A position holds only so many rows, so a page that never stays the same must be read in one go.
            for (std::uint64_t stops = 1;; pause *= ++stops % 100 == 0 ? 4U : 1U) {
                const auto walked = pagewalk::rows(sources_->listing, settings);
                std::uint64_t left = pause;
                for (auto row = walked.begin(); left > 0 && row != walked.end(); ++row, --left)
                    hand(*row);
                if (left > 0)
                    return walked.report();
                settings.from = pagewalk::position::parse(walked.position().to_string());
            }
        });
    }

    /// Reads the changes since the checkpoint, in a process that dies after so many batches.
    pagewalk::report sync(std::uint64_t lifetime = UINT64_MAX) {
        const pagewalk::report done = walk([&] {
            pagewalk::http_walk machine(sources_->changes, saved_, options());
            drive(machine, [&] {
                for (const pagewalk::row& row : machine.batch().upserts())
                    hand(row);
                if (const auto& next = machine.batch().checkpoint()) {
                    saved_ = pagewalk::checkpoint::parse(next->to_string());
                    note(next->to_string().substr(0, 200));
                }
                return --lifetime > 0;
            });
            return machine.report();
        });
        const instant mark =
            saved_ && !saved_->mark().empty() ? stamp_in(bent, saved_->mark()) : instant::min();
        // Until a run under a new credential has ended, the checkpoint may still be that of the old.
        for (const item& row : rows.rows) {
            if (row.stamp < mark && !holds(row) &&
                (!has_widened || done.completeness != pagewalk::completeness::unfinished))
                fault(row, cat({"the checkpoint ", saved_->mark(), " passes row ", row.id}));
        }
        return done;
    }

    /// Ends the writes, lets every change show, and syncs until one run is free of doubt, or three running
    /// have ended alike, in doubt or in an error.
    void settle() {
        stop_writers();
        for (int run = 0, alike = 0; run < 30 && alike < 3; ++run) {
            const bool had_failed = !last_error_.empty();
            if (sync().completeness > pagewalk::completeness::unproven)
                break;
            alike = run > 0 && had_failed == last_error_.empty() ? 1 : alike + 1;
            clock.advance(cache_time + 1min);
        }
        if (!has_settled())
            return;
        for (const item& row : rows.rows) {
            if (!holds(row))
                fault(row, cat({"the settled mirror lacks row ", row.id}));
        }
    }

    /// Loads a store and reconciles it while the writers go on, and then again without them.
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
                    fault(row, cat({"the live row ", row.id, " was removed"}));
            }
        };
        pagewalk::reconcile_report found;
        const auto compare = [&] {
            began = clock.now();
            pagewalk::http_reconcile job(sources_->changes, store, {.force = true}, settings);
            drive(job, [] { return true; });
            found = job.report();
            note(found.kept_because);
            return found.walk;
        };
        attempt([&] {
            pagewalk::http_sync load(sources_->changes, store, settings);
            drive(load, [] { return true; });
            return compare();
        });
        stop_writers();
        attempt(compare);
        for (int run = 1; run < 3 && found.walk.completeness == pagewalk::completeness::unproven; ++run) {
            clock.advance(cache_time + 1min);
            attempt(compare);
        }
        if (!has_settled())
            return;
        std::size_t live = 0;
        for (const item& row : rows.rows) {
            const auto held = store.find(sources_->changes.stream(), std::to_string(row.id));
            live += held ? 1U : 0U;
            if (!rows.hidden(row) &&
                (!held || held->find(cat({R"("rev":)", row.revision, ","})) == std::string::npos))
                fault(row, cat({"the reconciled mirror lacks row ", row.id}));
        }
        // Where an edit can move a row behind the reader, or the listing is in doubt, rows stay and it says
        // so.
        const bool may_stay = (bent.sorting != sorting::by_id &&
                               (bent.sorting != sorting::oldest_first || bent.is(stamping::none))) ||
                              found.walk.completeness == pagewalk::completeness::unproven ||
                              bent.is(replicas::cached) || bent.is(ties::unstable) || bent.declares_cap();
        if (store.size(sources_->changes.stream()) != live && (found.kept_because.empty() || !may_stay))
            throw broken_promise(cat({"the reconciled mirror has rows that are gone: ", found.kept_because}));
    }

private:
    void note(const std::string& line) const {
        if (trace && !line.empty())
            trace(line);
    }

    void stop_writers() {
        write = nullptr;
        clock.advance(70min); // Longer than any cache lasts, or any `Date` is behind.
    }

    /// Whether the last run ended without an error. On a quiet list, one needs a server that is not as
    /// described, or whose end looks just like a cap.
    bool has_settled() {
        if (last_error_.empty())
            return true;
        const bool counts_wrongly = bent.is(signal::stale_total) || bent.is(signal::estimated_total);
        const bool hides = !bent.is(hiding::none);
        const bool ends_oddly =
            (bent.is(past_end::status_400) || bent.is(past_end::first_page) ||
             bent.is(past_end::last_page)) &&
            ((!bent.is(signal::total) && !bent.is(signal::flag) && bent.by_position()) || hides);
        const bool has_reason =
            !bent.is(capping::none) || counts_wrongly || ends_oddly || bent.is(ties::unstable) ||
            bent.is(filtering::until_in_days) || bent.plans_at_random ||
            (hides && bent.paging == paging::last_key) || // An empty page has no key to go on from.
            (bent.is(hiding::whole_page) && !bent.is(signal::none) && !bent.is(signal::flag));
        // Hidden rows can leave a round number of others, just as a cap does, or make a false end that a
        // narrower query shows up.
        const bool looks_cut =
            hides && (last_error_.starts_with("two walks running") || bent.is(signal::visible_total));
        if (!has_reason && !looks_cut && !looks_like_another_list())
            throw broken_promise(cat({"a quiet list fails: ", last_error_}));
        ++tally_->never_settled;
        return false;
    }

    /// Once every row has a higher number, nothing tells the list from that of another account.
    [[nodiscard]] bool looks_like_another_list() const {
        const auto has_changed = [this](const item& row) {
            return row.written > opened_ || rows.hidden(row);
        };
        return bent.counts && last_error_.starts_with("the credential has changed") &&
               std::all_of(rows.rows.begin(), rows.rows.end(), has_changed);
    }

    /// Where no two pages overlap, a row can be lost at an edge. An error that names it is right.
    [[nodiscard]] bool names_lost_row(instant began) const {
        const auto is_named = [&](const item& row) {
            return row.written < began &&
                   last_error_.starts_with(cat({"the list ended without the row \"", row.id, "\""}));
        };
        return bent.fixes_size() && std::any_of(rows.rows.begin(), rows.rows.end(), is_named);
    }

    response serve(const pagewalk::request& question) {
        if (++requests_ > 8000)
            throw broken_promise("the walk does not end");
        clock.advance(latency);
        if (write)
            write();
        response answer =
            write && --whim.request == 0 ? response{.status = whim.status} : (*server_)(question);
        if (trace)
            trace(cat({pagewalk::detail::percent_decoded(question.url.substr(19)), " -> ", answer.status, " ",
                       answer.body}));
        return answer;
    }

    [[nodiscard]] pagewalk::options options() const {
        pagewalk::options made{
            .remember = remember, .max_idle_pages = 1000, .runtime = clock.runtime(), .concurrency = width};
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
        const instant began = clock.now();
        ++tally_->walks;
        requests_ = 0;
        last_error_.clear();
        try {
            pagewalk::report done = work();
            tally_->proven += done.completeness == pagewalk::completeness::proven ? 1U : 0U;
            tally_->unproven += done.completeness == pagewalk::completeness::unproven ? 1U : 0U;
            note(to_string(done));
            return done;
        } catch (const pagewalk::error& problem) {
            ++tally_->failed;
            note(last_error_ = problem.what());
            if (!may_fail && !looks_like_another_list() && !names_lost_row(began))
                throw broken_promise(cat({"an honest list fails: ", last_error_}));
            return {};
        }
    }

    template <class Work>
    pagewalk::report walk(Work work) {
        const instant began = clock.now();
        const pagewalk::report done = attempt(work);
        // A change is owed once every replica, cache and index has it.
        pagewalk::duration lag =
            bent.is(replicas::cached) ? cache_time : replica_lag * (bent.is(replicas::lagging) ? 1 : 0);
        lag += index_lag * (bent.is(stamping::stale_index) ? 1 : 0);
        for (const item& row : rows.rows) {
            // A walk that has not caught up owes only what the server dates before it.
            const instant owed = began - (!done.caught_up && bent.is(dating::behind) ? 60min : 0min);
            if (done.completeness > pagewalk::completeness::unproven && row.written + lag < owed &&
                !holds(row))
                fault(row, cat({"a walk that is ", to_string(done.completeness), " lacks row ", row.id}));
        }
        return done;
    }

    void hand(const pagewalk::row& row) {
        std::uint64_t& held = mirror_[row.get<std::uint64_t>("/id")];
        const auto revision = row.get<std::uint64_t>("/rev");
        // Reads that tie in version have no order, and a replica's may truly be older.
        if (revision < held && bent.is(replicas::none) && bent.is(stamping::exact) &&
            bent.is(filtering::instants) && remember >= rows.rows.size())
            throw broken_promise(cat({"an earlier read of row ", row.key(), " replaced a later one"}));
        held = revision;
    }

    [[nodiscard]] bool holds(const item& row) const {
        const auto held = mirror_.find(row.id);
        return rows.hidden(row) || rows.forbidden(row) ||
               (held != mirror_.end() && held->second == row.revision);
    }

    void fault(const item& row, const std::string& what) {
        const std::string_view why = server_->excused.of(row.id);
        if (why.empty())
            throw broken_promise(what);
        excuse(why);
    }

    void excuse(std::string_view why) {
        if (!std::exchange(excused_, true)) {
            ++tally_->excused;
            ++tally_->reasons[std::string(why)];
        }
    }

    choices* choose_;
    tally* tally_;
    choices server_luck_;
    instant opened_ = clock.now();
    std::optional<server> server_;
    std::optional<sources> sources_;
    std::map<std::uint64_t, std::uint64_t> mirror_; // Revisions by id.
    std::optional<pagewalk::checkpoint> saved_;
    std::string last_error_;
    std::uint64_t requests_ = 0;
    bool excused_ = false;
};

} // namespace hostile
