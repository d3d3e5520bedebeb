#pragma once

// The steps of a reconcile. A row is removed only on two witnesses: a complete listing that lacks it, and
// then the API's own "no such row" or a second such listing.

#include <pagewalk/core/detail/version_math.hpp>
#include <pagewalk/sync/detail/mirror_run.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace pagewalk::detail {

PAGEWALK_DECL bool has_bounds(const walk_plan& listing);

/// Why only `force` may remove so many rows; empty if it is not needed.
PAGEWALK_DECL std::string need_for_force(const walk_plan& listing, std::uint64_t surplus, std::uint64_t held,
                                         double share);

inline bool is_within_share(std::uint64_t surplus, std::uint64_t held, double share) {
    return static_cast<double>(surplus) <= share * static_cast<double>(held);
}

PAGEWALK_DECL void require_share(double share);

template <class Row>
class reconciliation {
public:
    /// Both must outlive it, and the run's audit must have begun. With `restart`, the stored checkpoint has
    /// expired and is replaced.
    reconciliation(mirror_run<Row>& run, const source_parts<Row>& feed, const reconcile_settings& wanted,
                   bool restart)
        : run_(&run),
          feed_(&feed),
          listing_(feed.listing ? feed.listing.get() : &feed),
          wanted_(wanted),
          restart_(restart) {}

    void start() {
        held_before_ = run_->target().totals().stored;
        commits_see_ = !wanted_.dry_run && run_->target().see_in_commits();
        began_ = now();
        walk(*listing_, {.stored = run_->target().stored(), .whole_rows = true, .needs_end = true},
             [this](const walk_result& listed) {
                 listed_ = listed;
                 listed_at_ = now();
                 after_listing_ = feed_->listing ? std::nullopt : latest_;
                 catch_up();
             });
    }

    [[nodiscard]] std::uint64_t held_before() const { return held_before_; }

    [[nodiscard]] reconcile_report result() const {
        reconcile_report made = result_;
        made.walk = run_->counts();
        made.walk.completeness = listed_.counts.completeness;
        made.walk.reason = listed_.counts.reason;
        return made;
    }

private:
    /// Rows asked for by id, at most. More than that take a second listing too.
    static constexpr std::size_t most_fetched = 100;
    static constexpr unsigned most_listings = 5;
    static constexpr std::size_t keys_per_commit = 1000;

    void walk(const source_parts<Row>& source, walk_request wanted,
              std::function<void(const walk_result&)> then,
              std::function<bool(const error&)> otherwise = {}) {
        run_->walk({&source, std::move(wanted), [this](batch<Row>& listed) { repair(listed); },
                    std::move(then), std::move(otherwise)});
    }

    void count(const differences& found) {
        result_.missing += found.missing;
        result_.differing += found.differing;
    }

    /// No mark moves before the removals: after a restart, nothing else would make up for them.
    void repair(batch<Row>& listed) {
        if (!commits_see_)
            count(run_->target().see(listed));
        if (auto given = std::exchange(access::state(listed).checkpoint, std::nullopt))
            latest_ = std::move(given);
        if (!wanted_.dry_run)
            run_->commit(listed);
    }

    /// So that a row that was written during the listing is not taken for deleted.
    void catch_up() {
        const auto then = [this](const walk_result& changes) {
            note_completeness(changes);
            listed_.listing.add_changes(changes.listing);
            weigh_listing();
        };
        if (!feed_->plan->policy)
            return weigh_listing();
        if (restart_ || !run_->target().stored())
            return walk(*feed_, {.saved = latest_ = after_listing_}, then);
        walk(*feed_, {.saved = latest_ = run_->target().stored()}, then, [this](const error& problem) {
            restart_ = problem.kind() == error_kind::expired && run_->settings().restart_when_expired;
            if (restart_)
                catch_up();
            else if (problem.kind() == error_kind::incomplete && !wanted_.dry_run)
                save_checkpoint(); // As a sync would, so that the next walk is compared with this one.
            return restart_;
        });
    }

    /// The report tells of the weakest of the walks.
    void note_completeness(const walk_result& later) {
        if (later.counts.completeness < listed_.counts.completeness) {
            listed_.counts.completeness = later.counts.completeness;
            listed_.counts.reason = later.counts.reason;
        }
    }

    /// Returns whether rows are left that this listing is a witness against.
    bool hear(const walk_result& listed) {
        const std::uint64_t before = std::exchange(result_.surplus, run_->target().totals().unseen);
        witnesses_.add(listed.listing, result_.surplus < before);
        if (result_.surplus > 0 && (feed_->plan->never_deletes || listing_->plan->never_deletes))
            result_.kept_because = "this API never deletes";
        else if (result_.surplus > 0 && run_->counts().absent > 0)
            result_.kept_because = "the server only says that the list is absent";
        else if (result_.surplus > 0 && run_->counts().set_aside > 0)
            result_.kept_because = "rows were set aside, and their keys may be among them";
        else if (result_.surplus > 0)
            result_.kept_because = listed.listing.objection();
        return result_.surplus > 0 && result_.kept_because.empty();
    }

    void weigh_listing() {
        if (hear(listed_) && !wanted_.force) {
            result_.kept_because = detail::need_for_force(*listing_->plan, result_.surplus, held_before_,
                                                          wanted_.removable_share);
            result_.needs_force = !result_.kept_because.empty();
        }
        if (result_.surplus == 0 || !result_.kept_because.empty() || witnesses_.allow_removal())
            return finish();
        const duration for_new_rows = time_for_new_rows();
        // A replica may have lacked a new row, and the next listing may lose it as it moves.
        first_may_err_ = for_new_rows > duration::zero() && rows_move();
        run_->wait(for_new_rows, [this] {
            if (listing_->plan->fetches_by_id)
                to_fetch_ = run_->target().unseen({}, most_fetched);
            all_denied_ = to_fetch_.size() == result_.surplus;
            fetch_next();
        });
    }

    [[nodiscard]] instant now() const { return detail::steady_now(run_->settings().runtime); }

    [[nodiscard]] duration replica_lag() const { return listing_->plan->replica_lag(); }

    /// A row that is edited during a listing may have left its place on one replica, and not yet be at the
    /// end on the next. Even in a stable order it moves to another slice.
    [[nodiscard]] bool rows_move() const {
        return listed_.sliced || (!listing_->plan->stable_order &&
                                  (listed_.pages > 1 || listed_.counts.completeness != completeness::proven));
    }

    /// How long until the replicas agree on such rows.
    [[nodiscard]] duration time_for_moved_rows() const {
        return rows_move() ? std::max(replica_lag() - (now() - listed_at_), duration::zero())
                           : duration::zero();
    }

    /// How long until a replica has every surplus row that may be new.
    duration time_for_new_rows() {
        const walk_plan& plan = *listing_->plan;
        const version recent = detail::earlier(listed_.started, replica_lag() + std::chrono::minutes(5),
                                               0); // `Date` may be off.
        const duration left = replica_lag() - (now() - began_);
        for (std::vector<std::string> keys; left > duration::zero();) {
            keys = run_->target().unseen(keys.empty() ? "" : keys.back(), keys_per_commit);
            if (keys.empty())
                break;
            for (const std::string& key : keys) {
                if (const version stamp = run_->target().version_of(key, plan);
                    stamp.kind() != version_kind::time || stamp > recent)
                    return left;
            }
        }
        return {};
    }

    /// One surplus row that is alive shows that the listing cannot be trusted.
    void fetch_next() {
        if (to_fetch_.empty() && all_denied_)
            witnesses_.add_denial();
        if (to_fetch_.empty())
            return witnesses_.allow_removal() ? finish() : list_again();
        const std::string key = std::move(to_fetch_.back());
        to_fetch_.pop_back();
        const auto take = [this, key](batch<Row>& found) {
            // The row of another key is the one that this was merged into.
            if (!found.upserts().empty() && access::state(found).bytes->ids.front().key == key)
                result_.kept_because = detail::cat(
                    {"the listing lacks the row \"", detail::excerpt(key), "\", which is there by its id"});
        };
        const auto then = [this](const walk_result&) {
            result_.kept_because.empty() ? fetch_next() : finish();
        };
        const auto otherwise = [this](const error& problem) {
            const error_details& fault = problem.details();
            if (fault.kind == error_kind::cancelled)
                return false;
            // A 404 that is empty or HTML may be a proxy's or a router's.
            if (fault.status != 410 &&
                (fault.status != 404 || (fault.code.empty() && fault.vendor_message.empty()))) {
                all_denied_ = false;
                to_fetch_.resize(fault.status == 404 ? to_fetch_.size() : 0);
            }
            fetch_next();
            return true;
        };
        run_->walk({listing_, {.item = key}, take, then, otherwise});
    }

    /// A listing that finds surplus rows alive shows that the one before missed some. It may have too.
    void list_again() {
        if (std::exchange(first_may_err_, false))
            witnesses_ = {};
        const auto then = [this, reached = latest_](const walk_result& again) {
            latest_ = reached;
            note_completeness(again);
            listed_at_ = now();
            if (!hear(again) || witnesses_.allow_removal())
                return finish();
            if (++listings_ < most_listings)
                return list_again();
            result_.kept_because = "each listing finds rows that the one before it lacked";
            finish();
        };
        run_->wait(time_for_moved_rows(), [this, then] { walk(*listing_, {.needs_end = true}, then); });
    }

    void finish() {
        if (wanted_.dry_run)
            return;
        count(run_->target().found_in_commits());
        for (std::string after; result_.kept_because.empty() && witnesses_.allow_removal();) {
            batch<Row> gone;
            std::vector<std::string>& keys = access::state(gone).removals;
            keys = run_->target().unseen(after, keys_per_commit);
            if (keys.empty())
                break;
            after = keys.back();
            run_->commit(gone);
            run_->flush();
        }
        save_checkpoint();
    }

    void save_checkpoint() {
        const std::optional<checkpoint>& stored = run_->target().stored();
        if (latest_ && (!stored || latest_->to_string() != stored->to_string())) {
            batch<Row> closing;
            access::state(closing).checkpoint = latest_;
            run_->commit(closing);
            run_->flush();
        }
    }

    mirror_run<Row>* run_;
    const source_parts<Row>* feed_;
    const source_parts<Row>* listing_;
    reconcile_settings wanted_;
    bool restart_;
    bool commits_see_ = false; // Each walk ends with a flush, so its keys are seen before it is weighed.

    reconcile_report result_;
    witnesses witnesses_;
    walk_result listed_;
    std::uint64_t held_before_ = 0;
    instant began_;     // On the steady clock.
    instant listed_at_; // When the latest listing ended.
    std::optional<checkpoint> latest_;
    std::optional<checkpoint> after_listing_;
    std::vector<std::string> to_fetch_; // Those yet to be asked for by id.
    bool all_denied_ = false;
    bool first_may_err_ = false; // Then the first listing counts only beside a denial.
    unsigned listings_ = 1;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/sync/detail/reconciliation.ipp>
#endif
