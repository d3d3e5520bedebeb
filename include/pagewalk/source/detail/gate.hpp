#pragma once

// The one place that turns what a walk has seen into a completeness, a checkpoint, or leave to remove rows.

#include <pagewalk/core/detail/rules.hpp>
#include <pagewalk/core/report.hpp>
#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/source/detail/walk_plan.hpp>

#include <string>
#include <string_view>

namespace pagewalk::detail {

class gate {
public:
    /// Takes a cursor's verdict on a page. `missing` is its latest word on rows that were passed over.
    void note(const step& made, bool missing) {
        if (made.known < known_)
            weaken(made.known, made.reason);
        if (made.last && missing) {
            lost_ = true;
            weaken(completeness::unproven, "rows were passed over");
        }
    }

    void weaken(completeness known, std::string_view reason) {
        if (known < known_) {
            known_ = known;
            reason_ = reason;
        }
    }

    [[nodiscard]] bool unproven() const { return known_ == completeness::unproven; }

    /// Whether a checkpoint may pass the page. Only a walk that ends reports its doubt, so before that none
    /// may pass one.
    [[nodiscard]] bool allows_mark(const step& made, bool missing, bool walk_ends) const {
        const bool rows_lack = (missing || lost_) && applies(rule::doubt_holds_mark);
        return made.gap_free && !rows_lack && (walk_ends || !unproven());
    }

    void close(report& done, bool has_policy) const {
        done.completeness = known_;
        done.reason = cat({reason_, lost_ && has_policy ? ". The checkpoint was held back" : ""});
    }

private:
    completeness known_ = completeness::proven;
    std::string reason_;
    bool lost_ = false;
};

/// Why a listing is no witness that the rows which it lacks are gone; empty if it is one. `pages` is how
/// many replies it was read from.
inline std::string doubt_about_listing(const walk_plan& listing, const report& listed, std::uint64_t pages) {
    if (!applies(rule::complete_listing))
        return {};
    if (listed.completeness <= completeness::unproven)
        return cat({"the listing is unproven: ", listed.reason});
    if (!listed.caught_up)
        return "the listing stopped before the end of the list, or was pinned by `until`";
    if (listed.set_aside > 0)
        return "rows were set aside, and their keys may be among them";
    if (pages > 1 && !listing.stable_order && listing.traits.order != order::oldest_first &&
        !listing.misses_no_change)
        return "an edit can move a row behind the reader in this list's order; see `stable_order` and "
               "`with_listing`";
    return {};
}

} // namespace pagewalk::detail
