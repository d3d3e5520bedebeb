// The verbs that keep a mirror.

#include "arguments.hpp"
#include "console.hpp"
#include "database.hpp"
#include "selection.hpp"
#include "verbs.hpp"
#include "views.hpp"

#include <pagewalk/pagewalk.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace mirror {

namespace {

arguments read(std::span<char* const> words, std::vector<std::string_view> valued,
               std::vector<std::string_view> switches) {
    valued.insert(valued.end(), {"--api", "--base-url", "--description", "--resource", "--db", "--scope",
                                 "--header", "--size", "--quota", "--concurrency"});
    switches.insert(switches.end(), {"--print", "--set-aside", "--trace"});
    arguments given(words, valued, switches);
    if (!given.rest().empty())
        throw usage_error("a word belongs to no option");
    return given;
}

void summarise(console& out, const std::string& label, const pagewalk::reconcile_report& done, bool dry_run) {
    out.summarise(done.walk, label);
    out.say(label + std::to_string(done.missing) + " missing, " + std::to_string(done.differing) +
            " differing, " + std::to_string(done.surplus) + " no longer listed, " +
            std::to_string(done.walk.removed) + " removed" + (dry_run ? " (dry run)" : ""));
    if (!done.kept_because.empty())
        out.say(label + "rows that are no longer listed stay: " + done.kept_because);
}

/// Keeps a selection's streams in one store. A child's stream lasts as long as the store holds its parent.
template <class Store>
class keeper {
public:
    /// All must outlive it.
    keeper(const selection& chosen, Store& store, views<Store>& shown, console& out,
           const pagewalk::options& settings)
        : chosen_(&chosen),
          store_(&store),
          views_(&shown),
          out_(&out),
          settings_(&settings),
          stored_([&store](const pagewalk::stream_id& stream) { return store.snapshot(stream); }) {
        if (std::ranges::any_of(chosen.lists(),
                                [&](const std::string& list) { return chosen.has_children(list); }))
            children_ = chosen.child_streams(stored_);
    }

    void forget_checkpoints() {
        for (const std::string& list : chosen_->lists()) {
            for (const target& each : chosen_->targets(list, stored_))
                store_->forget_checkpoint(each.source.stream());
        }
    }

    /// Returns the greatest status of `work(label, source)` and `work(label, parents, list_of)`, of which the
    /// second keeps a list and its children as one job. One stream's failure does not keep the others from
    /// their turn.
    template <class Work>
    int once(const Work& work) {
        int status = 0;
        for (const std::string& list : chosen_->lists()) {
            const std::string parent = chosen_->parent(list);
            if (!parent.empty()) {
                for (const target& above : chosen_->targets(parent, stored_))
                    status = std::max(status, keep_family(above, list, work));
            } else if (!chosen_->children_chosen(list)) {
                status = std::max(status, keep(chosen_->targets(list, stored_).front(), work));
            }
            if (!parent.empty() || chosen_->has_children(list))
                drop_orphans();
            if (out_->take_written()) {
                views_->note_change(list);
                views_->note_change(parent);
            }
        }
        views_->report();
        return status;
    }

    /// Until it is cancelled, or every stream has stopped.
    int poll(const pagewalk::schedule& when) {
        // A poller cannot forget a stream, so a new one takes over when a parent has gone.
        while (poll_these(when) && !settings_->cancel.cancelled()) {
        }
        return stopped_.empty() ? 0 : 1;
    }

private:
    template <class Work>
    int keep(const target& each, const Work& work) try {
        return work(each.label, each.source);
    } catch (const pagewalk::error& problem) {
        if (each.label.empty() || problem.kind() == pagewalk::error_kind::cancelled)
            throw;
        return report_failure(each, problem);
    }

    /// The job ends at its first failure. Its streams then go one by one, so that each failure is named.
    template <class Work>
    int keep_family(const target& above, const std::string& list, const Work& work) {
        const std::string label = above.label.substr(0, above.label.rfind(':')) + " and their " + list + ": ";
        try {
            return work(label, above.source, [&](const pagewalk::row& parent) {
                return chosen_->described()->source(list, parent.json());
            });
        } catch (const pagewalk::error& problem) {
            if (problem.kind() == pagewalk::error_kind::cancelled)
                throw;
            out_->say(label + "going on one list at a time, after this: " + problem.what());
        }
        int status = keep(above, work);
        const auto refused = [&](const std::string& why) {
            out_->say(why);
            status = 1;
        };
        for (const target& each : chosen_->children(above, list, stored_, refused))
            status = std::max(keep(each, work), status);
        return status;
    }

    /// Returns whether it ended because streams were dropped.
    bool poll_these(const pagewalk::schedule& when) {
        pagewalk::options settings = *settings_;
        settings.cancel = settings.cancel.child();
        pagewalk::poller polls(settings);
        std::map<pagewalk::stream_id, std::pair<std::string, target>> polled;
        const auto refused = [this](const std::string& why) { out_->say(why); };
        const auto add_new = [&] {
            for (const std::string& list : chosen_->lists()) {
                for (const target& each : chosen_->targets(list, stored_, refused)) {
                    if (polled.try_emplace(each.source.stream(), list, each).second)
                        polls.add(each.source, *store_, when);
                }
            }
        };
        bool dropped = false;
        stopped_.clear();
        add_new();
        polls.run([&](const pagewalk::poll_result& result) {
            const auto& [list, each] = polled.at(result.stream);
            listed_.clear();
            if (result.failure && report_failure(each, *result.failure) != 0 && result.stopped)
                stopped_.insert(result.stream);
            else if (result.reconciled)
                summarise(*out_, each.label, *result.reconciled, false);
            else if (!result.failure)
                out_->summarise(result.report, each.label);
            if ((result.reconciled ? result.reconciled->walk : result.report).written > 0)
                views_->note_change(list);
            views_->report_if_due();
            if (!chosen_->has_children(list))
                return;
            dropped = drop_orphans();
            if (dropped)
                settings.cancel.cancel();
            else
                add_new();
        });
        return dropped;
    }

    /// Returns the exit status. A child that is not found is no failure if its parent has been deleted.
    int report_failure(const target& each, const pagewalk::error& problem) {
        const int status = problem.details().status;
        if (each.parent && (status == 404 || status == 410) && !is_listed(*each.parent, each.parent_key)) {
            out_->say(each.label + "its parent is gone, and reconcile will remove both");
            return 0;
        }
        out_->say(each.label + problem.what());
        return 1;
    }

    /// In doubt, it is.
    bool is_listed(const pagewalk::http_source& parent, const std::string& key) try {
        if (!listed_.contains(parent.stream())) {
            std::set<std::string, std::less<>> keys;
            for (const pagewalk::row& row : pagewalk::rows(parent, *settings_))
                keys.emplace(row.key());
            listed_[parent.stream()] = std::move(keys);
        }
        return listed_[parent.stream()].contains(key);
    } catch (const pagewalk::error& problem) {
        return problem.details().status != 404; // Its own parent has gone.
    }

    /// Returns whether there were any.
    bool drop_orphans() {
        const std::set<pagewalk::stream_id> before =
            std::exchange(children_, chosen_->child_streams(stored_));
        bool any = false;
        for (const pagewalk::stream_id& stream : before) {
            if (children_.contains(stream))
                continue;
            any = true;
            try {
                store_->drop(stream);
                out_->say("dropped " + stream.to_string() + ", whose parent is gone");
            } catch (const pagewalk::error& problem) {
                if (problem.kind() != pagewalk::error_kind::conflict)
                    throw;
                children_.insert(stream); // Another worker holds it: try again after the next turn.
            }
        }
        return any;
    }

    const selection* chosen_;
    Store* store_;
    views<Store>* views_;
    console* out_;
    const pagewalk::options* settings_;
    stored_rows stored_;
    std::set<pagewalk::stream_id> children_;
    std::set<pagewalk::stream_id> stopped_;
    std::map<pagewalk::stream_id, std::set<std::string, std::less<>>>
        listed_; // The keys that each parent list has now.
};

/// Returns `work(keeper, store)`, with the store that `--db` names.
template <class Work>
int with_mirror(const arguments& given, console& out, const pagewalk::options& settings, Work work) {
    const std::string db = given.required("--db");
    const selection chosen(given, settings.cancel);
    return with_store(db, settings.cancel, [&](auto& store) {
        using enum pagewalk::sql_dialect;
        views shown(chosen, store, is_postgres(db) ? postgres : sqlite, out);
        if (!given.has("--dry-run"))
            shown.define();
        keeper streams(chosen, store, shown, out, settings);
        return work(streams, store);
    });
}

} // namespace

int sync(std::span<char* const> words, const pagewalk::cancellation& stop) {
    const arguments given =
        read(words, {"--every", "--reconcile-every"}, {"--restart", "--restart-when-expired"});
    const auto every = given.interval("--every");
    const auto reconcile_every = given.interval("--reconcile-every");
    if (reconcile_every && !every)
        throw usage_error("--reconcile-every needs --every");
    console out(given.has("--print"));
    pagewalk::options settings = options_for(given, out, stop);
    settings.restart_when_expired = given.has("--restart-when-expired");
    return with_mirror(given, out, settings, [&](auto& streams, auto& store) {
        if (given.has("--restart"))
            streams.forget_checkpoints();
        if (every)
            return streams.poll(
                {.every = *every, .reconcile_every = reconcile_every.value_or(pagewalk::duration())});
        return streams.once([&](const std::string& label, const auto&... sources) {
            out.summarise(pagewalk::sync(sources..., store, settings), label);
            return 0;
        });
    });
}

int reconcile(std::span<char* const> words, const pagewalk::cancellation& stop) {
    const arguments given = read(words, {}, {"--dry-run", "--force"});
    const pagewalk::reconcile_settings wanted{.dry_run = given.has("--dry-run"),
                                              .force = given.has("--force")};
    console out(given.has("--print"));
    const pagewalk::options settings = options_for(given, out, stop);
    return with_mirror(given, out, settings, [&](auto& streams, auto& store) {
        return streams.once([&](const std::string& label, const auto&... sources) {
            const pagewalk::reconcile_report done = pagewalk::reconcile(sources..., store, wanted, settings);
            summarise(out, label, done, wanted.dry_run);
            return done.needs_force && !wanted.dry_run ? 1 : 0;
        });
    });
}

} // namespace mirror
