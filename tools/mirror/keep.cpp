// The verbs that keep a mirror.

#include "arguments.hpp"
#include "console.hpp"
#include "database.hpp"
#include "selection.hpp"
#include "summary.hpp"
#include "verbs.hpp"
#include "views.hpp"

#include <pagewalk/pagewalk.hpp>

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <sys/resource.h>

namespace mirror {

namespace {

arguments read(std::span<char* const> words, std::vector<std::string_view> valued,
               std::vector<std::string_view> switches) {
    valued.insert(valued.end(),
                  {"--api", "--base-url", "--description", "--resource", "--db", "--scope", "--header",
                   "--set", "--size", "--quota", "--concurrency", "--summary", "--removable-share"});
    switches.insert(switches.end(), {"--print", "--set-aside", "--trace"});
    arguments given(words, valued, switches);
    if (!given.rest().empty())
        throw usage_error("a word belongs to no option");
    return given;
}

/// Each request in flight takes a socket and may take two files for its name lookup, and each stream that is
/// under way takes a file for its lease.
std::size_t width_that_fits(std::size_t wanted, std::size_t levels, console& out) {
    constexpr rlim_t spare = 32;
    const rlim_t each = 3 + levels;
    rlimit files{};
    if (::getrlimit(RLIMIT_NOFILE, &files) != 0)
        return wanted;
    const rlimit raised{std::clamp<rlim_t>(spare + (each * wanted), files.rlim_cur, files.rlim_max),
                        files.rlim_max};
    if (::setrlimit(RLIMIT_NOFILE, &raised) == 0)
        files = raised;
    const std::size_t width = std::clamp<rlim_t>((std::max(files.rlim_cur, spare) - spare) / each, 1, wanted);
    if (width < wanted)
        out.say("the limit of " + std::to_string(files.rlim_cur) + " open files allows " +
                std::to_string(width) + " requests in flight");
    return width;
}

/// Keeps a selection's lists in one store, and tells of each run.
template <class Store>
class keeper {
public:
    /// All must outlive it.
    keeper(const selection& chosen, Store& store, views<Store>& shown, summary& told, console& out)
        : chosen_(&chosen), store_(&store), views_(&shown), summary_(&told), out_(&out) {}

    void forget_checkpoints() {
        const std::set<std::string> lists(chosen_->lists.begin(), chosen_->lists.end());
        std::set<pagewalk::stream_id> seen;
        for (std::vector<pagewalk::stream_id> left = chosen_->roots; !left.empty();) {
            const pagewalk::stream_id stream = left.back();
            left.pop_back();
            store_->forget_checkpoint(stream);
            for (const pagewalk::stream_link& each : store_->links_under(stream)) {
                if (lists.contains(each.list) && seen.insert(each.stream).second)
                    left.push_back(each.stream);
            }
        }
    }

    /// Without `wanted` it syncs. Returns the exit status.
    int once(const std::optional<pagewalk::reconcile_settings>& wanted, const pagewalk::options& settings) {
        pagewalk::tree_report done;
        int status = 0;
        try {
            done = wanted ? pagewalk::reconcile(chosen_->tree, *store_, *wanted, settings)
                          : pagewalk::sync(chosen_->tree, *store_, settings);
            status = wanted && done.needs_force && !wanted->dry_run ? 1 : 0;
        } catch (const pagewalk::tree_error& problem) {
            done = problem.report();
            status = problem.kind() == pagewalk::error_kind::bad_setting && done.lists.size() == 1 ? 2 : 1;
        }
        tell(done.lists, wanted.has_value());
        views_->report();
        return status;
    }

    /// Until it is cancelled, or a list has stopped for good and every other has had a turn.
    int poll(const pagewalk::schedule& when, pagewalk::options settings, bool keeps_going) {
        settings.cancel = settings.cancel.child();
        pagewalk::poller polls(settings);
        polls.add(chosen_->tree, *store_, when);
        std::set<pagewalk::stream_id> had_turn;
        bool has_stopped = false;
        polls.run([&](const pagewalk::poll_result& result) {
            if (result.failure && result.lists.empty())
                out_->say(result.failure->what());
            tell(result.lists, result.kind == pagewalk::poll_kind::reconcile);
            views_->report_if_due();
            for (const pagewalk::list_report& each : result.lists) {
                if (each.stopped)
                    out_->say(each.name + " has stopped for good: only a person can mend this");
                has_stopped = has_stopped || each.stopped;
            }
            has_stopped = has_stopped || result.stopped;
            // A turn that another worker takes is not heard of, so a second turn of any ends the round too.
            const bool is_round =
                !had_turn.insert(result.stream).second || had_turn.size() == chosen_->roots.size();
            if (has_stopped && is_round && !keeps_going)
                settings.cancel.cancel();
        });
        return has_stopped ? 1 : 0;
    }

private:
    void tell(const std::vector<pagewalk::list_report>& lists, bool reconciled) {
        summary_->tell(lists, reconciled);
        for (const pagewalk::list_report& each : lists) {
            if (each.walk.written > 0)
                views_->note_change(each.name);
        }
    }

    const selection* chosen_;
    Store* store_;
    views<Store>* views_;
    summary* summary_;
    console* out_;
};

/// Returns `work(keeper, options)`, with the store that `--db` names.
template <class Work>
int with_mirror(const arguments& given, const pagewalk::cancellation& stop, Work work) {
    console out(given.has("--print"));
    pagewalk::options settings = options_for(given, out, stop);
    settings.restart_when_expired = given.has("--restart-when-expired");
    const std::string db = given.required("--db");
    const selection chosen(given, stop);
    summary told(given, chosen, out);
    settings.concurrency = width_that_fits(settings.concurrency, chosen.levels, out);
    return with_store(db, stop, [&](auto& store) {
        using enum pagewalk::sql_dialect;
        views shown(chosen, store, is_postgres(db) ? postgres : sqlite, out);
        if (!given.has("--dry-run"))
            shown.define();
        keeper streams(chosen, store, shown, told, out);
        return work(streams, settings);
    });
}

pagewalk::reconcile_settings reconciling(const arguments& given) {
    pagewalk::reconcile_settings wanted{.dry_run = given.has("--dry-run"), .force = given.has("--force")};
    wanted.removable_share = given.share("--removable-share").value_or(wanted.removable_share);
    return wanted;
}

} // namespace

int sync(std::span<char* const> words, const pagewalk::cancellation& stop) {
    const arguments given = read(words, {"--every", "--reconcile-every"},
                                 {"--restart", "--restart-when-expired", "--keep-going"});
    const auto every = given.interval("--every");
    const auto reconcile_every = given.interval("--reconcile-every");
    const pagewalk::reconcile_settings wanted = reconciling(given);
    if (!every && (reconcile_every || given.has("--keep-going")))
        throw usage_error(reconcile_every ? "--reconcile-every needs --every" : "--keep-going needs --every");
    if (given.has("--removable-share") && !reconcile_every)
        throw usage_error("--removable-share needs --reconcile-every");
    return with_mirror(given, stop, [&](auto& streams, const pagewalk::options& settings) {
        if (given.has("--restart"))
            streams.forget_checkpoints();
        if (!every)
            return streams.once(std::nullopt, settings);
        return streams.poll({.every = *every,
                             .reconcile_every = reconcile_every.value_or(pagewalk::duration()),
                             .reconcile = wanted},
                            settings, given.has("--keep-going"));
    });
}

int reconcile(std::span<char* const> words, const pagewalk::cancellation& stop) {
    const arguments given = read(words, {}, {"--dry-run", "--force"});
    const pagewalk::reconcile_settings wanted = reconciling(given);
    return with_mirror(given, stop, [&](auto& streams, const pagewalk::options& settings) {
        return streams.once(wanted, settings);
    });
}

} // namespace mirror
