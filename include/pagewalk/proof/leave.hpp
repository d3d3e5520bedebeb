#pragma once

// What a proof allows: a checkpoint, and the removal of rows.

#include <pagewalk/proof/walk.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace pagewalk::detail {

/// What a checkpoint says of the rows. A mark that is empty is none.
struct standing {
    std::string mark{};          ///< Every change before it has been handed over.
    std::string doubted{};       ///< So have those before this, unless a walk in doubt missed some.
    std::uint64_t shortfall = 0; ///< That of the latest walk, as its bits.

    friend bool operator==(const standing&, const standing&) = default;
};

/// Doubt lasts. The walk began at `began`, has saved `saved`, and its policy now offers a mark, or none.
///
/// A doubt takes back the marks of its own walk. At the end it is recorded, and the mark moves only over the
/// range that an earlier walk in doubt has read too. With rows missing, nothing moves.
inline standing may_save(const walk_proof& shown, const standing& began, const standing& saved,
                         const std::string& offered) {
    if (!shown.in_doubt() || (!shown.failure() && !applies(rule::doubt_holds_mark))) {
        if (!offered.empty())
            return {offered};
        return shown.closed() ? standing{saved.mark} : saved;
    }
    if (!shown.closed() || shown.doubt_lasts())
        return {began.mark, began.doubted,
                shown.closed() && shown.shortfall() != 0 ? shown.shortfall() : began.shortfall};
    return {began.doubted.empty() ? began.mark : began.doubted, offered, shown.shortfall()};
}

/// A walk over a whole list, as a witness that the rows which it lacks are gone.
class listing_proof {
public:
    listing_proof() = default;

    /// `rows_stay`: no edit can move a row behind the reader. `replica_lag` bounds the age of a reply.
    listing_proof(const walk_proof& shown, bool rows_stay, duration replica_lag)
        : weak_(shown.in_doubt()), unproven_(!shown.closed() || (weak_ && !shown.only_bridges())) {
        objection_.clear();
        if (!applies(rule::complete_listing))
            return;
        if (unproven_)
            objection_ = cat({"the listing is unproven: ", shown.reason()});
        else if (!shown.caught_up())
            objection_ = "the listing stopped before the end of the list, or was pinned by `until`";
        else if (shown.oldest_reply() > replica_lag && applies(rule::heed_age))
            objection_ = "a cache answered the listing with an old reply, as its `Age` says";
        else if (!rows_stay)
            objection_ = "an edit can move a row behind the reader in this list's order; see `stable_order` "
                         "and `with_listing`";
    }

    /// The changes since the listing began were read after it. A doubt of that walk is one of the listing.
    void add_changes(const listing_proof& changes) {
        if (changes.unproven_ && objection_.empty())
            objection_ = changes.objection_;
    }

    /// Why it is no witness; empty if it is one.
    [[nodiscard]] const std::string& objection() const { return objection_; }

private:
    friend class witnesses;

    std::string objection_ = "the listing has not ended";
    bool weak_ = false; // Its edges were only bridged.
    bool unproven_ = true;
};

/// A removal takes two witnesses. A listing with bridged edges counts as two thirds of one.
class witnesses {
public:
    /// `found_some`: it has rows that the listings before it lacked, and so may lack others itself.
    void add(const listing_proof& listing, bool found_some) {
        if (listing.objection_.empty())
            thirds_ = (found_some ? 0 : thirds_) + (listing.weak_ ? 2U : 3U);
    }
    /// The API itself has said of each row that there is none.
    void add_denial() { thirds_ += 4; }

    [[nodiscard]] bool allow_removal() const { return thirds_ >= (applies(rule::two_witnesses) ? 6U : 2U); }

private:
    unsigned thirds_ = 0;
};

} // namespace pagewalk::detail
