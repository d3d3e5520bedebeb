#pragma once

// A sync or reconcile of parents and of each one's own list, as one job. The parents are listed whole, since
// a child can change while its parent does not. Each list is a stream with a lease and a checkpoint of its
// own, and all share one bound on requests in flight.

#include <pagewalk/sync/detail/mirror_job.hpp>

#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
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

template <class Row>
struct family {
    source_parts<Row> parents;
    std::function<source_parts<Row>(const Row&)> list_of;
    std::function<std::unique_ptr<erased_store<Row>>()> open_store;
    /// The list of the stored parent with this key. Null, like the next, if the store cannot do both.
    std::function<std::optional<stream_id>(const std::string&)> stored_list{};
    /// Returns how many rows the stream held.
    std::function<std::uint64_t(const stream_id&)> empty_list{};
};

template <class Row>
class family_job final : public job {
public:
    family_job(family<Row> members, const std::optional<reconcile_settings>& wanted, const options& settings)
        : family_(std::move(members)), wanted_(wanted), settings_(settings), width_(settings.concurrency) {
        // The width is spent on many lists, not on reading ahead in each.
        settings_.concurrency = std::min<std::size_t>(width_, 1);
        settings_.cancel = settings.cancel.child();
        parents_.emplace(family_.parents, family_.open_store(), wanted, settings_);
        parents_->run().before_removal = [this](std::span<const std::string> keys) {
            parents_->run().flush();
            for (const std::string& key : keys)
                remove_children(key);
        };
        // The parents' own job lists them all, unless it follows a feed.
        if (wanted || !family_.parents.plan->policy) {
            parents_->run().on_page = [this](const batch<Row>& page) { enlist(page); };
        } else {
            const source_parts<Row>& all =
                family_.parents.listing ? *family_.parents.listing : family_.parents;
            roll_ = all.open(all.plan, {.options = settings_, .as_batches = true});
        }
        done_.walk.completeness = completeness::proven;
        done_.walk.caught_up = true;
    }
    family_job(const family_job&) = delete;
    family_job& operator=(const family_job&) = delete;
    ~family_job() override { settings_.cancel.cancel(); }

    job_state poll(dispatcher& via) override {
        try {
            return step(via);
        } catch (error& caught) {
            for (mirror_job<Row>& each : running_)
                each.run().try_flush();
            detail::attach_report(caught, result().walk);
            throw;
        }
    }

    [[nodiscard]] reconcile_report result() const override {
        reconcile_report sum = done_;
        if (parents_)
            add_to(sum, parents_->result());
        for (const mirror_job<Row>& each : running_)
            add_to(sum, each.result());
        if (!not_found_.empty()) {
            add_to(sum, {.walk = {.completeness = completeness::unproven,
                                  .reason = detail::cat({"the list ", not_found_.begin()->to_string(),
                                                         " answered 404, perhaps as its parent has gone"})}});
        }
        return sum;
    }

private:
    job_state step(dispatcher& via) {
        // Parents are read only as fast as their lists are, which bounds the queue by a page. A walk is set
        // aside only just after such a page, when it has no request in flight.
        const bool wants_lists = waiting_.size() <= 2 * width_;
        bool moved = wants_lists && read_roll(via);
        if (parents_ && (wants_lists || !parents_->run().on_page)) {
            const job_state state = parents_->poll(via);
            if (state == job_state::done) {
                add_to(done_, parents_->result());
                parents_.reset();
            }
            moved = moved || state != job_state::waiting;
        }
        for (; !waiting_.empty() && running_.size() < width_; waiting_.pop_front())
            running_.emplace_back(std::move(waiting_.front()), family_.open_store(), wanted_, settings_);
        for (auto each = running_.begin(); each != running_.end();) {
            const job_state state = poll_child(*each, via);
            moved = moved || state != job_state::waiting;
            each = state == job_state::done ? running_.erase(each) : std::next(each);
        }
        if (parents_ || roll_ || !running_.empty() || !waiting_.empty())
            return moved ? job_state::working : job_state::waiting;
        // Where no list at all is found, it is the path that is wrong.
        if (lists_found_ == 0 && not_found_.size() > 1)
            std::rethrow_exception(last_404_);
        return force_shrunk_lists() ? job_state::working : job_state::done;
    }

    /// A short list may well lose most of its rows, so the half that only `force` may remove is that of all
    /// lists together. Returns whether any is to be reconciled again.
    bool force_shrunk_lists() {
        const bool allowed = surplus_in_lists_ * 2 <= held_in_lists_;
        for (auto& [list, found] : std::exchange(shrunk_, {})) {
            if (allowed) {
                wanted_->force = true;
                waiting_.push_back(std::move(list));
            }
            // The second run finds the surplus again, and in a dry run all the rest.
            if (allowed && !wanted_->dry_run)
                add_to(done_, {.missing = found.missing, .differing = found.differing, .walk = found.walk});
            else if (!allowed)
                add_to(done_, found);
        }
        return !waiting_.empty();
    }

    bool read_roll(dispatcher& via) {
        if (!roll_ || !roll_->poll(page_, via))
            return false;
        enlist(page_);
        if (access::state(page_).last) {
            reconcile_report listed{.walk = access::state(page_).report};
            listed.walk.rows = 0; // They are not stored.
            add_to(done_, listed);
            roll_.reset();
        }
        return true;
    }

    void enlist(const batch<Row>& page) {
        for (const Row& parent : detail::all_rows(page)) {
            source_parts<Row> list = family_.list_of(parent);
            const auto place = parents_of_list_.try_emplace(list.plan->stream, 0).first;
            if constexpr (keyed_row<Row>) {
                if (!list_by_parent_.emplace(pagewalk::key_of(parent), &place->first).second)
                    continue;
            }
            if (++place->second == 1)
                waiting_.push_back(std::move(list));
        }
    }

    /// The list may be waiting or under way, and its parent need never have reached the store. It stays if
    /// another parent has it too, and is read whole should one be listed later.
    void remove_children(const std::string& key) {
        if (!family_.empty_list)
            return;
        const stream_id* const listed = std::exchange(list_by_parent_[key], nullptr);
        const std::optional<stream_id> stream = listed != nullptr ? *listed : family_.stored_list(key);
        if (!stream)
            return;
        std::size_t& others = parents_of_list_[*stream];
        others -= listed != nullptr ? 1 : 0;
        if (others > 0)
            return;
        not_found_.erase(*stream);
        std::erase_if(shrunk_, [&](const auto& each) { return each.first.plan->stream == *stream; });
        std::erase_if(waiting_, [&](const source_parts<Row>& each) { return each.plan->stream == *stream; });
        running_.remove_if([&](mirror_job<Row>& each) {
            if (each.run().stream() != *stream)
                return false;
            each.run().flush();
            done_.walk = detail::on_top_of(each.result().walk, done_.walk);
            return true;
        });
        done_.walk.removed += family_.empty_list(*stream);
    }

    /// A 404 is a parent that has gone since it was listed. Its rows go when it does.
    job_state poll_child(mirror_job<Row>& child, dispatcher& via) {
        try {
            const job_state state = child.poll(via);
            if (state == job_state::done)
                take_result(child);
            return state;
        } catch (const error& problem) {
            if (problem.details().status != 404)
                throw;
            last_404_ = std::current_exception();
            not_found_.insert(child.run().stream());
            done_.walk = detail::on_top_of(problem.details().report, done_.walk);
            ++done_.walk.vanished;
            return job_state::done;
        }
    }

    void take_result(mirror_job<Row>& child) {
        reconcile_report found = child.result();
        ++lists_found_;
        held_in_lists_ += child.held_before();
        surplus_in_lists_ += found.surplus;
        if (!found.kept_because.empty())
            found.kept_because += detail::cat({" (", child.run().stream().to_string(), ")"});
        if (found.needs_force && !detail::has_bounds(*child.listing().plan))
            shrunk_.emplace_back(child.feed(), std::move(found));
        else
            add_to(done_, found);
    }

    static void add_to(reconcile_report& sum, const reconcile_report& one) {
        sum.missing += one.missing;
        sum.differing += one.differing;
        sum.surplus += one.surplus;
        if (sum.kept_because.empty()) {
            sum.kept_because = one.kept_because;
            sum.needs_force = one.needs_force;
        }
        sum.walk = detail::on_top_of(one.walk, sum.walk);
        sum.walk.caught_up = sum.walk.caught_up && one.walk.caught_up;
        if (one.walk.completeness < sum.walk.completeness) {
            sum.walk.completeness = one.walk.completeness;
            sum.walk.reason = one.walk.reason;
        }
    }

    family<Row> family_;
    std::optional<reconcile_settings> wanted_;
    options settings_;
    std::size_t width_;
    std::optional<mirror_job<Row>> parents_;
    std::unique_ptr<walker<Row>> roll_; // Lists the parents, where their own job does not.
    batch<Row> page_;
    std::map<stream_id, std::size_t> parents_of_list_;       // Those listed, and not removed.
    std::map<std::string, const stream_id*> list_by_parent_; // Null for a parent that was removed.
    std::deque<source_parts<Row>> waiting_;
    std::list<mirror_job<Row>> running_;
    reconcile_report done_;
    std::uint64_t lists_found_ = 0;
    std::uint64_t held_in_lists_ = 0;
    std::uint64_t surplus_in_lists_ = 0;
    std::vector<std::pair<source_parts<Row>, reconcile_report>> shrunk_; // By more than half.
    std::set<stream_id> not_found_;
    std::exception_ptr last_404_;
};

template <class Row>
reconcile_report run_family_job(family<Row> members, const std::optional<reconcile_settings>& wanted,
                                const options& settings) {
    blocking_dispatcher via(settings);
    family_job<Row> work(std::move(members), wanted, settings);
    return detail::run_to_end(work, via);
}

} // namespace pagewalk::detail
