// Defines what mark_keeper.hpp declares.

namespace pagewalk::detail {

class policy_keeper final : public mark_keeper {
public:
    /// `plan` must outlive it.
    policy_keeper(const walk_plan& plan, const std::optional<checkpoint>& saved) : plan_(&plan) {
        if (!saved)
            return;
        require_stream(*saved, plan.stream);
        if (saved->policy() != plan.policy_name) {
            fail(error_kind::bad_checkpoint, {"the checkpoint was made by the policy ", saved->policy(),
                                              ", not by ", plan.policy_name, "; forget it to start again"});
        }
        const checkpoint_notes& notes = access::state(*saved);
        saved_ = began = {saved->mark(), notes.doubted, notes.shortfall};
    }

    position start(bool from_nothing) override {
        if (from_nothing)
            saved_ = began = {};
        offered.clear();
        policy = plan_->policy->clone();
        position first;
        policy->start(began.mark.empty() ? std::nullopt : std::optional(began.mark), first);
        return first;
    }

    void show(page_info page, bool discarded, const progress& now) override {
        if (discarded && last_row_) {
            last_row_->key = last_key_;
            page.rows = {&*last_row_, 1};
        } else if (!page.rows.empty()) {
            last_key_ = last_row_.emplace(page.rows.back()).key;
        }
        if (auto mark = policy->advance(page, now); mark && now.gap_free)
            offered = std::move(*mark);
    }

    std::optional<checkpoint> save(const walk_proof& shown, bool filter_holds, bool news) override {
        standing next = may_save(shown, began, saved_, filter_holds ? offered : "");
        if (next == saved_ && (!news || next == standing()))
            return std::nullopt;
        saved_ = std::move(next);
        checkpoint made(plan_->stream, plan_->policy_name, saved_.mark);
        access::state(made) = {.doubted = saved_.doubted, .shortfall = saved_.shortfall};
        return made;
    }

    [[nodiscard]] version offered_since() const override {
        position next;
        if (!offered.empty())
            plan_->policy->clone()->start(offered, next);
        return next.since;
    }

private:
    const walk_plan* plan_;
    standing saved_;
    std::optional<row_id> last_row_;
    std::string last_key_;
};

std::unique_ptr<mark_keeper> open_keeper(const walk_plan& plan, const walk_request& wanted) {
    return std::make_unique<policy_keeper>(plan, wanted.saved);
}

} // namespace pagewalk::detail
