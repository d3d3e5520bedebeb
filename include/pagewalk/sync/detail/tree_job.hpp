#pragma once

// A sync or reconcile of a tree of lists. Each stream has a lease and a checkpoint of its own, and all share
// one bound on requests in flight. One that fails does not stop the others.

#include <pagewalk/sync/detail/list_tally.hpp>
#include <pagewalk/sync/detail/mirror_job.hpp>
#include <pagewalk/sync/detail/tree_adoption.hpp>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <exception>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk::detail {

/// The places of a list at the top and of one of its branches.
using tree_roots = std::span<const std::pair<std::size_t, std::size_t>>;

template <class Row>
class tree_job final : public job {
public:
    /// `plan`, `target` and `via` must outlive it. Without `wanted` it is a sync.
    tree_job(const tree_plan<Row>& plan, tree_roots roots, tree_target<Row>& target, blocking_dispatcher& via,
             const std::optional<reconcile_settings>& wanted, const options& settings)
        : plan_(&plan),
          target_(&target),
          via_(&via),
          wanted_(wanted),
          settings_(settings),
          changes_links_(target.holds_parents() && !(wanted && wanted->dry_run)),
          owners_(changes_links_ ? &target : nullptr),
          adoption_(plan, target, owners_) {
        if (settings.concurrency == 0)
            detail::fail(error_kind::bad_setting, {"`options::concurrency` must be at least 1"});
        settings_.cancel = settings.cancel.child();
        owners_.before_erase = [this](const stream_id& stream) { call_off(stream); };
        owners_.after_erase = [this](const stream_link& link, std::uint64_t rows) {
            const auto place = plan_->places.find(link.list);
            const bool is_run = place != plan_->places.end() && tallies_.contains(place->second);
            (is_run ? tallies_[place->second] : tallies_.rbegin()->second).sum.walk.removed += rows;
        };
        const call_scope scope(settings_.cancel);
        for (const auto& [place, number] : roots) {
            const branch<Row>& root = plan.lists[place].branches[number];
            const stream_id& stream = root.source.plan->stream;
            detail::require_name(stream);
            open_tallies(place);
            if (changes_links_)
                adoption_.adopt_root(place, root);
            if (!owners_.take_root(stream))
                continue;
            ++tallies_[place].sum.streams;
            levels_.front().waiting.push_back(
                {place, {.stream = stream}, &stream, root.source, nullptr, wanted, true});
        }
    }
    tree_job(const tree_job&) = delete;
    tree_job& operator=(const tree_job&) = delete;
    ~tree_job() override { settings_.cancel.cancel(); }

    job_state poll(dispatcher& via) override {
        const call_scope scope(settings_.cancel);
        try {
            return step(via);
        } catch (error& caught) {
            for (level& each : levels_) {
                for (under_way& stream : each.running)
                    stream.work.run().try_flush();
            }
            detail::attach_report(caught, result().walk);
            throw;
        }
    }

    [[nodiscard]] reconcile_report result() const override {
        reconcile_report sum = report();
        for (const level& each : levels_) {
            for (const under_way& stream : each.running)
                sum += stream.work.result();
        }
        return sum;
    }

    /// Of the streams that have ended.
    [[nodiscard]] tree_report report() const {
        tree_report made{list_tally().sum};
        for (const auto& [place, tally] : tallies_)
            made += made.lists.emplace_back(tally.result());
        return made;
    }

private:
    /// A stream that is to have its turn.
    struct task {
        std::size_t list;
        stream_link link;
        const stream_id* root;
        source_parts<Row> source;
        std::shared_ptr<const ancestor<Row>> above;
        std::optional<reconcile_settings> wanted;
        bool is_granted = false;
        bool is_renamed = false;
    };

    struct under_way {
        under_way(task&& given, std::unique_ptr<erased_store<Row>> store, const options& settings)
            : what(std::move(given)),
              work(what.source, std::move(store), what.wanted, settings),
              began(settings.runtime.now()),
              began_steady(detail::steady_now(settings.runtime)) {}

        task what;
        mirror_job<Row> work;
        instant began;
        instant began_steady;
        std::set<std::string> listed; // The keys of its rows, if they are parents.
        bool gave_parents = false;    // In its last step, so it has no request in flight.
    };

    /// The streams at one depth.
    struct level {
        std::deque<task> waiting;
        std::list<under_way> running;
        std::list<task> contested;
        std::list<std::pair<task, reconcile_report>> shrunk; // By more than the removable share.
    };

    void open_tallies(std::size_t place) {
        const tree_list<Row>& list = plan_->lists[place];
        if (!list.wanted || tallies_.contains(place))
            return;
        tallies_[place].sum.name = list.name;
        tallies_[place].sum.parent = list.parent ? plan_->lists[*list.parent].name : "";
        while (levels_.size() < list.depth + 2)
            levels_.emplace_back();
        for (const std::size_t child : list.children)
            open_tallies(child);
    }

    level& level_of(const task& which) { return levels_[plan_->lists[which.list].depth]; }

    job_state step(dispatcher& via) {
        detail::stop_if(settings_.cancel);
        const std::size_t width = settings_.concurrency;
        bool moved = false;
        bool is_busy = false;
        for (std::size_t depth = 0; depth + 1 < levels_.size(); ++depth) {
            level& here = levels_[depth];
            while (!here.waiting.empty() && here.running.size() < width)
                start_next(here, here.running.end());
            is_busy = is_busy || !here.running.empty();
            for (auto each = here.running.begin(); each != here.running.end();) {
                // Parents are read only as fast as their lists are, which bounds the queue.
                const bool rests = each->gave_parents && levels_[depth + 1].waiting.size() > 2 * width;
                const job_state state = rests ? job_state::waiting : advance(*each, via);
                moved = moved || state != job_state::waiting;
                if (state != job_state::done) {
                    ++each;
                    continue;
                }
                // The next request leaves before the other replies are stored, or all would wait for all.
                if (++ended_ % (1 + (width / 32)) == 0)
                    via_->nudge();
                each = start_next(here, here.running.erase(each));
            }
        }
        if (is_busy)
            return moved ? job_state::working : job_state::waiting;
        for (level& each : levels_) {
            if (settle_contests(each) || force_shrunk(each))
                return job_state::working;
        }
        return job_state::done;
    }

    using place_in_turn = typename std::list<under_way>::iterator;

    /// Starts the first waiting stream that is granted, if any, in front of `before`. Returns the next to
    /// poll.
    place_in_turn start_next(level& here, place_in_turn before) {
        while (!here.waiting.empty()) {
            task what = std::move(here.waiting.front());
            here.waiting.pop_front();
            if (what.is_granted || ask_for(what, false))
                return start(std::move(what), before);
        }
        return before;
    }

    place_in_turn start(task&& what, place_in_turn before) {
        const tree_list<Row>& list = plan_->lists[what.list];
        const bool gives_parents =
            std::any_of(list.children.begin(), list.children.end(),
                        [this](std::size_t child) { return plan_->lists[child].wanted; });
        options settings = settings_;
        if (list.parent || gives_parents) // The width is spent on many lists, not on reading ahead in each.
            settings.concurrency = 1;
        const auto place =
            levels_[list.depth].running.emplace(before, std::move(what), target_->open(), settings);
        under_way& made = *place;
        if (gives_parents)
            made.work.run().on_page = [this, &made](const batch<Row>& page) { enlist(made, page); };
        if (list.children.empty())
            return place;
        made.work.run().before_removal = [this, &made](std::span<const std::string> keys) {
            made.work.run().flush();
            for (const std::string& key : keys)
                remove_parent(made.what, key);
        };
        return place;
    }

    job_state advance(under_way& stream, dispatcher& via) {
        try {
            stream.gave_parents = false;
            job_state state = stream.work.poll(via);
            // Its first steps send nothing, and a round of all streams for each would cost their number.
            for (int more = 3; more > 0 && state == job_state::working && !stream.gave_parents; --more)
                state = stream.work.poll(via) == job_state::done ? job_state::done : job_state::working;
            if (state == job_state::done)
                take_result(stream);
            return state;
        } catch (const error& problem) {
            const char* outcome = take_failure(stream.what, problem);
            add_counts(stream);
            if (outcome != nullptr)
                note_run(stream, outcome, problem.what());
            return job_state::done;
        }
    }

    /// Of a stream that has not come to its end.
    void add_counts(const under_way& stream) {
        pagewalk::report& sum = tallies_[stream.what.list].sum.walk;
        sum = detail::on_top_of(stream.work.result().walk, sum);
    }

    void take_result(under_way& stream) {
        const stream_id& name = stream.what.link.stream;
        if (!plan_->lists[stream.what.list].children.empty())
            owners_.sweep(name, stream.listed);
        list_tally& tally = tallies_[stream.what.list];
        reconcile_report found = stream.work.result();
        found.walk.absent = std::min<std::uint64_t>(found.walk.absent, 1);
        note_run(stream, found.walk.absent > 0 ? "absent" : "done", found.walk.reason);
        if (stream.what.is_renamed && found.walk.absent == 0)
            owners_.note_reconciled(stream.what.link);
        unreachable_ = 0;
        ++tally.found;
        tally.held += stream.work.held_before();
        tally.surplus += found.surplus;
        if (!found.kept_because.empty() && tally.sum.streams > 1)
            found.kept_because += detail::cat({" (", name.to_string(), ")"});
        if (found.needs_force && !detail::has_bounds(*stream.work.listing().plan))
            level_of(stream.what).shrunk.emplace_back(stream.what, std::move(found));
        else
            tally.sum += found;
    }

    /// Call it in the handler that caught `problem`. Returns the outcome, unless the stream is another
    /// worker's.
    const char* take_failure(const task& what, const error& problem) {
        const error_details& fault = problem.details();
        // What is the matter with the store or the whole server would be met by every stream that is left.
        unreachable_ += fault.kind == error_kind::transport || fault.kind == error_kind::throttled ? 1U : 0U;
        if (fault.kind == error_kind::cancelled || (fault.kind == error_kind::store && fault.transient) ||
            unreachable_ > most_unreachable + settings_.concurrency)
            throw;
        list_tally& tally = tallies_[what.list];
        const bool is_child = what.link.parent != stream_id{};
        stream_failure failure{what.link.stream, what.link.parent_key, problem, std::current_exception()};
        if (is_child && fault.status == 404) {
            ++tally.sum.walk.vanished;
            tally.not_found.emplace(what.link.stream, std::move(failure));
            return "absent";
        }
        const bool is_held = detail::found_busy(&fault);
        if (!is_held || !is_child || settings_.lease_wait > duration::zero())
            tally.sum.failures.push_back(std::move(failure));
        if (is_held)
            return nullptr;
        return detail::lasts(fault.kind) ? "stopped" : "failed";
    }

    void note_run(const under_way& stream, const char* outcome, const std::string& problem) {
        if (!wanted_ || !wanted_->dry_run)
            target_->note_run(stream.what.link.stream,
                              {stream.began, detail::steady_now(settings_.runtime) - stream.began_steady,
                               outcome, problem});
    }

    void enlist(under_way& stream, const batch<Row>& page) {
        const tree_list<Row>& list = plan_->lists[stream.what.list];
        if (stream.work.feed().plan->keyless)
            detail::fail(error_kind::bad_setting, {"a parent needs a `key`, by which its lists follow it"});
        stream.gave_parents = true;
        for (const Row& parent : detail::all_rows(page)) {
            const std::string key = detail::parent_key(parent);
            if (!key.empty() && !stream.listed.insert(key).second)
                continue;
            std::shared_ptr<const ancestor<Row>> kept;
            for (const std::size_t place : list.children) {
                const tree_list<Row>& below = plan_->lists[place];
                if (!below.wanted)
                    continue;
                if (!kept && !below.children.empty())
                    kept = std::make_shared<const ancestor<Row>>(list.name, parent, stream.what.above);
                for (const branch<Row>& each : below.branches) {
                    task made{place,
                              {stream.what.link.stream, key,
                               below.name.empty() ? adoption_.unnamed : below.name, each.variables},
                              stream.what.root,
                              {},
                              kept,
                              wanted_};
                    try {
                        made.source = each.under(
                            access::make<lineage<Row>>(list.name, parent, stream.what.above.get()));
                    } catch (const error& problem) {
                        take_failure(made, problem);
                        continue;
                    }
                    made.link.stream = made.source.plan->stream;
                    level_of(made).waiting.push_back(std::move(made));
                }
            }
        }
    }

    /// Returns whether the stream is to have its turn now.
    bool ask_for(task& made, bool all_listed) {
        try {
            detail::require_name(made.link.stream);
            const claim answer = owners_.take(made.link, *made.root, all_listed);
            made.is_renamed = answer == claim::renamed;
            if (made.is_renamed)
                made.wanted = reconcile_settings{.removable_share = 1};
            if (answer == claim::contested)
                level_of(made).contested.push_back(made);
            made.is_granted = answer == claim::granted || answer == claim::renamed;
        } catch (const error& problem) {
            take_failure(made, problem);
        }
        tallies_[made.list].sum.streams += made.is_granted ? 1U : 0U;
        return made.is_granted;
    }

    /// Call it once every parent above has been listed. Returns whether there were any.
    bool settle_contests(level& here) {
        const bool any = !here.contested.empty();
        for (task& each : std::exchange(here.contested, {})) {
            if (ask_for(each, true))
                here.waiting.push_back(std::move(each));
        }
        return any;
    }

    /// A short stream may well lose most of its rows, so the share that needs `force` is that of all streams
    /// of its list together. Returns whether any is to be reconciled again.
    bool force_shrunk(level& here) {
        for (auto& [what, found] : std::exchange(here.shrunk, {})) {
            list_tally& tally = tallies_[what.list];
            if (detail::is_within_share(tally.surplus, tally.held, wanted_->removable_share)) {
                // The second run finds the surplus again, and in a dry run all the rest.
                if (!wanted_->dry_run)
                    tally.sum += {.missing = found.missing, .differing = found.differing, .walk = found.walk};
                what.wanted->force = true;
                here.waiting.push_back(std::move(what));
            } else {
                tally.sum += found;
            }
        }
        return !here.waiting.empty();
    }

    /// The children go first, so that no crash leaves them behind.
    void remove_parent(const task& parents, const std::string& key) {
        const auto is_its_child = [&](const task& each) {
            return each.link.parent_key == key && each.link.parent == parents.link.stream;
        };
        level& below = levels_[plan_->lists[parents.list].depth + 1];
        below.contested.remove_if(is_its_child);
        std::erase_if(below.waiting,
                      [&](const task& each) { return !each.is_granted && is_its_child(each); });
        owners_.release_under(parents.link.stream, key);
    }

    /// The stream is about to be erased, and may be waiting or under way.
    void call_off(const stream_id& stream) {
        for (auto& [place, tally] : tallies_)
            tally.not_found.erase(stream);
        for (level& each : levels_) {
            std::erase_if(each.waiting, [&](const task& one) {
                return (one.is_granted ? one.link.stream : one.link.parent) == stream;
            });
            each.contested.remove_if([&](const task& one) { return one.link.parent == stream; });
            each.shrunk.remove_if([&](const auto& one) { return one.first.link.stream == stream; });
            each.running.remove_if([&](under_way& one) {
                if (one.what.link.stream != stream)
                    return false;
                one.work.run().flush();
                add_counts(one);
                return true;
            });
        }
    }

    static constexpr std::size_t most_unreachable = 4; // Streams in a row, beyond those in flight together.

    const tree_plan<Row>* plan_;
    tree_target<Row>* target_;
    blocking_dispatcher* via_;
    std::optional<reconcile_settings> wanted_;
    options settings_;
    bool changes_links_;
    stream_owners owners_;
    tree_adoption<Row> adoption_;
    std::map<std::size_t, list_tally> tallies_; // Of the lists that are run, by their places.
    std::deque<level> levels_;                  // The last stays empty.
    std::size_t unreachable_ = 0;
    std::size_t ended_ = 0;
};

/// Throws only what ends every stream, such as a cancellation.
template <class Row>
tree_report run_tree_job(const tree_plan<Row>& plan, tree_roots roots, tree_target<Row>& target,
                         const std::optional<reconcile_settings>& wanted, const options& settings) {
    blocking_dispatcher via(settings);
    tree_job<Row> work(plan, roots, target, via, wanted, settings);
    detail::run_to_end(work, via);
    return work.report();
}

/// The same for JSON rows, which the compiled mode compiles once.
PAGEWALK_DECL tree_report run_tree_job(const tree_plan<row>& plan, tree_roots roots, tree_target<row>& target,
                                       const std::optional<reconcile_settings>& wanted,
                                       const options& settings);

template <class Row, class Store>
tree_report keep_tree(const tree_plan<Row>& plan, tree_roots roots, Store& store,
                      const std::optional<reconcile_settings>& wanted, const options& settings) {
    tree_target_of<Row, Store> typed(store, settings);
    tree_target<Row>& target = typed;
    return detail::run_tree_job(plan, roots, target, wanted, settings);
}

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/sync/detail/tree_job.ipp>
#endif
